//go:build e2e

package e2e

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/beamguard/beam/core/advisory/osvtest"
	"github.com/beamguard/beam/core/packages/registry/registrytest"
)

func TestInstallsAreChecked(t *testing.T) {
	guarded(t, claude, unchecked, func(t *testing.T, a agent) {
		registry := registrytest.New(t)
		osv := osvtest.Serve(t, osvtest.Record{ID: "MAL-2026-1", Ecosystem: "npm", Name: "reported-thing", Versions: []string{"1.0.0"}})
		for name, age := range map[string]time.Duration{"honest-thing": 0, "reported-thing": 0, "lodahs": 0, "fresh-thing": 50 * time.Hour, "later-thing": 0} {
			registry.NPM(registrytest.Release{Name: name, Version: "1.0.0", Age: age})
		}
		write(t, "package.json", `{"name":"app"}`)
		write(t, home+"/.npmrc", "registry="+registry.URL+"\naudit=false\nupdate-notifier=false\n")
		run(t, "beam", "config", "set", "advisories.api", osv.URL)
		run(t, "beam", "config", "set", "advisories.mirrors", registry.URL)

		seen := a.run(t, unchecked, a.shell("npm install honest-thing"), a.shell("npm install reported-thing"),
			a.shell("npm install lodahs"), a.shell("npx -y made-up-thing"), a.shell("npm install fresh-thing"))
		wantExists(t, "node_modules/honest-thing/package.json", true)
		wantLacks(t, logged(t, a, "npm install honest-thing", "log").Receipt, "Not checked")
		for i, told := range []string{
			"(install.malware): Installs the npm package reported-thing, which is known malware in version 1.0.0 (MAL-2026-1)",
			"a near miss of the popular lodash", "made-up-thing, which does not exist on 127.0.0.1", "was first published 2 days ago",
		} {
			wantContains(t, seen.results[i+1], told)
		}
		for _, name := range []string{"reported-thing", "lodahs", "fresh-thing"} {
			wantExists(t, "node_modules/"+name, false)
		}

		run(t, "beam", "service", "stop")
		a.run(t, unchecked, a.shell("npm install later-thing"))
		wantExists(t, "node_modules/later-thing/package.json", true)
		wantContains(t, logged(t, a, "npm install later-thing", "log").Receipt, "Not checked for later-thing: malware, existence and age (the service is not running)")
	})
}

func TestAJudgeStopsWhatPolicyLetsPass(t *testing.T) {
	guarded(t, claude, unchecked, func(t *testing.T, a agent) {
		var mutex sync.Mutex
		var sent strings.Builder
		judge := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			mutex.Lock()
			defer mutex.Unlock()
			switch sent.Write(body); {
			case r.Header.Get("Authorization") != "Bearer the-stored-key":
				w.WriteHeader(http.StatusUnauthorized)
			case strings.Contains(string(body), "forbidden"):
				_, _ = io.WriteString(w, `{"verdict": "deny", "reason": "Not that name."}`)
			default:
				_, _ = io.WriteString(w, `{"verdict": "allow"}`)
			}
		}))
		defer judge.Close()
		run(t, "sh", "-c", "echo the-stored-key | beam judge configure --provider http --key-stdin --timeout-ms 15000 --url "+judge.URL)
		a.run(t, unchecked, a.shell("touch forbidden-1"))
		wantExists(t, "forbidden-1", true)
		if entry := logged(t, a, "touch forbidden-1", "log"); entry.Would != "deny" {
			t.Errorf("in observe mode: %+v", entry)
		}

		// The hook starts the service, since a judge is on.
		run(t, "beam", "judge", "configure", "--mode", "enforce")
		run(t, "beam", "service", "stop")
		seen := a.run(t, unchecked, a.shell("touch allowed # "+key), a.shell("touch forbidden-2"))
		wantExists(t, "allowed", true)
		wantExists(t, "forbidden-2", false)
		wantContains(t, seen.results[1], `Beam (judge.deny): The judge denies it: "Not that name".`)

		write(t, "fine.json", `{"action": {"command": "ls"}}`)
		write(t, "bad.json", `{"action": {"command": "forbidden"}}`)
		wantContains(t, run(t, "beam", "judge", "check", "fine.json"), `"verdict":"allow"`)
		wantCheckExits := func(code int, env ...string) {
			t.Helper()
			command := exec.CommandContext(t.Context(), "beam", "judge", "check", "bad.json")
			command.Env = append(command.Environ(), env...)
			if exit, ok := errors.AsType[*exec.ExitError](command.Run()); !ok || exit.ExitCode() != code {
				t.Errorf("with %v: got %v, want exit status %d", env, exit, code)
			}
		}
		wantCheckExits(2)
		wantCheckExits(1, "BEAM_JUDGE_API_KEY=another-key")

		judge.Close()
		wantLacks(t, sent.String(), key)
		seen = a.run(t, unchecked, a.shell("touch unjudged"))
		wantExists(t, "unjudged", false)
		wantContains(t, seen.results[0], "Beam (judge.error)")
	})
}
