package code

import (
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
)

// eval returns the value of an expression or statement, and tells the host of its effects.
func (r *reader) eval(n *node) value {
	if n == nil || !r.spend(nodeWork) {
		return anything()
	}
	if r.depth >= maxDepth {
		r.giveUp("the program is nested too deeply")
		return anything()
	}
	r.depth++
	v := r.expression(n)
	r.depth--
	if v.kind == kAbsent {
		return anything()
	}
	return v
}

func (r *reader) expression(n *node) value {
	switch n.kind {
	case nOpaque:
		return r.derive(r.evalAll(n.list)...)
	case nString:
		return str(n.text)
	case nNumber:
		return value{kind: kNumber, text: n.text}
	case nMark:
		return derived(n.text)
	case nName:
		return r.useName(n.text)
	case nTemplate:
		return r.template(n)
	case nList:
		return r.list(n)
	case nDict, nPair:
		return r.dict(n)
	case nSpread:
		return r.eval(n.a)
	case nAttr:
		return r.reference(r.attribute(r.eval(n.a), n.text))
	case nIndex:
		of, key := r.eval(n.a), r.eval(n.b)
		return r.each(of, func(of value) value { return r.each(key, func(key value) value { return r.index(of, key) }) })
	case nSlice:
		return r.slice(r.eval(n.a), r.optional(n.b), r.optional(n.c))
	case nCall:
		return r.evalCall(n)
	case nUnary:
		return r.unary(n.text, r.eval(n.a))
	case nBinary:
		return r.evalBinary(n)
	case nFunction:
		return r.newFunction(n)
	case nClass:
		return r.newClass(n)
	case nCollect:
		return r.collect(n)
	case nImport:
		return r.importModule(n.text)
	}
	return r.statement(n)
}

func (r *reader) optional(n *node) value {
	if n == nil {
		return value{}
	}
	return r.eval(n)
}

func (r *reader) evalAll(nodes []*node) []value {
	values := make([]value, len(nodes))
	for i, n := range nodes {
		values[i] = r.eval(n)
	}
	return values
}

func (r *reader) template(n *node) value {
	parts := r.evalAll(n.list)
	return r.distribute(parts, func(parts []value) value {
		if n.text != "quoted" {
			return str(r.join(parts, ""))
		}
		pieces := make([]value, len(parts))
		for i, part := range parts {
			if pieces[i] = part; n.list[i].kind != nString {
				pieces[i] = str(r.shellWords(r.flatten(parts[i : i+1])))
			}
		}
		return str(r.join(pieces, ""))
	})
}

// distribute calls f with each combination of the choices among values. Choices past the bound stay as they are.
func (r *reader) distribute(values []value, f func([]value) value) value {
	var from func(start, combinations int) value
	from = func(start, combinations int) value {
		for i := start; i < len(values); i++ {
			if v := values[i]; v.kind == kChoice && combinations*len(v.items) <= 2*maxChoices {
				defer func() { values[i] = v }()
				return r.each(v, func(option value) value {
					values[i] = option
					return from(i+1, combinations*len(v.items))
				})
			}
		}
		return f(values)
	}
	return from(0, 1)
}

func (r *reader) list(n *node) value {
	list := listOf(make([]value, 0, len(n.list))...)
	for _, item := range n.list {
		if v := r.eval(item); item.is(nSpread) || r.lang == Perl && v.kind == kList {
			r.extend(list, v)
		} else {
			list.items = append(list.items, v)
		}
	}
	return list
}

func (r *reader) extend(list, with value) {
	list.items = append(list.items, r.items(with)...)
	list.loose = list.loose || !with.isExact()
}

// isExact reports whether v is a list or dict that holds just what is known of it.
func (v value) isExact() bool { return (v.kind == kList || v.kind == kDict) && !v.loose }

func (r *reader) dict(n *node) value {
	dict := newObject(kDict)
	entries := n.list
	if n.kind == nPair {
		entries = []*node{n}
	}
	for _, entry := range entries {
		if entry.kind == nPair {
			key := r.text(r.eval(entry.a))
			dict.fields.put(key, r.eval(entry.b))
			dict.loose = dict.loose || mark.In(key)
		} else {
			r.update(dict, r.eval(entry))
		}
	}
	return dict
}

// update adds the entries of from, a dict or a list of pairs, to dict.
func (r *reader) update(dict, from value) {
	if from.kind == kEnviron {
		from = r.environment()
	}
	switch from.kind {
	case kAbsent, kNone:
	case kDict:
		r.spend(len(from.fields.slots) * nodeWork)
		for _, field := range from.fields.slots {
			r.set(dict.fields.slot(field.name), field.value)
		}
		if dict.loose = dict.loose || from.loose; from.rest != "" {
			dict.blur(from.rest)
		}
	case kList:
		for _, pair := range r.items(from) {
			r.store(dict, r.index(pair, number(0)), r.index(pair, number(1)))
		}
		dict.loose = dict.loose || from.loose
	default:
		dict.blur(r.derive(from).text)
	}
}

