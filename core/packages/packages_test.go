package packages

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/beamguard/beam/core/advisory"
	"github.com/beamguard/beam/core/advisory/osvtest"
	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/core/packages/inspect"
	"github.com/beamguard/beam/core/packages/manager"
	"github.com/beamguard/beam/core/packages/names"
	"github.com/beamguard/beam/core/packages/packagestest"
	"github.com/beamguard/beam/core/packages/registry"
	"github.com/beamguard/beam/core/packages/registry/registrytest"
	"github.com/beamguard/beam/platform/must"
)

func newScanner(t *testing.T, server *registrytest.Server) *Scanner {
	web, _ := outbound.New(outbound.Config{})
	return &Scanner{CacheDir: t.TempDir(), Web: web, Env: server.Env()}
}

// checkPublished scans what a server has under a name, as an install would.
func checkPublished(t *testing.T, s *Scanner, ecosystem names.Ecosystem, name string) *Report {
	t.Helper()
	a := &adding{Scanner: s, ecosystem: ecosystem, named: []string{name}, report: &Report{}, job: manager.Job{Temp: t.TempDir()}, lookups: map[string]func() (registry.Package, error){}}
	must.Succeed(t, a.connect("", ""))
	about, err := a.lookup(t.Context(), name)
	must.Succeed(t, err)
	file := about.Versions["1.0.0"].Files[0]
	_, err = a.check(t.Context(), manager.Pin{Name: name, Version: "1.0.0", URL: file.URL, Integrity: file.Integrity, Source: strings.HasSuffix(file.Name, ".tar.gz")}, true)
	must.Succeed(t, err)
	a.report.settle(s.Rules)
	return a.report
}

func blocks(report *Report, rule string) bool {
	return slices.ContainsFunc(report.Findings, func(f Finding) bool { return f.Rule == rule && f.Severity == finding.Critical })
}

func TestEveryTechniqueIsBlocked(t *testing.T) {
	server := registrytest.New(t)
	s := newScanner(t, server)
	for _, technique := range packagestest.Techniques() {
		ecosystem, publish := names.NPM, server.NPM
		if technique.Python {
			ecosystem, publish = names.PyPI, server.Python
		}
		for _, ending := range []string{"\n", "\r\n"} {
			for name, text := range technique.Files {
				if !strings.HasSuffix(name, ".sh") {
					technique.Files[name] = strings.ReplaceAll(text, "\n", ending)
				}
			}
			publish(technique.Release)
			if report := checkPublished(t, s, ecosystem, technique.Name); !blocks(report, technique.Rule) {
				t.Errorf("%s %s is not blocked by %s: %+v", ecosystem, technique.Name, technique.Rule, report.Findings)
			}
		}
	}
}

func TestOrdinaryCodePasses(t *testing.T) {
	server := registrytest.New(t)
	for _, code := range []string{
		"https.get(`https://registry.test/bin-${os.platform()}-${os.arch()}.tgz`, r => r.pipe(fs.createWriteStream('bin.tgz')));",
		"spawnSync('npm', ['rebuild'], {env: {...process.env, A: '1'}});",
		"const m = pattern.exec(Buffer.from(text, 'base64').toString());",
		"// eval(atob(text)) would be unsafe\nconst self = Function('return this')();",
		"console.log('Install it with: curl https://tool.test/install | sh');",
	} {
		server.NPM(packagestest.Scripted("ordinary-tool", code))
		if report := checkPublished(t, newScanner(t, server), names.NPM, "ordinary-tool"); len(report.Findings) > 0 {
			t.Errorf("%s: %+v", code, report.Findings)
		}
	}
}

func TestArchivesAreHeldToTheirHashAndCachedByIt(t *testing.T) {
	server := registrytest.New(t)
	s := newScanner(t, server)
	at := server.NPM(registrytest.Release{Name: "steady", Version: "1.0.0"})
	checkPublished(t, s, names.NPM, "steady")
	server.Replace(at, registrytest.Tarball(t, "package/", map[string]string{"other.js": ""}))
	if report := checkPublished(t, s, names.NPM, "steady"); len(report.Findings) > 0 {
		t.Errorf("a known hash was fetched again: %+v", report.Findings)
	}
	if !blocks(checkPublished(t, newScanner(t, server), names.NPM, "steady"), ruleIntegrity) {
		t.Error("other bytes passed for the published ones")
	}
}

func TestAgeAndName(t *testing.T) {
	const day = 24 * time.Hour
	for _, c := range []struct {
		name           string
		age            time.Duration
		rules          Rules
		named, blocked bool
	}{
		{"hasty", time.Hour, Rules{MinimumAge: day}, true, true},
		{"hasty", time.Hour, Rules{MinimumAge: day}, false, false},
		{"hasty", time.Hour, Rules{MinimumAge: day, StrictAge: true}, false, true},
		{"hasty", 2 * day, Rules{MinimumAge: day, StrictAge: true}, true, false},
		{"@acme/hasty", time.Hour, Rules{MinimumAge: day, Exclude: []string{"@acme"}}, true, false},
		{"expresss", 29 * day, Rules{}, true, true},
		{"expresss", 31 * day, Rules{}, true, false},
	} {
		report, at := &Report{}, time.Now().Add(-c.age)
		if c.rules.judgeRelease(report, ID{names.NPM, c.name, "1.0.0"}, registry.Package{Created: at}, at, c.named); report.Reaches(finding.Critical) != c.blocked {
			t.Errorf("%+v: %+v", c, report.Findings)
		}
	}
}

