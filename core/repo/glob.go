package repo

import "strings"

// matchPath matches components, where "**" stands for any number of them, or at the end for at least one. Going back
// only to the latest star keeps this and matchName from taking exponential time.
func matchPath(glob, path []string) bool {
	g, star, resume := 0, -1, 0
	for p := 0; p < len(path); {
		switch {
		case g < len(glob) && len(glob[g]) > 1 && strings.Trim(glob[g], "*") == "":
			if g++; g == len(glob) {
				return true
			}
			star, resume = g, p
		case g < len(glob) && matchName(glob[g], path[p]):
			g, p = g+1, p+1
		case star >= 0:
			resume++
			g, p = star, resume
		default:
			return false
		}
	}
	return g == len(glob)
}

func matchName(glob, name string) bool {
	g, star, resume := 0, -1, 0
	for n := 0; n < len(name); {
		if g < len(glob) && glob[g] == '*' {
			g++
			star, resume = g, n
		} else if width := matchByte(glob[g:], name[n]); width > 0 {
			g, n = g+width, n+1
		} else if star >= 0 {
			resume++
			g, n = star, resume
		} else {
			return false
		}
	}
	return strings.TrimLeft(glob[g:], "*") == ""
}

// matchByte returns the length of the element that starts glob if it matches c, or else 0.
func matchByte(glob string, c byte) int {
	switch {
	case glob == "":
	case glob[0] == '[':
		return matchSet(glob, c)
	case glob[0] == '\\':
		if len(glob) > 1 && glob[1] == c {
			return 2
		}
	case glob[0] == '?' || glob[0] == c:
		return 1
	}
	return 0
}

func matchSet(glob string, c byte) int {
	i, found := 1, false
	negated := i < len(glob) && (glob[i] == '!' || glob[i] == '^')
	if negated {
		i++
	}
	next := func() byte {
		if glob[i] == '\\' && i+1 < len(glob) {
			i++
		}
		i++
		return glob[i-1]
	}
	for first := i; i < len(glob); {
		if glob[i] == ']' && i > first {
			if found == negated {
				return 0
			}
			return i + 1
		}
		if ranges, width := namedClass(glob[i:]); width > 0 {
			for ; ranges != ""; ranges = ranges[2:] {
				found = found || ranges[0] <= c && c <= ranges[1]
			}
			i += width
			continue
		}
		low := next()
		high := low
		if i+1 < len(glob) && glob[i] == '-' && glob[i+1] != ']' {
			i++
			high = next()
		}
		found = found || c == low || low <= c && c <= high
	}
	return 0
}

// Each class is followed by its ranges, as pairs of bytes.
var classes = [...][2]string{
	{"[:alnum:]", "09AZaz"}, {"[:alpha:]", "AZaz"}, {"[:blank:]", "  \t\t"}, {"[:cntrl:]", "\x00\x1f\x7f\x7f"},
	{"[:digit:]", "09"}, {"[:graph:]", "!~"}, {"[:lower:]", "az"}, {"[:print:]", " ~"},
	{"[:punct:]", "!/:@[`{~"}, {"[:space:]", "  \t\r"}, {"[:upper:]", "AZ"}, {"[:xdigit:]", "09AFaf"},
}

func namedClass(glob string) (ranges string, width int) {
	for _, class := range classes {
		if strings.HasPrefix(glob, class[0]) {
			return class[1], len(class[0])
		}
	}
	return "", 0
}
