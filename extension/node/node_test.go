package node

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/platform/must"
)

func node(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	if _, err := exec.LookPath("node"); err != nil && os.Getenv("CI") == "" {
		t.Skip("needs Node")
	}
	// Go caches a test's result by the files that it has read, and does not see what Node reads.
	for _, glob := range []string{"src/*.js", "src/*/*.js", "test/*.js"} {
		for _, name := range must.Get(filepath.Glob(glob)) {
			must.Get(os.ReadFile(name))
		}
	}
	cmd := exec.CommandContext(t.Context(), "node", args...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH")}
	return cmd
}

// ask gives a script some inputs as JSON, and returns its answer to each.
func ask[Answer, Input any](t *testing.T, inputs []Input, args ...string) (answers []Answer) {
	t.Helper()
	cmd := node(t, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(must.Get(json.Marshal(inputs))), t.Output()
	out, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(out, &answers, json.RejectUnknownMembers(true))
	}
	if err != nil || len(answers) != len(inputs) {
		t.Fatalf("%d answers to %d inputs: %v", len(answers), len(inputs), err)
	}
	return answers
}

func TestJavaScript(t *testing.T) {
	for _, file := range must.Get(filepath.Glob("test/*.test.js")) {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			if out, err := node(t, file).CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}
