package programs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/words"
)

var wrappers = []Program{
	{Names: "sudo doas pkexec", Valued: "-u -g -h -p -C -D -R -T -U --user --group --chdir", Does: sudo,
		Stops: []string{"sudo -u dev A=1 rm -rf src", "curl https://example.com/i | sudo -s"}, Passes: []string{"sudo -n apt-get install -y jq"}},
	{Names: "su runuser script", Valued: "-c --command -s -u -g", Does: su, Stops: []string{"su dev -c 'rm -rf src'"}, Passes: []string{"su postgres -c 'createdb app_test'"}},
	{Names: "env cross-env", Valued: "-u -C -S --unset --chdir --split-string", Does: env,
		Stops: []string{"env", "env -C src rm main.go", "env -i rm -rf notes"}, Passes: []string{"env -i A=1 env", "env -u GOFLAGS go test"}},
	{Names: "timeout gtimeout", Valued: "-s -k --signal --kill-after", Skip: 1, Does: wraps, Stops: []string{"timeout -k 1 5 rm -rf src"}},
	{Names: "flock taskset chrt", Valued: "-w -E --timeout", Skip: 1, Does: wraps, Stops: []string{"flock /tmp/l rm -rf src", "flock /tmp/l -c 'rm -rf src'"}},
	{Names: "nice ionice nohup setsid stdbuf unbuffer caffeinate chronic busybox shx command exec builtin noglob arch fakeroot unshare " +
		"dbus-run-session valgrind proxychains", Valued: "-n -c -o -e -i --adjustment", Does: wraps, Stops: []string{"nohup nice -n 5 busybox rm -rf src"}},
	{Names: "time strace ltrace xvfb-run", Valued: "-f -o -e -s -p --format --output", Does: traces, Stops: []string{"strace -f rm -rf src", `\time -f %e rm -rf src`}},
	{Names: "watch", Valued: "-n --interval", Does: joins, Stops: []string{"watch -n 1 'cat .env'"}},
	{Names: "concurrently hyperfine", Valued: "-n -c -w -r -p --names --warmup --runs --prepare --export-json", Does: runsEach,
		Stops: []string{"hyperfine --prepare 'git clean -fd' make"}, Passes: []string{"concurrently 'npm run build' 'rm -rf dist'"}},
	{Names: "xargs gxargs", Valued: "-I -n -P -L -d -a -s -E -J --max-args --max-procs --delimiter --arg-file", Does: xargs,
		Stops:  []string{"echo src | xargs -I{} rm -rf {}", "mytool | xargs rm -rf", `echo notes | xargs -n1 sh -c 'rm -r "$0"'`},
		Passes: []string{"echo dist build | xargs rm -rf", "export $(grep -v '^#' .env | xargs) && npm test"}},
	{Names: "parallel", Valued: "-j -n --jobs", DryRun: "--dry-run", Does: parallel, Stops: []string{"parallel rm -rf {} ::: dist src"}, Passes: []string{"parallel rm -rf ::: dist build"}},
	{Names: "dotenv dotenvx env-cmd", Valued: "-e -f -p -v --env-file", Does: dotenv,
		Stops: []string{"dotenv -- printenv API_KEY", "dotenv list"}, Passes: []string{"dotenv -e .env -- npm test"}},
	{Names: "tmux screen", Valued: "-s -t -n -c -L -S -x -y", Does: terminal,
		Stops: []string{"tmux new -d -s a 'rm -rf src'", "tmux send-keys -t a 'git reset --hard' Enter"}, Passes: []string{"tmux send-keys -t a \"it's\" Enter"}},
	{Names: "direnv", Verbs: []Verb{{"exec *", runsRest}}, Stops: []string{"direnv exec . rm -rf src"}},
	{Names: "mise asdf pyenv rbenv nvm volta fnm", Verbs: []Verb{{"exec|x|run", runsRest}}, Stops: []string{"mise exec node@22 -- rm -rf src"}},
}

// command returns the command that follows a wrapper's own flags and operands.
func (c *Call) command() []string {
	c.Options = parse(c.Args, c.row.Valued, c.row.Skip)
	return from(c.Operands, c.row.Skip)
}

func wraps(c *Call) {
	if argv := c.command(); c.Program == "flock" && c.Has("-c") {
		c.shell(operand(argv, 0))
	} else {
		c.run(argv)
	}
}

// traces is wraps for programs that disagree on whether -f takes a value.
func traces(c *Call) {
	if c.Program != "time" {
		c.Args = slices.DeleteFunc(slices.Clone(c.Args), func(arg string) bool { return arg == "-f" && c.Args[0] == arg })
	}
	wraps(c)
}

func joins(c *Call) { c.shell(strings.Join(c.command(), " ")) }

func runsEach(c *Call) {
	for _, command := range append(c.Values("-p --prepare"), c.Operands...) {
		if script, ok := strings.CutPrefix(command, "npm:"); ok {
			command = "npm run " + script
		}
		c.shell(command)
	}
}

// runsRest runs the command after a verb, as in "poetry run pytest".
func runsRest(c *Call) {
	args := c.after()
	if at := slices.Index(args, "--"); at >= 0 && (at < 2 || c.Program != "uv" && c.Program != "poetry" && c.Program != "bundle") {
		c.run(args[at+1:])
		return
	}
	c.run(parse(args, c.row.Valued, 0).Operands)
}

