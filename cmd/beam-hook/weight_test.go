package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const hookPackage = "github.com/beamguard/beam/cmd/beam-hook"

func goTool(t *testing.T, env []string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return string(output)
}

// Whatever the hook links is paid for on every tool call.
func TestHookLinksNothingHeavy(t *testing.T) {
	barred := map[string]string{
		"net":                    "the hook decides with no network",
		"net/http":               "the hook decides with no network",
		"os/exec":                "the hook runs no program of anyone's choosing",
		"runtime/cgo":            "cgo slows the start by half",
		"database/sql":           "the hook writes the journal, never the store",
		"modernc.org/sqlite":     "the hook writes the journal, never the store",
		"github.com/spf13/cobra": "the hook has no commands",
		"encoding/json":          "Beam has one JSON library",
		"testing":                "it is for tests",
	}
	// Two come with mvdan.cc/sh/v3/expand. The first is for its own tests, and TestHookIsSmall checks that the linker
	// drops it. The second is why the hook must be built with CGO_ENABLED=0.
	// Windows' named pipes come with the third, which takes only an address type from net.
	excused := map[string]string{"mvdan.cc/sh/v3/internal": "os/exec", "os/user": "runtime/cgo", "golang.org/x/sys/windows": "net"}
	for _, system := range []string{"linux", "darwin", "windows"} {
		// With cgo allowed, a package that would use it shows.
		listing := goTool(t, []string{"GOOS=" + system, "CGO_ENABLED=1"},
			"list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, hookPackage)
		if !strings.Contains(listing, hookPackage) {
			t.Fatalf("go list printed %q", listing)
		}
		for line := range strings.Lines(listing) {
			names := strings.Fields(line)
			for _, imported := range names[1:] {
				if imported == "C" {
					imported = "runtime/cgo"
				}
				if why := barred[imported]; why != "" && barred[names[0]] == "" && excused[names[0]] != imported {
					t.Errorf("on %s, %s imports %s, but %s", system, names[0], imported, why)
				}
			}
		}
	}
}

func TestHookIsSmall(t *testing.T) {
	const limit = 9 << 20
	program := filepath.Join(t.TempDir(), "beam-hook")
	goTool(t, []string{"CGO_ENABLED=0"}, "build", "-trimpath", "-ldflags=-s -w", "-buildvcs=false", "-o", program, hookPackage)
	binary, err := os.ReadFile(program)
	if err != nil {
		t.Fatal(err)
	}
	if len(binary) > limit {
		t.Errorf("the hook is %d bytes, past its limit of %d", len(binary), limit)
	}
	// Even a stripped program names its functions, for stack traces.
	for function, want := range map[string]bool{"os.OpenFile": true, "os/exec.(*Cmd).Start": false} {
		if bytes.Contains(binary, []byte(function)) != want {
			t.Errorf("the hook links %s: %v, want %v", function, !want, want)
		}
	}
}
