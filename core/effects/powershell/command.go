package powershell

import (
	"strings"

	"github.com/beamguard/beam/core/effects/programs"
	"github.com/beamguard/beam/core/words"
	"github.com/beamguard/beam/platform/spelling"
)

func (sh *shell) command(n *node, input []value) {
	callee, args := sh.eval(n.kids[0]), sh.arguments(n.kids[1:])
	for _, callee := range alternatives(callee) {
		sh.run(callee, n.text == ".", args, input)
	}
}

// run follows a block, function, cmdlet, script or program.
func (sh *shell) run(callee value, dotted bool, args arguments, input []value) {
	if sh.Console == nil {
		sh.emit(unknown)
		return
	}
	if found, ok := callee.(table); ok { // It is from Get-Command.
		callee = found["name"]
	}
	written := sh.text(callee)
	name := strings.ToLower(written)
	if strings.HasPrefix(name, "microsoft.powershell.") {
		name = name[strings.IndexByte(name, '\\')+1:]
	}
	if alias, ok := sh.vars["alias:"+name].(string); ok {
		written, name = alias, strings.ToLower(alias)
	}
	if function, ok := sh.vars["function:"+name]; ok {
		callee = function
	}
	sh.status = programs.Unsure
	row := sh.findCmdlet(name)
	for _, callee := range alternatives(callee) {
		switch block, isBlock := callee.(*node); {
		case isBlock && dotted:
			sh.include(block, args, input)
		case isBlock:
			sh.call(block, args, input)
		case strings.HasSuffix(name, ".ps1"):
			sh.script(sh.WindowsPath(written), dotted, args, input)
		case sh.isDryRun(name, args):
		case row != nil && !row.isProgram(name, args):
			row.run(sh, name, args, input)
		default:
			sh.InEachDir(func() {
				sh.result(sh.Start(append([]string{written}, args.written()...), sh.lines(input), sh.captured))
			})
		}
	}
}

func (sh *shell) result(result programs.Result) {
	sh.status = result.Status
	sh.emit(values(programs.Lines(result.Out))...)
}

// isDryRun reports whether a cmdlet is given -WhatIf.
func (sh *shell) isDryRun(name string, args arguments) bool {
	for _, arg := range args {
		if arg.name == "wi" || len(arg.name) > 1 && words.Like(arg.name+"*", "whatif") {
			return (strings.Contains(name, "-") || sh.findCmdlet(name) != nil) && (!arg.hasValue || truth(arg.value) == programs.Succeeds)
		}
	}
	return false
}

// isProgram reports whether an alias is given the arguments of the program that has the same name, as in rm -rf.
// Which of the two runs depends on the system and on PowerShell's version.
func (c *cmdlet) isProgram(name string, args arguments) bool {
	if !words.Has("rm cp mv ls cat mkdir rmdir rd del erase copy move tee sort kill ps curl wget sc diff", name) {
		return false
	}
	for i, arg := range args {
		first := strings.Join(arg.written[:min(1, len(arg.written))], "")
		parameter, _ := c.find(arg.name)
		switch {
		case arg.name != "" && (parameter == "" || len(arg.name) == 1 && words.Has("curl wget mkdir kill", name)):
			return true
		case arg.name == "" && (words.Match("-* ", first) || len(first) == 2 && first[0] == '/'):
			return true
		case name == "sc" && i == 0 && words.Has("create config delete stop start query", strings.ToLower(first)):
			return true
		}
	}
	return false
}

// call is one run of a cmdlet.
type call struct {
	*shell
	name  string
	named table
	rest  []value
	input []value
}

func (c *cmdlet) run(sh *shell, name string, args arguments, input []value) {
	call := &call{shell: sh, name: name, input: input}
	call.named, call.rest = c.bind(args)
	// What comes down the pipeline goes to one parameter.
	if c.piped != "" && len(input) > 0 && call.get(c.piped) == nil && call.get("literal"+c.piped) == nil {
		call.named[c.piped] = array(input)
	}
	switch {
	case c.registry != "" && call.key() != "":
		call.named["path"] = call.key()
		call.twin("reg " + c.registry + " $path name?/v $name")
	case c.does != nil && strings.HasPrefix(c.names, "foreach"):
		c.does(call)
	default:
		start := len(sh.out)
		sh.InEachDir(func() {
			if sh.out = sh.out[:min(start, len(sh.out))]; c.does != nil {
				c.does(call)
			} else {
				call.twin(c.twin)
			}
		})
	}
}

func isRegistry(path string) bool {
	return words.Match("hklm:* hkcu:* registry::*", strings.ToLower(path))
}

// workingKey is the variable that holds the registry key in which the script works, if it is in one.
const workingKey = "registry:location"

// key returns the registry key that the cmdlet's path names, or "".
func (c *call) key() string {
	path := c.str("path") + c.str("literalpath")
	switch above, _ := c.vars[workingKey].(string); {
	case isRegistry(path):
		return path
	case above == "" || spelling.IsAbs(path) || strings.HasPrefix(path, "~"):
		return ""
	default:
		return above + `\` + strings.TrimLeft(path, `.\`)
	}
}

func (c *call) get(name string) value  { return c.named[name] }
func (c *call) str(name string) string { return c.text(c.named[name]) }

// on reports whether a switch may be set.
func (c *call) on(name string) bool { return truth(c.named[name]) != programs.Fails }

// files returns the paths that a parameter names, with those of its literal form.
func (c *call) files(name string) []string {
	return append(c.paths(c.get(name), true), c.paths(c.get("literal"+name), false)...)
}

// twin follows the program that does the same as the cmdlet. In its command line, $name stands for a parameter's
// values and <name for the paths that it names. name?word is there if the parameter is given, and name!word if not.
func (c *call) twin(line string) {
	var argv []string
	for word := range strings.FieldsSeq(line) {
		if at := strings.IndexAny(word, "?!"); at > 0 {
			if c.on(word[:at]) == (word[at] == '?') {
				argv = append(argv, word[at+1:])
			}
			continue
		}
		switch word[0] {
		case '$':
			argv = append(argv, c.texts(items(c.get(word[1:])))...)
		case '<':
			argv = append(argv, c.files(word[1:])...)
		default:
			argv = append(argv, word)
		}
	}
	if len(argv) > 0 {
		c.result(c.Runner.Run(c.Process, argv, c.lines(c.input), c.captured))
	}
}
