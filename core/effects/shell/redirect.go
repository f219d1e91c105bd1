package shell

import (
	"cmp"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/platform/spelling"
)

// output is a file that a statement's redirection opens.
type output struct {
	path string
	mode world.Mode
	// stdout is false for any other descriptor.
	stdout bool
}

// redirected runs a statement's command with its redirections.
func (sh *shell) redirected(stmt *syntax.Stmt) status {
	if len(stmt.Redirs) == 0 {
		return sh.command(stmt.Cmd)
	}
	stdin, out, captured := sh.stdin, sh.out, sh.captured
	since := cmp.Or(sh.pipeStart, sh.p.Clock())
	var outputs []output
	for _, redirect := range stmt.Redirs {
		if text, ok := sh.input(redirect); ok {
			sh.stdin = &text
		} else if o, ok := sh.output(redirect); ok {
			if outputs = append(outputs, o); o.stdout {
				sh.out, sh.captured = &strings.Builder{}, true
			}
		}
	}
	if stmt.Cmd == nil && len(outputs) > 0 {
		sh.stdin = new("")
	}
	result := sh.command(stmt.Cmd)
	text := sh.out.String()
	if sh.pipeStart == 0 && isSimple(stmt.Cmd) {
		since = max(since, sh.expanded) // Substitutions in the arguments run before the file is emptied.
	}
	sh.stdin, sh.out, sh.captured = stdin, out, captured

	for _, o := range outputs {
		written := mark.Unknown
		if o.stdout {
			written = text
		}
		if spelling.Portable(o.path) == "/dev/stdout" {
			sh.emit(written)
			continue
		}
		// The shell empties the file before the command can read it, as in sort f > f.
		if o.mode == world.Replace && sh.p.ReadsItself(o.path, written, since) {
			written = ""
		}
		sh.p.Write(o.path, written, o.mode)
	}
	return result
}

func (sh *shell) input(redirect *syntax.Redirect) (string, bool) {
	switch redirect.Op {
	case syntax.RdrIn:
		return sh.p.Read(sh.target(redirect)), true
	case syntax.WordHdoc:
		return sh.literal(redirect.Word) + "\n", true
	case syntax.Hdoc, syntax.DashHdoc:
		if redirect.Hdoc == nil {
			return "", true
		}
		if delimiter := redirect.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
			return redirect.Hdoc.Lit(), true // A quoted delimiter leaves the text as it is.
		}
		return sh.expandWith(expand.Document, redirect.Hdoc), true
	}
	return "", false
}

func (sh *shell) output(redirect *syntax.Redirect) (output, bool) {
	o := output{path: sh.target(redirect), stdout: redirect.N == nil || redirect.N.Value == "1"}
	switch op := redirect.Op.String(); {
	case op == "<&":
		return o, false
	case op == "<>":
		o.mode, o.stdout = world.Edit, false
	case op == ">&" && strings.Trim(o.path, "0123456789-") == "":
		if !o.stdout || o.path == "1" {
			return o, false
		}
		o.path = "/dev/stderr"
	case strings.Contains(op, ">>"):
		o.mode = world.Append
	}
	// The command may move the shell before the file is noted.
	o.path = sh.p.Absolute(o.path)
	return o, true
}

func (sh *shell) target(redirect *syntax.Redirect) string {
	if fields := sh.fields([]*syntax.Word{redirect.Word}); len(fields) > 0 {
		return fields[0]
	}
	return "/dev/null"
}
