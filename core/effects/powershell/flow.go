package powershell

import (
	"maps"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects/programs"
)

// This file holds branches, loops and jumps.

func (sh *shell) branch(condition programs.Status, then, otherwise *node) {
	switch condition {
	case programs.Succeeds:
		sh.exec(then)
	case programs.Fails:
		sh.exec(otherwise)
	default:
		sh.either(func() { sh.exec(then) }, func() { sh.exec(otherwise) })
	}
}

// either runs each way from the same start, and goes on with all that any of them may have left. A nil way does nothing.
func (sh *shell) either(ways ...func()) {
	if sh.Console == nil {
		sh.fuel = 0
	}
	if sh.flow != running || !sh.spend(len(sh.vars)*len(ways)*16) {
		return
	}
	start, stopped := sh.vars, exiting
	var ends []table
	var each []func() bool
	for _, way := range ways {
		each = append(each, func() bool {
			if sh.vars, sh.flow = maps.Clone(start), running; way != nil {
				way()
			}
			if stopped = min(stopped, sh.flow); sh.flow <= leavingLoop {
				ends = append(ends, sh.vars)
			}
			return sh.flow <= returning
		})
	}
	sh.Either(each...)
	if sh.flow, sh.status = stopped, programs.Unsure; len(ends) == 0 {
		return
	}
	sh.vars = ends[0]
	for _, end := range ends[1:] {
		for name, theirs := range end {
			if mine, ok := sh.vars[name]; !ok {
				sh.vars[name] = theirs
			} else if !same(mine, theirs) {
				sh.vars[name] = sh.anyOf(mine, theirs)
			}
		}
	}
}

// turn runs a loop's body. Every item gets its turn, even after a break.
func (sh *shell) turn(body *node) {
	if sh.exec(body); sh.flow == leavingLoop {
		sh.flow = running
	}
}

func (sh *shell) each(list []value, variable string, body *node) {
	for _, v := range list {
		sh.vars[variable] = v
		sh.turn(body)
	}
}

// subjects returns the values that a switch goes through. It takes one turn even for nothing.
func (sh *shell) subjects(n *node) []value {
	if list := items(sh.eval(n)); len(list) > 0 {
		return list
	}
	return []value{nil}
}

// switchOn runs every clause that may match a value, and the default one unless another surely does.
func (sh *shell) switchOn(v value, operator string, clauses []*node) {
	var fallback *node
	none := programs.Succeeds
	for clause := range slices.Chunk(clauses, 2) {
		if clause[0].kind == nWord && strings.EqualFold(clause[0].text, "default") {
			fallback = clause[1]
			continue
		}
		sh.vars["_"] = v
		var matches programs.Status
		if clause[0].kind == nBlock {
			matches = truth(sh.eval(clause[0].kids[0]))
		} else {
			matches = truth(sh.operate(operator, v, sh.eval(clause[0])))
		}
		none = both(none, matches.Not())
		sh.branch(matches, clause[1], nil)
	}
	sh.vars["_"] = v
	if sh.branch(none, fallback, nil); sh.flow == leavingLoop {
		sh.flow = running
	}
}

func (sh *shell) try(body *node, handlers []*node, final *node) {
	if sh.exec(body); sh.flow == throwing && len(handlers) > 0 {
		sh.flow = running
	}
	flow, current := sh.flow, sh.vars["_"]
	for _, handler := range handlers {
		sh.flow, sh.vars["_"] = running, unknown
		sh.either(nil, func() { sh.exec(handler) })
	}
	sh.flow, sh.vars["_"] = running, current
	sh.exec(final)
	sh.flow = max(sh.flow, flow)
}

func (sh *shell) jump(word string, operand *node) {
	switch sh.exec(operand); word {
	case "return":
		sh.flow = returning
	case "throw":
		sh.flow = throwing
	case "exit":
		sh.flow = exiting
	default:
		sh.flow = leavingLoop
	}
}
