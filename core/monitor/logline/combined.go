package logline

import (
	"bytes"
	"time"

	"github.com/beamguard/beam/core/ascii"
)

// layout says what the first two fields of a source's lines have been.
type layout uint8

const (
	layoutUnknown layout = iota
	peerFirst
	siteThenPeer
	forwardedThenPeer
)

// combined reads the common and combined formats of nginx, Apache, Traefik and most application servers:
//
//	[site] peer - user [time] [more] "request" status bytes ["referer" "agent"] [more]
func (p *Parser) combined(b []byte, line *Line) string {
	open, request, rest, ok := splitAtRequest(b)
	if !ok {
		return ""
	}
	// A user's name comes from the client and may hold anything but a bare quote, so the last time is the real one.
	head := b[:open]
	var when time.Time
	for when.IsZero() {
		i := bytes.LastIndexByte(head, '[')
		if i < 0 {
			return ""
		}
		when, head = anyTime(head[i+1:min(len(head), i+40)]), head[:i]
	}
	if !p.sender(bytes.TrimRight(head, " "), line) {
		return ""
	}
	code, rest := token(rest)
	size, rest := token(rest)
	line.Status, _ = status(code)
	line.Time, line.Bytes = when, number(size)
	if headers, ok := beforeTraefikFields(rest); ok {
		line.requestLine(request)
		referer, agent, _ := bytes.Cut(headers, []byte(`" "`))
		line.Referer, line.UserAgent = value(referer), value(agent)
		return "traefik"
	}
	line.requestLine(p.unescape(request))
	p.headers(rest, line)
	return "combined"
}

// splitAtRequest finds the first quoted field that a status follows, and returns where it opens. Traefik leaves a quote
// in a target as it is, but a target has no space, so it cannot end the field early.
func splitAtRequest(b []byte) (open int, request, rest []byte, ok bool) {
	for {
		open += closingQuote(b[open:])
		if open == len(b) {
			return 0, nil, nil, false
		}
		if open > 0 && b[open-1] == ' ' && !hasPrefix(b[open:], `"" [`) { // Apache's empty user
			break
		}
		open++
	}
	start := open + 1
	for at := start; ; at++ {
		at += closingQuote(b[at:])
		if at >= len(b)-2 {
			return 0, nil, nil, false
		}
		if b[at+1] != ' ' {
			continue
		}
		code, _ := token(b[at+2 : min(len(b), at+8)])
		if _, ok := status(code); ok {
			return open, b[start:at], b[at+2:], true
		}
		if b[at+2] == '"' { // That was a field before the request.
			start, at = at+3, at+2
		}
	}
}

// sender reads what stands before the time.
func (p *Parser) sender(head []byte, line *Line) bool {
	if len(head) == 0 { // Django's own server
		return true
	}
	first, rest := hops(head)
	second, after := hops(rest)
	var one, two Line
	one.setPeer(first)
	two.setPeer(second)
	switch {
	case one.Peer != nil && two.Peer == nil:
		p.layout, line.Peer, line.Forwarded = peerFirst, one.Peer, one.Forwarded
		after = rest
	case one.Peer == nil && two.Peer != nil:
		p.layout, line.Peer, line.Forwarded, line.Host = siteThenPeer, two.Peer, two.Forwarded, value(first)
		if line.Host == nil {
			p.layout = forwardedThenPeer
		}
	case one.Peer == nil: // a host's name, or a unix socket
		if value(second) != nil || len(after) == 0 {
			return false
		}
		after = rest
	// Of two addresses the client wrote one, as its Host or X-Forwarded-For. Earlier lines tell which.
	case p.layout == peerFirst:
		line.Peer, line.Forwarded = one.Peer, second
	case p.layout == forwardedThenPeer:
		line.Peer, line.Forwarded = two.Peer, first
	case p.layout == siteThenPeer || !isHops(first):
		line.Peer, line.Host = two.Peer, first
	}
	user := skipWords(after, 1)
	for hasPrefix(user, "- ") {
		user = user[2:]
	}
	if string(user) != `""` {
		line.User = p.unescape(user)
	}
	return true
}

// hops splits off a word, or several that commas join.
func hops(b []byte) (list, rest []byte) {
	for i, c := range b {
		if c == ' ' && (i == 0 || b[i-1] != ',') {
			return b[:i], b[i+1:]
		}
	}
	return b, nil
}

// headers reads what follows the size: the referer, the user agent, and any field that holds forwarded addresses.
func (p *Parser) headers(b []byte, line *Line) {
	var unnamed []byte
	certain := endsOfFieldsAreCertain(b)
	for seen := 0; len(b) > 0; {
		var name, text []byte
		switch {
		case b[0] == '"':
			text, b = quoted(b)
			if seen++; seen == 1 {
				line.Referer = p.unescape(text)
				continue
			} else if seen == 2 {
				line.UserAgent = p.unescape(text)
				continue
			}
		case ascii.IsDigit(b[0]):
			text, b = hops(b)
		default:
			name, text, b = pair(b)
		}
		if !certain {
			continue
		}
		if name == nil && unnamed == nil && isHops(text) {
			unnamed = text
		} else if name != nil && line.Forwarded == nil {
			var buffer nameBuffer
			if kind := fieldNamed(buffer.normal(nil, name)); kind == fieldForwarded || kind == fieldClient {
				line.Forwarded = value(text)
			}
		}
	}
	if line.Forwarded == nil {
		line.Forwarded = unnamed
	}
}

// endsOfFieldsAreCertain is false if a backslash stands before a quote that could end a field. Apache escapes
// backslashes and Gunicorn does not, so such a line has two readings, and in one the client wrote what follows.
func endsOfFieldsAreCertain(b []byte) bool { return !bytes.Contains(b, []byte(`\" `)) }

// beforeTraefikFields takes ` 1 "router" "server" 2ms` off the end, and the outer quotes off the referer and user agent.
// Traefik escapes neither of those, so its line can only be read from the right.
func beforeTraefikFields(b []byte) (headers []byte, ok bool) {
	if !bytes.HasSuffix(b, []byte("ms")) {
		return nil, false
	}
	var fields [4][]byte
	for n := range fields {
		i := bytes.LastIndexByte(b, ' ')
		if i < 0 {
			return nil, false
		}
		b, fields[n] = b[:i], b[i+1:]
	}
	if number(fields[3]) < 0 || !hasPrefix(fields[2], `"`) || len(b) < 2 || b[0] != '"' || b[len(b)-1] != '"' {
		return nil, false
	}
	return b[1 : len(b)-1], true
}

// uvicorn reads `INFO:     peer:port - "request" 200 OK`.
func (p *Parser) uvicorn(b []byte, line *Line) string {
	if !hasPrefix(b, "INFO: ") {
		return ""
	}
	peer, rest := word(bytes.TrimLeft(b[len("INFO: "):], " "))
	open, request, rest, ok := splitAtRequest(rest)
	if line.Peer = beforePort(peer); !ok || open != len("- ") || line.Peer == nil {
		return ""
	}
	code, _ := word(rest)
	line.Status, _ = status(code)
	line.requestLine(request)
	return "uvicorn"
}
