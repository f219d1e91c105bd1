package install

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/beamguard/beam/platform/must"
	"github.com/beamguard/beam/platform/versioned/samples"
)

func TestFrozenRecords(t *testing.T) {
	dir, state := samples.Copy(t)
	// A record is named after the file that it tells of.
	site := Site{Agent: &Agent{Name: "claude"}, Dir: dir, File: filepath.Join(dir, "settings.json")}
	path := site.recordPath(state)
	must.Succeed(t, os.Rename(filepath.Join(state, "installed/claude-707192a451a8.json"), path))
	samples.Whole(t, must.Get(site.loadRecord(state)), must.Get(os.ReadFile(path)))
	samples.Refused(t, path, func() error { return samples.Err(site.loadRecord(state)) })

	w := readWraps([]string{state})[0]
	entry := MCPEntry{file: w.File, at: w.key()}
	samples.Whole(t, w, must.Get(os.ReadFile(entry.wrapPath(state))))
	samples.Refused(t, entry.wrapPath(state), func() error { return entry.newerWrap(state) })
}
