package logline

import (
	"bytes"

	"github.com/beamguard/beam/core/ascii"
)

// isAddress reports whether b has the shape of an IP address. Whoever acts on one still has to parse it.
func isAddress(b []byte) bool {
	dots, colons, letters := 0, 0, false
	for i, c := range b {
		switch {
		case ascii.IsDigit(c):
		case c == '.':
			dots++
		case c == ':':
			colons++
		case ascii.IsHex(c):
			letters = true
		case c == '%' && colons >= 2:
			return isAddress(b[:i])
		default:
			return false
		}
	}
	if colons == 0 {
		return dots == 3 && !letters && len(b) >= len("1.1.1.1") && len(b) <= len("255.255.255.255")
	}
	return len(b) <= 45 && (colons >= 6 || bytes.Contains(b, []byte("::")))
}

// address returns the address in "a.b.c.d", "a.b.c.d:port", "[v6]:port" or a bare IPv6 address, or else nothing.
func address(b []byte) []byte {
	if isAddress(b) {
		return b
	}
	return beforePort(b)
}

// beforePort is address where there is always a port, which HAProxy and ALB put after IPv6 with no brackets.
func beforePort(b []byte) []byte {
	if hasPrefix(b, "[") {
		b, _ = cut(b[1:], ']')
	} else if i := bytes.LastIndexByte(b, ':'); i >= 0 && number(b[i+1:]) >= 0 {
		b = b[:i]
	} else {
		return nil
	}
	if !isAddress(b) {
		return nil
	}
	return b
}

// lastHop splits a list as in X-Forwarded-For. Only its last entry was written by a proxy for certain.
func lastHop(list []byte) (earlier, last []byte) {
	i := bytes.LastIndexByte(list, ',')
	if i < 0 {
		return nil, list
	}
	return list[:i], bytes.TrimLeft(list[i+1:], " ")
}

// isHops reports whether an unnamed field can be X-Forwarded-For. With a port it is more likely an upstream server.
func isHops(list []byte) bool {
	_, last := lastHop(list)
	return isAddress(last)
}

// setPeer takes an address, or the list that some servers write in its place.
func (l *Line) setPeer(list []byte) {
	earlier, last := lastHop(list)
	if l.Peer = address(last); len(earlier) > 0 {
		l.Forwarded = earlier
	}
}
