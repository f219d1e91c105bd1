package skills

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/beamguard/beam/platform/must"
	"github.com/beamguard/beam/platform/versioned/samples"
)

func TestFrozenRecord(t *testing.T) {
	dir, state := samples.Copy(t)
	i, place := Installer{state}, Place{Root: dir, Name: "tidy"}
	// A record is named after its place.
	must.Succeed(t, os.Rename(must.Get(filepath.Glob(filepath.Join(state, "installed/9e1*")))[0], i.record(place)), os.Mkdir(place.Path(), 0o700),
		os.WriteFile(filepath.Join(place.Path(), "SKILL.md"), []byte("---\nname: tidy\ndescription: Tidies\n---\nTidy up.\n"), 0o600))
	next := Content{{Path: "SKILL.md", Data: []byte("Tidy up well.\n")}}
	must.PrintAlike(t, must.Get(i.Look(place, next)), Outdated)
	samples.Refused(t, i.record(place), func() error { return samples.Err(i.Install(place, next, true)) })
}
