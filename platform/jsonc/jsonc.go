// Package jsonc reads JSON as people write it. It stands in for hujson in the hook, which must not link the
// encoding/json that hujson brings. It validates nothing: a mistake is left for the JSON decoder to report.
package jsonc

import "bytes"

const bom = "\ufeff"

// Standard returns a copy of data with a byte order mark, comments and trailing commas turned into spaces. Everything
// else keeps its offset and line.
func Standard(data []byte) []byte {
	text := bytes.Clone(data)
	if bytes.HasPrefix(text, []byte(bom)) {
		blank(text[:len(bom)])
	}
	last, comma := byte(0), -1 // The last byte that counts, and its offset if it is a comma after a value.
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c <= ' ' {
			continue
		}
		if c == '/' {
			if length := commentLength(text[i:]); length > 0 {
				blank(text[i : i+length])
				i += length - 1
				continue
			}
		}
		if comma >= 0 && (c == '}' || c == ']') {
			text[comma] = ' '
		}
		if comma = -1; c == ',' && last != '{' && last != '[' {
			comma = i
		}
		if last = c; c == '"' {
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		}
	}
	return text
}

// commentLength measures the comment, if any, at the slash that text starts with. One that is never closed runs to the end.
func commentLength(text []byte) int {
	if len(text) < 2 {
		return 0
	}
	var end int
	switch text[1] {
	case '/':
		end = bytes.IndexAny(text, "\r\n")
	case '*':
		if end = bytes.Index(text[2:], []byte("*/")); end >= 0 {
			end += len("/**/")
		}
	default:
		return 0
	}
	if end < 0 {
		return len(text)
	}
	return end
}

func blank(text []byte) {
	for i, c := range text {
		if c != '\n' && c != '\r' {
			text[i] = ' '
		}
	}
}

// Line returns the number of the line that holds an offset.
func Line(data []byte, offset int64) int {
	return 1 + bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n"))
}
