package code

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/words"
)

// function is a function that the program defines.
type function struct {
	node    *node
	scope   *scope
	class   value // the class that it is a method of
	active  int
	ran     bool
	noted   bool
	results map[uint64]value // by arguments, once the reader is hurried
	seed    maphash.Seed
}

// frame is what one call has produced so far.
type frame struct {
	result  value
	yielded value
}

func (r *reader) newFunction(n *node) value {
	v := newObject(kFunction)
	v.function = &function{node: n, scope: r.scope}
	return v
}

// bound returns a function that remembers its receiver and first arguments.
func bound(f, self value, args ...value) value {
	if f.kind != kFunction || len(f.items) > 0 {
		return f
	}
	return value{kind: kFunction, object: &object{function: f.function, items: append([]value{self}, args...)}}
}

func (f *function) decorated(names string) bool {
	if f.node.b == nil {
		return false
	}
	return slices.ContainsFunc(f.node.b.list, func(n *node) bool {
		if n.is(nCall) {
			n = n.a
		}
		return n != nil && words.Has(names, n.text)
	})
}

func (r *reader) define(n *node) {
	if n.a == nil { // only declared
		r.scope.fields.slot(n.text)
		return
	}
	v := r.eval(n.a)
	r.set(r.scope.fields.slot(n.text), v)
	if v.kind == kFunction && n.a.b != nil && !v.function.decorated("staticmethod classmethod property cached_property contextmanager wraps cache lru_cache") {
		r.reference(v)
	}
}

// reference notes that a function was mentioned, so that something unseen may call it. What a library module mentions
// is left alone: it offers functions, and the program picks.
func (r *reader) reference(v value) value {
	if v.kind == kFunction && !v.function.noted && v.function.scope.file.depth == 0 {
		v.function.noted = true
		r.referenced = append(r.referenced, v)
	}
	return v
}

// escape notes that unseen code was given an object, and may use its methods.
func (r *reader) escape(v value) {
	if v.escaped {
		return
	}
	v.escaped = true
	for _, field := range v.fields.slots {
		r.reference(field.value)
	}
}

// runReferenced follows the functions that were mentioned but never called.
func (r *reader) runReferenced() {
	for i := 0; i < len(r.referenced) && r.step(); i++ {
		r.flow = onward
		if v := r.referenced[i]; v.kind == kInstance {
			r.runMethods(v, v.bases[0], 0)
		} else if !v.function.ran {
			r.invoke(v, &call{self: v.function.class, vague: true})
		}
	}
}

// runMethods follows the methods of an instance that were never called but that unseen code can reach.
func (r *reader) runMethods(instance, class value, depth int) {
	for _, first := range [...]bool{true, false} {
		for _, member := range class.fields.slots {
			f := member.value
			setsUp := strings.HasPrefix(strings.ToLower(member.name), "setup")
			if f.kind == kFunction && !f.function.ran && setsUp == first && (instance.escaped || r.methods[member.name]) {
				r.flow = onward
				r.callFunction(f.function, &call{self: instance, vague: true})
			}
		}
	}
	for _, base := range class.bases {
		if base.kind == kClass && depth < maxChoices && r.spend(nodeWork*(1+len(base.fields.slots))) {
			r.runMethods(instance, base, depth+1)
		}
	}
}

func (r *reader) callFunction(f *function, c *call) value {
	if f.active > 1 || f.active > 0 && slices.ContainsFunc(c.args, func(v value) bool { return mark.In(v.text) }) {
		return r.derive(c.args...)
	}
	if !r.hurried() {
		return r.enterFunction(f, c)
	}
	key := f.fingerprint(r, c)
	if _, ok := f.results[key]; !ok {
		f.results[key] = r.enterFunction(f, c)
	}
	return f.results[key]
}

// fingerprint tells apart calls whose arguments differ, as far as one level into lists and dicts.
func (f *function) fingerprint(r *reader, c *call) uint64 {
	if f.results == nil {
		f.results, f.seed = map[uint64]value{}, maphash.MakeSeed()
	}
	var h maphash.Hash
	h.SetSeed(f.seed)
	add := func(v value) {
		r.spend(nodeWork + len(v.text))
		maphash.WriteComparable(&h, v.text)
		if v.kind == kFunction {
			maphash.WriteComparable(&h, v.function.node)
		}
	}
	for _, arg := range append([]value{c.self, {kind: kDict, object: &object{fields: c.keywords}}}, c.args...) {
		if add(arg); arg.object != nil {
			for _, item := range arg.items {
				add(item)
			}
			for _, field := range arg.fields.slots {
				add(field.value)
			}
		}
	}
	return h.Sum64()
}

