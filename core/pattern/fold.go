package pattern

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/beamguard/beam/core/ascii"
)

// Folder rewrites text so that disguises do not matter. Its zero value works.
type Folder struct {
	// Hidden is what the last text spelled in Unicode tag characters, leaving out flag emoji.
	Hidden []byte
	// Invisible is the length of its longest run of other characters that show nothing.
	Invisible int

	out []byte
}

const (
	tagBase   = 0xE0000
	tagCancel = 0xE007F
	blackFlag = 0x1F3F4
	// A region's flag is the black flag, up to seven tag letters or digits, and the cancel tag.
	maxFlagTags = 7

	lookAlikes = "аеорсухіѕјАВЕКМНОРСТХІοινΑΒΕΙΚΜΝΟΡΤıɡ"
	lookedLike = "aeopcyxisjABEKMHOPCTXIoivABEIKMNOPTig"
)

// Fold returns text with each run of white space as one space, or one line break if it held any; full-width, styled,
// accented and look-alike letters as ASCII; and no invisible characters or colour codes. The result is valid until
// the next call.
func (f *Folder) Fold(text []byte) []byte {
	f.Hidden, f.Invisible = f.Hidden[:0], 0
	if isFolded(text) {
		return text
	}
	f.out = f.out[:0]
	for run := 0; len(text) > 0; {
		if c := text[0]; c > ' ' && c < utf8.RuneSelf {
			text, run = f.ascii(text), 0
			continue
		}
		r, size := utf8.DecodeRune(text)
		switch {
		case r == '\x1b':
			size = colourCode(text)
		case r == blackFlag:
			f.out = append(f.out, text[:size]...)
			size += flagTags(text[size:])
		case r >= tagBase+' ' && r < tagCancel:
			f.Hidden = append(f.Hidden, byte(r-tagBase))
		case r <= ' ' || unicode.IsSpace(r):
			f.space(r)
			run = 0
		case unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
			run++
			f.Invisible = max(f.Invisible, run)
		default:
			f.letter(r, text, size)
			run = 0
		}
		text = text[size:]
	}
	return f.out
}

// isFolded reports whether text is printable ASCII with no two spaces together.
func isFolded(text []byte) bool {
	const ones = 0x0101010101010101
	rest := text
	for ; len(rest) >= 8; rest = rest[8:] {
		// A byte below the space borrows, which sets its top bit.
		if word := binary.LittleEndian.Uint64(rest); (word|(word-ones*' '))&(ones*0x80) != 0 {
			return false
		}
	}
	for _, c := range rest {
		if c < ' ' || c >= utf8.RuneSelf {
			return false
		}
	}
	return !bytes.Contains(text, []byte("  "))
}

func (f *Folder) space(r rune) {
	if n := len(f.out); n == 0 || f.out[n-1] > ' ' {
		f.out = append(f.out, ' ')
	}
	if r == '\n' || r == '\r' {
		f.out[len(f.out)-1] = '\n'
	}
}

// letter appends r, the first size bytes of text, as plainly as it can be written.
func (f *Folder) letter(r rune, text []byte, size int) {
	switch {
	case r >= 0x300 && r <= 0x36F: // Accents written apart from their letter.
		return
	case r == '‘' || r == '’':
		f.out = append(f.out, '\'')
		return
	case r == '“' || r == '”':
		f.out = append(f.out, '"')
		return
	}
	if parts := norm.NFKD.Properties(text).Decomposition(); len(parts) > 0 && parts[0] > ' ' && parts[0] < utf8.RuneSelf {
		for _, c := range parts {
			if c < utf8.RuneSelf {
				f.out = append(f.out, c)
			}
		}
		return
	}
	// A Cyrillic or Greek letter is a disguise only in a Latin word.
	if len(f.out) > 0 && ascii.IsLetter(f.out[len(f.out)-1]) || slices.ContainsFunc(text[size:min(size+1, len(text))], ascii.IsLetter) {
		if at := strings.IndexRune(lookAlikes, r); at >= 0 {
			f.out = append(f.out, lookedLike[at/2]) // Each takes two bytes.
			return
		}
	}
	f.out = append(f.out, text[:size]...)
}

// colourCode returns the length of the colour code at the start of text, or 1 for a lone escape.
func colourCode(text []byte) int {
	if rest, ok := bytes.CutPrefix(text, []byte("\x1b[")); ok {
		if rest = bytes.TrimLeft(rest, "0123456789;"); len(rest) > 0 && rest[0] == 'm' {
			return len(text) - len(rest) + 1
		}
	}
	return 1
}

// flagTags returns the length of the tags that complete a flag at the start of text, or 0.
func flagTags(text []byte) int {
	for at, count := 0, 0; count <= maxFlagTags; count++ {
		r, size := utf8.DecodeRune(text[at:])
		at += size
		if r == tagCancel {
			return at
		}
		if r -= tagBase; (r < 'a' || r > 'z') && (r < '0' || r > '9') {
			break
		}
	}
	return 0
}
