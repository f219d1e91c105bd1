package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/secrets"
)

func (sh *shell) call(call *syntax.CallExpr) status {
	before := sh.p.Clock()
	argv := sh.fields(call.Args)
	if sh.p.Clock() > before {
		sh.expanded = sh.p.Clock()
	}
	if sh.xtrace {
		sh.p.Print(strings.Join(argv, " "))
	}
	if len(argv) == 0 {
		result := succeeds
		for _, assign := range call.Assigns {
			if sh.assign(assign, sh.allExport); hasSubstitution(assign) {
				result = unsure
			}
		}
		return result
	}
	// Assignments before a command hold for that command alone.
	hidden := map[string]world.Var{}
	for _, assign := range call.Assigns {
		hidden[assign.Name.Value] = sh.saved(assign.Name.Value)
		sh.assign(assign, true)
	}
	result := sh.run(argv, true)
	for name, variable := range hidden {
		sh.p.Vars.Put(name, variable)
	}
	return result
}

func hasSubstitution(node syntax.Node) bool {
	return contains(node, func(node syntax.Node) bool {
		_, ok := node.(*syntax.CmdSubst)
		return ok
	})
}

func contains(tree syntax.Node, wanted func(syntax.Node) bool) bool {
	found := false
	syntax.Walk(tree, func(node syntax.Node) bool {
		found = found || wanted(node)
		return !found
	})
	return found
}

// saved returns a variable in a form that puts it back as it was.
func (sh *shell) saved(name string) world.Var {
	variable, ok := sh.p.Lookup(name)
	variable.Removed = !ok
	return variable
}

func (sh *shell) run(argv []string, functions bool) status {
	// A command word that is not known may be empty or a wrapper, as with $SUDO.
	for len(argv) > 0 && mark.In(argv[0]) && strings.TrimFunc(argv[0], mark.Is) == "" {
		if !sh.p.Evaluate(argv[0]) {
			sh.p.RunUnread(sh.fed)
		}
		if argv = argv[1:]; len(argv) == 0 {
			sh.emit(mark.Unknown)
			return unsure
		}
	}
	if len(argv) == 0 {
		return succeeds
	}
	if body := sh.funcs[argv[0]]; body != nil && functions {
		return sh.function(argv[0], body, argv[1:])
	}
	if result, ok := sh.builtin(argv[0], argv[1:]); ok {
		return result
	}
	result := sh.runner.Run(sh.p, argv, *sh.stdin, sh.captured)
	sh.emit(result.Out)
	return result.Status
}

func (sh *shell) function(name string, body *syntax.Stmt, args []string) status {
	// Recursion that only a real run would end is followed a little way; its further turns do the same things.
	const maxRecursion = 3
	turns := 0
	for _, active := range sh.active {
		if active == name {
			turns++
		}
	}
	if turns == maxRecursion {
		return unsure
	}
	if isForkBomb(name, body) {
		sh.p.ChangeSystem(world.Change{System: effects.Machine, Traits: effects.Destructive, Text: "Starts processes without end"})
		return unsure
	}
	outerArgs, outerLocals, outerActive := sh.args, sh.locals, sh.active
	sh.args, sh.locals, sh.active = args, map[string]world.Var{}, append(slices.Clip(sh.active), name)
	result := sh.nested(func() status { return sh.stmt(body) })
	for name, variable := range sh.locals {
		sh.p.Vars.Put(name, variable)
	}
	sh.args, sh.locals, sh.active = outerArgs, outerLocals, outerActive
	if sh.flow != exiting {
		sh.flow = running
	}
	if mayReturn(body) {
		return unsure
	}
	return result
}

// mayReturn reports whether a function has a return in it, so that its last command need not give its status.
func mayReturn(body *syntax.Stmt) bool {
	return contains(body, func(node syntax.Node) bool {
		call, ok := node.(*syntax.CallExpr)
		return ok && len(call.Args) > 0 && call.Args[0].Lit() == "return"
	})
}

