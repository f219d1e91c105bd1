package code

// flow says how control is leaving the code being read, if it is.
type flow uint8

const (
	onward flow = iota
	continuing
	breaking
	returning
	raising
	exiting
)

// change is a slot with a value that it had, or that a branch gave it.
type change struct {
	slot  *slot
	value value
}

func (r *reader) set(s *slot, v value) {
	if r.unsure > 0 {
		r.trail = append(r.trail, change{s, s.value})
	}
	s.value = v
}

func (r *reader) statement(n *node) value {
	switch n.kind {
	case nAssign:
		return r.assign(n)
	case nDeclare:
		return r.declare(n)
	case nBlock:
		return r.block(n)
	case nIf:
		var otherwise func() value
		if n.c != nil {
			otherwise = func() value { return r.eval(n.c) }
		}
		return r.branch(r.eval(n.a), func() value { return r.eval(n.b) }, otherwise)
	case nSwitch:
		r.switchOn(n)
	case nFor:
		r.forEach(n)
	case nWhile:
		r.forget(n, 0)
		r.round(r.eval(n.a), func() { r.eval(n.c) })
	case nItem:
		r.push(r.made, r.eval(n.a))
	case nDefine:
		r.define(n)
	case nGlobal:
		for _, name := range n.list {
			r.scope.shared = append(r.scope.shared, name.text)
		}
	case nReturn:
		r.frame.result = r.either(r.frame.result, r.optional(n.a).or(none()))
		r.flow = max(r.flow, returning)
	case nYield:
		if r.frame.yielded.kind == kAbsent {
			r.frame.yielded = listOf()
		}
		r.push(r.frame.yielded.object, r.eval(n.a))
	case nJump:
		r.eval(n.a)
		r.flow = max(r.flow, [...]flow{continuing, breaking, raising}[oneIf(n.text == "break")+2*oneIf(n.text == "raise")])
	case nTry:
		return r.try(n)
	case nWith:
		r.with(n)
	}
	return anything()
}

func (r *reader) block(n *node) value {
	if n.text == "scope" {
		outer := r.scope
		r.scope = outer.child(false)
		defer func() { r.scope = outer }()
	}
	hoisted := func(n *node) bool {
		return (r.lang == JavaScript || r.lang == Perl) && n.is(nDefine) && n.a.is(nFunction)
	}
	for _, statement := range n.list {
		if hoisted(statement) {
			r.define(statement)
		}
	}
	last := none()
	for _, statement := range n.list {
		switch {
		case r.flow != onward || len(n.list) > 1 && !r.step():
			return last
		case statement.is(nMark):
			r.host.Eval(statement.text)
		case !hoisted(statement):
			last = r.eval(statement)
		}
	}
	return last
}

// outcome is what a branch did, after that has been undone.
type outcome struct {
	value   value
	flow    flow
	changes []change
}

// attempt follows code that may not run, given that test came out as holds.
func (r *reader) attempt(test value, holds bool, run func() value) (o outcome) {
	if run == nil {
		return o
	}
	trail, facts := len(r.trail), len(r.facts)
	r.learn(test, holds)
	r.unsure++
	o.value = run()
	r.unsure--
	o.flow, r.flow = r.flow, onward
	r.stamp++
	for i := len(r.trail) - 1; i >= trail; i-- {
		old := r.trail[i]
		if old.slot.stamp != r.stamp && o.flow != exiting {
			old.slot.stamp = r.stamp
			o.changes = append(o.changes, change{old.slot, old.slot.value})
		}
		old.slot.value = old.value
	}
	r.spend((len(r.trail) - trail) * nodeWork)
	r.trail, r.facts = r.trail[:trail], r.facts[:facts]
	return o
}

// branch follows the side that test picks or, when that is not known, both. Either side may be nil.
func (r *reader) branch(test value, then, otherwise func() value) value {
	if t := r.truth(test); t != maybe || r.flow != onward {
		if t == no {
			then = otherwise
		}
		if then == nil || r.flow != onward {
			return none()
		}
		return then()
	}
	a, b := r.attempt(test, true, then), r.attempt(test, false, otherwise)
	for _, c := range a.changes {
		c.slot.other = c.slot.value
	}
	for _, c := range b.changes {
		c.slot.other = c.value
	}
	for _, c := range a.changes {
		r.set(c.slot, r.either(c.value, c.slot.other))
		c.slot.other = value{}
	}
	for _, c := range b.changes {
		if c.slot.other.kind != kAbsent {
			r.set(c.slot, r.either(c.slot.value, c.value))
		}
	}
	if r.flow = min(a.flow, b.flow); a.flow != b.flow && (r.flow != onward || max(a.flow, b.flow) < raising) {
		r.escapes++
	}
	if r.flow == onward && a.flow != b.flow {
		r.learn(test, a.flow == onward)
	}
	return r.either(a.value, b.value)
}

