package cli

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/advisory/osvtest"
	"github.com/beamguard/beam/core/audit"
)

var cveRecords = []osvtest.Record{
	{ID: "GHSA-1", Ecosystem: "npm", Name: "web", Fixed: "1.2.0", Severity: "HIGH", Aliases: []string{"CVE-2026-1"}, Summary: "Reads \x1b[2Jany file"},
	{ID: "GHSA-2", Ecosystem: "npm", Name: "web", Severity: "LOW", Summary: "Is slow"},
	{ID: "MAL-1", Ecosystem: "PyPI", Name: "evil", Summary: "Malicious code"},
}

// cveRig is a project that is the current folder, with a home and an OSV of its own.
type cveRig struct {
	t   *testing.T
	osv *osvtest.Server
}

func newCVERig(t *testing.T) cveRig {
	r, home := cveRig{t, osvtest.Serve(t, cveRecords...)}, t.TempDir()
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); slices.Contains([]string{"NPM", "PIP", "BEAM", "XDG"}, strings.ToUpper(strings.Split(name, "_")[0])) {
			t.Setenv(name, "")
		}
	}
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Chdir(t.TempDir())
	r.write("package-lock.json", `{"packages": {"node_modules/web": {"version": "1.0.0"}, "node_modules/safe": {"version": "1.0.0"},
		"node_modules/@acme/own": {"version": "1.0.0", "resolved": "https://npm.acme.example/own.tgz"}}}`)
	return r
}

func (r cveRig) write(name, text string) {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		r.t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		r.t.Fatal(err)
	}
}

// run fails the test unless the command exits with the code and says all the phrases. It returns standard output.
func (r cveRig) run(code int, command string, phrases ...string) string {
	r.t.Helper()
	var out, errOut bytes.Buffer
	args := append(strings.Fields(command), "--set", "advisories.api="+r.osv.URL, "--set", "advisories.downloads="+r.osv.URL, "--set", "advisories.kev="+r.osv.KEV())
	got := Main(r.t.Context(), "1.2.3", args, Streams{In: strings.NewReader(""), Out: &out, Err: &errOut})
	all := out.String() + errOut.String()
	if got != code || slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(all, phrase) }) || code == 1 && strings.Contains(all, "No known") {
		r.t.Errorf("beam %s: got %d, want %d and %q:\n%s", command, got, code, phrases, all)
	}
	return out.String()
}

func TestCVECheck(t *testing.T) {
	r := newCVERig(t)
	want := `web@1.0.0  npm, in package-lock.json
  high      Reads \x1b[2Jany file
            Fixed in 1.2.0.
            https://osv.dev/vulnerability/GHSA-1  CVE-2026-1
  low       Is slow
            No fix is known.
            https://osv.dev/vulnerability/GHSA-2

Not checked: private, so its name is not sent; ` + "`beam cve update`" + ` lets it be checked on this machine
  @acme/own@1.0.0

2 vulnerabilities (1 high, 1 low) in the 2 packages checked; 1 not checked.
`
	if got := r.run(2, "cve check"); !strings.HasPrefix(got, want) || slices.Contains(r.osv.Asked(), "@acme/own") {
		t.Errorf("sent %v, and printed\n%s", r.osv.Asked(), got)
	}
	r.run(0, "cve check . --fail-on CRITICAL", "none is critical or above")
	r.run(1, "cve check --fail-on severe", "give low, medium, high or critical")

	r.write("api/requirements.txt", "evil>=1\nother\n")
	var report audit.Report
	if err := json.Unmarshal([]byte(r.run(2, "cve check --json --fail-on critical")), &report); err != nil {
		t.Fatal(err)
	}
	if v := report.Vulnerabilities[0]; report.Checked != 2 || len(report.Skipped) != 3 || !v.Malware || v.Files[0] != "api/requirements.txt" {
		t.Errorf("%+v", report)
	}
	r.write("api/Cargo.lock", "[[package")
	r.run(2, "cve check", "api/Cargo.lock was not checked: line 1", "GHSA-1")
	r.run(1, "cve check --exclude requirements.txt --fail-on critical", "api/Cargo.lock was not checked", "GHSA-1", "incomplete")
	r.run(2, "cve check --exclude ./api/", "Not checked: excluded\n  api\n")
	r.run(2, "cve check --sarif", `"executionSuccessful":false`)
}

