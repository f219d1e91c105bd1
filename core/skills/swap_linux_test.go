package skills

import (
	"os"
	"strconv"
	"sync"
	"testing"

	"github.com/beamguard/beam/platform/must"
)

func TestASkillIsNeverMissingWhileItIsReplaced(t *testing.T) {
	installer, place := Installer{t.TempDir()}, Place{Root: t.TempDir(), Name: "notes"}
	install := func(version int) error {
		_, err := installer.Install(place, Content{{Path: "SKILL.md", Data: []byte(strconv.Itoa(version))}}, false)
		return err
	}
	must.Succeed(t, install(0))
	var watcher sync.WaitGroup
	defer watcher.Wait()
	done := make(chan struct{})
	defer close(done)
	watcher.Go(func() {
		for {
			select {
			case <-done:
				return
			default:
			}
			if _, err := os.Lstat(place.Path()); err != nil {
				t.Error(err)
				return
			}
		}
	})
	for version := range 50 {
		must.Succeed(t, install(1+version))
	}
}
