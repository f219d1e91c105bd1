package hub

import (
	"os"
	"testing"

	"github.com/beamguard/beam/platform/must"
	"github.com/beamguard/beam/platform/versioned/samples"
)

func TestFrozenMemory(t *testing.T) {
	_, state := samples.Copy(t)
	f := Folder(state)
	m, _ := f.recall()
	samples.Whole(t, m, must.Get(os.ReadFile(f.memoryPath())))
	samples.Refused(t, f.memoryPath(), func() error { return f.remember(m) })
}