func (r *reader) collect(n *node) value {
	made, outer := listOf(), r.made
	r.made, r.scope = made.object, r.scope.child(true)
	r.eval(n.a)
	r.made, r.scope = outer, r.scope.parent
	if n.text != "dict" {
		return made
	}
	dict := newObject(kDict)
	for _, entry := range made.items {
		r.update(dict, entry)
	}
	dict.loose = dict.loose || made.loose
	return dict
}

// push adds an item to a list.
func (r *reader) push(list *object, item value) {
	list.items = append(list.items, r.narrow(item)...)
	list.loose = list.loose || r.unsure > 0
}

func (r *reader) attribute(of value, name string) value {
	switch of.kind {
	case kChoice:
		return r.each(of, func(v value) value { return r.attribute(v, name) })
	case kLibrary:
		if of.object != nil { // a Python package that may be local
			return r.submodule(of.text, name)
		}
		return r.qualified(of.text, name)
	case kModule:
		return r.moduleMember(of, name)
	case kEnviron:
		return r.env(name)
	case kStream:
		return r.streamAttribute(of, name)
	case kInstance, kClass:
		if v := r.classMember(of, name, 0); v.kind != kAbsent {
			if v.kind == kFunction && v.function.decorated("property cached_property") {
				return r.callFunction(v.function, &call{self: of})
			}
			return bound(v, of)
		}
		return anything()
	case kClient:
		return r.clientAttribute(of, name)
	case kDatabase:
		return of
	case kService:
		return r.serviceMember(of, name)
	case kPath:
		if v := r.pathAttribute(of, name); v.kind != kAbsent {
			return v
		}
	case kDict:
		if name != "size" || of.fields.find(name) != nil {
			return r.index(of, str(name))
		}
	case kFunction:
		if name == "default" {
			return of
		}
		return of.fields.get(name).or(anything())
	}
	switch name {
	case "length", "size":
		return r.length(of)
	case "pathname", "href":
		if strings.HasPrefix(of.text, "file://") {
			return str(strings.TrimPrefix(of.text, "file://"))
		}
	case "hostname", "host", "port", "scheme", "protocol", "status", "status_code", "ok", "returncode":
		return anything()
	}
	return r.derive(of)
}

func (r *reader) length(of value) value {
	switch {
	case of.isExact():
		return number(len(of.items) + len(of.fields.slots))
	case of.kind == kString && of.isKnown() && r.spend(len(of.text)):
		return number(len([]rune(of.text)))
	}
	return anything()
}

func (r *reader) index(of, key value) value {
	i, numbered := key.integer()
	switch {
	case of.kind == kEnviron:
		v := r.env(r.text(key))
		if v.kind == kUnset && r.lang == Python { // it is set, or else the program stops here
			return anything()
		}
		return v
	case of.kind == kDict:
		return r.lookUp(of, key)
	case of.kind == kList && numbered:
		if i < 0 {
			i += len(of.items)
		}
		if i >= 0 && i < len(of.items) {
			return of.items[i]
		}
		if !of.loose {
			return none()
		}
	case of.kind == kList && key.kind == kUnknown:
		return r.anyOf(r.items(of))
	case of.kind == kString && numbered:
		if i == -1 {
			return r.slice(of, key, value{})
		}
		return r.slice(of, key, number(i+1))
	case of.kind == kLibrary && of.text == "Dir":
		return r.invoke(library("Dir.glob"), &call{args: []value{key}})
	case key.kind == kString && key.isKnown() && of.kind != kUnknown:
		return r.attribute(of, key.text)
	}
	return r.derive(of)
}

func (r *reader) lookUp(dict, key value) value {
	name := r.text(key)
	if v := dict.fields.get(name); v.kind != kAbsent && name != mark.Unknown {
		return v
	}
	var found value
	if mark.In(name) {
		for _, field := range dict.fields.slots {
			found = r.either(found, field.value)
		}
	}
	if dict.loose {
		return r.either(found, derived(dict.rest))
	}
	return found.or(none())
}

func (r *reader) slice(of, from, to value) value {
	return r.each(of, func(of value) value {
		bounds := func(length int) (start, end int, ok bool) {
			start, okStart := from.or(number(0)).integer()
			end, okEnd := to.or(number(length)).integer()
			start = min(max(start+length*oneIf(start < 0), 0), length)
			end = min(max(end+length*oneIf(end < 0), start), length)
			return start, end, okStart && okEnd && r.spend(length*8)
		}
		switch {
		case of.kind == kString && !onlyMarks(of.text):
			runes := []rune(of.text)
			if start, end, ok := bounds(len(runes)); ok {
				return str(string(runes[start:end]))
			}
		case of.kind == kList:
			part := listOf()
			r.extend(part, of)
			if start, end, ok := bounds(len(part.items)); ok && (start < end || !of.loose) {
				part.items = part.items[start:end]
			} else {
				part.loose = true
			}
			return part
		}
		return r.derive(of)
	})
}
