//go:build bench && linux

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/beamguard/beam/core/guard/guardtest"
	"github.com/beamguard/beam/core/repo/gittest"
)

// managedVariable names the folder that the test's own namespace has at /etc/beam.
const managedVariable = "BEAM_BENCH_MANAGED"

// withManagedFolder runs the calling test again where /etc holds only a managed folder that belongs to root, so that
// neither program pays for making the namespace.
func withManagedFolder(t *testing.T, body func(managed *gittest.Dir)) {
	dir := gittest.Home(t)
	if root := os.Getenv(managedVariable); root != "" {
		dir.Root = root
		body(dir)
		return
	}
	dir.Must(os.Chmod(dir.Root, 0o755))
	args := []string{"--unshare-user", "--uid", "0", "--gid", "0", "--unshare-net", "--die-with-parent",
		"--perms", "0755", "--dir", "/etc", "--bind", dir.Root, "/etc/beam", "--setenv", managedVariable, dir.Root}
	top, err := os.ReadDir("/")
	dir.Must(err)
	for _, entry := range top {
		if entry.Name() != "etc" {
			args = append(args, "--dev-bind-try", "/"+entry.Name(), "/"+entry.Name())
		}
	}
	self, err := os.Executable()
	dir.Must(err)
	cmd := exec.CommandContext(t.Context(), "bwrap", append(args, self, "-test.run", "^"+t.Name()+"$")...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	dir.Must(cmd.Run())
}

// ruleShapes has every key of a match, and every kind of path. %[1]d makes each rule a different one.
var ruleShapes = []string{
	`"verdict": "deny", "reason": "Deploys go through CI", "match": {"program": "deploy%[1]d-cli"}, "unless": {"command": ["deploy%[1]d-cli plan", "deploy%[1]d-cli fmt"]}`,
	`"verdict": "deny", "reason": "This site keeps what is pasted", "match": {"host": ["paste%[1]d.example.com", "*.share%[1]d.example.net"]}`,
	`"verdict": "ask", "match": {"path": "exports%[1]d/**/*.csv", "effect": "read"}`,
	`"verdict": "deny", "match": {"server": "crm%[1]d", "tool": "delete_*"}`,
	`"verdict": "ask", "match": {"command": "git push*release-%[1]d"}, "examples": {"matches": ["git push origin release-%[1]d"], "misses": ["git push"]}`,
	`"verdict": "allow", "match": {"rule": "outside.write", "path": "~/notes%[1]d"}`,
	`"verdict": "redact", "match": {"effect": ["read", "reveal"], "path": "*.vault%[1]d"}`,
	`"verdict": "log", "match": {"agent": "codex", "project": "~/work/team%[1]d", "effect": "install"}`,
	`"verdict": "ask", "reason": "The platform team owns this service", "match": {"effect": ["write", "delete"], "path": "/srv/service%[1]d"}`,
	`"verdict": "deny", "match": {"rule": "cluster.destroy", "command": "kubectl*--context shop%[1]d"}`,
}

// policyFile returns a policy whose first rule denies the program that has the layer's name.
func policyFile(layer string, rules int, more string) string {
	var text strings.Builder
	fmt.Fprintf(&text, `{"version": 1, %s "rules": [ // Reviewed each quarter.`+"\n", more)
	fmt.Fprintf(&text, `  {"id": "%[1]s", "verdict": "deny", "match": {"program": "%[1]s-tool"}},`+"\n", layer)
	for i := range rules - 1 {
		fmt.Fprintf(&text, `  {"id": "%[2]s-%[1]d", `+ruleShapes[i%len(ruleShapes)]+"},\n", i, layer)
	}
	return text.String() + "]}\n"
}

func TestAllLayers(t *testing.T) {
	withManagedFolder(t, func(managed *gittest.Dir) {
		f := guardtest.New(t)
		b, app := newBench(t, f.Home), f.Project
		const extras = `"message": "Ask in #security.", "helpUrl": "https://wiki.example.com/beam", "production": ["payments-*"],
  "detectors": [{"id": "acme", "keyword": "acme_", "pattern": "acme_[a-z0-9]{32}"}],
  "exceptions": [{"match": {"rule": "managed", "project": "~/work/network"}, "reason": "A migration", "expires": "2099-01-31"}],`
		managed.Write("settings.json", `{"version": 1, "policy": {"preset": "balanced"}, "secrets.maskOutput": true, "locked": ["policy.mode", "secrets.maskOutput"]}`)
		f.Home.Write(".beam/workspace/settings.json", `{"version": 1, "approvals.allowPause": false, "locked": ["approvals.allowPause"]}`,
			".beam/settings.json", `{"version": 1, "capture.promptText": true, "secrets.stopPrompts": false, "undo.keepDays": 14}`,
			".beam/workspace/policy.json", policyFile("workspace", 4, ""), ".beam/policy.json", policyFile("user", 4, ""))
		app.Write("beam.settings.json", `{"version": 1, "capture.promptText": false}`, "beam.policy.json", policyFile("project", 4, ""))

		file := map[string]any{"file_path": app.Path("src/main.go"), "old_string": "work", "new_string": "play"}
		for _, setup := range []struct {
			name   string
			rules  int
			target float64
		}{{"all layers", 8, 2.5}, {"200 rules", 200, 3.5}} {
			managed.Write("policy.json", policyFile("managed", setup.rules, extras))
			for _, layer := range []string{"managed", "workspace", "user", "project"} {
				b.once(b.shell(app, layer+"-tool", true)) // Each layer is in force.
			}
			for _, row := range []struct {
				name string
				job  job
			}{
				{"ls -la", b.shell(app, "ls -la", false)},
				{"build and test, piped", b.shell(app, "go vet ./... && go test ./... 2>&1 | tail -20", false)},
				{"git add and commit", b.shell(app, `git add -A && git commit -m "Refresh the auth token early"`, false)},
				{"inline Python edit", b.shell(app, editScript, false)},
				{"Edit", b.event(app, "PreToolUse", "Edit", file, false)},
				{"after a call", b.event(app, "PostToolUse", "Edit", file, false)},
			} {
				b.compare(setup.name+": "+row.name, row.job, b.empty, 301, setup.target)
			}
		}
	})
}
