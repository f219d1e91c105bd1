package ascii

import (
	"strings"
	"testing"
)

func TestEveryByte(t *testing.T) {
	const digits, lower, upper = "0123456789", "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	for members, is := range map[string]func(byte) bool{
		digits: IsDigit, lower: IsLower, upper: IsUpper, lower + upper: IsLetter,
		digits + lower + upper: IsAlnum, digits + "abcdefABCDEF": IsHex,
	} {
		for c := range 256 {
			if got := is(byte(c)); got != (strings.IndexByte(members, byte(c)) >= 0) {
				t.Errorf("byte %d in %s: %v", c, members, got)
			}
		}
	}
	for c := range 256 {
		want := byte(c)
		if at := strings.IndexByte(upper, want); at >= 0 {
			want = lower[at]
		}
		if got := Lower(byte(c)); got != want {
			t.Errorf("Lower(%d) = %q", c, got)
		}
	}
}

func TestHex(t *testing.T) {
	for text, want := range map[string]rune{"00": 0, "fF": 255, "2e9": 0x2e, "2": -1, "2g": -1, "+1": -1, "": -1} {
		if got := Hex(text, 2); got != want {
			t.Errorf("Hex(%q, 2) = %d, want %d", text, got, want)
		}
	}
}
