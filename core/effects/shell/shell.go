// Package shell follows a shell script as bash would run it, without running anything. Where it cannot tell which
// way a branch goes it takes both, and a variable then has each value that it might.
// A script that does not parse, or is too large or too deep, is noted as unchecked.
package shell

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/effects/batch"
	"github.com/beamguard/beam/core/effects/powershell"
	"github.com/beamguard/beam/core/effects/programs"
	"github.com/beamguard/beam/core/effects/world"
)

// NewRunner returns a runner of programs whose POSIX shells are this one.
func NewRunner() *programs.Runner {
	exported := map[string]*syntax.Stmt{}
	return programs.NewRunner(func(runner *programs.Runner, p *world.Process, script programs.Script) string {
		switch script.Dialect {
		case action.PowerShell:
			return powershell.Run(runner, p, script)
		case action.Cmd:
			return batch.Run(runner, p, script)
		}
		sh := &shell{runner: runner, p: p, exported: exported, funcs: maps.Clone(exported), name: script.Name, args: script.Args,
			stdin: &script.Stdin, out: &strings.Builder{}, captured: script.Captured, fed: script.Fed, assembled: script.Assembled}
		sh.source(script.Text)
		sh.exit()
		return sh.out.String()
	})
}

type shell struct {
	runner *programs.Runner
	p      *world.Process

	funcs, exported map[string]*syntax.Stmt
	name            string
	args            []string
	// locals holds, for the function that is running, what its local variables hide.
	locals map[string]world.Var
	dirs   []string
	traps  []string

	stdin *string
	// drained is the input that read has taken lines from.
	drained *string
	out     *strings.Builder
	// captured is true when output goes to a pipe, file or variable, so that its exact text may matter.
	captured bool
	// pipeStart is the world's clock when the pipeline that this shell is a stage of began, or 0.
	pipeStart int
	// expanded is the clock when the latest command's arguments had been expanded.
	expanded int
	// fed is true when the script itself came down a pipe.
	fed bool
	// assembled is true when a program built the script from parts that are not all known.
	assembled bool

	errexit, xtrace, allExport, dotGlob, globStar, nullGlob bool

	flow flow
	// calls is the depth of functions, eval and source.
	calls int
	// active names the functions that are running.
	active []string
	doubt
	config *expand.Config
}

// flow is why statements are being skipped.
type flow uint8

const (
	running flow = iota
	continuing
	breaking
	returning
	exiting
)

type status = programs.Status

const (
	unsure   = programs.Unsure
	succeeds = programs.Succeeds
	fails    = programs.Fails
)

// source runs text in this shell.
func (sh *shell) source(text string) status {
	if len(text) > world.MaxText {
		sh.p.GiveUp("the command is too long")
	}
	if !sh.p.Spend(len(text)) {
		return unsure
	}
	stmts, err := parse(text)
	if err != nil && !sh.assembled {
		sh.p.Unchecked("it does not parse as a shell command (" + err.Error() + ")")
	}
	return sh.nested(func() status { return sh.list(stmts) })
}

func (sh *shell) nested(run func() status) status {
	sh.calls++
	defer func() { sh.calls-- }()
	if sh.calls > world.MaxDepth {
		sh.p.GiveUp("commands are nested too deeply")
		return unsure
	}
	return run()
}

// exit runs the traps.
func (sh *shell) exit() {
	traps := sh.traps
	for _, trap := range traps {
		sh.flow = running
		sh.source(trap)
	}
}

// subshell runs in a copy of the shell, whose output is captured into out unless that is nil.
func (sh *shell) subshell(out *strings.Builder, run func(sub *shell) status) status {
	p, ok := sh.p.Fork()
	if !ok {
		return unsure
	}
	sub := *sh
	sub.p, sub.funcs, sub.traps, sub.config, sub.locals = p, maps.Clone(sh.funcs), nil, nil, nil
	if out != nil {
		sub.out, sub.captured = out, true
	}
	result := run(&sub)
	if sub.flow != running {
		result = unsure
	}
	sub.exit()
	sh.unsure = sh.unsure || sub.unsure
	return result
}

