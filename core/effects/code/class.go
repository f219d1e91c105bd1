package code

import "slices"

func (r *reader) newClass(n *node) value {
	bases := r.evalAll(n.list)
	outer := r.scope
	body := outer.child(true)
	r.scope = body
	r.eval(n.a)
	r.scope = outer
	class := value{kind: kClass, text: n.text, object: &body.object}
	class.bases = bases
	for _, member := range class.fields.slots {
		if f := member.value; f.kind == kFunction && f.function.scope == body {
			if f.function.class = class; r.lang != Ruby { // only Ruby's methods see each other by bare name
				f.function.scope = outer
			}
		}
	}
	return class
}

// classMember finds a name on an instance or class, or on what it inherits from.
func (r *reader) classMember(of value, name string, depth int) value {
	v := of.fields.get(name)
	for _, base := range of.bases {
		if v.kind == kAbsent && base.kind == kClass && depth < maxChoices && r.spend(nodeWork) {
			v = r.classMember(base, name, depth+1)
		}
	}
	return v
}

func (r *reader) instantiate(class value, c *call) value {
	instance := newObject(kInstance)
	instance.bases = []value{class}
	// A base class from a library, such as a thread or a test case, calls methods of its own accord.
	for base, depth := class, 0; base.kind == kClass && len(base.bases) > 0 && depth < maxChoices; depth++ {
		base = base.bases[0]
		instance.escaped = base.kind != kClass && base.text != "object"
	}
	if r.scope.file.depth == 0 && r.definedInProgram(class) {
		r.referenced = append(r.referenced, instance)
	}
	c.self = instance
	constructor := [...]string{Python: "__init__", JavaScript: "constructor", Ruby: "initialize", Perl: "new"}[r.lang]
	if f := r.classMember(class, constructor, 0); f.kind == kFunction {
		r.callFunction(f.function, c)
		return instance
	}
	for i, arg := range c.args[:min(len(c.args), len(class.fields.slots))] { // a data class
		if field := class.fields.slots[i]; field.value.kind != kFunction {
			instance.fields.put(field.name, arg)
		}
	}
	for _, keyword := range c.keywords.slots {
		instance.fields.put(keyword.name, keyword.value)
	}
	return instance
}

func (r *reader) definedInProgram(class value) bool {
	r.spend(len(class.fields.slots) * nodeWork)
	return slices.ContainsFunc(class.fields.slots, func(s *slot) bool {
		return s.value.kind == kFunction && s.value.function.scope.file.depth == 0
	})
}

// super returns the receiver as its base class sees it: the same fields, under the base's methods.
func (r *reader) super() value {
	this, base := r.scope.find("this"), r.scope.find("<super>")
	if this == nil || base == nil || base.value.kind != kClass {
		return anything()
	}
	view := newObject(kModule)
	r.spend(len(base.value.fields.slots) * nodeWork)
	for _, member := range base.value.fields.slots {
		view.fields.put(member.name, bound(member.value, this.value))
	}
	return view
}

// callSuper is Python's super() and JavaScript's super(arguments).
func callSuper(r *reader, c *call) value {
	base := r.super()
	if r.lang == JavaScript {
		c.name = "constructor"
		return r.method(base, c)
	}
	return base
}