func (r *reader) enterFunction(f *function, c *call) value {
	outerScope, outerFrame, escapes, facts := r.scope, r.frame, r.escapes, len(r.facts)
	r.scope, r.frame = f.scope.child(true), &frame{}
	r.recursing += f.active
	f.active++
	f.ran = true
	r.receive(f, c)
	last := r.eval(f.node.a)
	result := r.frame.result
	if r.flow == onward && (r.lang == Ruby || r.lang == Perl) {
		result = r.either(result, last)
	} else if r.flow == onward {
		result = r.either(result, none())
	}
	if yielded := r.frame.yielded; yielded.kind != kAbsent {
		if result = yielded; f.decorated("contextmanager asynccontextmanager fixture") {
			result = r.anyOf(yielded.items)
		}
	}
	if r.flow != exiting || r.escapes != escapes {
		r.flow = onward
	}
	f.active--
	r.recursing -= f.active
	r.scope, r.frame, r.escapes, r.facts = outerScope, outerFrame, escapes, r.facts[:facts]
	if result.kind == kAbsent {
		return anything()
	}
	return result
}

// receive binds a call's arguments in the current scope.
func (r *reader) receive(f *function, c *call) {
	args, params := c.args, f.node.list
	switch {
	case r.lang == Python && f.class.kind == kClass && c.self.kind != kAbsent && !f.decorated("staticmethod"):
		if c.self.kind == kInstance || c.vague || f.decorated("classmethod") {
			args = append([]value{c.self}, args...)
		}
	case r.lang == Perl:
		all := listOf(r.flatten(args)...)
		if c.vague {
			all.blur("")
		}
		r.scope.fields.put("@_", all)
	case r.lang == Ruby && len(args) == 1 && len(params) > 1 && f.node.text == "":
		args = r.flatten(args)
	}
	if c.self.kind == kInstance || c.self.kind == kClass || c.self.kind == kDict {
		r.scope.fields.put("this", c.self)
	}
	if f.class.kind == kClass && len(f.class.bases) > 0 {
		r.scope.fields.put("<super>", f.class.bases[0])
	}
	for i, param := range params {
		name := param.text
		if param.kind == nAssign && param.a != nil {
			name = param.a.text
		}
		v := c.keywords.get(name)
		switch {
		case param.kind == nSpread && param.text == "**":
			v = newObject(kDict)
			for _, keyword := range c.keywords.slots {
				v.fields.put(keyword.name, keyword.value)
			}
			v.loose = c.vague
		case param.kind == nSpread:
			if v = listOf(slices.Clone(args[min(i, len(args)):])...); c.vague {
				v.blur("")
			}
			args = nil
		case i < len(args):
			v = args[i]
		case v.kind == kAbsent && c.vague:
			v = r.unseenArgument(name, param)
		}
		r.bind(param, v, r.scope)
	}
}

// unseenArgument guesses what an unseen caller passes: one of pytest's fixtures, or anything. A default that is text
// is taken at its word, while a default flag may have been overridden.
func (r *reader) unseenArgument(name string, param *node) value {
	if r.lang == Python {
		if name == "tmp_path" || name == "tmpdir" {
			return pathOf(r.host.TempPath())
		}
		if v := r.scope.file.top.fields.get(name); v.kind == kFunction && v.function.decorated("fixture") {
			return r.invoke(v, &call{vague: true})
		}
	}
	if param.kind == nAssign {
		if v := r.eval(param.b); v.isText() {
			return v
		}
	}
	return anything()
}

// runTests is unittest.main and pytest.main.
func runTests(r *reader, _ *call) value {
	for _, s := range r.scope.file.top.fields.slots {
		if v := s.value; v.kind == kClass && (len(v.bases) > 0 || strings.HasPrefix(s.name, "Test")) {
			r.instantiate(v, &call{vague: true}).escaped = true
		} else if strings.HasPrefix(s.name, "test") {
			r.reference(v)
		}
	}
	return anything()
}

// callLater is a function such as atexit.register(f, arguments...) or Thread(target=f, args=...).
func callLater(r *reader, c *call) value {
	callee, args := c.option("target"), r.items(c.option("args"))
	if callee.kind == kAbsent && len(c.args) > 0 {
		callee, args = c.args[0], c.args[1:]
	}
	c.called = true
	return r.perhaps(func() value { return r.invoke(callee, &call{args: args, keywords: c.keywords}) })
}

func partial(r *reader, c *call) value {
	if f, ok := c.callback(); ok && len(c.keywords.slots) == 0 {
		return bound(f, value{}, c.from(1)...)
	}
	if len(c.args) == 1 {
		return c.args[0]
	}
	return callLater(r, c)
}

// promise is new Promise(executor). Its value is whatever the executor resolves it with.
func promise(r *reader, c *call) value {
	resolved := listOf()
	if executor, ok := c.callback(); ok {
		r.apply(executor, resolved, anything())
	}
	return r.anyOf(resolved.items)
}

func exit(r *reader, c *call) value {
	if message := c.arg(0); message.kind == kString {
		r.host.Print(message.text + "\n")
	}
	r.flow = exiting
	return none()
}
