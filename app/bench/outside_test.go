//go:build bench

package bench

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/beamguard/beam/core/advisory/osvtest"
	"github.com/beamguard/beam/core/guard/guardtest"
	"github.com/beamguard/beam/core/packages/registry/registrytest"
)

// The registry, OSV and the judge are on loopback and answer at once, so this is what Beam itself adds.
func TestInstallsAndJudges(t *testing.T) {
	f := guardtest.New(t)
	f.Project.Write("node_modules/.bin/tsc", "")
	b, registry, osv := newBench(t, f.Home), registrytest.New(t), osvtest.Serve(t)
	registry.NPM(registrytest.Release{Name: "honest-thing", Version: "1.0.0"})
	judge := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"verdict":"allow"}`) }))
	defer judge.Close()
	f.Home.Write(".npmrc", "registry="+registry.URL)
	beam := func(args ...string) {
		b.once(job{argv: append([]string{strings.TrimSuffix(b.hook, "-hook")}, args...)})
	}
	beam("config", "set", "advisories.api", osv.URL)
	beam("config", "set", "advisories.mirrors", registry.URL)
	beam("service", "start", "--headless")
	defer beam("service", "stop")

	const runs = 201
	b.compare("npx of a local command", b.shell(f.Project, "npx tsc --noEmit", false), b.empty, runs, 2.5)
	b.compare("install, answer kept", b.shell(f.Project, "npm install honest-thing", false), b.empty, runs, 8)
	if asked := len(registry.Requests()); asked != 1 {
		t.Errorf("the registry was asked %d times", asked)
	}
	beam("judge", "configure", "--provider", "http", "--url", judge.URL, "--mode", "enforce")
	// The hook prints the opinion, which is what this job's "stops" looks for.
	b.compare("ls, with a judge", b.shell(f.Project, "ls", true), b.empty, runs, 8)
}
