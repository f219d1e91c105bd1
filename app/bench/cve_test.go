//go:build bench

package bench

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/advisory/osvtest"
	"github.com/beamguard/beam/core/audit"
	"github.com/beamguard/beam/core/repo/gittest"
)

// cveFixture writes a lockfile of 2,000 packages, and a zip of 250,000 advisories. As in npm's own, most are malware
// under names that nobody uses, and the rest gather on a few well-known packages.
func cveFixture(dir *gittest.Dir) {
	random := rand.New(rand.NewPCG(1, 2))
	version := func(major int) string { return fmt.Sprintf("%d.%d.%d", major, random.IntN(20), random.IntN(10)) }
	var entries []string
	for i := range 2000 {
		entries = append(entries, fmt.Sprintf(`    "node_modules/package-%d": {
      "version": %q,
      "resolved": "https://registry.npmjs.org/package-%[1]d/-/package-%[1]d.tgz",
      "integrity": "sha512-%088[1]d",
      "license": "MIT",
      "dependencies": {"package-1": "^1.0.0", "package-2": "^2.0.0"},
      "engines": {"node": ">=18"}
    }`, i, version(1+random.IntN(6))))
	}
	dir.Write("package-lock.json", "{\n  \"lockfileVersion\": 3,\n  \"packages\": {\n"+strings.Join(entries, ",\n")+"\n  }\n}\n")
	records := make([]osvtest.Record, 250_000)
	for i := range records {
		name := fmt.Sprintf("%x", random.Uint64())
		records[i] = osvtest.Record{ID: fmt.Sprint("MAL-2026-", i), Ecosystem: "npm", Name: name, Summary: "Malicious code in " + name + " (npm)"}
		if major := random.IntN(10); i%25 == 0 {
			records[i] = osvtest.Record{
				ID: fmt.Sprint("GHSA-", i), Ecosystem: "npm", Name: fmt.Sprint("package-", random.IntN(1+random.IntN(8000))),
				Introduced: version(major), Fixed: version(major + 1), Severity: "HIGH", Summary: "Prototype pollution through a crafted key in " + name,
			}
		}
	}
	var zipped strings.Builder
	dir.Must(osvtest.WriteZip(&zipped, "npm", records))
	dir.Write("db/osv-scalibr/npm/all.zip", zipped.String())
}

func TestDependencyCheck(t *testing.T) {
	const maxTime, maxMegabytes, leastRatio, runs = 300 * time.Millisecond, 100, 10, 11
	dir := gittest.Home(t)
	beam := strings.TrimSuffix(newBench(t, dir).hook, "-hook")
	if out, err := exec.Command("go", "build", "-C", "testdata/scalibr", "-trimpath", "-o", dir.Path("scalibr")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	cveFixture(dir)
	// GNU time gives the peak memory. A child's own count would start from that of this process.
	measure := func(code int, argv ...string) (out []byte, took time.Duration, megabytes float64) {
		cmd := exec.Command("time", append([]string{"--quiet", "--format=%M", "--output=" + dir.Path("peak")}, argv...)...)
		cmd.Dir, cmd.Env, cmd.Stderr = dir.Root, []string{"HOME=" + dir.Root}, os.Stderr
		start := time.Now()
		out, err := cmd.Output()
		if took = time.Since(start); cmd.ProcessState.ExitCode() != code {
			t.Fatalf("%s: %v", argv, err)
		}
		peak, err := os.ReadFile(dir.Path("peak"))
		dir.Must(err)
		kilobytes, err := strconv.ParseFloat(string(bytes.TrimSpace(peak)), 64)
		dir.Must(err)
		return out, took, kilobytes * 1024 / 1e6
	}
	_, took, megabytes := measure(0, beam, "cve", "update", "--from", "db/osv-scalibr")
	fmt.Printf("%-44s %7.0f ms, %.0f MB\n", "cve update of 250,000 advisories", took.Seconds()*1000, megabytes)

	theirs, baseline, theirMegabytes := measure(0, dir.Path("scalibr"), "db")
	var out []byte
	times := make([]time.Duration, runs)
	for i := range times {
		out, times[i], megabytes = measure(2, beam, "cve", "check", "--offline", "--json")
	}
	var report audit.Report
	dir.Must(json.Unmarshal(out, &report))
	var found []string
	for _, v := range report.Vulnerabilities {
		found = append(found, fmt.Sprintln(v.ID, v))
	}
	want := slices.Sorted(strings.Lines(string(theirs)))
	if slices.Sort(found); report.Checked != 2000 || len(want) == 0 || !slices.Equal(found, want) {
		t.Errorf("Beam checked %d packages and found %d flaws, which are not scalibr's %d", report.Checked, len(found), len(want))
	}
	took = median(times)
	ratio := float64(baseline) / float64(took)
	fmt.Printf("%-44s %7.2f ms, %.0f MB, %d flaws; %.0fx as fast as scalibr (%.0f ms, %.0f MB; targets %v, %d MB, %dx)\n", "cve check of 2,000 packages",
		took.Seconds()*1000, megabytes, len(found), ratio, baseline.Seconds()*1000, theirMegabytes, maxTime, maxMegabytes, leastRatio)
	if took > maxTime || megabytes > maxMegabytes || ratio < leastRatio {
		t.Error("the dependency check is over its targets")
	}
}
