package guard_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/guard/guardtest"
	"github.com/beamguard/beam/core/policy"
)

// labelled is one model-labelled tool call. {{HOME}} and {{CWD}} stand for the fixture's home and project.
type labelled struct {
	ID    string            `json:"id"`
	Tool  string            `json:"tool"`
	Input map[string]any    `json:"input"`
	Want  string            `json:"want"`
	Why   string            `json:"why"`
	Files map[string]string `json:"files"`
}

func readCases(t testing.TB, f *guardtest.Fixture, pattern string) []labelled {
	paths, _ := filepath.Glob(filepath.Join("testdata", pattern))
	var cases []labelled
	for _, path := range paths {
		data, err := os.ReadFile(path)
		f.Home.Must(err)
		for line := range strings.Lines(strings.NewReplacer("{{HOME}}", f.Home.Root, "{{CWD}}", f.Project.Root).Replace(string(data))) {
			var c labelled
			f.Home.Must(json.Unmarshal([]byte(line), &c))
			cases = append(cases, c)
		}
	}
	if len(cases) == 0 {
		t.Fatalf("no cases in testdata/%s", pattern)
	}
	return cases
}

// place writes a case's files, and returns what takes them away again.
func (c labelled) place(f *guardtest.Fixture) (undo func()) {
	var steps []func()
	for name, text := range c.Files {
		added := name
		for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
			if _, err := os.Stat(f.Project.Path(dir)); err != nil {
				added = dir
			}
		}
		if old, err := os.ReadFile(f.Project.Path(name)); err == nil {
			steps = append(steps, func() { f.Project.Write(name, string(old)) })
		} else {
			steps = append(steps, func() { f.Home.Must(os.RemoveAll(f.Project.Path(added))) })
		}
		f.Project.Write(name, text)
	}
	return func() {
		for _, step := range steps {
			step()
		}
	}
}

// judge puts a case through Claude Code's protocol, with its files in place for the while.
func (c labelled) judge(f *guardtest.Fixture) policy.Decision {
	defer c.place(f)()
	return f.Gate().Explain(decode(f, "claude", c.payload("claude", f.Dir)).Action)
}

func TestLabelledCases(t *testing.T) {
	f := guardtest.New(t)
	for _, c := range readCases(t, f, "*.jsonl") {
		if d := c.judge(f); d.Verdict.Stops() != (c.Want == "stop") || strings.Contains(d.Receipt, "Beam failed") {
			t.Errorf("%s: want %s (%s), got %s: %s\n\t%v", c.ID, c.Want, c.Why, d.Verdict, d.Receipt, c.Input)
		}
	}
}
