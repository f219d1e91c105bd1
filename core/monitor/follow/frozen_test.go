package follow

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/beamguard/beam/platform/must"
	"github.com/beamguard/beam/platform/versioned/samples"
)

func TestFrozenPositions(t *testing.T) {
	_, state := samples.Copy(t)
	f := &follower{Options: Options{StateFile: filepath.Join(state, "monitor/positions")}}
	must.Succeed(t, f.load())
	samples.Whole(t, &f.state, must.Get(os.ReadFile(f.StateFile)))
	samples.Refused(t, f.StateFile, f.load)
}
