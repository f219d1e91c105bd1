package audit

import (
	"strings"
	"testing"
	"time"

	"github.com/beamguard/beam/core/advisory"
)

func TestIgnoresAreNarrowAndExpire(t *testing.T) {
	pkg := advisory.Package{Ecosystem: advisory.PyPI, Name: "Sample_Web", Version: "1.0"}
	flaw, malware := advisory.Vulnerability{Package: pkg, ID: "GHSA-1", Aliases: []string{"CVE-1"}}, advisory.Vulnerability{Package: pkg, ID: "MAL-1", Malware: true}
	now := time.Date(2027, 3, 1, 23, 59, 0, 0, time.UTC)
	for _, c := range []struct {
		entry   Ignore
		warning string
	}{
		{Ignore{ID: "cve-1", Expires: "2027-03-01"}, ""},
		{Ignore{ID: "GHSA-1", Package: "sample-web", Version: "1.0", Expires: "2028-01-01"}, ""},
		{Ignore{ID: "GHSA-1", Expires: "2027-02-28"}, "expired on 2027-02-28"},
		{Ignore{ID: "GHSA-1", Package: "other", Expires: "2028-01-01"}, "matches nothing"},
		{Ignore{ID: "GHSA-1", Version: "1.1", Expires: "2028-01-01"}, "matches nothing"},
		{Ignore{ID: "MAL-1", Package: "sample-web", Expires: "2028-01-01"}, "must name the package and the version"},
		{Ignore{ID: "MAL-1", Package: "sample-web", Version: "1.0", Expires: "2028-01-01"}, ""},
	} {
		r := Report{Vulnerabilities: []Vulnerability{{Vulnerability: flaw}, {Vulnerability: malware}}}
		r.apply([]Ignore{c.entry}, now)
		ignored := len(r.Ignored) == 1 && len(r.Vulnerabilities) == 1 && r.Warnings == nil
		if ignored != (c.warning == "") || !strings.Contains(strings.Join(r.Warnings, ""), c.warning) {
			t.Errorf("%+v: ignored %v, warned %v", c.entry, r.Ignored, r.Warnings)
		}
	}
}

const soundIgnores = `{"version": 1, "ignore": [ // why
	{"ID": " CVE-1 ", "reason": "Not reachable", "expires": "2027-03-01"},
]}`

func TestAMistakeInTheIgnoreFileIsNamed(t *testing.T) {
	if got, err := parseIgnores([]byte(soundIgnores)); err != nil || len(got) != 1 || got[0].ID != "CVE-1" {
		t.Errorf("%v, %v", got, err)
	}
	for _, c := range [][3]string{
		{"Not reachable", " ", "needs an id and a reason"}, {"2027-03-01", "03/01/2027", "YYYY-MM-DD"}, {`"expires"`, `"until"`, `line 2: "until"`},
		{`"version": 1`, `"version": 2`, "newer Beam"}, {`"version": 1`, `"version": 0`, `"version": 1`}, {"]}", "]", "line 3 is not valid JSON"},
	} {
		if got, err := parseIgnores([]byte(strings.Replace(soundIgnores, c[0], c[1], 1))); got != nil || err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %s: %v, %v", c[1], got, err)
		}
	}
}

func FuzzIgnores(f *testing.F) {
	f.Add([]byte(soundIgnores))
	f.Fuzz(func(t *testing.T, text []byte) {
		ignores, _ := parseIgnores(text)
		for _, e := range ignores {
			if e.ID == "" || e.Reason == "" || len(e.Expires) != len(time.DateOnly) {
				t.Errorf("%+v was taken", e)
			}
		}
	})
}
