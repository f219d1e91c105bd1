package logline

import (
	"bytes"
	"time"

	"github.com/beamguard/beam/core/ascii"
)

// unwrap takes off what a container runtime or syslog put round a line. The wrapper's time stands until the line gives
// a better one.
func (p *Parser) unwrap(b []byte, line *Line) (text []byte, whole bool) {
	p.wrapper = ""
	if hasPrefix(b, `{"log":"`) {
		return p.docker(b, line)
	}
	if rest, ok := compose(b); ok {
		p.wrapper, b = "compose", rest
	}
	if when, n := isoTime(b, false); n > 0 && b[10] == 'T' && hasPrefix(b[n:], " ") {
		rest := b[n+1:]
		stream, after := word(rest)
		if tags, part := word(after); (string(stream) == "stdout" || string(stream) == "stderr") && isCRITags(tags) {
			p.wrapper, line.Time = "cri", when
			return p.assemble(string(stream) == "stderr", part, tags[0] == 'F')
		}
		if message, ok := afterTag(rest); ok {
			p.wrapper, line.Time = "syslog", when
			return message, true
		}
		// This is what `docker logs --timestamps` and kubectl put first. Classic ELB has the same time, then a name.
		if address(stream) != nil || hasPrefix(rest, `{"`) {
			p.wrapper, line.Time = "timestamps", when
			return rest, true
		}
	}
	if message, when, ok := syslog(b); ok {
		p.wrapper, line.Time = "syslog", when
		return message, true
	}
	return b, true
}

func isCRITags(b []byte) bool {
	first, _ := cut(b, ':')
	return string(first) == "F" || string(first) == "P"
}

// docker reads a line of the json-file driver, in which only the last part of a line ends in a newline.
func (p *Parser) docker(b []byte, line *Line) (text []byte, whole bool) {
	rest := b[len(`{"log":"`):]
	end := closingQuote(rest)
	part, rest := rest[:end], rest[end:]
	if !hasPrefix(rest, `","stream":"`) {
		return b, true
	}
	p.wrapper = "docker"
	if i := bytes.LastIndex(rest, []byte(`"time":"`)); i >= 0 {
		line.Time, _ = isoTime(rest[i+len(`"time":"`):], true)
	}
	part = p.rewrite(part, '\\', undoBackslash)
	return p.assemble(hasPrefix(rest, `","stream":"stderr`), part, bytes.HasSuffix(part, []byte("\n")))
}

// assemble joins the parts of a line. The two streams of a container interleave.
func (p *Parser) assemble(stderr bool, part []byte, last bool) (text []byte, whole bool) {
	held := &p.parts[0]
	if stderr {
		held = &p.parts[1]
	}
	if last && len(*held) == 0 {
		return part, true
	}
	*held = append(*held, part...)
	text = *held
	switch {
	case last:
		*held = nil
	case len(text) >= MaxLength:
		*held = append([]byte(Continued), text[len(text)-Overlap:]...)
	default:
		return nil, false
	}
	return text, true
}

// compose takes off the "web-1  | " of `docker compose logs`.
func compose(b []byte) (rest []byte, ok bool) {
	if len(b) == 0 || !ascii.IsLower(b[0]) {
		return nil, false
	}
	name, rest := word(b)
	numbered := bytes.ContainsAny(name, "-_") && ascii.IsDigit(name[len(name)-1])
	if rest = bytes.TrimLeft(rest, " "); !numbered || !hasPrefix(rest, "| ") {
		return nil, false
	}
	return rest[2:], true
}

// syslog reads RFC 3164 and RFC 5424, with or without the priority that files leave out.
func syslog(b []byte) (message []byte, when time.Time, ok bool) {
	if hasPrefix(b, "<") {
		priority, rest := cut(b[1:], '>')
		if len(priority) > 3 || number(priority) < 0 {
			return nil, when, false
		}
		if hasPrefix(rest, "1 ") {
			when, _ = isoTime(rest[2:], false)
			return afterStructuredData(skipWords(rest, 6)), when, true
		}
		b, message, ok = rest, rest, true
	}
	when, n := syslogTime(b)
	if n == 0 && ok {
		when, n = isoTime(b, false)
	}
	if n > 0 && n < len(b) {
		if rest, tagged := afterTag(b[n+1:]); tagged {
			return rest, when, true
		}
	}
	return message, when, ok
}

// afterTag skips "host program[1]: ", in which the host is optional. An application's "ERROR SyntaxError: " looks much
// the same, and has to stay.
func afterTag(b []byte) (message []byte, ok bool) {
	host, rest := word(b)
	if bytes.HasSuffix(host, []byte("]:")) && ascii.IsLower(host[0]) && !isLevel(host[:max(0, bytes.IndexByte(host, '['))]) {
		return rest, true
	}
	tag, rest := word(rest)
	if len(host) == 0 || len(tag) < 2 || tag[len(tag)-1] != ':' || isLevel(host) {
		return nil, false
	}
	for _, c := range host {
		if !isNameByte(c) {
			return nil, false
		}
	}
	return rest, ascii.IsLower(tag[0]) || tag[len(tag)-2] == ']'
}

func isLevel(b []byte) bool {
	var buffer nameBuffer
	switch string(buffer.normal(nil, b)) {
	case "trace", "debug", "verbose", "info", "notice", "log", "warn", "warning", "err", "error", "severe", "crit", "critical", "fatal":
		return true
	}
	return false
}

func afterStructuredData(b []byte) []byte {
	if !hasPrefix(b, "[") {
		return skipWords(b, 1)
	}
	for i := 0; i < len(b); i++ {
		if b[i] == '"' {
			i += 1 + closingQuote(b[i+1:])
		} else if b[i] == ']' && !hasPrefix(b[i+1:], "[") {
			return b[i+1:]
		}
	}
	return b
}
