package desktop

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
)

// withZenity puts a script in zenity's place, for the ends to which the real one cannot be brought at will.
func withZenity(t *testing.T, script string) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	t.Setenv("DISPLAY", "localhost:10")
	if err := os.WriteFile(filepath.Join(dir, "zenity"), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
}

var question = Dialog{Refuse: "Deny", Agree: []string{"Allow"}}

func TestAgreeingTooSoonBringsTheDialogBack(t *testing.T) {
	withZenity(t, `[ -e "$0.asked" ] || { : >"$0.asked"; echo Allow; }; exit 1`)
	synctest.Test(t, func(t *testing.T) { // No time passes in here.
		if pressed, err := Ask(t.Context(), question); pressed != "Deny" || err != nil {
			t.Errorf("got %q, %v", pressed, err)
		}
	})
}

func TestADialogThatFailsRefuses(t *testing.T) {
	for _, script := range []string{"echo Allow; kill -9 $$", "echo Allow; exit 255", "echo cannot open display >&2; exit 1"} {
		withZenity(t, script)
		if pressed, err := Ask(t.Context(), question); pressed != "Deny" || !errors.Is(err, ErrNoDialog) {
			t.Errorf("%s gave %q, %v", script, pressed, err)
		}
	}
	t.Setenv("PATH", t.TempDir())
	if err := CanAsk(t.Context()); !errors.Is(err, ErrNoDialog) {
		t.Errorf("with no zenity: %v", err)
	}
}
