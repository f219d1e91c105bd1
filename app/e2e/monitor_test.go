//go:build e2e

package e2e

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/finding"
)

const (
	site      = home + "/site"
	accessLog = site + "/access.log"
)

// nginx stands behind a proxy on loopback, which the test plays.
const nginxConf = `daemon off;
pid nginx.pid;
error_log stderr;
events {}
http {
	client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
	log_format main '$realip_remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent '
		'"$http_referer" "$http_user_agent" "$http_x_forwarded_for"';
	access_log access.log main;
	set_real_ip_from 127.0.0.1;
	real_ip_header X-Forwarded-For;
	server {
		listen 127.0.0.1:8080;
		root www;
		location / { include deny.conf; }
		location = /login { include deny-auth.conf; try_files /none =401; }
	}
}`

// visit returns the status that nginx gives a client, or 0 if it does not answer.
func visit(t *testing.T, forwardedFor, method, path string) int {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, "http://127.0.0.1:8080"+path, nil)
	check(t, err)
	request.Header.Set("X-Forwarded-For", forwardedFor)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

// startMonitor returns once the monitor has saved its place in the logs.
func startMonitor(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "beam", append([]string{"monitor"}, args...)...)
	cmd.Stderr = t.Output()
	startServer(t, cmd)
	waitUntil(t, "the monitor follows the log", func() bool {
		_, err := os.Stat(home + "/.beam/monitor/positions")
		return err == nil
	})
	return cmd
}

func storedFindings(t *testing.T) (all []finding.Finding) {
	t.Helper()
	for line := range strings.Lines(run(t, "beam", "monitor", "findings", "--roll-ups", "--limit", "0", "--json")) {
		var f finding.Finding
		check(t, json.Unmarshal([]byte(line), &f))
		all = append(all, f)
	}
	return all
}

// startReceiver returns a webhook's address, and the findings that have reached it. A wrong signature fails the test.
func startReceiver(t *testing.T, secret string) (url string, received func() []finding.Finding) {
	var mu sync.Mutex
	var all []finding.Finding
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mac := hmac.New(sha256.New, []byte(secret))
		fmt.Fprintf(mac, "%s.%s", r.Header.Get("X-Beam-Timestamp"), body)
		var message struct {
			Findings []finding.Finding `json:"findings"`
		}
		if err := json.Unmarshal(body, &message); err != nil || r.Header.Get("X-Beam-Signature") != fmt.Sprintf("sha256=%x", mac.Sum(nil)) {
			t.Errorf("the webhook got %v and %s: %v", r.Header, body, err)
		}
		mu.Lock()
		defer mu.Unlock()
		all = append(all, message.Findings...)
	}))
	t.Cleanup(server.Close)
	t.Setenv("BEAM_WEBHOOK_SECRET", secret)
	return server.URL, func() []finding.Finding {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(all)
	}
}

