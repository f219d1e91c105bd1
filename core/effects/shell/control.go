package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/programs"
	"github.com/beamguard/beam/core/effects/world"
)

// chain runs a && b || c. Within it each step is taken to have gone as planned. After it, a variable may still have
// the value that it had before the first step that could fail.
func (sh *shell) chain(cmd *syntax.BinaryCmd) status {
	stmts, ops := operands(cmd)
	result := sh.stmt(stmts[0])
	var early *world.Vars
	for i := 1; i < len(stmts) && sh.flow == running; i++ {
		switch or := ops[i] == syntax.OrStmt; {
		case result == succeeds && or, result == fails && !or:
		case result != unsure:
			result = sh.stmt(stmts[i])
		case or:
			sh.either(nil, func() {
				if sh.strayedFrom != "" {
					sh.p.Dir, sh.strayedFrom = sh.strayedFrom, ""
				}
				if sh.stmt(stmts[i]) == succeeds && sh.flow == running {
					result = succeeds
				}
			})
		default:
			if early == nil {
				early = sh.p.Vars.Clone()
			}
			if sh.stmt(stmts[i]) == fails {
				result = fails
			}
		}
	}
	if early != nil {
		sh.flow = running // The step that would have left may not be reached.
		sh.p.Merge(early)
	}
	return result
}

func (sh *shell) condition(stmts []*syntax.Stmt) status {
	result := succeeds
	for _, stmt := range stmts {
		result = sh.stmt(stmt)
	}
	sh.strayedFrom = ""
	return result
}

func (sh *shell) ifClause(clause *syntax.IfClause) {
	then := func() { sh.list(clause.Then) }
	otherwise := func() {
		if clause.Else != nil {
			sh.ifClause(clause.Else)
		}
	}
	switch sh.condition(clause.Cond) {
	case succeeds:
		then()
	case fails:
		otherwise()
	default:
		sh.either(then, otherwise)
	}
}

func (sh *shell) caseClause(clause *syntax.CaseClause) {
	sh.unsure = false
	subject := sh.literal(clause.Word)
	subjectUnsure := sh.unsure
	var ways []func()
	for i, item := range clause.Items {
		matched := fails
		for _, word := range item.Patterns {
			pattern := sh.pattern(word)
			if result := sh.matches(pattern, subject); pattern == "*" || result == succeeds && !subjectUnsure {
				matched = succeeds
			} else if matched == fails && (result != fails || subjectUnsure) {
				matched = unsure
			}
		}
		if matched == fails {
			continue
		}
		ways = append(ways, func() {
			for _, item := range clause.Items[i:] {
				if sh.list(item.Stmts); item.Op == syntax.Break {
					break
				}
			}
		})
		if matched == succeeds {
			sh.either(ways...)
			return
		}
	}
	sh.either(append(ways, nil)...)
}

func (sh *shell) matches(pattern, text string) status {
	if mark.In(pattern) || mark.In(text) || strings.Contains(pattern, "(") {
		return unsure
	}
	return programs.StatusOf(world.Matches(pattern, text))
}

func (sh *shell) forClause(clause *syntax.ForClause) {
	loop, ok := clause.Loop.(*syntax.WordIter)
	if !ok {
		sh.arithmetic(clause.Loop)
		sh.either(func() { sh.loopBody(clause.Do) }, nil)
		return
	}
	items := sh.args
	if loop.InPos.IsValid() {
		items = nil
		sh.everyWay(func() status {
			items = append(items, sh.fields(loop.Items)...)
			return unsure
		})
	}
	const fewNumbers = 16
	if len(items) > fewNumbers && strings.Trim(strings.Join(items, ""), "0123456789") == "" {
		items = []string{mark.Unknown}
	}
	for _, item := range items {
		sh.p.Set(loop.Name.Value, item)
		if !sh.loopBody(clause.Do) {
			return
		}
	}
}

// whileClause follows a loop for as long as it uses up arguments or input. Any other is taken round twice,
// so that the second turn sees what the first one set.
func (sh *shell) whileClause(clause *syntax.WhileClause) {
	for idle, goOn := 0, true; idle < 2 && goOn && sh.flow == running; {
		left := sh.unread()
		result := sh.condition(clause.Cond)
		if clause.Until {
			result = result.Not()
		}
		switch result {
		case fails:
			return
		case succeeds:
			goOn = sh.loopBody(clause.Do)
		default:
			sh.either(func() { goOn = sh.loopBody(clause.Do) }, nil)
		}
		if sh.unread() >= left {
			idle++
		}
	}
}

// unread is how much of the arguments and input is left.
func (sh *shell) unread() int {
	left := len(*sh.stdin)
	for _, arg := range sh.args[:min(len(sh.args), 1)] {
		left += min(len(arg), 63) // A cluster of flags is used up letter by letter.
	}
	return left + 64*len(sh.args)
}

// loopBody runs one turn, and reports whether the loop goes on.
func (sh *shell) loopBody(body []*syntax.Stmt) bool {
	sh.list(body)
	goOn := sh.flow <= continuing
	if sh.flow <= breaking {
		sh.flow = running
	}
	return goOn && sh.p.Step()
}

// arithmetic runs the substitutions in a sum, and forgets the variables that it names.
func (sh *shell) arithmetic(node syntax.Node) {
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			sh.substitute(node.Stmts)
			return false
		case *syntax.Word:
			if name := node.Lit(); syntax.ValidName(name) {
				sh.p.Set(name, mark.Unknown)
			}
		}
		return true
	})
}

// test evaluates [[ ... ]].
func (sh *shell) test(expr syntax.TestExpr) status {
	switch expr := expr.(type) {
	case *syntax.Word:
		return programs.Test(sh.p, []string{sh.literal(expr)})
	case *syntax.ParenTest:
		return sh.test(expr.X)
	case *syntax.UnaryTest:
		if expr.Op == syntax.TsNot {
			return sh.test(expr.X).Not()
		}
		if word, ok := expr.X.(*syntax.Word); ok {
			return programs.Test(sh.p, []string{expr.Op.String(), sh.literal(word)})
		}
	case *syntax.BinaryTest:
		return sh.binaryTest(expr)
	}
	return unsure
}

func (sh *shell) binaryTest(expr *syntax.BinaryTest) status {
	if expr.Op == syntax.AndTest || expr.Op == syntax.OrTest {
		results := []status{sh.test(expr.X), sh.test(expr.Y)}
		if decisive := programs.StatusOf(expr.Op == syntax.OrTest); slices.Contains(results, decisive) {
			return decisive
		} else if results[0] == results[1] {
			return results[0]
		}
		return unsure
	}
	left, leftOK := expr.X.(*syntax.Word)
	right, rightOK := expr.Y.(*syntax.Word)
	switch {
	case !leftOK || !rightOK:
		return unsure
	case expr.Op == syntax.TsMatch || expr.Op == syntax.TsMatchShort:
		return sh.matches(sh.pattern(right), sh.literal(left))
	case expr.Op == syntax.TsNoMatch:
		return sh.matches(sh.pattern(right), sh.literal(left)).Not()
	}
	return programs.Test(sh.p, []string{sh.literal(left), expr.Op.String(), sh.literal(right)})
}
