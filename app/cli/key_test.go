package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Neither case reaches the keychain of the machine that runs the test.
func TestDoctorOnKeysThatCannotBeListed(t *testing.T) {
	a := &app{home: t.TempDir()}
	var checks checkups
	if a.checkKeys(t.Context(), &checks); len(checks) != 0 {
		t.Errorf("with no keys: %v", checks)
	}
	if err := os.WriteFile(filepath.Join(a.home, ".credentials.json"), []byte("{"), 0o600); err != nil {
		t.Fatal(err)
	}
	if a.checkKeys(t.Context(), &checks); len(checks) != 1 || checks[0].OK || !strings.Contains(checks[0].Detail, "damaged") {
		t.Errorf("with a damaged file: %v", checks)
	}
}
