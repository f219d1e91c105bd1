package nativehost

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/beamguard/beam/platform/must"
	"github.com/beamguard/beam/platform/versioned/samples"
)

func TestFrozenRecord(t *testing.T) {
	_, state := samples.Copy(t)
	h := Host{Dir: filepath.Join(state, "browser")}
	samples.Whole(t, must.Get(h.recorded()), must.Get(os.ReadFile(h.recordPath())), "places")
	samples.Refused(t, h.recordPath(), h.Unregister)
}
