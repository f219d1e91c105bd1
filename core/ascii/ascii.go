// Package ascii classifies single bytes, for the scanners that read text without decoding it. Package unicode would
// take a byte of a longer character for a letter of Latin-1.
package ascii

// IsDigit reports whether c is 0 to 9.
func IsDigit(c byte) bool { return c-'0' <= 9 }

// IsUpper reports whether c is A to Z.
func IsUpper(c byte) bool { return c-'A' < 26 }

// IsLower reports whether c is a to z.
func IsLower(c byte) bool { return c-'a' < 26 }

// IsLetter reports whether c is a letter of either case.
func IsLetter(c byte) bool { return IsLower(c | 0x20) }

// IsAlnum reports whether c is a letter or a digit.
func IsAlnum(c byte) bool { return IsLetter(c) || IsDigit(c) }

// IsHex reports whether c is a hexadecimal digit of either case.
func IsHex(c byte) bool { return IsDigit(c) || (c|0x20)-'a' < 6 }

// Lower returns c in lower case. Text that is lowered by it keeps every offset, which bytes.ToLower does not promise.
func Lower(c byte) byte {
	if IsUpper(c) {
		return c | 0x20
	}
	return c
}

// Hex returns the number that the first n bytes of text spell in hexadecimal, or -1.
func Hex[Text string | []byte](text Text, n int) rune {
	if len(text) < n {
		return -1
	}
	var number rune
	for i := range n {
		switch c := text[i]; {
		case IsDigit(c):
			number = number<<4 | rune(c-'0')
		case IsHex(c):
			number = number<<4 | rune(Lower(c)-'a'+10)
		default:
			return -1
		}
	}
	return number
}
