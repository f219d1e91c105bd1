package pause

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTheDenyFilesFolderIsMade(t *testing.T) {
	file := DenyFile{Path: filepath.Join(t.TempDir(), "nginx", "beam", "deny.conf"), Format: Nginx}
	_, err := file.Write([]Pause{{Target: attacker, Scope: All}})
	if got, _ := os.ReadFile(file.Path); string(got) != "deny 203.0.113.9;\n" {
		t.Errorf("got %q, %v", got, err)
	}
}
