package code

import (
	"cmp"
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
)

// truth is ordered so that max is "or", min is "and", and yes-t is "not".
type truth uint8

const (
	no truth = iota
	maybe
	yes
)

func certainly(b bool) truth { return yes * truth(oneIf(b)) }

func (t truth) value() value {
	if t == maybe {
		return anything()
	}
	return boolean(t == yes)
}

func (r *reader) truth(v value) truth {
	switch v.kind {
	case kAbsent, kNone:
		return no
	case kBool:
		return certainly(v.text == "true")
	case kNumber:
		if n, ok := v.integer(); ok {
			return certainly(n != 0 || r.lang == Ruby)
		}
	case kString:
		if !onlyMarks(v.text) {
			return certainly(r.lang == Ruby || v.text != "" && (r.lang != Perl || v.text != "0"))
		}
	case kList, kDict:
		if r.lang == JavaScript || r.lang == Ruby {
			return yes
		}
		if !v.loose {
			return certainly(len(v.items)+len(v.fields.slots) > 0)
		}
	case kPath, kFunction, kModule:
		return yes
	case kChoice:
		t := r.truth(v.items[0])
		for _, option := range v.items[1:] {
			if r.truth(option) != t {
				return maybe
			}
		}
		return t
	}
	return maybe
}

func (r *reader) unary(op string, v value) value {
	n, isNumber := v.integer()
	switch {
	case op == "!" && v.object != nil && v.fact != nil:
		return v.fact.negated().value()
	case op == "!":
		return (yes - r.truth(v)).value()
	case op == "-" && isNumber:
		return number(-n)
	}
	return anything()
}

func (r *reader) evalBinary(n *node) value {
	left := r.eval(n.a)
	right := func() value { return r.eval(n.b) }
	switch n.text {
	case "&&":
		return r.and(left, right)
	case "||", "??":
		return r.or(left, right, n.text == "??")
	}
	return r.binary(n.text, left, right())
}

func (r *reader) and(left value, right func() value) value {
	t := r.truth(left)
	if t == no {
		return left
	}
	v := r.branch(left, right, nil)
	switch {
	case t == yes, r.truth(v) == no:
		return v
	case v.object != nil && v.fact != nil:
		return v.fact.oneWay(true)
	case left.object != nil && left.fact != nil:
		return left.fact.oneWay(true)
	case v.kind == kBool:
		return anything()
	}
	return r.either(v, none())
}

// or evaluates a || b or, when only a missing value gives way, a ?? b.
func (r *reader) or(left value, right func() value, onlyMissing bool) value {
	var kept value
	keeps, givesWay := no, false
	for _, option := range left.options() {
		t := r.truth(option)
		if onlyMissing && option.kind != kUnknown {
			t = certainly(!option.isNothing())
		}
		if t != no && option.kind != kUnset {
			kept = r.either(kept, option)
		}
		keeps, givesWay = max(keeps, t), givesWay || t != yes
	}
	if !givesWay {
		return left
	}
	if keeps == no {
		return right()
	}
	v := r.branch(left, nil, right)
	switch {
	case r.truth(v) == yes && v.kind == kBool:
		return v
	case left.object != nil && left.fact != nil:
		return left.fact.or(v)
	case kept.kind == kAbsent && r.truth(v) == no:
		return left
	}
	return r.either(kept, v)
}

func (r *reader) binary(op string, a, b value) value {
	switch op {
	case "==":
		return r.equal(a, b)
	case "in":
		return r.contains(b, a)
	case "=~":
		return r.matches(a, b)
	case "instanceof":
		return anything()
	}
	if a.kind == kChoice || b.kind == kChoice {
		return r.each(a, func(a value) value { return r.each(b, func(b value) value { return r.binary(op, a, b) }) })
	}
	x, okX := a.integer()
	y, okY := b.integer()
	switch op {
	case "<", ">", "<=", ">=":
		if !okX || !okY {
			return anything()
		}
		return boolean(strings.IndexByte(op, "<=>"[cmp.Compare(x, y)+1]) >= 0)
	case "+", ".":
		switch {
		case okX && okY && op == "+":
			return number(x + y)
		case a.kind == kList || b.kind == kList && a.kind == kUnknown:
			sum := listOf()
			r.extend(sum, a)
			r.extend(sum, b)
			return sum
		case a.kind == kPath && r.lang == Ruby:
			return pathOf(r.joinPath([]value{a, b}, true))
		case a.isText() || b.isText() || op == ".":
			return str(r.join([]value{a, b}, ""))
		}
	case "-":
		if okX && okY {
			return number(x - y)
		}
	case "*":
		if a.isKnown() {
			return anything()
		}
	case "/":
		if a.kind == kPath || b.isText() {
			return pathOf(r.joinPath([]value{a, b}, true))
		}
	case "%":
		if a.kind == kString {
			return r.percentFormat(a.text, r.flatten([]value{b}))
		}
	case "<<":
		if a.kind == kList || a.kind == kStream {
			r.method(a, &call{name: "<<", args: []value{b}})
			return a
		}
	}
	return r.derive(a, b)
}

func (r *reader) equal(a, b value) value {
	r.spend(len(a.text) + len(b.text))
	switch {
	case a.kind == kChoice || b.kind == kChoice:
		var result value
		for _, x := range a.options() {
			for _, y := range b.options() {
				result = r.either(result, r.truth(r.equal(x, y)).value())
			}
		}
		return r.truth(result).value()
	case a.isKnown() && b.isKnown():
		return boolean(a.text == b.text)
	case b.isKnown() && a.kind != kNone:
		return r.nameTest(a, "", b, "")
	case a.kind == kModule && b.kind == kModule:
		return boolean(a.object == b.object)
	case a.kind == kNone || b.kind == kNone:
		other := a.or(b)
		if a.kind == kUnset || other.kind == kUnset || other.kind == kUnknown || other.kind == kLibrary {
			return anything()
		}
		return boolean(other.kind == kNone)
	case a.kind == b.kind && (a.kind == kNumber || a.kind == kBool):
		return boolean(a.text == b.text)
	}
	return anything()
}

func (r *reader) contains(all, item value) value {
	switch {
	case all.isText() && item.isKnown():
		r.spend(len(all.text))
		if found := strings.Contains(all.text, item.text); found || !mark.In(all.text) {
			return boolean(found)
		}
		return r.nameTest(all, "*", item, "*")
	case all.kind == kList && !all.loose && r.isListed(item):
		return r.nameTest(item, "", all, "")
	case all.isExact() && (all.kind == kDict || r.lang != JavaScript || item.kind != kNumber):
		found := no
		for _, candidate := range r.items(all) {
			if all.kind == kDict && r.lang == Ruby {
				candidate = candidate.items[0]
			}
			found = max(found, r.truth(r.equal(candidate, item)))
		}
		return found.value()
	}
	return anything()
}

// matches tests text against a regular expression that is only a literal with anchors, such as /\.log$/.
func (r *reader) matches(text, pattern value) value {
	rest, atStart := strings.CutPrefix(pattern.text, "^")
	rest, atEnd := strings.CutSuffix(rest, "$")
	if pattern.kind != kPattern || strings.ContainsAny(strings.ReplaceAll(rest, `\.`, ""), `\.[](){}|*+?^$`) {
		return anything()
	}
	literal := str(strings.ReplaceAll(rest, `\.`, "."))
	if text.isKnown() && r.spend(len(text.text)) && !strings.Contains(strings.ToLower(text.text), strings.ToLower(literal.text)) {
		return boolean(false)
	}
	return r.nameTest(text, "*"[oneIf(atStart):], literal, "*"[oneIf(atEnd):])
}