func TestMonitorGuardsNginx(t *testing.T) {
	sandboxed(t, func() {
		const prober, injector, refused, guesser, framed = "203.0.113.1", "203.0.113.2", "203.0.113.3", "203.0.113.4", "198.51.100.7"
		const injection = "?id=1%27%20UNION%20SELECT%20password%20FROM%20users--"
		for name, content := range map[string]string{"nginx.conf": nginxConf, "www/index.html": "Hello", "www/.env": "A=1", "deny.conf": "", "deny-auth.conf": ""} {
			write(t, filepath.Join(site, name), content)
		}
		nginx := []string{"/usr/sbin/nginx", "-p", site, "-c", "nginx.conf", "-e", "stderr"}
		startServer(t, exec.CommandContext(t.Context(), nginx[0], nginx[1:]...))
		waitUntil(t, "nginx answers", func() bool { return visit(t, framed, "GET", "/") == http.StatusOK })
		url, received := startReceiver(t, "a secret for this test")
		run(t, "beam", "monitor", "configure", "--file", accessLog, "--webhook", url, "--trusted-proxy", "127.0.0.1", "--pause-mode", "on",
			"--deny-file", site+"/deny.conf", "--auth-deny-file", site+"/deny-auth.conf", "--reload", strings.Join(nginx, " ")+" -s reload")
		run(t, "beam", "monitor", "test")
		model := httptest.NewServer(http.NotFoundHandler()) // A model that fails holds back no alert.
		defer model.Close()
		run(t, "beam", "monitor", "configure", "--llm", "custom", "--model", "m", "--llm-url", model.URL)
		startMonitor(t, "--metrics", "127.0.0.1:9464")

		visit(t, prober, "GET", "/.env")
		visit(t, injector, "GET", "/"+injection)
		visit(t, refused, "GET", "/missing"+injection)
		for range 25 {
			visit(t, framed+", "+guesser, "POST", "/login") // A client can write all but the last entry.
		}
		waitUntil(t, "nginx refuses the guesser", func() bool { return visit(t, guesser, "GET", "/login") == http.StatusForbidden })
		wantContains(t, read(t, site+"/deny-auth.conf"), "deny "+guesser+";")
		wantLacks(t, read(t, site+"/deny-auth.conf"), framed)
		if page, other := visit(t, guesser, "GET", "/"), visit(t, framed, "POST", "/login"); page != http.StatusOK || other != http.StatusUnauthorized {
			t.Errorf("the guesser gets %d for a page, and someone else %d for signing in", page, other)
		}

		for sender, rule := range map[string]string{"": "monitor.test", prober: "served", injector: "sql", guesser: "auth_bruteforce"} {
			waitUntil(t, "the webhook hears of "+rule, func() bool {
				return slices.ContainsFunc(received(), func(f finding.Finding) bool { return f.Sender == sender && strings.Contains(f.Rule, rule) })
			})
		}
		stored := storedFindings(t)
		if !slices.ContainsFunc(stored, func(f finding.Finding) bool { return f.RollUp && strings.Contains(f.Rule, "sql") }) ||
			slices.ContainsFunc(append(stored, received()...), func(f finding.Finding) bool { return !f.RollUp && (f.Sender == refused || f.Sender == framed) }) {
			t.Errorf("the refused attack should be rolled up, and nobody framed: %+v", stored)
		}
		wantContains(t, run(t, "beam", "monitor", "findings", "--sender", injector), "Second opinion: error")
		wantContains(t, run(t, "curl", "-sS", "http://127.0.0.1:9464/metrics"), "\nbeam_monitor_skipped_lines_total 0\n")

		run(t, "beam", "monitor", "unpause", guesser)
		waitUntil(t, "nginx lets the guesser back", func() bool { return visit(t, guesser, "POST", "/login") == http.StatusUnauthorized })
	})
}

