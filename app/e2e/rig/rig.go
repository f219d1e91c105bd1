// Package rig is what the tests of the built programs share: a sandbox, two versions of Beam, a tracer and made-up traffic.
package rig

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/beamguard/beam/platform/must"
)

// Run runs a program that must succeed, and returns what it printed on standard output.
func Run(t *testing.T, program string, args ...string) string {
	t.Helper()
	return runWithin(t, patience, program, args...)
}

const patience = 5 * time.Minute

func runWithin(t *testing.T, limit time.Duration, program string, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdout, &stderr, 10*time.Second
	if err := cmd.Run(); err != nil {
		t.Fatalf("%s: %v\n%s%s", program, err, &stdout, &stderr)
	}
	return stdout.String()
}

// Write makes a file, and the folders above it.
func Write(t *testing.T, path, content string) {
	t.Helper()
	must.Succeed(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must.Succeed(t, os.WriteFile(path, []byte(content), 0o644))
}

// Read returns a file that must exist.
func Read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must.Succeed(t, err)
	return string(data)
}
