package shell

import (
	"errors"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/beamguard/beam/core/effects/mark"
)

// maxFrames bounds the parser's recursion, at some hundreds of levels of nesting.
const maxFrames = 5000

var errTooDeep = errors.New("it is nested too deeply")

// boundedReader stops the parser before deep nesting can exhaust the stack, which no recover would catch.
type boundedReader struct{ text *strings.Reader }

func (r boundedReader) Read(buffer []byte) (int, error) {
	// Walking the stack costs more than parsing a usual command, which is handed over in one piece.
	var frame [1]uintptr
	if midway := 0 < r.text.Len() && r.text.Len() < int(r.text.Size()); midway && runtime.Callers(maxFrames, frame[:]) > 0 {
		return 0, errTooDeep
	}
	return r.text.Read(buffer)
}

// parse returns the statements of a script. With an error, they are those before it, which a shell runs all the same.
func parse(text string) ([]*syntax.Stmt, error) {
	stmts, err := parseAs(syntax.LangBash, text)
	if err == nil || errors.Is(err, errTooDeep) {
		return stmts, err
	}
	// Bash only warns of a here-document that runs to the end.
	if _, quoted, ok := strings.Cut(err.Error(), "unclosed here-document "); ok {
		if closed, err := parseAs(syntax.LangBash, text+"\n"+strings.Trim(quoted, "`'\"")+"\n"); err == nil {
			return closed, nil
		}
	}
	if spaced, ok := parseAsSubshells(text, err); ok {
		return spaced, nil
	}
	// Agents use the person's own shell, which on a Mac is zsh.
	if zsh, err := parseAs(syntax.LangZsh, text); err == nil {
		return zsh, nil
	}
	return stmts, err
}

// parseAsSubshells reads a (( that opens no sum as two brackets, as bash does in $((cd a; ls) | wc -l).
func parseAsSubshells(text string, err error) ([]*syntax.Stmt, bool) {
	const mostTries = 4
	for range mostTries {
		var failed syntax.ParseError
		if !errors.As(err, &failed) {
			break
		}
		at := strings.LastIndex(text[:min(len(text), int(failed.Pos.Offset())+len("$(("))], "((")
		if at < 0 {
			break
		}
		text = text[:at+1] + " " + text[at+1:]
		var stmts []*syntax.Stmt
		if stmts, err = parseAs(syntax.LangBash, text); err == nil {
			return stmts, true
		}
	}
	return nil, false
}

func parseAs(language syntax.LangVariant, text string) (stmts []*syntax.Stmt, failed error) {
	// The loop runs to its end, as the parser yields its last error even after being told to stop.
	for stmt, err := range syntax.NewParser(syntax.Variant(language)).StmtsSeq(boundedReader{strings.NewReader(text)}) {
		switch {
		case failed != nil:
		case err != nil:
			failed = err
		case !prepareAll(stmt):
			failed = errTooDeep
		default:
			stmts = append(stmts, stmt)
		}
	}
	return stmts, failed
}

// Package expand asks for a variable by name alone. These prefixes tell the environment how it is being used.
const (
	// testedPrefix marks ${name:-default} and its like, which must see a variable that is not set as just that.
	testedPrefix = "tested "
	// replacedPrefix marks ${name//a/b}, whose result could be far larger than its parts.
	replacedPrefix = "replaced "
)

// prepareAll prepares every node of a statement. It is false for a tree that is too deep to walk, which a long chain
// of && makes without any recursion in the parser.
func prepareAll(stmt *syntax.Stmt) bool {
	depth, fits := 0, true
	syntax.Walk(stmt, func(node syntax.Node) bool {
		if node == nil {
			depth--
			return true
		}
		depth++
		if fits = fits && depth < maxFrames; fits {
			prepare(node)
		}
		return fits
	})
	return fits
}

// prepare adjusts a node so that package expand gives what is known of it, and no more.
func prepare(node syntax.Node) {
	switch node := node.(type) {
	case *syntax.Word:
		hideArithmetic(node.Parts)
	case *syntax.DblQuoted:
		hideArithmetic(node.Parts)
	case *syntax.ExtGlob:
		// Package expand globs only words with * ? or [ in them, so !(a) gets an alternative that no name matches.
		node.Pattern.Value += "|[\x01]"
	case *syntax.ParamExp:
		if node.Param == nil || node.Excl || !syntax.ValidName(node.Param.Value) && strings.Trim(node.Param.Value, "0123456789") != "" {
			break
		}
		if node.Repl != nil {
			node.Param.Value = replacedPrefix + node.Param.Value
			if node.Repl.With != nil {
				dropNestedReplacements(node.Repl.With.Parts)
			}
		} else if node.Exp != nil && testsVariable(node.Exp.Op) {
			node.Param.Value = testedPrefix + node.Param.Value
		}
	}
}

// dropNestedReplacements keeps replacements within a replacement from multiplying its size.
func dropNestedReplacements(parts []syntax.WordPart) {
	for _, part := range parts {
		if quoted, ok := part.(*syntax.DblQuoted); ok {
			dropNestedReplacements(quoted.Parts)
		} else if nested, ok := part.(*syntax.ParamExp); ok && nested.Repl != nil {
			nested.Repl.All = false
		}
	}
}

func testsVariable(op syntax.ParExpOperator) bool {
	switch op {
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull,
		syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		return true
	}
	return false
}

// hideArithmetic makes sums unknown: loops are not run to their end, so counters would be wrong.
// The substitutions in a sum still run.
func hideArithmetic(parts []syntax.WordPart) {
	for i, part := range parts {
		if sum, ok := part.(*syntax.ArithmExp); ok {
			parts[i] = &syntax.CmdSubst{Stmts: []*syntax.Stmt{{Cmd: &syntax.ArithmCmd{X: sum.X}}, {Cmd: &syntax.CallExpr{Args: []*syntax.Word{
				{Parts: []syntax.WordPart{&syntax.Lit{Value: "echo"}}},
				{Parts: []syntax.WordPart{&syntax.Lit{Value: mark.Unknown}}},
			}}}}}
		}
	}
}