// perhaps follows code that may or may not run.
func (r *reader) perhaps(run func() value) value { return r.branch(anything(), run, nil) }

// round follows one pass of a loop, if test may hold, and reports whether the loop goes on.
func (r *reader) round(test value, body func()) (more bool) {
	r.branch(test, func() value {
		escapes, facts := r.escapes, len(r.facts)
		body()
		r.facts = r.facts[:facts]
		certain := r.escapes == escapes
		more = r.flow <= continuing || !certain
		if r.flow <= breaking {
			r.flow = onward
		} else if !certain {
			r.flow = onward
			r.escapes++
		}
		return value{}
	}, nil)
	return more && r.step()
}

func (r *reader) forEach(n *node) {
	over := r.eval(n.b)
	if r.lang == Perl && over.isText() && !n.b.is(nCall) {
		over = listOf(over)
	}
	if !over.isExact() {
		r.forget(n.c, 0)
	}
	var in *scope
	outer := r.scope
	if n.a.is(nDeclare) || r.lang == Perl {
		in = outer.child(false)
		r.scope = in
	}
	r.loop(over, func(item value) {
		r.bind(n.a, item, in)
		r.eval(n.c)
	})
	r.scope = outer
}

// loop follows body for each item. The tail of a long list is followed once, as a whole.
func (r *reader) loop(over value, body func(item value)) {
	items := r.items(over)
	for i, item := range items {
		test := boolean(true)
		if !over.isExact() {
			test = anything()
		}
		last := i >= maxRounds || r.hurried() && len(items)-i > maxChoices
		if last {
			item, test = r.anyOf(items[i:]), anything()
		}
		if more := r.round(test, func() { body(item) }); last || r.flow != onward || r.stopped || !more && over.isExact() {
			return
		}
	}
}

// forget makes unknown the counters and flags that a loop changes, since its body is followed only once.
func (r *reader) forget(n *node, depth int) {
	if n == nil || depth > maxNesting || !r.spend(nodeWork) {
		return
	}
	if n.kind == nAssign && n.a.is(nName) {
		if s := r.scope.find(n.a.text); s != nil && (s.value.kind == kNumber || s.value.kind == kBool) {
			r.set(s, anything())
		} else if s != nil && s.value.kind == kNone {
			r.set(s, value{kind: kUnset})
		}
	}
	for _, child := range [...]*node{n.a, n.b, n.c} {
		r.forget(child, depth+1)
	}
	for _, child := range n.list {
		r.forget(child, depth+1)
	}
}

func (r *reader) switchOn(n *node) {
	subject := r.eval(n.a)
	matches := make([]truth, len(n.list))
	matched := no
	for i, option := range n.list {
		for _, v := range option.list {
			matches[i] = max(matches[i], r.truth(r.equal(subject, r.eval(v))))
		}
		matched = max(matched, matches[i])
	}
	escapes, entered := r.escapes, no
	for i, option := range n.list {
		if len(option.list) == 0 {
			matches[i] = yes - matched
		}
		entered = max(entered, matches[i])
		r.branch(entered.value(), func() value {
			if r.eval(option.a); r.flow != onward {
				entered = no
			}
			return value{}
		}, nil)
	}
	if r.flow == breaking || r.escapes != escapes {
		r.flow = onward
	}
}

func (r *reader) try(n *node) value {
	tables := len(r.tables)
	v := r.eval(n.a)
	if len(n.list) > 0 { // A handler may pass over the error that a table is there already.
		r.tables = r.tables[:tables]
	}
	leaving := r.flow
	r.flow = onward
	for _, handler := range n.list {
		var left flow
		r.perhaps(func() value {
			r.eval(handler)
			left = r.flow
			return value{}
		})
		if leaving != onward && (left == onward || leaving == raising) { // the body may fail before it leaves
			leaving = onward
			r.escapes++
		}
	}
	r.eval(n.c)
	r.flow = max(r.flow, leaving)
	return v
}

func (r *reader) with(n *node) {
	v := r.eval(n.b)
	if v.kind == kInstance {
		r.bind(n.a, r.method(v, &call{name: "__enter__"}), nil)
	} else {
		r.bind(n.a, v, nil)
	}
	r.eval(n.c)
	leaving := r.flow
	r.flow = onward
	switch v.kind {
	case kStream:
		v.stream.finish()
	case kInstance:
		r.method(v, &call{name: "__exit__", vague: true})
	}
	if leaving != raising { // the manager may swallow it
		r.flow = leaving
	}
}
