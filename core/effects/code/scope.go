package code

import (
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/words"
)

type scope struct {
	object // its fields are the variables
	parent *scope
	file   *file
	whole  bool     // a function or module, as opposed to a block
	shared []string // names declared global or nonlocal
}

// file is the script or module that some code was written in.
type file struct {
	path     string
	depth    int // how many imports away from the program it is
	top      *scope
	wildcard []value // modules whose names were all imported
}

func newModuleScope(path string, depth int) *scope {
	s := &scope{whole: true}
	s.file = &file{path: path, depth: depth, top: s}
	return s
}

func (s *scope) child(whole bool) *scope { return &scope{parent: s, file: s.file, whole: whole} }

func (s *scope) find(name string) *slot {
	for ; s != nil; s = s.parent {
		if found := s.fields.find(name); found != nil && found.value.kind != kAbsent {
			return found
		}
	}
	return nil
}

// lookUpName returns what a name stands for. One that the program never set belongs to the language or a library.
func (r *reader) lookUpName(name string) value {
	if s := r.scope.find(name); s != nil {
		return s.value
	}
	switch name {
	case "True", "true":
		return boolean(true)
	case "False", "false":
		return boolean(false)
	case "None", "null", "undefined", "nil":
		return none()
	}
	for _, module := range r.scope.file.wildcard {
		if v := r.attribute(module, name); v.kind != kUnknown && (v.kind != kLibrary || r.isModelled(v.text)) {
			return v
		}
	}
	return r.qualified("", name)
}

func (r *reader) useName(name string) value {
	v := r.lookUpName(name)
	if r.lang == Ruby && (v.kind == kFunction && v.function.node.text == name || v.kind == kLibrary && words.Has("gets exit abort", name)) {
		return r.invoke(v, &call{})
	}
	return r.reference(v)
}

// variable returns the place that an assignment to name changes.
func (r *reader) variable(name string) *slot {
	s := r.scope
	if r.lang == Python {
		for _, shared := range s.shared {
			if shared == name && s.parent != nil {
				if found := s.parent.find(name); found != nil {
					return found
				}
				s = s.file.top
			}
		}
		return s.fields.slot(name)
	}
	if found := s.find(name); found != nil {
		return found
	}
	if r.lang != Ruby || strings.HasPrefix(name, "@") || strings.HasPrefix(name, "$") {
		s = s.file.top
	}
	return s.fields.slot(name)
}

func (r *reader) assign(n *node) value {
	if n.text == "default" { // a class field, which reads like a pattern's default
		return r.eval(n.b)
	}
	if n.text == "=" {
		referenced := len(r.referenced)
		v := r.eval(n.b)
		if r.lang == JavaScript && isExport(n.a) {
			r.referenced = r.referenced[:referenced] // offering a function does not run it
		}
		r.bind(n.a, v, nil)
		return v
	}
	v := r.evalBinary(&node{kind: nBinary, text: strings.TrimSuffix(n.text, "="), a: n.a, b: n.b})
	r.bind(n.a, v, nil)
	return v
}

func isExport(target *node) bool {
	return target.is(nAttr) && (target.text == "exports" || target.a.text == "exports")
}

func (r *reader) declare(n *node) value {
	for _, part := range n.list {
		r.declare(part)
	}
	in := r.scope
	for n.text == "var" && !in.whole {
		in = in.parent
	}
	v := none()
	switch {
	case n.b != nil:
		v = r.eval(n.b)
	case n.a.is(nName) && strings.HasPrefix(n.a.text, "@"):
		v = listOf()
	case n.a.is(nName) && strings.HasPrefix(n.a.text, "%"):
		v = newObject(kDict)
	}
	r.bind(n.a, v, in)
	return v
}

// bind gives v to a name, a field or a pattern. With a scope, names are declared in it.
func (r *reader) bind(target *node, v value, in *scope) {
	if target == nil || !r.spend(nodeWork) {
		return
	}
	switch target.kind {
	case nName:
		if r.lang == Perl && strings.HasPrefix(target.text, "@") && v.kind != kList {
			list := listOf()
			r.extend(list, v)
			v = list
		}
		if v.kind == kAbsent {
			v = none()
		}
		if in != nil {
			r.set(in.fields.slot(target.text), v)
		} else {
			r.set(r.variable(target.text), v)
		}
	case nDeclare:
		r.bind(target.a, v, r.scope)
	case nSpread:
		r.bind(target.a, v, in)
	case nAssign:
		if v.kind == kAbsent || v.isNothing() && r.lang == JavaScript {
			v = r.eval(target.b)
		}
		r.bind(target.a, v, in)
	case nList:
		for i, item := range target.list {
			if item.is(nSpread) {
				r.bind(item, r.slice(v, number(i), value{}), in)
			} else {
				r.bind(item, r.each(v, func(v value) value { return r.part(v, i) }), in)
			}
		}
	case nDict:
		for _, entry := range target.list {
			if entry.kind == nPair {
				r.bind(entry.b, r.attribute(v, r.text(r.eval(entry.a))), in)
			} else {
				r.bind(entry, v, in)
			}
		}
	case nAttr:
		r.storeIn(target.a, str(target.text), v)
	case nIndex:
		r.storeIn(target.a, r.eval(target.b), v)
	case nCall: // Ruby's object.name = value
		if target.a.is(nAttr) {
			r.bind(target.a, v, in)
		}
	case nSlice:
		if list := r.eval(target.a); list.kind == kList {
			added := r.items(v)
			if target.b == nil && target.c == nil {
				list.items = nil
			}
			list.items, list.loose = append(list.items, added...), true
		}
	}
}

// part returns what the i-th name of a pattern gets from v.
func (r *reader) part(v value, i int) value {
	if v.kind == kList {
		return r.index(v, number(i))
	}
	if i == 0 && r.lang == Perl {
		return v
	}
	return r.derive(v)
}

func (r *reader) storeIn(container *node, key, v value) {
	for _, of := range r.eval(container).options() {
		if !r.store(of, key, v) {
			r.taint(container, v)
		}
	}
}

// store sets a field or item, and reports whether of is something that keeps it.
func (r *reader) store(of, key, v value) bool {
	name := r.text(key)
	switch of.kind {
	case kEnviron:
		r.host.SetEnv(name, r.text(v))
	case kList:
		if i, ok := key.integer(); ok && i >= 0 && i < len(of.items) && r.unsure == 0 {
			of.items[i] = v
		} else {
			of.items, of.loose = append(of.items, v), true
		}
	case kDict, kInstance, kClass, kModule, kClient, kFunction:
		if onlyMarks(name) {
			v = r.either(of.fields.get(name), v)
		}
		r.set(of.fields.slot(name), v)
		of.loose = of.loose || r.unsure > 0 || mark.In(name)
	case kLibrary:
		r.globals.put(of.text+"."+name, v)
	default:
		return false
	}
	return true
}

// taint notes that the unknown object in a variable has been given v to hold.
func (r *reader) taint(container *node, v value) {
	for container.is(nAttr) || container.is(nIndex) {
		container = container.a
	}
	if container.is(nName) {
		if s := r.scope.find(container.text); s != nil && s.value.kind == kUnknown {
			r.set(s, r.derive(s.value, v))
		}
	}
}
