package advisory

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/osv-scanner/pkg/models"
	"pgregory.net/rapid"

	"github.com/beamguard/beam/core/advisory/osvtest"
	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/platform/must"
)

type record = osvtest.Record

func serve(t *testing.T, records ...record) (*Checker, *osvtest.Server) {
	server := osvtest.Serve(t, records...)
	client, err := outbound.New(outbound.Config{})
	must.Succeed(t, err)
	return &Checker{Dir: t.TempDir(), Client: client, API: server.URL, Downloads: server.URL, KEV: server.KEV(), MaxAge: 7 * 24 * time.Hour}, server
}

func npm(spec string) Package {
	name, version, _ := strings.Cut(spec, " ")
	return Package{Ecosystem: NPM, Name: name, Version: version}
}

func ids(result Result) string {
	var all []string
	for _, v := range result.Vulnerabilities {
		all = append(all, v.ID)
	}
	return strings.Join(all, " ")
}

// importAged builds the npm index from a zip that was written some time ago.
func importAged(t *testing.T, c *Checker, age time.Duration, records ...record) {
	var data bytes.Buffer
	must.Succeed(t, osvtest.WriteZip(&data, NPM, records))
	path := filepath.Join(t.TempDir(), "all.zip")
	must.Succeed(t, os.WriteFile(path, data.Bytes(), 0o600))
	must.Succeed(t, os.Chtimes(path, time.Time{}, time.Now().Add(-age)))
	_, err := c.Import(t.Context(), NPM, path)
	must.Succeed(t, err)
}

func TestTheAPIAndTheIndexAgree(t *testing.T) {
	c, server := serve(t,
		record{ID: "PYSEC-1", Ecosystem: PyPI, Name: "sample-web", Fixed: "1.3", Aliases: []string{"CVE-1"}},
		record{ID: "OTHER-1", Ecosystem: PyPI, Name: "sample-web", Aliases: []string{"CVE-2"}, CVSS: "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:N/I:N/A:H"},
		record{ID: "GHSA-1", Ecosystem: PyPI, Name: "sample-web", Introduced: "1.0", Fixed: "1.10", Aliases: []string{"CVE-1", "CVE-2"}, Severity: "MODERATE", Summary: "Joins the two"},
		record{ID: "GHSA-2", Ecosystem: NPM, Name: "exploited", LastAffected: "1.0.0", Aliases: []string{"CVE-3"}, Severity: "LOW", Exploited: true},
		record{ID: "GHSA-3", Ecosystem: NPM, Name: "unrated", Versions: []string{"1.0.0"}},
		record{ID: "GHSA-4", Ecosystem: NPM, Name: "unrated", Withdrawn: true},
		record{ID: "GHSA-5", Ecosystem: NPM, Name: "mended", Fixed: "1.0.0"},
		record{ID: "GHSA-6", Ecosystem: NPM, Name: "open"},
		record{ID: "GHSA-7", Ecosystem: Actions, Name: "s/act", Fixed: "41", Severity: "LOW"},
		record{ID: "MAL-1", Ecosystem: NPM, Name: "evil"},
		record{ID: "MAL-2", Ecosystem: NPM, Name: "hijacked", Versions: []string{"6.6.6"}},
	)
	packages := []Package{
		{Ecosystem: PyPI, Name: "Sample_Web", Version: "1.2"}, {Ecosystem: PyPI, Name: "sample.web", Version: "1.2"},
		{Ecosystem: Actions, Name: "s/act", Version: "40.1.0"}, {Ecosystem: Actions, Name: "s/act", Version: "41"},
		npm("exploited 1.0.0"), npm("exploited 1.0.1"), npm("unrated 1.0.0"), npm("mended 1.0.0"), npm("evil"), npm("hijacked"), npm("open"),
	}
	online, err := c.Check(t.Context(), packages)
	must.Succeed(t, err)
	var got []string
	for _, v := range online.Vulnerabilities {
		got = append(got, fmt.Sprint(v.ID, " ", v, " ", v.Severity, " ", v.Aliases, " ", v.Vulnerable, "|", v.Fixed, "|", v.Title, "|", v.KEV, v.Malware, v.Unrated))
	}
	want := []string{
		"MAL-1 evil critical [] all versions|||false true false",
		"GHSA-2 exploited@1.0.0 critical [CVE-3] <= 1.0.0|||true false false",
		"GHSA-1 Sample_Web@1.2 high [CVE-1 CVE-2 OTHER-1 PYSEC-1] >= 1.0, < 1.10|1.10|Joins the two|false false false",
		"GHSA-3 unrated@1.0.0 medium [] = 1.0.0|||false false true",
		"GHSA-7 s/act@40.1.0 low [] < 41|41||false false false",
	}
	if !slices.Equal(got, want) || online.Checked != 10 {
		t.Errorf("checked %d, and got\n%s", online.Checked, strings.Join(got, "\n"))
	}

	for _, ecosystem := range []string{NPM, PyPI, Actions} {
		_, err := c.Refresh(t.Context(), ecosystem, false)
		must.Succeed(t, err)
	}
	server.TakeRequests()
	offline, err := c.Check(t.Context(), packages)
	if sent := server.TakeRequests(); err != nil || sent != nil || !reflect.DeepEqual(offline.Vulnerabilities, online.Vulnerabilities) {
		t.Errorf("with a fresh index: %v, sent %v, got %+v", err, sent, offline.Vulnerabilities)
	}
}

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

