package powershell

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/words"
)

func (sh *shell) index(of, at value) value {
	list, isArray := of.(array)
	number, isNumber := at.(int)
	if number < 0 {
		number += len(list)
	}
	switch fields, isTable := of.(table); {
	case isTable && !mark.In(sh.text(at)):
		return fields[strings.ToLower(sh.text(at))]
	case isArray && isNumber && number >= 0 && number < len(list):
		return list[number]
	case isArray && isNumber:
		return nil
	case isArray:
		return sh.anyOf(list...)
	}
	if _, isItem := of.(item); isItem {
		return of
	}
	return sh.derived(of)
}

// member returns a property.
func (sh *shell) member(of value, name string) value {
	if list, ok := of.(array); name == "count" || name == "length" {
		if ok && len(list) == 0 {
			return 0
		}
		return unknown
	}
	return sh.eachItem(of, func(of value) value {
		switch of := of.(type) {
		case table:
			if v, ok := of[name]; ok {
				return v
			} else if name == "keys" || name == "values" {
				return sh.member(entries(of), strings.TrimSuffix(name, "s"))
			} else if v, ok := of["name"]; ok && name == "key" {
				return v
			}
			return unknown
		case item:
			return sh.itemMember(of, name)
		case typeName:
			if words.Match("*separatorchar", name) {
				return "/"
			}
			switch of {
			case "encoding":
				return typeName(name)
			case "registry":
				return instance{registryKey, name}
			}
			return name // As for an enumeration, its name says what it is.
		case *foundLine:
			return sh.foundMember(of, name)
		case instance:
			if words.Has("name processname", name) && !world.HasWildcard(of.name) {
				return of.name
			}
			return unknown
		case bool:
			return of // as in $Force.IsPresent
		}
		// It is a part of some data, such as parsed JSON. As with jq, its name says whether it may be the secret in there.
		if sh.Console != nil && words.AnyOf("name id email version type region status context keys path filename number", name) {
			return sh.WithoutSecrets(sh.text(of))
		}
		return sh.derived(of)
	})
}

// entries returns a table's pairs.
func entries(of table) (pairs array) {
	for _, name := range slices.Sorted(maps.Keys(of)) {
		pairs = append(pairs, table{"name": name, "value": of[name]})
	}
	return pairs
}

func (sh *shell) itemMember(of item, name string) value {
	full := strings.ReplaceAll(of.path, `\`, "/")
	switch {
	case words.Match("fullname path pspath providerpath source currentuser* allusers*", name):
		if of.among == nil && of.isDir != nil && sh.Console == nil {
			return strings.ReplaceAll(full, "/", `\`) // Filters are written for Windows: -notmatch '\\src\\'.
		}
		return of.path
	case name == "psiscontainer":
		return cmp.Or(of.isDir, value(unknown))
	case of.among != nil && name == "name":
		return of.path
	case mark.In(full):
		return unknown
	case name == "name":
		return path.Base(full)
	case name == "extension":
		return path.Ext(full)
	case name == "basename":
		return strings.TrimSuffix(path.Base(full), path.Ext(full))
	case words.Has("parent directory directoryname", name):
		return item{path: parent(full), isDir: true}
	}
	return unknown
}

func parent(of string) string {
	of = strings.TrimRight(of, `/\`)
	if at := strings.LastIndexAny(of, `/\`); at >= 0 {
		return of[:max(at, 1)]
	}
	return mark.Replace(strings.Map(keepMarks, of), unknown)
}

func keepMarks(r rune) rune {
	if mark.Is(r) {
		return r
	}
	return -1
}
