package code

import (
	"fmt"
	"strings"
	"testing"
)

func TestLocalModules(t *testing.T) {
	sources := map[string]string{
		"/p/helper.py":  "import shutil\nimport helper\ndef wipe(d): shutil.rmtree(d)\ndef other(): shutil.rmtree('/')\nALL = [other]\nif __name__ == '__main__': other()",
		"/p/pkg/job.py": "import os\nos.remove('imported')",
		"/p/common.js":  "function wipe(d) { fs.rm(d) }\nmodule.exports = { wipe, other() { fs.rm('/') } }\nif (require.main === module) wipe('/')",
		"/p/modern.ts":  "export const wipe = (d: string) => fs.rm(d)\nexport default function () { fs.rm('default') }",
	}
	for _, e := range []struct {
		lang Language
		example
	}{
		{Python, example{"from helper import wipe; wipe('a')", "rm -r a"}},
		{Python, example{"from pkg import job", "rm imported"}},
		{JavaScript, example{"require('./common').wipe('a')", "rm a"}},
		{JavaScript, example{"import go, { wipe } from './modern.js'; wipe('a'); go()", "rm a; rm default"}},
	} {
		host := newRecorder()
		host.sources = sources
		if got := host.run(Program{Language: e.lang, Text: e.program}); got != e.want {
			t.Errorf("%s\n got: %s\nwant: %s", e.program, got, e.want)
		}
	}
}

func TestStopsWhenTheBudgetIsSpent(t *testing.T) {
	host := newRecorder()
	host.budget = 10
	host.run(Program{Language: Python, Text: strings.Repeat("os.remove('a')\n", 100)})
	if host.steps != host.budget+1 || len(host.effects) > host.budget {
		t.Errorf("took %d steps and had %d effects", host.steps, len(host.effects))
	}
}

// A program that is built to exhaust the reader must either be read to its end or be reported.
func TestHostilePrograms(t *testing.T) {
	const n = 10_000
	var calls strings.Builder
	for i := range 40 {
		fmt.Fprintf(&calls, "def f%d(x): f%d(x); f%d(x); f%d(x)\n", i, i+1, i+1, i+1)
	}
	for name, program := range map[string]string{
		"brackets":      strings.Repeat("(", n) + strings.Repeat(")", n),
		"strings":       strings.Repeat("f'{", n),
		"operators":     strings.Repeat("not ", n) + "x",
		"sums":          "x" + strings.Repeat("+x", n),
		"doubling text": "s = 'ab'\n" + strings.Repeat("s += s\n", 100),
		"doubling list": "s = [1]\n" + strings.Repeat("s += s\n", 100),
		"shared lists":  "s = [1]\n" + strings.Repeat("s = [s, s, s]\n", 100) + "f(s); str(s)",
		"cycle":         "s = []; s.append(s); f(s); str(s)",
		"calls":         calls.String() + "f0(1)",
		"loops":         "s = [1,2,3,4,5,6,7,8]\n[0 " + strings.Repeat("for a in s ", 30) + "]",
		"eval":          "s = 'exec(s)'; exec(s)",
	} {
		got := func() string {
			host := newRecorder()
			host.budget = 1 << 30
			return host.run(Program{Language: Python, Text: program + "\nos.remove('end')"})
		}()
		if !strings.Contains(got, "rm end") && !strings.Contains(got, "unchecked") {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	for lang, examples := range [][]example{pythonExamples, javaScriptExamples, rubyExamples, perlExamples} {
		for _, e := range examples {
			f.Add(uint8(lang), marked.Replace(e.program))
		}
	}
	f.Fuzz(func(t *testing.T, lang uint8, text string) {
		host := newRecorder()
		host.budget = 5000
		Read(Program{Language: Language(lang%4 + 1), Text: text, Args: []string{"a"}}, host)
		if host.steps > host.budget+1 {
			t.Errorf("went on for %d steps", host.steps)
		}
	})
}

// quiet is a recorder that spends no time on the effects of the benchmark.
type quiet struct{ *recorder }

func (quiet) Read(string) string         { return secret }
func (quiet) Write(string, string, bool) {}
func (quiet) Print(string)               {}
func (quiet) Step() bool                 { return true }

func BenchmarkEditScript(b *testing.B) {
	const edit = `p = Path("src") / "main.go"
with open(p) as f:
    s = f.read()
old = '''func main() {
	run("a", 1)
}'''
assert old in s, "not found"
s = s.replace(old, old.replace("1", "2"), 1)
p.write_text(s)
print(f"edited {p}: {len(s)} bytes")
`
	for _, lines := range []int{50, 40_000} {
		program := Program{Language: Python, Text: "from pathlib import Path\n" + strings.Repeat(edit, lines/10)}
		b.Run(fmt.Sprint(lines, " lines"), func(b *testing.B) {
			b.SetBytes(int64(len(program.Text)))
			for b.Loop() {
				Read(program, quiet{newRecorder()})
			}
		})
	}
}
