package update

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/beamguard/beam/platform/must"
	"github.com/beamguard/beam/platform/versioned/samples"
)

func TestFrozenDiary(t *testing.T) {
	_, state := samples.Copy(t)
	samples.Whole(t, readDiary(state), must.Get(os.ReadFile(filepath.Join(state, "update.json"))))
}
