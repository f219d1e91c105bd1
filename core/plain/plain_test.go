package plain

import (
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestLine(t *testing.T) {
	if got, want := Line("né\n\x1b[2J\u202e\u200b'"), `né\n\x1b[2J\u202e\u200b'`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWhatPassesForASpaceOrForNothingIsSpelledOut(t *testing.T) {
	for _, want := range []string{`a\u00a0b`, `a\u2009b`, `a\u202fb`, `a\u3000b`, `a\u3164`, `\u2800`, `a\u034f`, `a\ufe0f`, `a\ufe01`, `a\U000e0100`,
		`a\u200db`, `1\ufe0f`, `\ufe0f`, `\u2800\ufe0f`, `😀\u200d`, `😀\ufe01\U000e0155`, `😀\U000e0041`, `本\u3000/`, "❤\ufe0f" + `\ufe0f`, "ی\u200c" + `\u200c`} {
		text, err := strconv.Unquote(`"` + want + `"`)
		if got := Line(text); got != want || err != nil {
			t.Errorf("got %+q, want %+q (%v)", got, want, err)
		}
	}
}

func TestEmojiAndScriptsKeepTheirSpelling(t *testing.T) {
	for _, text := range []string{"⚠\ufe0f notes", "1\ufe0f\u20e3", "👩🏽\u200d💻", "❤\ufe0f\u200d🔥", "ℹ\ufe0f", "می\u200cخواهم", "ශ්\u200dරී",
		"葛\U000e0100飾", "会議\u3000資料", "ᠠ\u180b"} {
		if got := Line(text); got != text {
			t.Errorf("%+q became %+q", text, got)
		}
		if got := Exact(text); strings.ContainsFunc(got, hidden) {
			t.Errorf("Exact left %+q", got)
		}
	}
}

func TestEscapingTwiceChangesNothing(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "1", "❤", "ی", "本", "\u20e3", "\u200c", "\u200d", "\ufe0f", "\u3000", "\u3164", "\u2800", "\U000e0100", "\xff", "\n"})
	rapid.Check(t, func(t *rapid.T) {
		once := Line(strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), ""))
		if twice := Line(once); twice != once {
			t.Fatalf("%+q became %+q", once, twice)
		}
	})
}

func TestShortenKeepsCharactersWhole(t *testing.T) {
	if got := Shorten("ééééé", 8); got != "éé…" {
		t.Errorf("got %q", got)
	}
}
