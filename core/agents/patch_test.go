package agents

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/beamguard/beam/core/action"
)

const everyChange = `*** Begin Patch
*** Add File: docs/a b.md
+one
+*** Delete File: only text
*** Update File: old.go
*** Move to: new.go
@@ func main() {
 keep
-drop
+add
@@
+more
*** End of File
*** Delete File: C:\app\gone.txt
*** Move File: here -> there
*** End Patch
`

func TestPatch(t *testing.T) {
	want := []action.Change{
		{Op: action.Add, Path: "docs/a b.md", Content: "one\n*** Delete File: only text\n"},
		{Op: action.Update, Path: "old.go", MoveTo: "new.go", Edits: []action.Replacement{{Old: "keep\ndrop\n", New: "keep\nadd\n"}, {New: "more\n"}}},
		{Op: action.Delete, Path: `C:\app\gone.txt`},
		{Op: action.Update, Path: "here", MoveTo: "there"},
	}
	for name, text := range map[string]string{
		"plain":          everyChange,
		"CRLF":           strings.ReplaceAll(everyChange, "\n", "\r\n"),
		"in a heredoc":   "apply_patch <<'EOF'\n" + everyChange + "EOF\n",
		"sloppy headers": strings.ReplaceAll(everyChange, "\n*** Delete File: ", "\n  ***delete  file:"),
	} {
		if got, err := parsePatch(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
	if _, err := parsePatch("--- a/x\n+++ b/x\n@@\n-a\n"); err == nil {
		t.Error("a patch in another format passed for an empty one")
	}
}

// Nothing before or after a header can hide it.
func FuzzPatch(f *testing.F) {
	f.Add(everyChange, "*** Move to: x\n+a")
	f.Add("*** End Patch\n*** Move to:", "\n@@\n***")
	f.Fuzz(func(t *testing.T, before, after string) {
		changes, err := parsePatch(before + "\n*** Delete File: target\n" + after)
		if err != nil || !slices.ContainsFunc(changes, func(c action.Change) bool { return c.Op == action.Delete && c.Path == "target" }) {
			t.Errorf("%+v, %v", changes, err)
		}
	})
}
