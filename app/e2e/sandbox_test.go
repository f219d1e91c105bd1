//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/beamguard/beam/app/e2e/rig"
	"github.com/beamguard/beam/platform/must"
)

// The sandbox as it looks from inside. The home is not under /tmp, where Beam would take everything for scratch.
const (
	home         = rig.Home
	userBin      = home + "/.local/bin"
	project      = home + "/app"
	otherProject = home + "/other"
	toolsDir     = "/opt/tools"
	hostname     = rig.Hostname

	insideVariable = rig.InsideVariable
	// toolsVariable names the folder in which npm has installed the agents.
	toolsVariable = "BEAM_E2E_TOOLS"
)

var check, run, write, read, waitUntil = must.Succeed, rig.Run, rig.Write, rig.Read, must.WaitUntil

// sandboxed runs body in a new sandbox in which `make install` has put Beam in ~/.local/bin. It does so by running
// the calling test again in there, so a test must do nothing outside of body.
func sandboxed(t *testing.T, body func(), makeArgs ...string) {
	t.Helper()
	if rig.Inside(t) {
		body()
		return
	}

	t.Parallel() // Sandboxes share nothing.
	root := t.TempDir()
	// "-o build" installs what `make e2e` has built, so that every test has the same binaries.
	run(t, "make", append([]string{"-C", "../..", "-o", "build", "install", "DESTDIR=" + root, "PREFIX=" + home + "/.local"}, makeArgs...)...)
	rig.Again(t, forNesting(t, root, sandboxArgs(t, root)))
}

func sandboxArgs(t *testing.T, root string) []string {
	t.Helper()
	tools := os.Getenv(toolsVariable)
	if tools == "" {
		t.Fatalf("%s is not set; run these tests with `make e2e`", toolsVariable)
	}
	args := append(rig.Sandbox(t, filepath.Join(root, "etc")), "--bind", filepath.Join(root, home), home, "--ro-bind", tools, toolsDir,
		"--setenv", "PATH", home+"/.local/bin:"+toolsDir+"/node_modules/.bin:"+toolsDir+"/node/bin:/usr/bin:/bin")
	args = append(args, "--ro-bind-try", filepath.Join(tools, "../wordpress"), "/opt/wordpress", "--setenv", "BEAM_E2E_WORDPRESS", "/opt/wordpress")
	args = append(args, "--ro-bind-try", "../../build/e2e/sdk", "/opt/sdk")
	args = append(args, "--ro-bind", "../../core/agents/testdata", "/opt/payloads", "--ro-bind", "../../extension/node", "/opt/node-sdk")
	return slices.Concat(args, workspaceMounts(t), manualMounts(t))
}

func wantExists(t *testing.T, path string, want bool) {
	t.Helper()
	if _, err := os.Lstat(path); (err == nil) != want {
		t.Errorf("%s exists: %v, want %v", path, err == nil, want)
	}
}