func TestBatchesPagesAndTheCache(t *testing.T) {
	c, server := serve(t)
	var packages []Package
	for i := range 2500 {
		packages = append(packages, npm(fmt.Sprint("p", i, " 1.0.0")))
	}
	for i := range 8 {
		server.Put(record{ID: fmt.Sprint("GHSA-", i), Ecosystem: NPM, Name: "p2400"})
	}
	server.Fail("/v1/querybatch", 1)
	result, err := c.Check(t.Context(), packages)
	if err != nil || result.Checked != 2500 || len(result.Vulnerabilities) != 8 {
		t.Fatalf("checked %d, found %s: %v", result.Checked, ids(result), err)
	}
	server.Put(record{ID: "GHSA-5", Ecosystem: NPM, Name: "p2400", Severity: "HIGH", Modified: time.Now()})
	server.TakeRequests()
	result, _ = c.Check(t.Context(), packages)
	fetched := slices.DeleteFunc(server.TakeRequests(), func(path string) bool { return path == "/v1/querybatch" })
	if !slices.Equal(fetched, []string{"/v1/vulns/GHSA-5"}) || result.Vulnerabilities[0].Severity != finding.High {
		t.Errorf("after one record changed: fetched %v, found %s", fetched, ids(result))
	}
}

func TestNoAnswerIsNeverClean(t *testing.T) {
	flaw := record{ID: "GHSA-1", Ecosystem: NPM, Name: "a"}
	answer := func(body string) func(*Checker, *osvtest.Server) {
		return func(c *Checker, _ *osvtest.Server) {
			other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }))
			t.Cleanup(other.Close)
			c.API = other.URL
		}
	}
	for name, spoil := range map[string]func(*Checker, *osvtest.Server){
		"down":            func(_ *Checker, s *osvtest.Server) { s.Close() },
		"a record fails":  func(_ *Checker, s *osvtest.Server) { s.Fail("/v1/vulns/GHSA-1", attempts) },
		"offline":         func(c *Checker, _ *osvtest.Server) { c.Offline = true },
		"a sign-in page":  answer("<html>"),
		"too few results": answer(`{"results": []}`),
		"endless pages":   answer(`{"results": [{"next_page_token": "more"}]}`),
	} {
		c, server := serve(t, flaw)
		spoil(c, server)
		if result, err := c.Check(t.Context(), []Package{npm("a 1.0.0")}); err == nil || result.Checked != 0 || len(result.Skipped) != 1 {
			t.Errorf("%s: %+v, %v", name, result, err)
		}
	}
}

