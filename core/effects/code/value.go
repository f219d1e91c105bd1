package code

import (
	"slices"
	"strconv"
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
)

type kind uint8

// The comments say what a value's text holds.
const (
	kAbsent   kind = iota // no value: a missing argument or variable
	kUnknown              // the marks it was computed from
	kString               // the string
	kPath                 // the path
	kNumber               // its digits
	kBool                 // "true" or "false"
	kNone                 // None, null, undefined or nil
	kUnset                // an environment variable that the host has not seen, but that the program may yet have
	kPattern              // a regular expression
	kList                 //
	kDict                 //
	kChoice               // one of several values
	kLibrary              // a dotted name from outside the program
	kFunction             //
	kClass                //
	kInstance             // an object of one of the program's classes
	kModule               // a local module's name
	kEnviron              //
	kStream               // an open file, a process, a socket or a reply
	kClient               // an HTTP client's base address
	kDatabase             // the database, as Host.SQL takes it
	kService              // "aws", "redis" or "mongo": an SDK with a command-line twin
	kParser               // an argument parser
)

type value struct {
	kind kind
	text string
	*object
}

// object is the part of a value that is shared between its copies.
type object struct {
	items  []value
	fields table
	loose  bool   // there may be more, or fewer, items and fields than are known
	rest   string // the marks of those that are not known
	seen   int

	function *function
	bases    []value // of a class; for an instance, its class
	stream   *stream
	fact     *fact
	escaped  bool // code that is not followed has been given this object
}

func anything() value           { return value{kind: kUnknown, text: mark.Unknown} }
func none() value               { return value{kind: kNone} }
func str(s string) value        { return value{kind: kString, text: s} }
func pathOf(s string) value     { return value{kind: kPath, text: s} }
func library(s string) value    { return value{kind: kLibrary, text: s} }
func number(n int) value        { return value{kind: kNumber, text: strconv.Itoa(n)} }
func boolean(b bool) value      { return value{kind: kBool, text: strconv.FormatBool(b)} }
func listOf(v ...value) value   { return value{kind: kList, object: &object{items: v}} }
func newObject(k kind) value    { return value{kind: k, object: &object{}} }
func derived(s ...string) value { return value{kind: kUnknown, text: mark.Derived(s...)} }

func stringList(texts []string) value {
	items := make([]value, len(texts))
	for i, s := range texts {
		items[i] = str(s)
	}
	return listOf(items...)
}

func (v value) isText() bool  { return v.kind == kString || v.kind == kPath }
func (v value) isKnown() bool { return v.isText() && !mark.In(v.text) }
func (v value) isNothing() bool {
	return v.kind == kAbsent || v.kind == kNone || v.kind == kUnset
}

func (v value) integer() (int, bool) {
	if v.kind != kNumber {
		return 0, false
	}
	n, err := strconv.ParseInt(v.text, 10, 32)
	return int(n), err == nil
}

// or returns v, or fallback when there is nothing in v.
func (v value) or(fallback value) value {
	if v.isNothing() {
		return fallback
	}
	return v
}

// options returns the values that v may be.
func (v value) options() []value {
	if v.kind == kChoice {
		return v.items
	}
	return []value{v}
}

// onlyMarks reports whether s is not empty and none of its text is known.
func onlyMarks(s string) bool { return s != "" && strings.TrimLeftFunc(s, mark.Is) == "" }

// either returns a value that may be a or b.
func (r *reader) either(a, b value) value {
	if a.kind == kAbsent || a == b {
		return b
	}
	if b.kind == kAbsent {
		return a
	}
	all := slices.Clone(a.options())
	for _, v := range b.options() {
		r.spend(nodeWork + len(v.text))
		i := slices.IndexFunc(all, func(o value) bool { return o == v || o.kind == kUnknown && v.kind == kUnknown })
		if i < 0 {
			all = append(all, v)
		} else if all[i] != v {
			all[i] = derived(all[i].text, v.text)
		}
	}
	switch {
	case len(all) == 1:
		return all[0]
	case len(all) > maxChoices:
		return r.summary(all)
	}
	return value{kind: kChoice, object: &object{items: all}}
}

// summary stands for too many values to follow. Of paths, it keeps the folder that holds them all.
func (r *reader) summary(all []value) value {
	folder := all[0].text
	for _, v := range all {
		if !v.isText() || strings.Contains(v.text, "..") {
			return r.derive(all...)
		}
		shared := 0
		for shared < min(len(folder), len(v.text)) && folder[shared] == v.text[shared] {
			shared++
		}
		folder = folder[:strings.LastIndexByte(folder[:shared], '/')+1]
	}
	if len(folder) <= 1 {
		return r.derive(all...)
	}
	return value{kind: all[0].kind, text: folder + r.derive(all...).text}
}

func (r *reader) anyOf(values []value) (v value) {
	for _, item := range values {
		v = r.either(v, item)
	}
	return v
}

