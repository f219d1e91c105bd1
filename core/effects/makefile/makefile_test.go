package makefile

import (
	"strings"
	"testing"
	"time"

	"github.com/beamguard/beam/core/effects/mark"
)

type fakeHost struct {
	ran   []string
	spent int
}

func (h *fakeHost) Source(path string) (string, bool) {
	return "FROM_INCLUDE = out\n", path == "vars.mk"
}
func (h *fakeHost) Glob(string) []string { return []string{"a.c", "b.c"} }
func (h *fakeHost) Dir() string          { return "/app" }
func (h *fakeHost) Env(name string) (string, bool) {
	return map[string]string{"CI": "1"}[name], name == "CI"
}
func (h *fakeHost) Export(string, string) {}
func (h *fakeHost) Output(string) string  { return mark.Unknown }

func (h *fakeHost) Modified(path string) (time.Time, bool) {
	seconds, ok := map[string]int64{"old": 1, "new": 2}[path]
	return time.Unix(seconds, 0), ok
}

func (h *fakeHost) Run(command string) {
	h.ran = append(h.ran, strings.Join(strings.Fields(mark.Replace(command, "?")), " "))
}

func (h *fakeHost) Spend(size int) bool {
	h.spent += 1 + size/256
	return h.spent < 20_000
}

var examples = []struct{ text, args, want string }{
	{".PHONY: a\na: b c\n\t@one $@ $$x\nb:\n\t-two \\\n\t  more\nc: b; three\nd:\n\tnever\n", "", "two more|three|one a $x"},
	{"D ?= build\nD += x\nE := $(D)\nD = late\nclean:\n\t$(RM) -r $(E) ${D} $(NONE)/y # note\n", "clean", "rm -f -r build x late /y # note"},
	{"D = a\nCI ?= 0\nt:\n\trm $(D) $(CI)\n", "D=b t", "rm b 1"},
	{"-include vars.mk none.mk\nS = $(wildcard *.c)\nt:\n\trm $(S:.c=.o) $(addprefix $(FROM_INCLUDE)/,$(S)) $(abspath x)\n", "", "rm a.o b.o out/a.c out/b.c /app/x"},
	{"t:\nifeq ($(CI),1)\n\tyes\nelse\n\tno\nendif\nifdef NONE\n\tno\nelse ifneq (a,b)\n\tsecond\nendif\n", "", "yes|second"},
	{"t:\nifeq ($(shell uname),Linux)\n\tone\nelse\n\tother\nendif\n", "", "one|other"},
	{"define wipe\n@rm -r $(1)\necho done\nendef\nt:\n\t$(call wipe,src)\n\trm $(foreach d,a b,$(d)/x)\n", "", "rm -r src|echo done|rm a/x b/x"},
	{".DEFAULT_GOAL := b\na:\n\tno\nb: E = prod\nb: deploy-web\ndeploy-%:\n\tship $* $(E)\n", "", "ship web prod"},
	{"t: new\n\tt\nnew: old\n\tnever\n", "", "t"},
	{"old: new\n\tagain\n", "", "again"},
	{".ONESHELL:\nt:\n\tcd a\n\trm b\n", "", "cd a rm b"},
	{"A = $(A)\nt: t\n\trm $(A)\n", "", "rm ?"},
}

func TestMake(t *testing.T) {
	for _, example := range examples {
		host := &fakeHost{}
		if Make(host, "Makefile", example.text, strings.Fields(example.args)); strings.Join(host.ran, "|") != example.want {
			t.Errorf("%q\n got %q\nwant %q", example.text, strings.Join(host.ran, "|"), example.want)
		}
	}
}

const justfile = "out := 'dist'\n\n# Tidy up\nclean dir=\"tmp\": stop\n    @rm -r {{ out }} {{dir}} {{env_var('A')}}\n\nstop:\n\tpkill app\n"

func TestJust(t *testing.T) {
	for args, want := range map[string]string{"": "pkill app|rm -r dist tmp ?", "clean src": "pkill app|rm -r dist src ?", "stop": "pkill app"} {
		host := &fakeHost{}
		if Just(host, justfile, strings.Fields(args)); strings.Join(host.ran, "|") != want {
			t.Errorf("just %s: got %q, want %q", args, strings.Join(host.ran, "|"), want)
		}
	}
}

func FuzzMakeAndJust(f *testing.F) {
	f.Add(justfile)
	for _, example := range examples {
		f.Add(example.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		host := &fakeHost{}
		Make(host, "Makefile", text, nil)
		Just(host, text, nil)
		for _, command := range host.ran {
			if len(command) > 20_000*256+len(text) {
				t.Errorf("a command of %d bytes was made without paying for it", len(command))
			}
		}
	})
}
