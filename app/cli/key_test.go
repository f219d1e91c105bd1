package cli

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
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

func TestDoctorOnKeysThatOthersCanRead(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a mode says nothing there")
	}
	a := &app{home: t.TempDir()}
	path := filepath.Join(a.home, ".credentials.json")
	if err := errors.Join(os.WriteFile(path, []byte(`{"v":1,"keys":{"a":{"place":"file"}}}`), 0o600), os.Chmod(path, 0o644)); err != nil {
		t.Fatal(err)
	}
	var checks checkups
	if a.checkKeys(t.Context(), &checks); len(checks) != 1 || checks[0].OK || !strings.Contains(checks[0].Detail, "others can read") {
		t.Errorf("got %v", checks)
	}
}
