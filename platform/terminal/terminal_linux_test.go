package terminal

import (
	"os"
	"testing"
)

func TestOnlyATerminalThatWantsColourGetsIt(t *testing.T) {
	for _, c := range []struct {
		path, noColour, kind string
		want                 bool
	}{
		{"/dev/ptmx", "", "xterm", true},
		{"/dev/ptmx", "1", "xterm", false},
		{"/dev/ptmx", "0", "xterm", false},
		{"/dev/ptmx", "", "dumb", false},
		{"/dev/null", "", "xterm", false},
	} {
		file, err := os.OpenFile(c.path, os.O_RDWR, 0)
		if err != nil {
			t.Fatal(err)
		}
		t.Setenv("NO_COLOR", c.noColour)
		t.Setenv("TERM", c.kind)
		if got := ShowsColour(file); got != c.want {
			t.Errorf("%+v gave %v", c, got)
		}
		_ = file.Close()
	}
}
