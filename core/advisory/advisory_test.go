package advisory

import (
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

func TestAMissingCatalogueIsItsOwnError(t *testing.T) {
	c, server := serve(t, record{ID: "GHSA-1", Ecosystem: NPM, Name: "a", Aliases: []string{"CVE-1"}})
	server.Fail("/kev.json", 1)
	result, err := c.Check(t.Context(), []Package{npm("a 1.0.0")})
	if _, ok := errors.AsType[*KEVError](err); !ok || ids(result) != "GHSA-1" {
		t.Errorf("%s, %v", ids(result), err)
	}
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

func TestAnIndexFromBeforeTheClockWasSetBackIsNotFresh(t *testing.T) {
	c, _ := serve(t, record{ID: "NEW-1", Ecosystem: NPM, Name: "a"})
	must.Succeed(t, os.MkdirAll(c.Dir, 0o700))
	_, err := writeIndex(c.Dir, NPM, nil, time.Now().AddDate(1, 0, 0), time.Now())
	must.Succeed(t, err)
	if result, err := c.Check(t.Context(), []Package{npm("a 1.0.0")}); err != nil || ids(result) != "NEW-1" {
		t.Errorf("%s, %v", ids(result), err)
	}
}
