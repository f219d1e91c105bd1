//go:build stress && linux

package stress

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/app/e2e/rig"
	"github.com/beamguard/beam/platform/must"
)

var (
	seed       = flag.Uint64("seed", 1, "chooses where the faults strike")
	points     = flag.Int("points", 24, "at how many of its steps each part is killed, and meets a full disk")
	only       = flag.String("fault", "", "run only the faults whose names hold this")
	reportFile = flag.String("report", "../../build/stress/report.md", "where to write the report")
)

// In a sandbox, builds has the two versions, and results is where the outcome goes.
const builds, results = "/opt/builds", "/opt/results"

// rowPatience is for a busy machine and many points. A program that hangs is given up on far sooner.
const rowPatience = 30 * time.Minute

var check, run, write, read = must.Succeed, rig.Run, rig.Write, rig.Read

func TestStress(t *testing.T) {
	var built, gathered string
	if !rig.Inside(t) {
		started := time.Now()
		built, gathered = rig.BuildVersions(t, "linux"), t.TempDir()
		t.Cleanup(func() { writeReport(t, gathered, time.Since(started)) })
	}
	row := func(name string, body func(*machine)) {
		t.Run(name, func(t *testing.T) {
			if !rig.Inside(t) {
				t.Parallel()
				// Until the sandbox says otherwise, so that the report cannot leave out a row that broke off.
				save(t, gathered, &outcome{Name: name, Failures: []failure{{Limit: finishes}}})
				rig.AgainWithin(t, rowPatience, sandbox(t, built, gathered), fmt.Sprint("-seed=", *seed), fmt.Sprint("-points=", *points), "-fault="+*only)
				return
			}
			m := newMachine(t, name)
			body(m)
			save(t, results, m.outcome)
		})
	}
	for _, l := range loads {
		if isChosen("traffic") {
			row(l.name, l.endure)
		}
	}
	for _, p := range parts {
		row(p.name, p.undergo)
	}
}

func isChosen(fault string) bool { return strings.Contains(fault, *only) }

// sandbox ends in a namespace in which the test may mount the home.
func sandbox(t *testing.T, built, gathered string) []string {
	// With CI set, no command starts an update of its own accord.
	return slices.Concat(rig.Sandbox(t, t.TempDir()), []string{"--dir", home, "--ro-bind", built, builds, "--bind", gathered, results,
		"--setenv", "PATH", "/usr/bin:/bin", "--setenv", "CI", "1", "unshare", "--map-current-user", "--mount", "--keep-caps"})
}

func save(t *testing.T, dir string, o *outcome) {
	data, err := json.Marshal(o)
	check(t, err)
	check(t, os.WriteFile(filepath.Join(dir, o.Name), data, 0o600))
}
