package code

import (
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
)

// command is another program that this one starts.
type command struct {
	line  string   // for a shell
	argv  []string // or else run directly
	dir   string
	input string
	waits bool  // for what the program writes to it
	shows bool  // its output is inherited
	into  value // or else goes to this stream
}

func (r *reader) start(cmd command) value {
	v := r.newStream(stream{owed: true, send: func(written string) (output string) {
		if r.stopped {
			return mark.Unknown
		}
		input := cmd.input + written
		if input == "" && r.stdin != nil {
			input = r.stdin.reply
		}
		if len(cmd.argv) > 0 {
			output = r.host.Exec(cmd.argv, cmd.dir, input)
		} else if cmd.line != "" {
			output = r.host.Shell(cmd.line, cmd.dir, input)
		}
		if cmd.into.kind == kStream {
			cmd.into.stream.write(output)
		} else if cmd.shows && output != "" {
			r.host.Print(output)
		}
		return output
	}})
	if r.flush(); !cmd.waits {
		v.stream.finish()
		v.stream.send = nil
	}
	return v
}

// newCommand reads the words of a command and the options that all the ways of starting one share.
func (r *reader) newCommand(c *call, words []value, shell bool) command {
	var cmd command
	if dir := c.option("cwd chdir"); !dir.isNothing() {
		cmd.dir = r.pathText(dir)
	}
	if input := c.option("input stdin_data stdin"); input.isText() || input.kind == kStream || input.kind == kUnknown {
		cmd.input = r.text(input)
	}
	if len(words) == 1 && words[0].kind == kList && words[0].text != "" { // from shlex.split
		cmd.line = words[0].text
		return cmd
	}
	for _, word := range r.flatten(words) {
		if word.kind != kDict && word.kind != kFunction {
			for _, narrowed := range r.narrow(word) {
				cmd.argv = append(cmd.argv, r.locate(r.text(narrowed)))
			}
		}
	}
	if shell {
		cmd.line, cmd.argv = strings.Join(cmd.argv, " "), nil
	}
	return cmd
}

// system runs one string in a shell, or several as a program and its arguments.
func system(r *reader, c *call) value {
	cmd := r.looseCommand(c)
	cmd.shows = c.option("out").kind == kAbsent
	r.start(cmd)
	return anything()
}

func (r *reader) looseCommand(c *call) command {
	words := 0
	for _, word := range r.flatten(c.args) {
		words += oneIf(word.kind != kDict && word.kind != kFunction)
	}
	return r.newCommand(c, c.args, words == 1)
}

func shellOutput(r *reader, c *call) value { return str(r.start(r.looseCommand(c)).stream.reply) }

// openProcess is popen: a stream to or from a command.
func openProcess(r *reader, c *call) value {
	cmd := r.newCommand(c, []value{c.arg(0)}, c.arg(0).kind != kList)
	cmd.waits = strings.ContainsAny(c.arg(1).text, "w+")
	return r.start(cmd)
}

// captureOutput is Ruby's Open3.capture2 and its kin.
func captureOutput(r *reader, c *call) value {
	return listOf(shellOutput(r, c), anything(), anything())
}

func subprocess(r *reader, c *call) value {
	cmd := r.newCommand(c, []value{c.arg(0)}, r.truth(c.keywords.get("shell")) != no && c.arg(0).kind != kList || c.name == "create_subprocess_shell")
	if c.name == "create_subprocess_exec" {
		cmd = r.newCommand(c, c.args, false)
	}
	cmd.into = c.keywords.get("stdout")
	cmd.shows = cmd.into.isNothing() && r.truth(c.keywords.get("capture_output")) == no && c.name != "check_output"
	cmd.waits = strings.HasSuffix(c.keywords.get("stdin").text, "PIPE")
	process := r.start(cmd)
	switch c.name {
	case "check_output":
		return str(process.stream.content())
	case "call", "check_call":
		return anything()
	}
	return process
}

// replaceProcess is os.execv and its kin, whose arguments repeat the program's name.
func replaceProcess(r *reader, c *call) value {
	words := r.flatten(c.args)
	if len(words) > 1 && c.name != "spawn" {
		words = append(words[:1], words[2:]...)
	}
	cmd := r.newCommand(c, words, false)
	cmd.shows = true
	return r.start(cmd)
}

// redirect is os.dup2. A socket made the standard input feeds every program started afterwards.
func redirect(r *reader, c *call) value {
	if from := c.arg(0); from.kind == kStream && c.arg(1) != number(1) && c.arg(1) != number(2) {
		from.stream.finish()
		r.stdin = from.stream
	}
	return anything()
}

// childProcess is Node's child_process, execa, Bun.spawn and Deno.Command.
func childProcess(r *reader, c *call) value {
	name := strings.TrimSuffix(c.name, "Sync")
	words := []value{c.option("cmd").or(c.arg(0)), c.option("args")}
	if args := c.arg(1); args.kind == kList || args.kind == kUnknown && name != "exec" {
		words[1] = args
	}
	if name == "fork" {
		words = append([]value{str("node")}, words...)
	}
	oneLine := strings.HasPrefix(name, "execa") && words[1].kind == kAbsent
	cmd := r.newCommand(c, words, name == "exec" || name == "execaCommand" || oneLine || r.truth(c.option("shell")) == yes)
	stdio := c.option("stdio stdout")
	if stdio.kind == kList {
		stdio = r.index(stdio, number(1))
	}
	cmd.shows = stdio.text == "inherit"
	process := r.start(cmd)
	if c.name == "execSync" || c.name == "execFileSync" {
		return str(process.stream.reply)
	}
	return process
}

// namesake is a function that does what the command of the same name does.
func namesake(r *reader, c *call) value {
	return r.start(r.newCommand(c, append([]value{str(c.name)}, c.args...), true))
}

// shellTag is the $`command` of zx, Bun and execa. Whether output is shown depends on calls that come later, so it is
// only returned.
func shellTag(r *reader, c *call) value {
	if c.arg(0).kind == kDict {
		return library("$")
	}
	return r.start(command{line: r.text(c.arg(0))})
}

// evaluate is eval, exec and new Function: known text is read as code, and anything else is left to the host.
func evaluate(r *reader, c *call) value {
	code := c.arg(0)
	if c.name == "Function" && len(c.args) > 0 {
		code = c.args[len(c.args)-1]
	}
	if r.lang == Perl && code.kind == kAbsent {
		code = r.lookUpName("$_")
	}
	text := r.text(code)
	if mark.In(text) {
		r.host.Eval(text)
		if onlyMarks(strings.TrimSpace(text)) {
			return derived(text)
		}
	}
	outer := r.frame
	r.frame = &frame{}
	result := r.source(text)
	r.frame, r.flow = outer, onward
	return result
}
