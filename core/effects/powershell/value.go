package powershell

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/programs"
	"github.com/beamguard/beam/core/effects/world"
)

// A value is nil, a bool, an int, a string (which may hold marks), a block's *node, or one of the types below.
type value = any

type (
	array []value
	// choice is one of several values, depending on which way a branch went.
	choice []value
	// table is a hash table or an object, by names in lower case.
	table map[string]value
	// typeName is a .NET type.
	typeName string
)

// item is a file or folder.
type item struct {
	path string
	// among is set when it stands for any of those that a listing gives. The path is then a mark.
	among *world.Selection
	// isDir is a bool if that is known.
	isDir value
}

const (
	unknown = mark.Unknown
	// maxChoices bounds a choice, and maxItems an array. Past that only their marks are kept.
	maxChoices = 8
	maxItems   = 10_000
)

// items returns what a value puts down a pipeline.
func items(v value) []value {
	switch v := v.(type) {
	case nil:
		return nil
	case array:
		return v
	case choice:
		var all []value
		for _, one := range v {
			all = append(all, items(one)...)
		}
		return all
	}
	return []value{v}
}

// collected is the value of a pipeline's output.
func collected(list []value) value {
	switch len(list) {
	case 0:
		return nil
	case 1:
		return list[0]
	}
	return array(list)
}

// text returns a value as a string. Values may hold themselves, so the work is paid for and bounded.
func (sh *shell) text(v value) string {
	defer sh.deeper()()
	if !sh.spend(0) {
		return unknown
	}
	switch v := v.(type) {
	case string:
		sh.spend(len(v))
		return v
	case int:
		return strconv.Itoa(v)
	case bool:
		return strconv.FormatBool(v)
	case item:
		return v.path
	case typeName:
		return string(v)
	case array:
		return strings.Join(sh.texts(v), " ")
	case choice:
		return mark.Derived(sh.texts(v)...)
	case table:
		var fields []string
		for _, name := range slices.Sorted(maps.Keys(v)) {
			fields = append(fields, name+"="+sh.text(v[name]))
		}
		return strings.Join(fields, " ")
	case *foundLine:
		return v.line
	case instance:
		return v.name
	case *node, *writer:
		return unknown
	}
	return ""
}

func (sh *shell) texts(list []value) []string {
	texts := make([]string, len(list))
	for i, v := range list {
		texts[i] = sh.text(v)
	}
	return texts
}

// lines returns values as a program or a file gets them.
func (sh *shell) lines(list []value) string {
	if len(list) == 0 {
		return ""
	}
	return strings.Join(sh.texts(list), "\n") + "\n"
}

// derived is what is known of a value that was computed from others in some unknown way.
func (sh *shell) derived(from ...value) string { return mark.Derived(sh.texts(from)...) }

func values(texts []string) array {
	list := make(array, len(texts))
	for i, text := range texts {
		list[i] = text
	}
	return list
}

// truth says whether a value counts as true.
func truth(v value) programs.Status {
	switch v := v.(type) {
	case nil:
		return programs.Fails
	case bool:
		return programs.StatusOf(v)
	case int:
		return programs.StatusOf(v != 0)
	case string:
		if mark.Replace(v, "") != "" || v == "" {
			return programs.StatusOf(v != "")
		}
	case array:
		if len(v) == 0 {
			return programs.Fails
		}
	case *node, typeName:
		return programs.Succeeds
	}
	return programs.Unsure
}

func fromTruth(status programs.Status) value {
	if status == programs.Unsure {
		return unknown
	}
	return status == programs.Succeeds
}

// same reports whether two values are known to be one and the same.
func same(a, b value) bool {
	sameList := func(a, b []value) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }
	switch a := a.(type) {
	case array:
		b, ok := b.(array)
		return ok && sameList(a, b)
	case choice:
		b, ok := b.(choice)
		return ok && sameList(a, b)
	case table: // One is changed in place, so a branch leaves it where it was.
		_, ok := b.(table)
		return ok
	}
	return a == b
}

// anyOf returns the choice among some values.
func (sh *shell) anyOf(ways ...value) value {
	var all choice
	for _, way := range ways {
		for _, v := range alternatives(way) {
			if len(all) > maxChoices {
				return sh.derived(ways...)
			} else if !slices.ContainsFunc(all, func(other value) bool { return same(v, other) }) {
				all = append(all, v)
			}
		}
	}
	if len(all) < 2 {
		return collected(all)
	}
	return all
}

func alternatives(v value) []value {
	if c, ok := v.(choice); ok {
		return c
	}
	return []value{v}
}

// eachWay works something out for every pair of values that a and b may be.
func (sh *shell) eachWay(a, b value, work func(a, b value) value) value {
	var results []value
	for _, a := range alternatives(a) {
		for _, b := range alternatives(b) {
			results = append(results, work(a, b))
		}
	}
	return sh.anyOf(results...)
}

// eachItem works something out for a value, or for each item if it is an array.
func (sh *shell) eachItem(v value, work func(value) value) value {
	return sh.eachWay(v, nil, func(v, _ value) value {
		list, ok := v.(array)
		if !ok {
			return work(v)
		}
		var results array
		for _, v := range list {
			if sh.spend(0) {
				results = append(results, items(work(v))...)
			}
		}
		return results
	})
}
