//go:build unix

package llm

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAntLogin(t *testing.T) {
	for script, want := range map[string]string{
		`[ "$*" = "auth print-credentials --access-token" ] && echo token-1`: "token-1",
		`echo token-1; exit 1`: "",
		`echo Please sign in`:  "",
	} {
		dir := t.TempDir()
		t.Setenv("PATH", dir)
		if err := os.WriteFile(filepath.Join(dir, "ant"), []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
		if token, err := AntLogin(t.Context()); token != want || (err == nil) != (want != "") {
			t.Errorf("%s: %q, %v", script, token, err)
		}
	}
}