func TestCVECheckOfNothingFails(t *testing.T) {
	r := newCVERig(t)
	r.write("loose/package.json", `{"dependencies": {"web": "^1"}}`)
	r.run(1, "cve check loose", "no lockfile was found", "package.json")
	r.run(1, "cve check absent", "absent")
	r.run(1, "cve check --offline", "no local database for npm; run `beam cve update`")
	r.write("mirrored/requirements.txt", "-i https://mirror.example/simple\nsafe==1\n")
	r.run(1, "cve check mirrored", "if mirror.example is a mirror")
	r.run(0, "cve check mirrored --set advisories.mirrors=mirror.example", "No known vulnerabilities in the 1 package checked.")
	r.write("mixed/package-lock.json", `{"packages": {"node_modules/safe": {"version": "1.0.0"},
		"node_modules/web": {"version": "1.0.0", "resolved": "https://mirror.example/web.tgz"},
		"node_modules/own": {"version": "1.0.0", "resolved": "https://mirror.example/own.tgz"}}}`)
	r.run(1, "cve check mixed --set advisories.mirrors=other.example", "2 of 3 packages unchecked", "advisories.mirrors other.example,mirror.example")
	r.run(0, "cve check mixed --set advisories.privatePackages=web,own", "2 not checked")
	r.osv.Fail("/kev.json", 2)
	r.run(1, "cve check package-lock.json --fail-on critical", "severities may be too low")
	r.run(2, "cve check package-lock.json --fail-on high", "severities may be too low")
	r.osv.Close()
	r.run(1, "cve check", "ask OSV", "safe@1.0.0")
}

func TestCVEIgnoreFile(t *testing.T) {
	r := newCVERig(t)
	r.write(audit.IgnoreName, `{"version": 1, "ignore": [{"id": "CVE-2026-1", "reason": "Not reachable", "expires": "2999-01-01"},
		{"id": "GHSA-2", "reason": "Later", "expires": "2020-01-01"}]}`)
	r.run(0, "cve check --fail-on high", "GHSA-1 in web@1.0.0 (high), until 2999-01-01: Not reachable", "GHSA-2 expired on 2020-01-01")
	r.run(2, "cve check --fail-on high --no-ignore")
	r.run(1, "cve check --fail-on critical --ignore-file absent.json", "absent.json could not be read")
	r.write(audit.IgnoreName, `{"version": 1, "ignore": [{"id": "CVE-2026-1", "reason": "For ever"}]}`)
	r.run(2, "cve check", `needs "expires"`, "Fixed in 1.2.0")
}

func TestCVEUpdate(t *testing.T) {
	r := newCVERig(t)
	r.run(1, "cve update --from .", "holds none of OSV's zips")
	var zipped strings.Builder
	if err := osvtest.WriteZip(&zipped, "npm", cveRecords); err != nil {
		t.Fatal(err)
	}
	r.write("copy/npm/all.zip", zipped.String())
	r.run(0, "cve update --from copy", "2 advisories", "has no known_exploited_vulnerabilities.json")
	r.run(2, "cve check --offline", "in the 3 packages checked.")
	r.write("copy/known_exploited_vulnerabilities.json", `{"vulnerabilities": [{"cveID": "CVE-2026-1"}]}`)
	r.run(0, "cve update --from copy --json", `"exploited":1`)
	r.run(2, "cve check --offline --fail-on critical", "Exploited in the wild")
	r.write("node_modules/web/package.json", `{"name": "web", "version": "1.0.0"}`)
	r.run(2, "packages scan --offline", "GHSA-1")
	if sent := r.osv.TakeRequests(); sent != nil {
		t.Errorf("offline, it requested %v", sent)
	}
	r.osv.Fail("/PyPI/all.zip", 1)
	r.run(1, "cve update --ecosystem pypi,npm", "PyPI was not updated", "0 fetched")
	r.run(0, "cve update --ecosystem pypi", "1 advisory    from the zip")
}

func TestMonitorAlertsOnADependencyOnce(t *testing.T) {
	r := newCVERig(t)
	var alerts atomic.Int32
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		alerts.Add(int32(bytes.Count(body, []byte(`"family":"dependency"`))))
	}))
	defer hook.Close()
	t.Setenv("BEAM_WEBHOOK_SECRET", "a secret for this test alone")
	watch := func(wantAlerts int32, phrases ...string) {
		t.Helper()
		r.run(0, `monitor --stdin --app . --set monitor.webhooks={"ops":{"url":"`+hook.URL+`"}}`, phrases...)
		if got := alerts.Swap(0); got != wantAlerts {
			t.Errorf("%d alerts, want %d", got, wantAlerts)
		}
	}
	watch(1, "GHSA-1 in web@1.0.0", "GHSA-2 in web@1.0.0", "of which new: 2")
	watch(0, "Vulnerabilities: 2, of which new: 0")
	r.osv.Put(osvtest.Record{ID: "MAL-2", Ecosystem: "npm", Name: "safe"})
	watch(1, "dependency.malware", "of which new: 1")
	r.run(0, "monitor status", "Checked: 2, not checked: 1. Vulnerabilities: 3")
	r.osv.Close()
	watch(0, "Incomplete", "ask OSV")
}
