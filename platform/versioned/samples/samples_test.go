package samples

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"testing"

	"github.com/beamguard/beam/platform/must"
)

func TestTheSamplesAreFrozen(t *testing.T) {
	sum := sha256.New()
	must.Succeed(t, fs.WalkDir(Files, "v1", func(name string, entry fs.DirEntry, err error) error {
		if !entry.IsDir() {
			fmt.Fprintf(sum, "%s %x\n", name, must.Get(Files.ReadFile(name)))
		}
		return err
	}))
	if got := fmt.Sprintf("%.8x", sum.Sum(nil)); got != "eb331ab68d8853be" {
		t.Errorf("v1 has changed, to %s; people have such files, so restore it and put a new sample in a new folder", got)
	}
}

func TestALostMemberIsNoticed(t *testing.T) {
	type object = map[string]any
	want := object{"a": []any{object{"b": 1}}}
	for _, got := range []any{nil, object{"a": []any{}}, object{"a": []any{object{"c": 1}}}, object{"a": []any{object{"b": 2}}}} {
		if holds(got, want) {
			t.Errorf("%v passed for %v", got, want)
		}
	}
}
