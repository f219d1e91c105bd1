package plain

import "testing"

func TestLine(t *testing.T) {
	if got, want := Line("né\n\x1b[2J\u202e\u200b'"), `né\n\x1b[2J\u202e\u200b'`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestShortenKeepsCharactersWhole(t *testing.T) {
	if got := Shorten("ééééé", 8); got != "éé…" {
		t.Errorf("got %q", got)
	}
}