// Each batch of lines is one sender's attack, so its finding's count says how many of them were read.
func TestMonitorLosesNoLineToLogrotateOrAKill(t *testing.T) {
	sandboxed(t, func() {
		const batches, each = 20, 50_000
		write(t, accessLog, "")
		url, received := startReceiver(t, "a secret for this test")
		run(t, "beam", "monitor", "configure", "--file", accessLog, "--webhook", url, "--max-cpu", "100", "--pause-mode", "off")
		written := 0
		writeBatch := func() {
			var lines bytes.Buffer
			for n := written * each; n < (written+1)*each; n++ {
				fmt.Fprintf(&lines, "203.0.113.%d - - [02/Jan/2027:10:00:00 +0000] \"GET /.env?n=%d HTTP/1.1\" 200 5 \"-\" \"-\"\n", written+1, n)
			}
			file, err := os.OpenFile(accessLog, os.O_WRONLY|os.O_APPEND, 0)
			check(t, err)
			_, err = lines.WriteTo(file)
			check(t, err)
			check(t, file.Close())
			written++
		}
		rotate := func(mode string) {
			write(t, site+"/logrotate.conf", accessLog+" {\nrotate 30\ncompress\ndelaycompress\n"+mode+"\n}\n")
			run(t, "/usr/sbin/logrotate", "--force", "--state", site+"/logrotate.state", site+"/logrotate.conf")
		}
		counts := map[string]int64{}
		waitForAll := func() {
			t.Helper()
			defer func() { t.Log(counts) }()
			waitUntil(t, fmt.Sprint("all ", written, " batches are counted"), func() bool {
				clear(counts)
				for _, f := range storedFindings(t) {
					if strings.Contains(f.Rule, "served") {
						counts[f.Sender] += f.Count
					}
				}
				for batch := range written {
					if counts[fmt.Sprint("203.0.113.", batch+1)] < each {
						return false
					}
				}
				return true
			})
		}
		monitor := startMonitor(t)
		kill := func() {
			check(t, monitor.Process.Kill())
			_, err := monitor.Process.Wait()
			check(t, err)
		}
		for _, mode := range []string{"create", "copytruncate", "create", "copytruncate"} {
			writeBatch()
			rotate(mode) // While it reads.
			writeBatch()
			waitForAll()
			writeBatch()
			kill() // While it reads.
			writeBatch()
			rotate(mode) // While it is dead.
			writeBatch()
			monitor = startMonitor(t)
			waitForAll()
		}
		if len(counts) != batches {
			t.Errorf("%d batches were counted, want %d", len(counts), batches)
		}
		alerted := map[string]string{}
		for _, f := range received() {
			// A kill just as one is delivered has it sent again, with the same id.
			if id, sent := alerted[f.Rule+f.Sender]; sent && id != f.ID {
				t.Errorf("the alert of %s for %s was repeated", f.Rule, f.Sender)
			}
			alerted[f.Rule+f.Sender] = f.ID
		}
		if len(alerted) == 0 {
			t.Error("no alert came")
		}
	})
}

func TestMonitorsUnitsAreSoundAndHardened(t *testing.T) {
	root := t.TempDir()
	units := []string{"beam-monitor.service", "beam-nginx.service", "beam-nginx.path"}
	for _, unit := range units {
		write(t, filepath.Join(root, unit), strings.NewReplacer("/opt/beam/bin/beam", "/bin/true", "/opt/beam/libexec/deny-to-nginx", "/bin/true").
			Replace(read(t, "../../installer/monitor/"+unit)))
	}
	for _, unit := range units {
		wantLacks(t, wantExit(t, 0, "systemd-analyze", "verify", "--man=no", filepath.Join(root, unit)), "beam-")
	}
	run(t, "systemd-analyze", "security", "--offline=true", "--threshold=20", filepath.Join(root, units[0]))
}

func TestOnlyAddressesReachNginx(t *testing.T) {
	from, to := t.TempDir(), t.TempDir()
	write(t, from+"/deny.list", "203.0.113.9\nall\n1.2.3.4; load_module x\n999.1.1.1\n0.0.0.0/0\n:::\n2001:db8:1:2::/64\n2001:db8::1\n198.51.100.0/24\n")
	write(t, from+"/private", "192.0.2.1\n")
	check(t, os.Symlink(from+"/private", from+"/deny-auth.list"))
	for _, want := range []string{"reloaded\n", ""} {
		if got := run(t, "../../installer/monitor/deny-to-nginx.sh", from, to, "echo", "reloaded"); got != want {
			t.Errorf("the reload printed %q, want %q", got, want)
		}
	}
	if got := read(t, to+"/deny.conf") + read(t, to+"/deny-auth.conf"); got != "deny 203.0.113.9;\ndeny 2001:db8:1:2::/64;\ndeny 2001:db8::1;\ndeny 198.51.100.0/24;\n" {
		t.Errorf("nginx would read:\n%s", got)
	}
}
