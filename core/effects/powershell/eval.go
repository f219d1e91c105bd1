package powershell

import (
	"slices"
	"strconv"
	"strings"

	"github.com/beamguard/beam/core/effects/programs"
	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/words"
)

// eval returns the value of an expression, or the output of a statement.
func (sh *shell) eval(n *node) value {
	defer sh.deeper()()
	switch {
	case n == nil:
		return nil
	case !sh.spend(0):
		return unknown
	case n.kind == nPipeline && len(n.kids) == 1 && n.kids[0].kind >= nText, n.kind == nList && len(n.kids) == 1:
		return sh.eval(n.kids[0])
	}
	switch n.kind {
	case nText:
		return n.text
	case nWord:
		if number, err := strconv.Atoi(n.text); err == nil && strconv.Itoa(number) == n.text {
			return number
		}
		return n.text
	case nJoined:
		joined := value("")
		for _, part := range n.kids {
			joined = sh.eachWay(joined, sh.eval(part), sh.concatenate)
		}
		return joined
	case nVariable:
		return sh.variable(n.text)
	case nArray:
		return array(sh.evalAll(n.kids))
	case nGroup:
		v := sh.eval(n.kids[0])
		if n.text == "@" {
			return array(items(v))
		}
		return v
	case nTable:
		made := table{}
		for pair := range slices.Chunk(sh.evalAll(n.kids), 2) {
			made[strings.ToLower(sh.text(pair[0]))] = pair[1]
		}
		return made
	case nBlock:
		return n
	case nType:
		return typeName(n.text)
	case nUnary:
		return sh.unary(n.text, n.kids[0])
	case nBinary:
		return sh.operate(n.text, sh.eval(n.kids[0]), sh.eval(n.kids[1]))
	case nMember:
		return sh.member(sh.eval(n.kids[0]), strings.ToLower(sh.text(sh.eval(n.kids[1]))))
	case nMethod:
		return sh.method(n.kids[0], strings.ToLower(sh.text(sh.eval(n.kids[1]))), sh.evalAll(n.kids[2:]))
	case nIndex:
		return sh.eachWay(sh.eval(n.kids[0]), sh.eval(n.kids[1]), sh.index)
	case nAssign:
		sh.exec(n)
		return sh.eval(n.kids[0])
	}
	return collected(sh.capture(func() { sh.exec(n) }))
}

func (sh *shell) evalAll(nodes []*node) []value {
	list := make([]value, len(nodes))
	for i, n := range nodes {
		list[i] = sh.eval(n)
	}
	return list
}

func (sh *shell) concatenate(a, b value) value {
	if joined := sh.text(a) + sh.text(b); len(joined) <= world.MaxText {
		return joined
	}
	return sh.derived(a, b)
}

// automatic are the variables that PowerShell sets to what cannot be known.
const automatic = "lastexitcode pid error host matches is* ps* *preference executioncontext"

func (sh *shell) variable(name string) value {
	scope, bare, scoped := strings.Cut(name, ":")
	if scoped && scope != "env" {
		name = bare
	}
	if name == "psitem" {
		name = "_"
	}
	switch v, isSet := sh.vars[name]; {
	case name == "null":
		return nil
	case name == "true" || name == "false":
		return name == "true"
	case isSet:
		return v
	case sh.Console == nil || words.Match(automatic, name) && name != "psscriptroot":
		return unknown
	case scope == "env":
		return sh.env(bare)
	case name == "home":
		return sh.env("USERPROFILE")
	case name == "pwd":
		return item{path: sh.Dir, isDir: true}
	case name == "profile":
		return item{path: sh.Home() + "/Documents/PowerShell/Microsoft.PowerShell_profile.ps1"}
	}
	return sh.Unset(name)
}

func (sh *shell) env(name string) value {
	variable, _ := sh.WindowsVar(name)
	if variable.Unsure && len(variable.Others) == 0 {
		return choice{variable.Value, variable.Value} // A choice decides no test.
	}
	return sh.anyOf(variable.Value, choice(values(variable.Others)))
}

func (sh *shell) assign(target *node, v value) {
	switch scope, bare, scoped := strings.Cut(target.text, ":"); {
	case target.kind == nUnary: // It has a type before it.
		sh.assign(target.kids[0], v)
	case target.kind == nArray:
		for i, each := range target.kids {
			sh.assign(each, sh.index(v, i))
		}
	case sh.Console == nil && (target.kind != nVariable || scoped):
	case target.kind == nMember || target.kind == nIndex:
		if owner, ok := sh.eval(target.kids[0]).(table); ok {
			owner[strings.ToLower(sh.text(sh.eval(target.kids[1])))] = v
		}
	case target.kind != nVariable:
	case scope == "env" && scoped:
		sh.SetEnv(bare, sh.text(v))
	case scoped && (scope == "function" || scope == "alias"):
		sh.vars[target.text] = v
	case scoped:
		for _, outer := range sh.outer {
			outer[bare] = sh.anyOf(outer[bare], v)
		}
		sh.vars[bare] = v
	default:
		sh.vars[target.text] = v
	}
}

// paths returns the paths in a value, which may be the lines of a file.
func (sh *shell) paths(v value, wildcards bool) []string {
	var paths []string
	for _, text := range sh.texts(items(v)) {
		for _, line := range programs.Lines(sh.Load(text)) {
			if provider, rest, ok := strings.Cut(line, "::"); ok && words.Like("*filesystem", strings.ToLower(provider)) {
				line = rest
			}
			switch path := sh.WindowsPath(line); {
			case line == "":
			case !wildcards:
				paths = append(paths, path)
			case strings.Contains(path, "[") && !sh.Exists(path): // Brackets are wildcards too, which cmd's are not.
				paths = append(append(paths, sh.Glob(path)...), sh.WindowsPaths(line)...)
			default:
				paths = append(paths, sh.WindowsPaths(line)...)
			}
		}
	}
	return paths
}
