package pattern

import (
	"bytes"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/beamguard/beam/core/ascii"
)

// urlLayers is how often URL encoding is undone: twice for double encoding, and once for a proxy that adds its own.
const urlLayers = 3

// DecodeURL undoes URL encoding in place, layer by layer. It also reads IIS's %uXXXX and the overlong UTF-8 that
// some servers take for ASCII, and leaves a broken escape as it is. In a query, a plus is a space.
func DecodeURL(text []byte, query bool) []byte {
	for layer := range urlLayers {
		// A plus that was itself encoded is a plus, unless another layer is there to undo.
		encoded := bytes.IndexByte(text, '%') >= 0
		if layer > 0 && !encoded {
			break
		}
		if query {
			for i, c := range text {
				if c == '+' {
					text[i] = ' '
				}
			}
		}
		if encoded {
			text = decodePercents(text)
		}
	}
	return text
}

func decodePercents(text []byte) []byte {
	out := text[:0]
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '%' {
			if r := ascii.Hex(text[i+1:], 2); r >= 0 {
				c, i = byte(r), i+2
			} else if r := ascii.Hex(text[min(i+2, len(text)):], 4); r >= 0 && text[i+1]|0x20 == 'u' {
				out, i = utf8.AppendRune(out, r), i+5
				continue
			}
		}
		if n := len(out); c&0xC0 == 0x80 && n > 0 && out[n-1]&0xFE == 0xC0 {
			out[n-1] = out[n-1]<<6 | c&0x3F
			continue
		}
		out = append(out, c)
	}
	return out
}

// Unescape undoes, in place, the backslash escapes that JSON and most loggers write.
func Unescape(text []byte) []byte {
	out := text[:0]
	for i := 0; i < len(text); i++ {
		if text[i] != '\\' || i+1 == len(text) {
			out = append(out, text[i])
			continue
		}
		if at := strings.IndexByte(`nrt"'/\`, text[i+1]); at >= 0 {
			out, i = append(out, "\n\r\t\"'/\\"[at]), i+1
		} else if r := ascii.Hex(text[i+2:], 2); r >= 0 && text[i+1] == 'x' {
			out, i = append(out, byte(r)), i+3
		} else if r := unicodeEscape(text[i:]); r >= 0 {
			if pair := utf16.DecodeRune(r, unicodeEscape(text[i+6:])); pair != utf8.RuneError {
				r, i = pair, i+6
			}
			out, i = utf8.AppendRune(out, r), i+5
		} else {
			out = append(out, '\\')
		}
	}
	return out
}

func unicodeEscape(text []byte) rune {
	if digits, ok := bytes.CutPrefix(text, []byte(`\u`)); ok {
		return ascii.Hex(digits, 4)
	}
	return -1
}
