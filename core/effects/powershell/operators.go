package powershell

import (
	"slices"
	"strconv"
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/programs"
	"github.com/beamguard/beam/core/words"
)

func (sh *shell) unary(operator string, operand *node) value {
	v := sh.eval(operand)
	switch number, isNumber := v.(int); operator {
	case "!", "-not":
		return fromTruth(truth(v).Not())
	case "[bool]":
		return fromTruth(truth(v))
	case "[void]":
		return nil
	case "++":
		sh.assign(operand, unknown)
		return nil
	case "-":
		if isNumber {
			return -number
		}
		return unknown
	case "-join":
		return sh.operate(operator, v, "")
	case "-split":
		return values(strings.Fields(sh.text(v)))
	case "[char]":
		if isNumber {
			return mark.Scrub(string(rune(number)))
		}
	case "[fileinfo]", "[directoryinfo]":
		return item{path: sh.text(v)}
	}
	if words.Match("[list[* [arraylist]", operator) {
		return array(items(v))
	}
	return v
}

const comparisons = "eq ne like notlike match notmatch lt le gt ge in notin contains notcontains"

func (sh *shell) operate(operator string, a, b value) value {
	// -ceq and -ieq are -eq with and without letter case, which only patterns are given here.
	if bare := "-" + operator[min(2, len(operator)):]; words.Match("-c* -i*", operator) && words.Has(comparisons+" replace split", bare[1:]) {
		operator = bare
	}
	return sh.eachWay(a, b, func(a, b value) value {
		switch operator {
		case "+":
			return sh.add(a, b)
		case "-and":
			return fromTruth(both(truth(a), truth(b)))
		case "-or":
			return fromTruth(both(truth(a).Not(), truth(b).Not()).Not())
		case "??":
			return sh.anyOf(a, b)
		case "-as":
			return a
		case "-join":
			return strings.Join(sh.texts(items(a)), sh.text(b))
		case "-f":
			for i, arg := range items(b) {
				a = sh.replace(sh.text(a), "{"+strconv.Itoa(i)+"}", sh.text(arg))
			}
			return a
		case "-replace", "-split":
			return sh.eachItem(a, func(a value) value { return sh.rewrite(operator, sh.text(a), sh.texts(items(b))) })
		case "-in", "-notin":
			return sh.operate(strings.Replace(operator, "in", "contains", 1), b, a)
		case "-contains", "-notcontains":
			none := programs.Succeeds
			for _, v := range items(a) {
				none = both(none, sh.compare("-ne", v, b))
			}
			if operator == "-contains" {
				none = none.Not()
			}
			return fromTruth(none)
		case "-eq", "-ne", "-like", "-notlike", "-match", "-notmatch", "-lt", "-le", "-gt", "-ge":
			if list, ok := a.(array); ok {
				return slices.DeleteFunc(slices.Clone(list), func(v value) bool { return sh.compare(operator, v, b) == programs.Fails })
			}
			return fromTruth(sh.compare(operator, a, b))
		}
		return unknown
	})
}

func both(a, b programs.Status) programs.Status {
	if a == programs.Fails || b == programs.Succeeds {
		return a
	}
	return b
}

func (sh *shell) add(a, b value) value {
	switch a := a.(type) {
	case nil:
		return b
	case array:
		return array(sh.capture(func() { sh.emit(slices.Concat(a, items(b))...) }))
	case int, table:
		return sh.derived(a, b)
	}
	return sh.concatenate(a, b)
}
