package console

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/beamguard/beam/platform/must"
	"github.com/beamguard/beam/platform/versioned/samples"
)

func TestFrozenHistory(t *testing.T) {
	_, state := samples.Copy(t)
	s, path := newSeat(t, state, ""), filepath.Join(state, HistoryFile)
	must.PrintAlike(t, s.History().lines, "[search deploys list exit]")
	newer := samples.MakeNewer(t, path)
	s.History().Add("today")
	must.PrintAlike(t, must.Get(os.ReadFile(path)), newer)
}