// isForkBomb reports whether a function starts by piping itself into itself.
func isForkBomb(name string, body *syntax.Stmt) bool {
	block, ok := body.Cmd.(*syntax.Block)
	if !ok || len(block.Stmts) == 0 {
		return false
	}
	callsItself := func(stmt *syntax.Stmt) bool {
		call, ok := stmt.Cmd.(*syntax.CallExpr)
		return ok && len(call.Args) == 1 && call.Args[0].Lit() == name
	}
	pipe, ok := block.Stmts[0].Cmd.(*syntax.BinaryCmd)
	return ok && pipe.Op == syntax.Pipe && callsItself(pipe.X) && callsItself(pipe.Y)
}

func (sh *shell) assign(assign *syntax.Assign, export bool) {
	name := assign.Name.Value
	old, _ := sh.p.Lookup(name)
	if assign.Array == nil && assign.Index == nil {
		value := sh.literal(assign.Value)
		if assign.Append {
			value = old.Value + value
		}
		sh.set(name, value, export)
		return
	}
	items := []string{}
	if assign.Append || assign.Index != nil {
		items = append(items, old.List...)
	}
	if assign.Array == nil {
		// Where an item goes is not tracked, so tests on the array decide nothing.
		sh.p.Vars.Put(name, world.Var{List: append(items, sh.literal(assign.Value)), Unsure: true})
		return
	}
	for _, element := range assign.Array.Elems {
		if element.Value != nil {
			items = append(items, sh.fields([]*syntax.Word{element.Value})...)
		}
	}
	sh.p.Spend(len(items) * 32)
	sh.p.Vars.Put(name, world.Var{List: items})
}

func (sh *shell) set(name, value string, export bool) {
	if len(value) > world.MaxText {
		value = mark.Derived(value)
	}
	if sh.p.HasSecret(value) && secrets.IsSecretName(name) {
		value = sh.p.AsVariable(name, value)
	}
	if sh.xtrace {
		sh.p.Print(value)
	}
	if export {
		sh.p.Export(name, value)
	} else {
		sh.p.Set(name, value)
	}
	if sh.unsure {
		variable, _ := sh.p.Lookup(name)
		variable.Unsure = true
		sh.p.Vars.Put(name, variable)
	}
}

// declare handles export, local, declare, readonly and typeset.
func (sh *shell) declare(clause *syntax.DeclClause) status {
	flags, named := "", false
	for _, arg := range clause.Args {
		if arg.Name != nil {
			named = true
			sh.declareOne(clause.Variant.Value, flags, arg.Name.Value, func(export bool) bool {
				if !arg.Naked {
					sh.assign(arg, export)
				}
				return !arg.Naked
			})
			continue
		}
		for _, field := range sh.fields([]*syntax.Word{arg.Value}) {
			if strings.HasPrefix(field, "-") {
				flags += field
				continue
			}
			named = true
			name, value, assigned := strings.Cut(field, "=")
			sh.p.Vars.Open = sh.p.Vars.Open || mark.In(name) && name[0] != '#'
			sh.declareOne(clause.Variant.Value, flags, name, func(export bool) bool {
				if assigned {
					sh.set(name, value, export)
				}
				return assigned
			})
		}
	}
	if strings.ContainsAny(flags, "fF") {
		sh.emit(mark.Unknown)
	} else if !named && clause.Variant.Value != "local" {
		sh.emit(sh.p.Environ())
	}
	return succeeds
}

// declareOne declares a variable. assign gives it its value, and reports whether it had one.
func (sh *shell) declareOne(variant, flags, name string, assign func(export bool) bool) {
	if strings.Contains(flags, "f") {
		if body := sh.funcs[name]; body != nil {
			sh.exported[name] = body
		}
		return
	}
	local := sh.locals != nil && variant != "export" && variant != "readonly" && !strings.Contains(flags, "g")
	if _, hidden := sh.locals[name]; local && !hidden {
		sh.locals[name] = sh.saved(name)
	}
	export := variant == "export" || strings.Contains(flags, "x") || sh.allExport
	switch variable, isSet := sh.p.Lookup(name); {
	case assign(export):
	case strings.Contains(flags, "p"):
		sh.emit(name + "=" + variable.Value + "\n")
	case export && isSet:
		variable.Exported = true
		sh.p.Vars.Put(name, variable)
	case export:
		sh.p.Export(name, sh.p.Unset(name))
	case local:
		sh.p.Set(name, "")
	}
}
