package code

import (
	"os"
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/words"
)

// qualified returns the value of a library's member, or of a bare name when the library is "".
func (r *reader) qualified(from, name string) value {
	const longestName = 200
	switch {
	case from == "" || words.Has("builtins __builtins__ globalThis global window Kernel", from):
	case r.lang == JavaScript && words.Has("default promises posix", name):
		return library(from)
	case from == "super":
		return r.attribute(r.super(), name)
	case len(from) > longestName:
		return anything()
	default:
		name = from + "." + name
	}
	if v := r.globals.get(name); v.kind != kAbsent {
		return v
	}
	return r.runtimeValue(name)
}

// runtimeValue is the table of values that the languages provide.
func (r *reader) runtimeValue(name string) value {
	file := r.scope.file
	switch name {
	case "os.environ", "process.env", "Bun.env", "Deno.env", "import.meta.env", "ENV", "%ENV":
		return value{kind: kEnviron}
	case "sys.argv", "process.argv", "Bun.argv", "ARGV", "@ARGV":
		return r.arguments()
	case "Deno.args":
		return stringList(r.program.Args)
	case "sys.path":
		return r.global(name, func() value { return listOf(str(parentOf(r.scriptPath(r.program.Path)))) })
	case "sys.stdin", "process.stdin", "Bun.stdin", "Deno.stdin", "STDIN", "$stdin", "ARGF":
		return r.standardStream(false)
	case "sys.stdout", "sys.stderr", "process.stdout", "process.stderr", "Bun.stdout", "Deno.stdout", "STDOUT", "STDERR",
		"$stdout", "$stderr":
		return r.standardStream(true)
	case "$_": // the line, under -n and -p
		return derived(r.input())
	case "__file__", "__filename", "__FILE__", "$0", "$PROGRAM_NAME", "import.meta.filename", "import.meta.path":
		return str(r.scriptPath(file.path))
	case "__dirname", "__dir__", "import.meta.dirname", "import.meta.dir", "$FindBin::Bin":
		return str(parentOf(r.scriptPath(file.path)))
	case "import.meta.url":
		return str("file://" + r.scriptPath(file.path))
	case "__name__":
		return str([...]string{"__main__", "module"}[min(file.depth, 1)])
	case "import.meta.main":
		return boolean(file.depth == 0)
	case "module", "exports", "require.main":
		if r.lang == JavaScript {
			return r.commonJS(name)
		}
	case "sys.executable":
		return str("python3")
	case "process.execPath":
		return str("node")
	case "os.sep", "os.path.sep", "path.sep":
		return str("/")
	case "os.curdir":
		return str(".")
	case "os.pardir":
		return str("..")
	case "os.devnull":
		return str("/dev/null")
	}
	return library(name)
}

// global returns a value of the runtime that is made once, so that the program can change it.
func (r *reader) global(name string, build func() value) value {
	s := r.globals.slot(name)
	if s.value.kind == kAbsent {
		s.value = build()
	}
	return s.value
}

// scriptPath returns a file's path. Inline code behaves like a file in the working folder.
func (r *reader) scriptPath(path string) string {
	if path == "" {
		return under(r.host.Dir(), "-")
	}
	return path
}

func (r *reader) arguments() value {
	return r.global("<arguments>", func() value {
		var before []string
		switch {
		case r.lang == Python:
			before = []string{r.scriptPath(r.program.Path)}
		case r.lang == JavaScript && r.program.Path == "":
			before = []string{"node"}
		case r.lang == JavaScript:
			before = []string{"node", r.program.Path}
		}
		return stringList(append(before, r.program.Args...))
	})
}

func (r *reader) env(name string) value {
	if mark.In(name) {
		return derived(r.host.Environ())
	}
	if text, ok := r.host.Env(name); ok {
		return str(text)
	}
	return value{kind: kUnset}
}

// assignments makes a dict of NAME=value lines.
func (r *reader) assignments(text string) value {
	dict := newObject(kDict)
	r.spend(len(text) * 4)
	for line := range strings.Lines(text) {
		if name, v, ok := strings.Cut(strings.TrimSpace(line), "="); ok && !mark.In(name) {
			dict.fields.put(strings.TrimPrefix(name, "export "), str(strings.Trim(v, `"'`)))
		} else if mark.In(line) {
			dict.blur(line)
		}
	}
	dict.loose = true
	return dict
}

func (r *reader) environment() value { return r.assignments(r.host.Environ()) }

func environMethod(name string) row {
	switch name {
	case "get", "fetch", "pop":
		return row{getEnv, "key default"}
	case "set", "setdefault", "store":
		return row{run: setEnv}
	case "update":
		return row{run: updateEnv}
	case "copy", "toObject", "to_h", "to_hash":
		return row{run: makeDict}
	case "keys", "values", "items":
		return row{run: entries}
	}
	return row{}
}

func getEnv(r *reader, c *call) value {
	v := r.env(r.text(c.arg(0)))
	return v.or(c.arg(1).or(v))
}

func setEnv(r *reader, c *call) value {
	name := r.text(c.arg(0))
	if c.name != "setdefault" || r.env(name).kind == kUnset {
		r.host.SetEnv(name, r.text(c.arg(1)))
	}
	return r.env(name)
}

func updateEnv(r *reader, c *call) value {
	for _, field := range makeDict(r, &call{args: c.args, keywords: c.keywords}).fields.slots {
		r.host.SetEnv(field.name, r.text(field.value))
	}
	return none()
}

func expandVariables(r *reader, c *call) value {
	return str(os.Expand(r.text(c.arg(0)), func(name string) string {
		v := r.env(name).or(str("$" + name))
		if !r.spend(len(v.text)) {
			return ""
		}
		return v.text
	}))
}

func (r *reader) envFile(c *call) value {
	if path := c.option("path dotenv_path").or(c.arg(0)); path.isText() {
		return path
	}
	return str(".env")
}

func loadEnv(r *reader, c *call) value {
	r.eachPath(r.envFile(c), r.host.LoadEnv)
	if r.lang != JavaScript {
		return anything()
	}
	result := newObject(kDict)
	result.fields.put("parsed", envFileValues(r, c))
	return result
}

func envFileValues(r *reader, c *call) value { return r.assignments(r.read(r.envFile(c))) }
func parseEnv(r *reader, c *call) value      { return r.assignments(r.text(c.arg(0))) }
