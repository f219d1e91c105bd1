//go:build bench && linux

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/beamguard/beam/core/guard/guardtest"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/store"
)

// TestIdleService measures a service that has taken in a busy day, over a whole round of its chores.
func TestIdleService(t *testing.T) {
	const maxMegabytes, maxPercent, idle = 30, 0.1, 65 * time.Second
	f := guardtest.New(t)
	b, stateDir := newBench(t, f.Home), f.Home.Path(".beam")
	for i := range 10_000 {
		f.Home.Must(journal.Append(stateDir, journal.Entry{Agent: "claude", Subject: fmt.Sprint("go test ./... -run Case", i)}))
	}
	service := exec.CommandContext(t.Context(), strings.TrimSuffix(b.hook, "-hook"), "service", "run")
	service.Env = []string{"HOME=" + f.Home.Root}
	f.Home.Must(service.Start())
	t.Cleanup(func() { _ = service.Wait() }) // The test's end kills it.

	// SQLite removes its side file when the store is closed.
	for start := time.Now(); ; time.Sleep(time.Second) {
		info, err := os.Stat(store.Path(stateDir))
		if _, open := os.Stat(store.Path(stateDir) + "-wal"); err == nil && info.Size() > 1<<20 && open != nil {
			break
		}
		if time.Since(start) > time.Minute {
			t.Fatal("the service did not take the journal in")
		}
	}
	time.Sleep(time.Second)

	proc := fmt.Sprint("/proc/", service.Process.Pid)
	spent := func() (total time.Duration) {
		threads, _ := filepath.Glob(proc + "/task/*/schedstat")
		for _, thread := range threads {
			total += time.Duration(numberAfter(t, thread, ""))
		}
		return total
	}
	before := spent()
	time.Sleep(idle)
	percent, megabytes := 100*float64(spent()-before)/float64(idle), float64(numberAfter(t, proc+"/status", "VmRSS:"))*1024/1e6
	own := float64(numberAfter(t, proc+"/status", "RssAnon:")) * 1024 / 1e6
	fmt.Printf("%-44s %7.1f MB (%.1f MB not the program's file), %.3f%% of a core (targets %d MB, %g%%)\n",
		"the headless service, idle", megabytes, own, percent, maxMegabytes, maxPercent)
	if megabytes > maxMegabytes || percent > maxPercent || before == 0 {
		t.Error("the idle service is over its targets, or could not be measured")
	}
}

func numberAfter(t *testing.T, file, label string) (number int64) {
	text, err := os.ReadFile(file)
	if err == nil {
		_, rest, _ := strings.Cut(string(text), label)
		_, err = fmt.Sscan(rest, &number)
	}
	if err != nil {
		t.Fatal(err)
	}
	return number
}
