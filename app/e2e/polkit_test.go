//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"
)

// TestPolkit needs root, or sudo with no password: polkit is several accounts and a setuid helper, for which the usual
// sandbox has no room.
func TestPolkit(t *testing.T) {
	if os.Getenv(insideVariable) == "polkit" && os.Getpid() == 1 {
		testPolkit(t)
		return
	}
	t.Parallel()
	dir := t.TempDir()
	self, err := os.Executable()
	check(t, err)
	run(t, "cp", self, dir+"/test")
	run(t, "cp", "../../installer/polkit/com.beamguard.beam.policy", dir)
	run(t, "env", "CGO_ENABLED=0", "go", "build", "-trimpath", "-o", dir+"/desktop", "./testdata/desktop")
	run(t, "chmod", "-R", "a+rX", dir)
	script, err := filepath.Abs("testdata/polkit.sh")
	check(t, err)
	argv := []string{"env", "-i", "PATH=/usr/sbin:/usr/bin:/sbin:/bin", insideVariable + "=polkit",
		"unshare", "--mount", "--pid", "--net", "--ipc", "--fork", "--kill-child", "--mount-proc",
		"sh", script, dir, "/opt/test", "-test.v", "-test.run", "^TestPolkit$"}
	if os.Getuid() != 0 {
		argv = append([]string{"sudo", "-n"}, argv...)
	}
	wantContains(t, run(t, argv[0], argv[1:]...), "--- PASS: TestPolkit ")
}

func testPolkit(t *testing.T) {
	const (
		asDev        = "setpriv --reuid 1000 --regid 1000 --clear-groups "
		authenticate = "/opt/desktop authenticate "
		confirmed    = "result: <nil>"
		prompt       = "Password:"
	)
	withNoTerminal := func(command string) string { return run(t, "setsid", "--wait", "sh", "-c", command) }
	withPassword := func(command, password string) string {
		return typeAtPrompt(t, asDev+command, prompt, password+"\n")
	}
	wantContains(t, withNoTerminal(asDev+authenticate+"0"), "there is no system bus")

	address := startAndReadLine(t, exec.Command("dbus-daemon", "--system", "--nofork", "--nopidfile", "--print-address"))
	conn, err := dbus.Connect(address)
	check(t, err)
	defer conn.Close()
	// restart starts polkit anew, so that it has read the rules and actions as they are now.
	var daemon *exec.Cmd
	restart := func(answer string) {
		if daemon != nil {
			check(t, daemon.Process.Kill())
			_, _ = daemon.Process.Wait()
		}
		write(t, "/etc/polkit-1/rules.d/10-site.rules", "polkit.addRule(function () { return polkit.Result."+answer+"; });")
		daemon = exec.Command("/usr/lib/polkit-1/polkitd", "--no-debug")
		startServer(t, daemon)
		waitUntil(t, "polkit is on the bus", func() bool {
			var pid int
			_ = conn.BusObject().Call("org.freedesktop.DBus.GetConnectionUnixProcessID", 0, "org.freedesktop.PolicyKit1").Store(&pid)
			return pid == daemon.Process.Pid
		})
	}

	restart("NOT_HANDLED")
	shown := withPassword(authenticate+"0", "sesame")
	wantContains(t, shown, "org.freedesktop.policykit.exec")
	wantContains(t, shown, confirmed)

	run(t, "cp", "/opt/com.beamguard.beam.policy", "/usr/share/polkit-1/actions")
	restart("NOT_HANDLED")
	shown = withPassword(authenticate+"0", "sesame")
	wantContains(t, shown, "Beam needs to know")
	wantContains(t, shown, confirmed)
	wantContains(t, withPassword(authenticate+"0", "wrong"), "the password was wrong")
	wantContains(t, withNoTerminal(asDev+authenticate+"0"), "nothing in this session can ask")
	wantContains(t, withNoTerminal(authenticate+"0"), "without asking")
	wantContains(t, withNoTerminal(asDev+authenticate+strconv.Itoa(1<<22)), "find the process")

	// A site's rule remembers a success, which must not satisfy the second call.
	restart("AUTH_SELF_KEEP")
	shown = typeAtPrompt(t, asDev+"/opt/desktop authenticate-twice", prompt, "sesame\n")
	if strings.Count(shown, confirmed) != 1 || !strings.Contains(shown, "remembers an earlier password") {
		t.Errorf("want one success and one refusal:\n%s", shown)
	}

	restart("YES")
	wantContains(t, withNoTerminal(asDev+authenticate+"0"), "without asking")
	restart("NO")
	wantContains(t, withNoTerminal(asDev+authenticate+"0"), "polkit forbids")
}
