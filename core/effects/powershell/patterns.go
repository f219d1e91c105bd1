package powershell

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/programs"
	"github.com/beamguard/beam/core/effects/world"
)

// This file holds what matches, compares and rewrites text.

func (sh *shell) replace(text, old, with string) string {
	if mark.In(old) {
		return mark.Derived(text, old, with)
	}
	if !sh.spend(len(text) + strings.Count(text, old)*len(with)) {
		return unknown
	}
	return strings.ReplaceAll(text, old, with)
}

// exact reports whether it is worth working something out on text: it is known, or has secrets that may be cut away.
func (sh *shell) exact(text string) bool {
	return !mark.In(text) || sh.Console != nil && sh.HasSecret(text)
}

// pattern returns nil for a regular expression that is not known or that Go cannot express.
func (sh *shell) pattern(expression string) *regexp.Regexp {
	const longest, costOfByte = 1024, 16
	if mark.In(expression) || len(expression) > longest || !sh.spend(len(expression)*costOfByte) {
		return nil
	}
	matcher, _ := regexp.Compile("(?i)" + expression)
	return matcher
}

// rewrite is -replace or -split.
func (sh *shell) rewrite(operator, text string, operands []string) value {
	operands = append(operands, "", "")
	switch matcher := sh.pattern(operands[0]); {
	case matcher == nil || !sh.exact(text) || !sh.spend(len(text)*(1+len(operands[1])/4)):
		return mark.Derived(text, operands[1])
	case operator == "-replace":
		return matcher.ReplaceAllString(text, strings.NewReplacer("$1", "${1}", "$2", "${2}", "$&", "${0}").Replace(operands[1]))
	default:
		most, _ := strconv.Atoi(operands[1])
		return values(matcher.Split(text, cmp.Or(most, -1)))
	}
}

func (sh *shell) compare(operator string, a, b value) programs.Status {
	if positive, ok := strings.CutPrefix(operator, "-not"); ok {
		return sh.compare("-"+positive, a, b).Not()
	}
	left, right := sh.text(a), sh.text(b)
	_, isFlag := b.(bool)
	switch {
	case operator == "-match":
		return sh.match(left, right)
	case mark.In(left) || mark.In(right):
		return programs.Unsure
	case operator == "-like":
		return programs.StatusOf(world.MatchesWindows(right, left))
	case isFlag && operator == "-eq":
		return programs.StatusOf(truth(a) == truth(b))
	case operator == "-eq" || operator == "-ne":
		return programs.StatusOf(strings.EqualFold(left, right) == (operator == "-eq"))
	case sh.Console == nil:
		return programs.Unsure
	}
	return programs.Test(sh.Process, []string{left, operator, right})
}

func (sh *shell) match(text, expression string) programs.Status {
	matcher := sh.pattern(expression)
	if sh.vars["matches"] = mark.Derived(text); matcher == nil || !sh.exact(text) {
		return programs.Unsure
	}
	groups := table{}
	for i, group := range matcher.FindStringSubmatch(text) {
		groups[cmp.Or(strings.ToLower(matcher.SubexpNames()[i]), strconv.Itoa(i))] = group
	}
	if len(groups) > 0 {
		sh.vars["matches"] = groups
	}
	if mark.In(text) && len(groups) == 0 && matcher.MatchString(sh.Real(text)) {
		return programs.Unsure
	}
	return programs.StatusOf(len(groups) > 0)
}
