package rig

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/beamguard/beam/platform/must"
)

// The sandbox as it looks from inside. The home is not under /tmp, where Beam would take everything for scratch.
const (
	Home           = "/home/dev"
	Hostname       = "beam-e2e"
	InsideVariable = "BEAM_E2E_INSIDE"
)

// Inside reports whether the test has been started again in a sandbox.
func Inside(t *testing.T) bool {
	t.Helper()
	if os.Getenv(InsideVariable) == "" {
		return false
	}
	name, nameErr := os.Hostname()
	interfaces, err := net.Interfaces()
	must.Succeed(t, errors.Join(nameErr, err))
	for _, each := range interfaces {
		if name != Hostname || each.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp {
			t.Fatalf("%s is set, but this is not the sandbox", InsideVariable)
		}
	}
	return true
}

// Sandbox returns bubblewrap's arguments for a machine with an empty environment and a loopback-only network. It fills
// the folder etc, which becomes /etc. The caller adds Home and a PATH.
func Sandbox(t *testing.T, etc string) []string {
	t.Helper()
	for name, content := range map[string]string{
		"passwd":        "dev:x:1000:1000::" + Home + ":/bin/bash\n",
		"group":         "dev:x:1000:\n",
		"hosts":         "127.0.0.1 localhost\n",
		"nsswitch.conf": "hosts: files\n",
		"gitconfig":     "[user]\nname = dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n",
	} {
		Write(t, filepath.Join(etc, name), content)
	}
	self, err := os.Executable()
	must.Succeed(t, err)
	args := []string{
		"--unshare-all", "--unshare-user", "--uid", "1000", "--gid", "1000", "--hostname", Hostname,
		"--die-with-parent", "--new-session", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp",
		"--ro-bind", self, "/opt/test", "--bind", etc, "/etc", "--chdir", Home,
		"--clearenv", "--setenv", InsideVariable, "1", "--setenv", "HOME", Home, "--setenv", "SHELL", "/bin/bash", "--setenv", "LANG", "C.UTF-8",
	}
	for _, system := range []string{"/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache", "/etc/ssl/certs"} {
		args = append(args, "--ro-bind-try", system, system)
	}
	return args
}

// Again runs the calling test once more, in the sandbox of these arguments, with any flags for it. It must pass there.
func Again(t *testing.T, sandbox []string, flags ...string) {
	t.Helper()
	AgainWithin(t, patience, sandbox, flags...)
}

// AgainWithin is Again for a test that may take long.
func AgainWithin(t *testing.T, limit time.Duration, sandbox []string, flags ...string) {
	t.Helper()
	levels := strings.Split(t.Name(), "/")
	for i, level := range levels {
		levels[i] = "^" + regexp.QuoteMeta(level) + "$"
	}
	output := runWithin(t, limit, "bwrap", append(append(sandbox, "/opt/test", "-test.v", "-test.run", strings.Join(levels, "/")), flags...)...)
	if !strings.Contains(output, "--- PASS: "+t.Name()+" ") {
		t.Fatalf("the test did not run in the sandbox:\n%s", output)
	}
}
