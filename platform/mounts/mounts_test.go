package mounts

import (
	"runtime"
	"slices"
	"testing"
)

func TestParse(t *testing.T) {
	got := parse(`512 400 0:51 / / rw,relatime master:1 - overlay overlay rw
530 512 8:1 /home/ann/My\040Work /mnt/a\134040\011b rw - ext4 /dev/sda1 rw
cut short
`)
	if want := []Mount{{"/", "/"}, {"/mnt/a\\040\tb", "/home/ann/My Work"}}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestListReadsThisMachine(t *testing.T) {
	list, err := List()
	hasProc := slices.ContainsFunc(list, func(m Mount) bool { return m.Point == "/proc" })
	if linux := runtime.GOOS == "linux"; hasProc != linux || (err == nil) != linux {
		t.Errorf("got %q, %v", list, err)
	}
}