func TestTheServersWordCountsWhereTheRecordSaysLess(t *testing.T) {
	c, _ := serve(t)
	bare := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"results": [{"vulns": [{"id": "X-1"}]}], "id": "X-1"}`)
	}))
	defer bare.Close()
	c.API = bare.URL
	if result, err := c.Check(t.Context(), []Package{npm("a 1.0.0")}); err != nil || ids(result) != "X-1" {
		t.Errorf("%+v, %v", result, err)
	}
}

func TestAnOlderIndexStandsInUntilItIsTooOld(t *testing.T) {
	for days, sound := range map[int]bool{2: true, 8: false} {
		c, _ := serve(t, record{ID: "NEW-1", Ecosystem: NPM, Name: "a"})
		importAged(t, c, time.Duration(days)*24*time.Hour, record{ID: "OLD-1", Ecosystem: NPM, Name: "a"})
		if result, err := c.Check(t.Context(), []Package{npm("a 1.0.0")}); err != nil || ids(result) != "NEW-1" {
			t.Errorf("at %d days, with the API: %s, %v", days, ids(result), err)
		}
		late, cancel := context.WithCancel(t.Context())
		cancel()
		if result, err := c.Check(late, []Package{npm("a 1.0.0")}); (err == nil) != sound || ids(result) != "OLD-1" {
			t.Errorf("at %d days, without it: %s, %v", days, ids(result), err)
		}
	}
}

func TestAScopeThatNPMKeepsPrivateIsNotSent(t *testing.T) {
	c, server := serve(t)
	npm := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/@open/kit/latest" {
			http.NotFound(w, r)
		}
	}))
	defer npm.Close()
	c.NPM = npm.URL
	packages := []Package{{NPM, "@open/kit", "1.0.0", ""}, {NPM, "@types/kit", "1.0.0", ""}, {NPM, "@closed/a", "1.0.0", ""},
		{NPM, "@closed/b", "1.0.0", "https://registry.npmjs.org/@closed/b/-/b-1.0.0.tgz"}}
	result, err := c.Check(t.Context(), packages)
	if err != nil || len(result.Skipped) != 2 || !slices.Equal(server.Asked(), []string{"@open/kit", "@types/kit"}) {
		t.Errorf("sent %v, skipped %v: %v", server.Asked(), result.Skipped, err)
	}
	npm.Close()
	if result, err = c.Check(t.Context(), packages); err == nil || len(result.Skipped) != 3 {
		t.Errorf("with npm out of reach: skipped %v: %v", result.Skipped, err)
	}
}

func TestPrivateNamesStayHere(t *testing.T) {
	flaw := record{ID: "GHSA-1", Ecosystem: NPM, Name: "own"}
	c, server := serve(t, flaw)
	c.Privacy = Privacy{Names: []string{"@Acme", "corp-*"}, Mirrors: []string{"https://repo.example/public"}}
	from := func(name, registry string) Package { return Package{NPM, name, "1.0.0", registry} }
	packages := []Package{
		from("own", "https://repo.example/public-not/own.tgz"), from("@acme/a", ""), from("corp-a", "https://repo.example/public/a.tgz"),
		from("@acmes/a", ""), from("mirrored", "https://user:key@REPO.example:443/public/m.tgz"),
	}
	result, err := c.Check(t.Context(), packages)
	if err != nil || len(result.Skipped) != 3 || !slices.Equal(server.Asked(), []string{"@acmes/a", "mirrored"}) {
		t.Errorf("sent %v, skipped %v: %v", server.Asked(), result.Skipped, err)
	}
	importAged(t, c, 48*time.Hour, flaw)
	if result, _ = c.Check(t.Context(), packages); ids(result) != "GHSA-1" || result.Skipped != nil || slices.Contains(server.Asked(), "own") {
		t.Errorf("with an index: sent %v, got %+v", server.Asked(), result)
	}
	c.Privacy.Send = true
	if _, _ = c.Check(t.Context(), packages); !slices.Contains(server.Asked(), "own") {
		t.Errorf("with leave to send: sent %v", server.Asked())
	}
}

func TestAMissingCatalogueIsItsOwnError(t *testing.T) {
	c, server := serve(t, record{ID: "GHSA-1", Ecosystem: NPM, Name: "a", Aliases: []string{"CVE-1"}})
	server.Fail("/kev.json", 1)
	result, err := c.Check(t.Context(), []Package{npm("a 1.0.0")})
	if _, ok := errors.AsType[*KEVError](err); !ok || ids(result) != "GHSA-1" {
		t.Errorf("%s, %v", ids(result), err)
	}
}

func TestRefreshTakesSmallSteps(t *testing.T) {
	flaw := func(id string) record { return record{ID: id, Ecosystem: NPM, Name: "a"} }
	c, server := serve(t, flaw("KEPT"), flaw("MENDED"), flaw("WITHDRAWN"))
	refresh := func(want Update, found string) {
		t.Helper()
		got, err := c.Refresh(t.Context(), NPM, false)
		result, _ := c.Check(t.Context(), []Package{npm("a 1.0.0")})
		if want.Ecosystem = NPM; err != nil || !reflect.DeepEqual(got, want) || ids(result) != found {
			t.Fatalf("got %+v, %v, and found %s", got, err, ids(result))
		}
	}
	refresh(Update{Advisories: 3, Full: true}, "KEPT MENDED WITHDRAWN")
	refresh(Update{Advisories: 3}, "KEPT MENDED WITHDRAWN")
	now := time.Now()
	server.Put(record{ID: "MENDED", Ecosystem: NPM, Name: "a", Fixed: "1.0.0", Modified: now},
		record{ID: "WITHDRAWN", Ecosystem: NPM, Name: "a", Withdrawn: true, Modified: now})
	refresh(Update{Advisories: 2, Fetched: 2}, "KEPT")
	server.Put(record{ID: "LATE", Ecosystem: NPM, Name: "a", Modified: now.Add(-time.Hour)})
	refresh(Update{Advisories: 3, Fetched: 3}, "KEPT LATE")
	server.Fail("/npm/modified_id.csv", 1)
	refresh(Update{Advisories: 3, Full: true}, "KEPT LATE")

	server.Fail("/npm/all.zip", 1)
	_, err := c.Refresh(t.Context(), NPM, true)
	if result, _ := c.Check(t.Context(), []Package{npm("a 1.0.0")}); err == nil || ids(result) != "KEPT LATE" {
		t.Errorf("after a failed update: %v, found %s", err, ids(result))
	}
}

func TestImportOfOddZips(t *testing.T) {
	c, _ := serve(t)
	load := func(members map[string][]byte) (Update, error) {
		var data bytes.Buffer
		archive := zip.NewWriter(&data)
		for name, content := range members {
			w, err := archive.Create(name)
			must.Succeed(t, err)
			_, err = w.Write(content)
			must.Succeed(t, err)
		}
		must.Succeed(t, archive.Close())
		path := filepath.Join(t.TempDir(), "all.zip")
		must.Succeed(t, os.WriteFile(path, data.Bytes(), 0o600))
		return c.Import(t.Context(), NPM, path)
	}
	sound := record{ID: "A", Ecosystem: NPM, Name: "a"}.JSON()
	if update, err := load(map[string][]byte{"A.json": sound, "B.json": []byte("{")}); err != nil || update.Advisories != 1 || len(update.Unreadable) != 1 {
		t.Errorf("with a broken record: %+v, %v", update, err)
	}
	for name, members := range map[string]map[string][]byte{
		"empty": nil, "another ecosystem's": {"A.json": record{ID: "A", Ecosystem: Go, Name: "a"}.JSON()},
		"swollen": {"A.json": sound, "B.json": make([]byte, maxRecordBytes+1)},
	} {
		if _, err := load(members); err == nil {
			t.Errorf("the %s zip was taken", name)
		}
	}
}

func TestADamagedIndexNeverHidesAFlaw(t *testing.T) {
	c, _ := serve(t)
	c.Offline = true
	var records []record
	var packages []Package
	for i := range 30 {
		records, packages = append(records, record{ID: fmt.Sprint("X-", i), Ecosystem: NPM, Name: fmt.Sprint("p", i)}), append(packages, npm(fmt.Sprint("p", i, " 1.0.0")))
	}
	importAged(t, c, 0, records...)
	path := indexPath(c.Dir, NPM)
	sound, err := os.ReadFile(path)
	must.Succeed(t, err)
	rapid.Check(t, func(r *rapid.T) {
		data, at := slices.Clone(sound), rapid.IntRange(0, len(sound)-1).Draw(r, "at")
		switch rapid.IntRange(0, 2).Draw(r, "damage") {
		case 0:
			data[at] ^= rapid.Byte().Draw(r, "bits")
		case 1:
			clear(data[at:])
		default:
			data = data[:at]
		}
		must.Succeed(t, os.WriteFile(path, data, 0o600))
		if result, err := c.Check(t.Context(), packages); err == nil && len(result.Vulnerabilities) != len(packages) {
			r.Fatalf("found only %s", ids(result))
		}
	})
}

func FuzzRecord(f *testing.F) {
	f.Add(record{ID: "A", Ecosystem: PyPI, Name: "a", Introduced: "1.0", Fixed: "2!3.dev4", CVSS: "AV:N"}.JSON(), "1.5")
	f.Fuzz(func(t *testing.T, data []byte, version string) {
		parsed, _ := parseRecord(data)
		for _, e := range entriesOf(parsed) {
			for _, ecosystem := range Ecosystems {
				pkg := Package{Ecosystem: ecosystem, Version: version}
				if s, ok := e.affects(pkg); ok && !slices.Contains(finding.Severities, fold(pkg, []hit{{e, s}})[0].Severity) {
					t.Errorf("%+v has no severity", e)
				}
			}
		}
	})
}
