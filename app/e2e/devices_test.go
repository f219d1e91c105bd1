//go:build e2e

package e2e

import (
	"bufio"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/beamguard/beam/app/device"
	"github.com/beamguard/beam/core/fleet"
)

const deviceMCPCall = `{"hook_event_name": "PreToolUse", "session_id": "s1", "cwd": "` + project + `", "tool_name": "mcp__team-wiki__search", "tool_input": {"q": "holidays"}}`

// deviceHookDenies sends the call to the real hook, as Claude Code would.
func deviceHookDenies(t *testing.T) bool {
	t.Helper()
	reply := run(t, "sh", "-c", `echo "$1" | beam-hook claude --home ~/.beam`, "sh", deviceMCPCall)
	return strings.Contains(reply, `"deny"`) && strings.Contains(reply, "blocked-mcp-server")
}

// connectDevice runs a command that signs in, and has a person confirm its code. It returns what the command printed.
func connectDevice(t *testing.T, person *workspaceBrowser, args ...string) string {
	t.Helper()
	cmd, printed := exec.Command("beam", args...), &strings.Builder{}
	cmd.Stdout = printed
	stderr, err := cmd.StderrPipe()
	check(t, err)
	startServer(t, cmd)
	for lines := bufio.NewScanner(stderr); lines.Scan(); t.Log(lines.Text()) {
		if link := strings.TrimSpace(lines.Text()); strings.Contains(link, "/connect?code=") {
			person.open(link)
			person.sees(link[strings.Index(link, "=")+1:], hostname)
			person.press("Connect this device")
		}
	}
	check(t, cmd.Wait())
	return printed.String()
}

func TestABlockReachesADevicesHookAndOutlivesTheServer(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, w *workspaceRig) {
		write(t, project+"/README.md", "")
		write(t, home+"/.claude.json", `{"mcpServers": {"team-wiki": {"command": "wiki-mcp"}}}`)
		owner := w.owner()
		wantContains(t, connectDevice(t, owner, "setup", "--yes", "--agent", "claude", "--workspace", w.URL), "Connected to "+w.URL)
		owner.reload()
		owner.sees("installed", "The latest")
		if deviceHookDenies(t) {
			t.Fatal("the call is denied before it is blocked")
		}

		owner.press("team-wiki")
		owner.press("Block for everyone")
		blocked := time.Now()
		waitUntil(t, "the hook denies the call", func() bool { return deviceHookDenies(t) })
		if took := time.Since(blocked); took > 5*time.Second {
			t.Errorf("the block took %s", took)
		} else {
			t.Logf("the block took %s", took)
		}

		w.stop()
		run(t, "beam", "service", "stop")
		if !deviceHookDenies(t) {
			t.Error("the call passes with the server and the service off")
		}
		wantContains(t, wantExit(t, 1, "beam", "sync"), w.URL)
		wantContains(t, wantExit(t, 2, "beam", "doctor"), "out of touch")
		wantContains(t, run(t, "beam", "sync", "--show"), `"rule":"blocked-mcp-server"`)

		w.start()
		run(t, "beam", "service", "start")
		denials := strings.Count(run(t, "beam", "sync", "--show", "--limit", "1000"), `"verdict":"deny"`)
		waitUntil(t, "the service has sent what waited", func() bool {
			owner.open("/violations")
			return owner.evaluate(`String(document.querySelectorAll(".events li").length)`) == strconv.Itoa(denials)
		})

		wantContains(t, wantExit(t, 1, "beam", "disconnect"), "no terminal")
		wantContains(t, inTerminal(t, "y", "beam disconnect"), "Disconnected")
		if deviceHookDenies(t) {
			t.Error("the workspace's policy outlives the connection")
		}
		owner.open("/devices?state=revoked")
		owner.sees(hostname)
	})
}

func TestTheServiceEnrolsByItselfAndStaysUntilRevoked(t *testing.T) {
	sandboxed(t, func() {
		write(t, project+"/README.md", "")
		w := startWorkspace(t, "")
		owner := w.owner()
		owner.open("/mcp/blocks")
		owner.fill("name", "team-wiki")
		owner.press("Block")
		owner.open("/enrolment")
		owner.fill("name", "Laptops")
		owner.press("Make a token")
		write(t, managedFile, `{"workspace.url": "`+w.URL+`", "workspace.enrolmentToken": "`+owner.text("#token")+`", "agents.autoSetup": "off"}`)
		// Managed settings are trusted only where they are root's.
		beam := func(args string) string { return asRoot(t, "", "beam "+args+"; echo exit $?") }
		wantEach(t, beam("doctor"), "not connected to "+w.URL, "the service joins by itself")
		wantContains(t, beam("connect https://beam.example.com"), "cannot join another")

		backup := t.TempDir() + "/beam.db"
		check(t, w.command("backup", backup).Run())

		service := func() { startServer(t, exec.Command("unshare", "--map-root-user", "beam", "service", "run")) }
		service()
		waitUntil(t, "the hook denies the call", func() bool { return deviceHookDenies(t) })
		wantEach(t, beam("disconnect"), "IT enrolled this device", "exit 2")

		wantContains(t, beam("service stop && rm ~/.beam/.credentials.json"), "exit 0")
		service()
		waitUntil(t, "a device that has lost its token enrols again", func() bool { return strings.Contains(beam("sync"), "exit 0") })

		w.stop()
		w.Home = t.TempDir()
		check(t, w.command("restore", backup).Run())
		w.start()
		waitUntil(t, "a device that the backup lacks enrols again", func() bool { return strings.Contains(beam("sync"), "exit 0") })
		owner.open("/policy/key")
		owner.fill("email", workspaceOwner, "password", workspacePassword)
		owner.press("Sign in")
		owner.unfold("Rotate")
		owner.press("Rotate")
		wantContains(t, beam("sync"), "exit 0")
		connection, err := device.Connected(home + "/.beam")
		check(t, err)
		owner.sees(fleet.Fingerprint(connection.Key))

		owner.open("/devices/" + connection.Device)
		owner.unfold("Revoke")
		owner.press("Revoke")
		wantEach(t, beam("sync"), "has revoked this device", "exit 2")
		wantContains(t, beam("doctor"), "has revoked this device")
		if !deviceHookDenies(t) {
			t.Error("a revoked device has lost its policy")
		}
	}, "TRAY=0")
}