// each applies f to every value that v may be. Where v may be something, the chance of its being nothing is left
// out: the program would stop there.
func (r *reader) each(v value, f func(value) value) (result value) {
	if v.kind != kChoice {
		return f(v)
	}
	for _, option := range v.items {
		if !option.isNothing() && r.spend(nodeWork) {
			result = r.either(result, f(option))
		}
	}
	if result.kind == kAbsent {
		return anything()
	}
	return result
}

// derive returns the unknown result of a computation on the values.
func (r *reader) derive(values ...value) value {
	r.stamp++
	var marked []string
	for todo := slices.Clone(values); len(todo) > 0; {
		v := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if !r.spend(nodeWork + len(v.text)) {
			break
		}
		switch v.kind {
		case kUnknown, kString, kPath:
			if v.text != mark.Unknown && mark.In(v.text) {
				marked = append(marked, v.text)
			}
		case kEnviron:
			marked = append(marked, r.host.Environ())
		case kStream:
			marked = append(marked, v.stream.reply)
		case kList, kDict, kChoice:
			if v.seen != r.stamp {
				v.seen = r.stamp
				marked = append(marked, v.rest)
				todo = append(todo, v.items...)
				for _, field := range v.fields.slots {
					todo = append(todo, str(field.name), field.value)
				}
			}
		}
	}
	if marked == nil {
		return anything()
	}
	slices.Reverse(marked)
	return derived(marked...)
}

// text returns v as the program would print it, with marks for what is not known.
func (r *reader) text(v value) string {
	switch v.kind {
	case kAbsent:
		return ""
	case kUnknown, kString, kPath, kNumber, kBool:
		return v.text
	case kNone, kUnset:
		return [...]string{Python: "None", JavaScript: "undefined", Ruby: "", Perl: ""}[r.lang]
	case kEnviron:
		return r.host.Environ()
	case kStream:
		return v.stream.content()
	case kList, kDict:
		if r.lang == Perl {
			return r.join(r.items(v), " ")
		}
		var out strings.Builder
		r.render(&out, v, 0)
		return out.String()
	}
	return r.derive(v).text
}

// render writes v much as JSON would.
func (r *reader) render(out *strings.Builder, v value, depth int) {
	const deepest, longest = 6, 1 << 16
	switch {
	case !r.spend(nodeWork + len(v.text)):
	case v.isText():
		out.WriteString(`"` + strings.ReplaceAll(v.text, `"`, `\"`) + `"`)
	case v.kind != kList && v.kind != kDict:
		out.WriteString(r.text(v))
	case depth > deepest || out.Len() > longest:
		out.WriteString(r.derive(v).text)
	default:
		brackets := [...]string{"[]", "{}"}[oneIf(v.kind == kDict)]
		out.WriteByte(brackets[0])
		for i, item := range v.items {
			out.WriteString(", "[:2*min(i, 1)])
			r.render(out, item, depth+1)
		}
		for i, field := range v.fields.slots {
			out.WriteString(", "[:2*min(i, 1)] + `"` + field.name + `": `)
			r.render(out, field.value, depth+1)
		}
		out.WriteString(v.rest)
		out.WriteByte(brackets[1])
	}
}

func (r *reader) join(items []value, separator string) string {
	texts := make([]string, len(items))
	size := 0
	for i, item := range items {
		if r.lang == Perl && item.object != nil { // a reference
			item = r.derive(item)
		}
		texts[i] = r.text(item)
		size += len(texts[i]) + len(separator)
	}
	if !r.spend(size + len(items)*nodeWork) {
		return mark.Unknown
	}
	if size > maxText {
		return mark.Derived(mark.Derived(texts...), separator)
	}
	return strings.Join(texts, separator)
}

// items returns what a loop over v would see. One unknown item stands for all that are not known.
func (r *reader) items(v value) (items []value) {
	switch v.kind {
	case kAbsent, kNone:
		return nil
	case kChoice:
		for _, option := range v.items {
			items = append(items, r.items(option)...)
		}
		return items
	case kStream:
		return r.items(r.lines(v.stream.content(), true))
	case kEnviron:
		return r.items(r.environment())
	case kList:
		items = slices.Clip(v.items)
	case kDict:
		for _, field := range v.fields.slots {
			if r.lang == Ruby {
				items = append(items, listOf(str(field.name), field.value))
			} else {
				items = append(items, str(field.name))
			}
		}
	case kString:
		if r.lang == Perl {
			return r.items(r.lines(v.text, true))
		}
		fallthrough
	default:
		return []value{r.derive(v)}
	}
	r.spend(len(items) * nodeWork)
	if v.rest != "" {
		items = append(items, derived(v.rest))
	}
	return items
}

// flatten replaces each list among values with its items.
func (r *reader) flatten(values []value) (flat []value) {
	for _, v := range values {
		if v.kind == kList {
			flat = append(flat, r.items(v)...)
		} else if v.kind != kAbsent {
			flat = append(flat, v)
		}
	}
	return flat
}

// blur notes that o also holds unknown things that were computed from text.
func (o *object) blur(text string) {
	o.loose, o.rest = true, mark.Derived(o.rest, text)
}
