package advisory

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/osv-scanner/pkg/models"
	"pgregory.net/rapid"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/platform/must"
)

func TestOtherSpellingsOfOneRelease(t *testing.T) {
	records := []record{
		{ID: "LAST", Ecosystem: PyPI, Name: "a", LastAffected: "2.5.1"}, {ID: "LISTED", Ecosystem: PyPI, Name: "a", Versions: []string{"2.5.1"}},
		{ID: "CAPITAL", Ecosystem: Actions, Name: "Owner/a", Fixed: "3"}, {ID: "LOWER", Ecosystem: Actions, Name: "owner/b", Fixed: "3"},
		{ID: "MAL-1", Ecosystem: NPM, Name: "a", Introduced: "0.0.0"},
	}
	c, _ := serve(t, records...)
	for pkg, want := range map[Package]int{
		{Ecosystem: PyPI, Name: "a", Version: "2.5.1+cpu"}: 2, {Ecosystem: PyPI, Name: "a", Version: "2.5.2+cpu"}: 0,
		{Ecosystem: Actions, Name: "owner/a", Version: "2"}: 1, {Ecosystem: Actions, Name: "OWNER/b", Version: "2"}: 1, {Ecosystem: NPM, Name: "a"}: 1,
	} {
		if result, err := c.Check(t.Context(), []Package{pkg}); err != nil || result.Checked != 1 || len(result.Vulnerabilities) != want {
			t.Errorf("%s: %q, %v", pkg, ids(result), err)
		}
	}
}

func TestEachEcosystemsOrder(t *testing.T) {
	for _, c := range []struct{ ecosystem, from, fixed, last, inside, outside string }{
		{NPM, "1.2.0", "1.10.0", "", "1.9.0 1.10.0-rc.1 1.2.0+build", "1.10.0 1.2.0-rc.1"},
		{Go, "0", "0.5.0", "", "0.0.0-20240101000000-0123456789ab", "2.0.0+incompatible"},
		{PyPI, "1.0", "2.0", "", "2.0rc1 2.0.dev1 1.0.post1 1 1.5+cpu", "2.0.0 2.0.post1 1!1.5 1.0a1"},
		{Maven, "2.0-beta9", "2.15.0", "", "2.0-rc1 2.0 2.15.0-SNAPSHOT", "2.0-alpha1 2.15.0.Final"},
		{RubyGems, "0", "7.0.4.1", "", "7.0.4 7.0.4.1.rc1", "7.0.4.1 7.0.10"},
		{NuGet, "1.0", "", "1.0.0.5", "1.0.0 1.0.0.5", "1.0.0.10"},
		{Packagist, "v2.0.0", "2.1.0", "", "2.1.0-RC1 2.0.0", "2.1.0-p1"},
		{Actions, "0", "4.1.3", "", "3 4.0 4.1.2", "4 4.1 4.1.3"},
		{Actions, "44", "", "45.0.7", "44 45 45.0.7", "43 45.1 46"},
		{Actions, "1", "", "1", "1 1.3.0", "2"},
	} {
		e := entry{Ranges: [][]models.Event{{{Fixed: c.fixed, LastAffected: c.last}, {Introduced: c.from}}}}
		for want, versions := range map[bool]string{true: c.inside, false: c.outside} {
			for version := range strings.FieldsSeq(versions) {
				if _, got := e.affects(Package{Ecosystem: c.ecosystem, Version: version}); got != want {
					t.Errorf("%+v: %s is affected: %v", c, version, got)
				}
			}
		}
	}
}

func TestEventsInAnyOrderGiveTheSameRuns(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var events []models.Event
		affected := map[int]bool{}
		version := func(n int) string { return fmt.Sprint("1.", n, ".0") }
		for next := 0; next < 15; {
			from := next + rapid.IntRange(0, 3).Draw(t, "gap")
			next = from + rapid.IntRange(1, 3).Draw(t, "length")
			end := rapid.SampledFrom([]models.Event{{Fixed: version(next)}, {LastAffected: version(next - 1)}}).Draw(t, "end")
			events = append(events, models.Event{Introduced: version(from)}, end)
			for n := from; n < next; n++ {
				affected[n] = true
			}
		}
		e := entry{Ranges: [][]models.Event{rapid.Permutation(events).Draw(t, "events")}}
		for n := range 25 {
			if _, got := e.affects(npm("a " + version(n))); got != affected[n] {
				t.Fatalf("%s is affected: %v", version(n), got)
			}
		}
	})
}

func TestRatings(t *testing.T) {
	for members, want := range map[string]finding.Severity{
		`"severity": [{"score": "CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N"}], "affected": [{}]`: finding.Critical,
		`"affected": [{"severity": [{"score": "CVSS:3.0/AV:N/AC:L/PR:N/UI:R/S:C/C:L/I:L/A:N"}]}]`:                      finding.Medium,
		`"severity": [{"score": "AV:N/AC:L/Au:N/C:C/I:C/A:C"}], "affected": [{}]`:                                      finding.High,
		`"database_specific": {"cwe_ids": ["CWE-506"], "severity": "LOW"}, "affected": [{}]`:                           finding.Critical,
		`"affected": [{"database_specific": {"informational": "unmaintained"}}]`:                                       finding.Low,
		`"summary": "Malware scanner can be bypassed", "database_specific": null, "affected": [{}]`:                    finding.Medium,
	} {
		parsed, err := parseRecord([]byte(`{"id": "X-1", ` + members + `}`))
		must.Succeed(t, err)
		if got := fold(npm("a 1.0.0"), []hit{{entry: entriesOf(parsed)[0]}})[0].Severity; got != want {
			t.Errorf("%s is %s, not %s", members, want, got)
		}
	}
}