func (sh *shell) emit(text string) {
	if !sh.captured {
		sh.p.Print(text)
	}
	if sh.p.Spend(len(text)) {
		sh.out.WriteString(text)
	}
}

func (sh *shell) list(stmts []*syntax.Stmt) status {
	result := succeeds
	for _, stmt := range stmts {
		if sh.flow != running {
			break
		}
		result = sh.stmt(stmt)
		sh.settleDir()
	}
	return result
}

func (sh *shell) stmt(stmt *syntax.Stmt) status {
	if !sh.p.Step() {
		return unsure
	}
	var result status
	switch {
	case stmt.Background:
		sh.subshell(nil, func(sub *shell) status { return sub.redirected(stmt) })
		return succeeds
	case isSimple(stmt.Cmd):
		result = sh.everyWay(func() status { return sh.redirected(stmt) })
	default:
		result = sh.redirected(stmt)
	}
	if stmt.Negated {
		return result.Not()
	}
	return result
}

func isSimple(cmd syntax.Command) bool {
	switch cmd.(type) {
	case nil, *syntax.CallExpr, *syntax.DeclClause, *syntax.TestClause:
		return true
	}
	return false
}

func (sh *shell) command(cmd syntax.Command) status {
	switch cmd := cmd.(type) {
	case nil: // $(< file)
		sh.emit(*sh.stdin)
		return succeeds
	case *syntax.CallExpr:
		return sh.call(cmd)
	case *syntax.DeclClause:
		return sh.declare(cmd)
	case *syntax.BinaryCmd:
		if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
			return sh.pipeline(cmd)
		}
		return sh.chain(cmd)
	case *syntax.Block:
		return sh.list(cmd.Stmts)
	case *syntax.Subshell:
		return sh.subshell(nil, func(sub *shell) status { return sub.list(cmd.Stmts) })
	case *syntax.IfClause:
		sh.ifClause(cmd)
	case *syntax.CaseClause:
		sh.caseClause(cmd)
	case *syntax.ForClause:
		sh.forClause(cmd)
	case *syntax.WhileClause:
		sh.whileClause(cmd)
	case *syntax.TestClause:
		return sh.test(cmd.X)
	case *syntax.FuncDecl:
		if cmd.Name != nil {
			sh.funcs[cmd.Name.Value] = cmd.Body
		}
		return succeeds
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			return sh.stmt(cmd.Stmt)
		}
	case *syntax.CoprocClause:
		sh.subshell(nil, func(sub *shell) status { return sub.stmt(cmd.Stmt) })
	default:
		sh.arithmetic(cmd)
	}
	return unsure
}

// operands flattens a tree of one kind of operator, which the parser makes as deep as it is long.
func operands(cmd *syntax.BinaryCmd) (stmts []*syntax.Stmt, ops []syntax.BinCmdOperator) {
	isPipe := func(op syntax.BinCmdOperator) bool { return op == syntax.Pipe || op == syntax.PipeAll }
	for {
		stmts, ops = append(stmts, cmd.Y), append(ops, cmd.Op)
		left, ok := cmd.X.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(left.Op) != isPipe(cmd.Op) || cmd.X.Negated || len(cmd.X.Redirs) > 0 {
			stmts, ops = append(stmts, cmd.X), append(ops, 0)
			slices.Reverse(stmts)
			slices.Reverse(ops)
			return stmts, ops
		}
		cmd = left
	}
}

func (sh *shell) pipeline(cmd *syntax.BinaryCmd) status {
	stages, _ := operands(cmd)
	stdin, start := sh.stdin, sh.p.Clock()
	for i, stage := range stages {
		var out *strings.Builder
		if i < len(stages)-1 {
			out = &strings.Builder{}
		}
		sh.subshell(out, func(sub *shell) status {
			if sub.stdin = stdin; isSimple(stage.Cmd) {
				sub.pipeStart = start
			}
			return sub.stmt(stage)
		})
		if out != nil {
			stdin = new(out.String())
		}
	}
	return unsure
}