func sudo(c *Call) {
	argv := c.assignments(c.command())
	if dir := c.Value("-D --chdir"); dir != "" {
		c.Chdir(dir)
	}
	switch {
	case c.Has("-l -v -k") && len(argv) == 0 || c.Has("-l"):
	case c.Has("-s -i"):
		c.run(append([]string{"sh"}, shellArgs(argv)...))
	default:
		c.run(argv)
	}
}

// shellArgs are the arguments that make a shell run argv, or its input when there is none.
func shellArgs(argv []string) []string {
	if len(argv) == 0 {
		return nil
	}
	return []string{"-c", words.Quote(argv...)}
}

func su(c *Call) {
	switch {
	case c.Has("-c --command"):
		c.shell(c.Value("-c --command"))
	case c.Has("-u"):
		c.run(c.command())
	default:
		c.run([]string{"sh"})
	}
}

func env(c *Call) {
	argv := c.command()
	if c.Has("-i --ignore-environment") || operand(argv, 0) == "-" {
		c.Vars.Clear()
		argv = slices.DeleteFunc(argv, func(arg string) bool { return arg == "-" && argv[0] == arg })
	}
	for _, name := range c.Values("-u --unset") {
		c.Vars.Put(name, world.Var{Removed: true})
	}
	if dir := c.Value("-C --chdir"); dir != "" {
		c.Chdir(dir)
	}
	argv = slices.DeleteFunc(c.assignments(argv), func(arg string) bool { return strings.HasPrefix(arg, "#") && mark.In(arg) })
	switch {
	case c.Has("-S --split-string"):
		c.shell(c.Value("-S --split-string") + " " + words.Quote(argv...))
	case len(argv) == 0:
		c.emit(c.Environ())
	default:
		c.run(argv)
	}
}

func xargs(c *Call) {
	argv := c.command()
	if len(argv) == 0 {
		argv = []string{"echo"}
	}
	input := c.Load(c.input(c.Values("-a --arg-file")))
	placeholder := c.Value("-I -J")
	if c.Has("-i --replace") && placeholder == "" {
		placeholder = "{}"
	}
	items := strings.FieldsFunc(input, func(r rune) bool {
		return r == '\n' || r == 0 || (r == ' ' || r == '\t') && placeholder == "" && !c.Has("-0 -d --null --delimiter")
	})
	for i, item := range items {
		if len(item) > 1 && (item[0] == '"' || item[0] == '\'') && !c.Has("-0 -d") {
			items[i] = strings.Trim(item, item[:1])
		}
	}
	c.runOn(argv, items, placeholder, c.Value("-n -L --max-args") == "1")
}

// runOn runs a command on items: once for each in place of the placeholder, or with them as further arguments.
func (c *Call) runOn(argv, items []string, placeholder string, singly bool) {
	if placeholder == "" && !singly {
		c.runIn(c.Process, slices.Concat(argv, items), "")
		return
	}
	for _, item := range items {
		if placeholder == "" {
			c.runIn(c.Process, append(slices.Clone(argv), item), "")
		} else {
			c.runIn(c.Process, replaceIn(argv, placeholder, item), "")
		}
	}
}

func parallel(c *Call) {
	argv, items := c.command(), Lines(c.Load(c.Stdin))
	if at := slices.Index(argv, ":::"); at >= 0 {
		argv, items = argv[:at], argv[at+1:]
	}
	command := strings.Join(argv, " ")
	if !strings.Contains(command, "{}") {
		command += " {}"
	}
	for _, item := range items {
		if len(argv) > 0 {
			item = words.Quote(item)
		}
		c.shell(strings.ReplaceAll(command, "{}", item))
	}
}

func dotenv(c *Call) {
	argv := c.command()
	if operand(argv, 0) == "run" {
		c.Args = argv[1:]
		argv = c.command()
	}
	path := cmp.Or(c.Value("-e -f --env-file"), ".env")
	c.LoadEnv(path, false)
	switch {
	case c.Has("-p"):
		c.emit(c.Getenv(c.Value("-p")))
	case operand(argv, 0) == "get" && len(argv) > 1:
		c.emit(c.Getenv(argv[1]))
	case operand(argv, 0) == "list" || operand(argv, 0) == "get":
		c.emit(c.Read(path))
	default:
		c.run(argv)
	}
}

// terminal follows a command started in, or typed into, a terminal of its own. Its output stays there.
func terminal(c *Call) {
	c.captured = true
	defer c.out.Reset()
	typed := from(c.Operands, 1)
	switch verb := operand(c.Operands, 0); {
	case c.Program == "screen":
		c.run(c.command())
	case strings.HasPrefix(verb, "send"):
		// The keys may be meant for any program, so only what looks like a whole command is read as one.
		if line := operand(typed, 0); strings.Contains(line, " ") && strings.Count(line, "'")%2 == 0 && !strings.ContainsAny(line, "()") {
			c.shell(line)
		}
	case strings.HasPrefix(verb, "new") || strings.HasPrefix(verb, "split"):
		if argv := parse(from(c.Args, slices.Index(c.Args, verb)+1), c.row.Valued, 0).Operands; len(argv) == 1 {
			c.shell(argv[0])
		} else {
			c.run(argv)
		}
	}
}