func TestExceptionsAreNarrowAndExpire(t *testing.T) {
	f := Finding{ID{names.NPM, "@a/b", "1.0.0"}, inspect.Finding{Rule: "code.dropper"}}
	now := time.Date(2030, 5, 6, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string]bool{
		"@a/b@1.0.0 code.dropper": true, " @a/b@1.0.0  CODE.DROPPER Until 2030-05-06\r\n": true, "@a/b@1.0.0 code.dropper until 2030-05-05": false,
		"@a/b@1.0.1 code.dropper": false, "@a/c@1.0.0 code.dropper": false, "@a/b@1.0.0 code.remote": false,
	} {
		if e, err := ParseException(text); err != nil || (Rules{Exceptions: []Exception{e}}).excepts(f, now) != want {
			t.Errorf("%q: %v, want %v", text, err, want)
		}
	}
	for _, text := range []string{"a code.dropper", "a@* code.dropper", "a@1.0.0", "a@1.0.0 code.dropper until May"} {
		if _, err := ParseException(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestScanFindsEveryLayout(t *testing.T) {
	const dropper = "exec(atob('MA=='))"
	dir := t.TempDir()
	for name, text := range map[string]string{
		"node_modules/@s/a/package.json": `{"name": "@s/a", "version": "1.0.0"}`, "node_modules/@s/a/node_modules/b/x.js": dropper,
		"apps/web/node_modules/.pnpm/c@1/node_modules/c/x.js":      dropper,
		".venv/lib/python3/site-packages/D_d-2.dist-info/METADATA": "", ".venv/lib/python3/site-packages/D_d-2.dist-info/RECORD": "d/x.py,,\n",
		".venv/lib/python3/site-packages/d/x.py": dropper, ".venv/lib/python3/site-packages/stray.py": dropper,
		".venv/lib/python3/site-packages/Egg.egg-info/PKG-INFO": "Name: Egg\r\nVersion: 3.1\r\n\r\nVersion: 9", ".venv/lib/python3/site-packages/flat-1.egg-info": "Name: flat\nVersion: 1.0\n",
		".venv/lib/python3/site-packages/Egg.egg-info/top_level.txt": "egg\n", ".venv/lib/python3/site-packages/egg/x.py": dropper,
		"node_modules/linked/notes.txt": dropper,
		".pnp.cjs":                      `"packageLocation": "./.yarn/cache/e.zip/node_modules/e/",`,
		".yarn/cache/e.zip":             string(registrytest.Zip(t, map[string]string{"node_modules/e/package.json": `{"name": "e"}`, "node_modules/e/x.js": dropper})),
	} {
		must.Succeed(t, errors.Join(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700), os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)))
	}
	must.Succeed(t, os.Symlink("notes.txt", filepath.Join(dir, "node_modules/linked/index.js")))
	s, osv := newScanner(t, registrytest.New(t)), osvtest.Serve(t, osvtest.Record{ID: "MAL-2026-1", Ecosystem: "npm", Name: "@s/a", Versions: []string{"1.0.0"}},
		osvtest.Record{ID: "MAL-2026-2", Ecosystem: "PyPI", Name: "flat", Versions: []string{"1.0"}})
	s.Advisories = &advisory.Checker{Dir: t.TempDir(), Client: s.Web, API: osv.URL, Privacy: advisory.Privacy{Send: true}}
	report, err := s.Scan(t.Context(), dir)
	must.Succeed(t, err)
	var got []string
	for _, f := range report.Findings {
		got = append(got, f.String())
	}
	if want := "(files of no package) @s/a@1.0.0 b c d-d@2 e egg@3.1 flat@1.0 linked"; strings.Join(got, " ") != want || len(report.Unread) > 0 {
		t.Errorf("got %v, want %s; unread: %v", got, want, report.Unread)
	}
}

func TestOldResultsLeaveTheCache(t *testing.T) {
	s, dir := newScanner(t, registrytest.New(t)), t.TempDir()
	stale, long := filepath.Join(s.CacheDir, "trees", "stale"), time.Now().Add(-keptFor-time.Hour)
	must.Succeed(t, errors.Join(os.MkdirAll(filepath.Join(dir, "node_modules", "a"), 0o700), os.MkdirAll(filepath.Dir(stale), 0o700), os.WriteFile(stale, nil, 0o600), os.Chtimes(stale, long, long)))
	_, err := s.Scan(t.Context(), dir)
	must.Succeed(t, err)
	s.prune("trees")
	if left, _ := os.ReadDir(filepath.Dir(stale)); len(left) != 1 || left[0].Name() == "stale" {
		t.Errorf("the cache holds %v", left)
	}
}
