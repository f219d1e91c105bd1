package logline

import (
	"bytes"

	"github.com/beamguard/beam/core/ascii"
)

// haproxy reads `option httplog` and `option httpslog`:
//
//	peer:port [time] frontend backend/server 0/0/0/2/2 status bytes - - ---- 1/1/0/0/0 0/0 [{headers}] "request"
func (p *Parser) haproxy(b []byte, line *Line) string {
	peer, rest := word(b)
	if !hasPrefix(rest, "[") {
		return ""
	}
	when, n := commonTime(rest[1:])
	timers, rest := word(skipWords(rest[1+n:], 3))
	code, rest := word(rest)
	size, rest := word(rest)
	// HAProxy escapes every quote but those round the request. A request too long for its buffer has no closing one.
	captured, request := cut(rest, '"')
	answer, ok := status(code)
	if n == 0 || !ok || request == nil || bytes.Count(timers, []byte("/")) != 4 {
		return ""
	}
	line.Time, line.Peer, line.Status = when, beforePort(peer), answer
	line.Bytes = number(bytes.TrimPrefix(size, []byte("+")))
	request, _ = cut(request, '"')
	line.requestLine(p.rewrite(request, '#', undoHash))

	// Captured headers have no names. All are judged as the user agent, and one that alone holds addresses is forwarded.
	_, captured = cut(captured, '{')
	captured, _ = cut(captured, '}')
	line.UserAgent = p.rewrite(value(captured), '#', undoHash)
	for len(captured) > 0 {
		var header []byte
		if header, captured = cut(captured, '|'); !isHops(header) {
			continue
		}
		if line.Forwarded != nil {
			line.Forwarded = nil
			break
		}
		line.Forwarded = header
	}
	return "haproxy"
}

// envoy reads the default format, and Istio's, which adds to the middle and the end:
//
//	[time] "request" status flags [details "reason"] received sent ms ms "forwarded" "agent" "id" "site" "upstream" [more]
func (p *Parser) envoy(b []byte, line *Line) string {
	if b[0] != '[' {
		return ""
	}
	when, n := isoTime(b[1:], true)
	if n == 0 || !hasPrefix(b[1+n:], `] "`) {
		return ""
	}
	_, request, rest, ok := splitAtRequest(b)
	if !ok {
		return ""
	}
	code, rest := word(rest)
	line.Time = when
	line.Status, _ = status(code)
	line.requestLine(request)

	var latest [3][]byte
	for len(rest) > 0 && (rest[0] != '"' || number(latest[0]) < 0 || number(latest[1]) < 0) {
		latest[0], latest[1] = latest[1], latest[2]
		latest[2], rest = token(rest)
	}
	line.Bytes = number(latest[0])
	// Envoy escapes nothing, so the fields after the user agent are counted from the right.
	end := bytes.LastIndexByte(rest, '"')
	if end < 1 {
		return "envoy"
	}
	headers, more := rest[1:end], rest[end+1:]
	var last [3][]byte
	for n := range last {
		if i := bytes.LastIndex(headers, []byte(`" "`)); i >= 0 {
			headers, last[n] = headers[:i], headers[i+3:]
		}
	}
	forwarded, agent, _ := bytes.Cut(headers, []byte(`" "`))
	line.UserAgent, line.Host = value(agent), value(last[1])
	if bytes.IndexByte(agent, '"') < 0 { // Otherwise the client may have moved the boundary.
		line.Forwarded = value(forwarded)
	}
	peer, _ := word(skipWords(more, 4))
	line.Peer = beforePort(peer)
	return "envoy"
}

// alb reads an Application Load Balancer's line, and a Classic one's, which has no type:
//
//	type time name peer:port target 0.1 0.1 0.1 status status received sent "request" "agent" [more]
func (p *Parser) alb(b []byte, line *Line) string {
	if ascii.IsLower(b[0]) {
		switch kind, rest := word(b); string(kind) {
		case "http", "https", "h2", "grpcs", "ws", "wss":
			b = rest
		}
	}
	when, n := isoTime(b, true)
	if n == 0 {
		return ""
	}
	peer, rest := word(skipWords(b[n:], 2))
	code, rest := word(skipWords(rest, 4))
	size, rest := word(skipWords(rest, 2))
	answer, ok := status(code)
	if peer = beforePort(peer); !ok || peer == nil || !hasPrefix(rest, `"`) {
		return ""
	}
	line.Time, line.Peer, line.Status, line.Bytes = when, peer, answer, number(size)
	request, rest, _ := bytes.Cut(rest[1:], []byte(`" "`))
	line.requestLine(p.unescape(bytes.TrimRight(request, `" `)))
	agent, _ := quoted(b[len(b)-len(rest)-1:])
	line.UserAgent = p.unescape(agent)
	return "alb"
}
