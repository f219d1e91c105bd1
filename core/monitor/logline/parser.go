package logline

import "bytes"

const (
	// MaxLength bounds a line. A longer one is read in pieces, so that padding hides nothing.
	MaxLength = 256 << 10
	// Overlap is how much of a piece the next one repeats.
	Overlap = 1 << 10
	// Continued starts each piece but the first. A client chooses what stands at the cut, and behind these words that
	// cannot pass for a request from someone else.
	Continued = "(line continued) "
)

// Parser reads the lines of one source, in order. The zero value is ready to use.
//
// Much of a line is written by the client. Each format is therefore anchored on what only the server writes, so that a
// client can change neither its address nor its status. Nothing is allocated for an ordinary line.
type Parser struct {
	format, wrapper string
	// scratch holds the values of the current line that had to be rewritten.
	scratch []byte
	// parts are the unfinished lines of a container's stdout and stderr.
	parts   [2][]byte
	columns []field
	layout  layout
}

// Parse reads raw, which it does not change. It returns false if there is nothing to judge: for a blank line, a header,
// or a part of a line that Docker or CRI split.
func (p *Parser) Parse(raw []byte, into *Line) (whole bool) {
	*into = Line{Bytes: -1}
	p.scratch = p.scratch[:0]
	// A part of a split line may end in a space that belongs to it.
	if raw = trimStart(bytes.TrimRight(raw, "\r\n")); len(raw) == 0 {
		return false
	}
	if raw[0] == escape {
		raw = p.rewrite(raw, escape, undoColour)
	}
	text, whole := p.unwrap(raw, into)
	if text = trimStart(trimEnd(p.rewrite(text, escape, undoColour))); !whole || len(text) == 0 || p.w3cHeader(text) {
		return false
	}
	into.Text = text
	blank := *into
	if format := p.request(text, into); format != "" {
		p.format, into.IsRequest = format, true
		return true
	}
	*into = blank
	p.application(text, into)
	return true
}

// Format names the format of the latest whole line, such as "combined" or "haproxy in syslog".
func (p *Parser) Format() string {
	if p.wrapper == "" || p.format == "" {
		return p.format
	}
	return p.format + " in " + p.wrapper
}

// request reads a line of an access log and names its format. If it returns "", line holds nothing of use.
func (p *Parser) request(text []byte, line *Line) string {
	if text[0] == '{' {
		return p.jsonRequest(text, line)
	}
	for _, read := range [...]func(*Parser, []byte, *Line) string{
		(*Parser).envoy, (*Parser).w3c, (*Parser).alb, (*Parser).caddyConsole, (*Parser).logfmt,
		(*Parser).haproxy, (*Parser).combined, (*Parser).uvicorn,
	} {
		if format := read(p, text, line); format != "" {
			return format
		}
	}
	return ""
}

// application reads what every other line may have: a time.
func (p *Parser) application(text []byte, line *Line) {
	p.format = "text"
	stamp := bytes.TrimPrefix(text, []byte("["))
	if isObject(text) {
		var found record
		found.readJSON(text)
		p.format, stamp, line.Text = "json", found.values[fieldTime], p.revealJSON(text)
		if when := anyTime(stamp); !when.IsZero() {
			line.Time = when
		}
		return
	}
	if when, n := isoTime(bytes.TrimPrefix(stamp, []byte(`time="`)), false); n > 0 {
		line.Time = when
	}
}

func trimEnd(b []byte) []byte {
	for len(b) > 0 && isSpace(b[len(b)-1]) {
		b = b[:len(b)-1]
	}
	return b
}

func trimStart(b []byte) []byte {
	return skipSpace(bytes.TrimPrefix(b, []byte("\xef\xbb\xbf")))
}
