package shell

import (
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/words"
)

func (sh *shell) expansion() *expand.Config {
	if sh.config == nil {
		sh.config = &expand.Config{Env: environment{sh}, ExtGlob: true, ProcSubst: sh.processSubstitution,
			CmdSubst: func(out io.Writer, node *syntax.CmdSubst) error {
				_, err := io.WriteString(out, sh.substitute(node.Stmts))
				return err
			}}
	}
	sh.config.ReadDir2 = sh.readDir
	sh.config.DotGlob, sh.config.GlobStar, sh.config.NullGlob = sh.dotGlob, sh.globStar, sh.nullGlob
	return sh.config
}

// readDir lists a folder for globbing. The working folder is never an error, so that a glob there that matches nothing
// stays as it is written.
func (sh *shell) readDir(path string) ([]fs.DirEntry, error) {
	entries, err := sh.p.ReadDir(path)
	if filepath.FromSlash(path) == filepath.FromSlash(sh.p.Dir) {
		err = nil
	}
	return entries, err
}

// fields expands words into a command's arguments.
func (sh *shell) fields(list []*syntax.Word) []string {
	fields := make([]string, 0, len(list))
	for _, word := range list {
		if !sh.p.Step() {
			break
		}
		config := sh.expansion()
		if lit, ok := word.Parts[0].(*syntax.Lit); ok && isForeignRoot(lit.Value) {
			config.ReadDir2 = nil
		}
		for field, err := range expand.FieldsSeq(config, word) {
			if err != nil {
				field = sh.unexpanded(word)
			}
			if fields = append(fields, sh.globRooted(field)...); !sh.p.Spend(len(field)) {
				break
			}
		}
	}
	return fields
}

// isForeignRoot reports whether a path starts at a root that package expand does not know for one, as /c/x on Windows.
func isForeignRoot(path string) bool { return strings.HasPrefix(path, "/") && !filepath.IsAbs(path) }

// globRooted expands a glob that package expand has left for that reason.
func (sh *shell) globRooted(field string) []string {
	if isForeignRoot(field) && strings.ContainsAny(field, "*?[") {
		if found := sh.p.Glob(field); len(found) > 0 {
			return found
		}
	}
	return []string{field}
}

// literal expands a word that is not split, as in an assignment.
func (sh *shell) literal(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	// Package expand leaves backslashes in such a word.
	parts := slices.Clone(word.Parts)
	for i, part := range parts {
		if lit, ok := part.(*syntax.Lit); ok && strings.Contains(lit.Value, `\`) {
			parts[i] = &syntax.SglQuoted{Value: strings.NewReplacer(`\\`, `\`, `\`, "").Replace(lit.Value)}
		}
	}
	return sh.expandWith(expand.Literal, &syntax.Word{Parts: parts})
}

func (sh *shell) pattern(word *syntax.Word) string { return sh.expandWith(expand.Pattern, word) }

func (sh *shell) expandWith(expander func(*expand.Config, *syntax.Word) (string, error), word *syntax.Word) string {
	text, err := expander(sh.expansion(), word)
	if err != nil {
		return sh.unexpanded(word)
	}
	return text
}

// unexpanded stands for a word that package expand gave up on, whose substitutions may still run.
func (sh *shell) unexpanded(word *syntax.Word) string {
	sh.arithmetic(&syntax.DblQuoted{Parts: word.Parts})
	return mark.Unknown
}

func (sh *shell) substitute(stmts []*syntax.Stmt) string {
	var out strings.Builder
	sh.subshell(&out, func(sub *shell) status { return sub.list(stmts) })
	return sh.p.Load(out.String())
}

func (sh *shell) processSubstitution(node *syntax.ProcSubst) (string, error) {
	if node.Op == syntax.CmdOut {
		sh.subshell(nil, func(sub *shell) status {
			sub.stdin = new(mark.Derived(*sh.stdin))
			return sub.list(node.Stmts)
		})
		return "/dev/null", nil
	}
	return sh.p.Pipe(sh.substitute(node.Stmts)), nil
}

// environment gives package expand the shell's variables.
type environment struct{ sh *shell }

// maxReplaced is the longest value in which a replacement is worked out.
const maxReplaced = 512

func (e environment) Get(name string) expand.Variable {
	name, tested := strings.CutPrefix(name, testedPrefix)
	name, replaced := strings.CutPrefix(name, replacedPrefix)
	variable, ok := e.sh.lookup(name)
	if variable.Unsure {
		e.sh.unsure = true
	}
	if used := e.sh.doubtful; used != nil && len(variable.Others) > 0 && !slices.Contains(*used, name) {
		*used = append(*used, name)
	}
	switch {
	case !ok && (tested || name == "IFS" || !syntax.ValidName(name) && strings.Contains(name, " ")):
		return expand.Variable{}
	case !ok && syntax.ValidName(name):
		variable.Value = e.sh.p.Unset(name)
	case name == "IFS" && mark.In(variable.Value):
		return expand.Variable{}
	case variable.List != nil:
		e.sh.p.Spend(len(variable.List) * 32)
		return expand.Variable{Set: true, Kind: expand.Indexed, List: variable.List}
	case replaced && len(variable.Value) > maxReplaced:
		variable.Value = mark.Derived(variable.Value)
	case tested && mark.In(variable.Value) && e.sh.p.Vars.Open:
		e.sh.unsure = true
	}
	if len(variable.Value) > maxReplaced && !e.sh.p.Spend(len(variable.Value)) {
		variable.Value = mark.Unknown
	}
	return expand.Variable{Set: true, Kind: expand.String, Str: variable.Value}
}

func (e environment) Each(func(string, expand.Variable) bool) {}

func (e environment) Set(name string, variable expand.Variable) error {
	e.sh.p.Set(strings.TrimPrefix(name, testedPrefix), variable.String())
	return nil
}

// changing are the shell's own variables whose values cannot be known.
const changing = "? $ ! - _ RANDOM SRANDOM SECONDS BASHPID PPID EPOCHSECONDS EPOCHREALTIME UID EUID HOSTNAME OSTYPE " +
	"BASH_VERSION BASH_REMATCH PIPESTATUS"

func (sh *shell) lookup(name string) (world.Var, bool) {
	switch name {
	case "@", "*":
		return world.Var{List: append([]string{}, sh.args...)}, true
	case "#":
		return world.Var{Value: strconv.Itoa(len(sh.args)), Unsure: slices.ContainsFunc(sh.args, mark.In)}, true
	case "0":
		return world.Var{Value: sh.name}, true
	case "BASH_SOURCE":
		return world.Var{List: []string{sh.name}}, true
	case "PWD":
		return world.Var{Value: filepath.ToSlash(sh.p.Dir)}, true
	}
	if user, ok := strings.CutPrefix(name, "HOME "); ok { // ~user
		if home := sh.p.Home(); user == filepath.Base(home) || user == sh.p.Getenv("USER") {
			return world.Var{Value: home}, true
		} else if user == "root" {
			return world.Var{Value: "/root"}, true
		}
		return world.Var{Value: "/home/" + user}, true
	}
	if name != "" && name[0] >= '1' && name[0] <= '9' {
		if n, err := strconv.Atoi(name); err == nil && n <= len(sh.args) {
			return world.Var{Value: sh.args[n-1]}, true
		}
		return world.Var{}, false
	}
	if words.Has(changing, name) {
		return world.Var{Value: mark.Unknown}, true
	}
	return sh.p.Lookup(name)
}
