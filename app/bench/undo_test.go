//go:build bench

package bench

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/beamguard/beam/core/guard/guardtest"
	"github.com/beamguard/beam/core/undo"
)

func TestUndo(t *testing.T) {
	f := guardtest.New(t)
	b, app, folder := newBench(t, f.Home), f.Project, undo.In(f.Home.Path(".beam"))
	saved := func() []undo.Call {
		calls, err := folder.List()
		app.Must(err)
		return calls
	}
	for i := range 1000 {
		app.Write(fmt.Sprintf("papers/d%d/note%d.md", i/50, i), strings.Repeat(fmt.Sprintf("Line of note %d.\n", i), 100))
		app.Write(fmt.Sprintf("node_modules/lib%d/file%d.js", i/50, i), "module.exports = {}\n")
	}
	b.once(b.shell(app, "rm -rf node_modules", false))
	if _, err := os.Stat(string(folder)); err == nil {
		t.Errorf("rm -rf node_modules saved %+v", saved())
	}

	// The whole hook is timed: judging, copying and waiting for the disk.
	const runs, target = 21, 75 * time.Millisecond
	var times []time.Duration
	for range runs {
		times = append(times, b.once(b.shell(app, "rm -rf papers", true)))
	}
	fmt.Printf("%-44s %7.2f ms (target %v)\n", "undo: 1,000 small files saved durably", median(times).Seconds()*1000, target)
	if calls := saved(); median(times) > target || len(calls) != runs || calls[0].Files != 1000 {
		t.Errorf("%v for %d calls: %+v", median(times), len(calls), calls[0])
	}

	// Each edit has an id of its own and its event afterwards, as in a session, and the folder fills up.
	app.Write("src/long.go", strings.Repeat("// A line of a file of the usual length.\n", 500))
	edit := map[string]any{"file_path": app.Path("src/long.go"), "old_string": "usual", "new_string": "common"}
	const edits = 1501
	took := map[string][]time.Duration{}
	for i := range edits {
		for _, event := range []string{"PreToolUse", "PostToolUse"} {
			j := b.event(app, event, "Edit", edit, false)
			j.stdin = bytes.Replace(j.stdin, []byte("toolu_01"), fmt.Append(nil, "edit", i), 1)
			took[event], took[""] = append(took[event], b.once(j)), append(took[""], b.once(b.empty))
		}
	}
	median := func(name string) time.Duration { return median(took[name]) }
	for _, row := range [][2]string{{"PreToolUse", "undo: Edit of 20 KB, saved"}, {"PostToolUse", "undo: after that Edit"}} {
		ratio := float64(median(row[0])) / float64(median(""))
		fmt.Printf("%-44s %7.2f ms %6.2fx empty  (%.2f ms; target 2.5x)\n", row[1], median(row[0]).Seconds()*1000, ratio, median("").Seconds()*1000)
		if ratio > 2.5 {
			t.Errorf("%s: %.2fx is over the target", row[1], ratio)
		}
	}
	if calls := saved(); len(calls) != runs+edits || calls[0].Ran.IsZero() {
		t.Errorf("%d calls are saved, the last being %+v", len(calls), calls[0])
	}
}
