package logline

import (
	"bytes"

	"github.com/beamguard/beam/core/ascii"
)

// The JSON here is scanned by hand because logs hold what a decoder refuses: lines cut short, bytes that are not UTF-8,
// and nginx's \x22. A client could otherwise make its own line unreadable.

// scope says whose names an object holds.
type scope uint8

const (
	inRecord scope = iota
	inResponse
	inHeaders
)

const maxDepth = 4

func isObject(b []byte) bool { return b[0] == '{' && hasPrefix(skipSpace(b[1:]), `"`) }

func (p *Parser) jsonRequest(b []byte, line *Line) string {
	var found record
	if found.readJSON(b); !found.isRequest() {
		return ""
	}
	format := "json"
	if found.traefik {
		format = "traefik-json"
	} else if hasPrefix(found.values[fieldLogger], "http.log.access") {
		format = found.asCaddy()
	}
	p.fillEscaped(line, &found)
	return format
}

// asCaddy takes client_ip for the peer: Caddy fills it in only through its own trusted proxies.
func (r *record) asCaddy() string {
	if r.values[fieldClient] != nil {
		r.values[fieldPeer] = nil
	}
	return "caddy"
}

// caddyConsole reads time, level, logger, message and JSON with tabs between them.
func (p *Parser) caddyConsole(b []byte, line *Line) string {
	when, n := isoTime(b, true)
	if n == 0 || !hasPrefix(b[n:], "\t") {
		return ""
	}
	_, rest := cut(b[n+1:], '\t')
	logger, rest := cut(rest, '\t')
	_, rest = cut(rest, '\t')
	if !hasPrefix(logger, "http.log.access") || !hasPrefix(rest, "{") {
		return ""
	}
	var found record
	if found.readJSON(rest); !found.isRequest() {
		return ""
	}
	line.Time = when
	format := found.asCaddy()
	p.fillEscaped(line, &found)
	return format
}

func (r *record) readJSON(b []byte) { r.readObject(b, inRecord, nil, 0) }

// readObject reads the object that starts b, and returns what follows it. Its names count as if parent led them.
func (r *record) readObject(b []byte, in scope, parent []byte, depth int) []byte {
	var buffer nameBuffer
	for b = skipSpace(b[1:]); hasPrefix(b, `"`); {
		var key []byte
		key, b = scalar(b)
		if b = skipSpace(b); !hasPrefix(b, ":") {
			return nil
		}
		if b = skipSpace(b[1:]); len(b) == 0 {
			return nil
		}
		name := buffer.normal(parent, key)
		switch {
		case b[0] == '{':
			b = r.readChild(b, in, name, depth)
		case b[0] != '[':
			var text []byte
			text, b = scalar(b)
			r.set(r.meaning(in, key, name), text)
		case in == inHeaders:
			b = r.readHeader(b, headerNamed(name))
		default:
			b = skipNested(b)
		}
		if b = skipSpace(b); hasPrefix(b, ",") {
			b = skipSpace(b[1:])
		}
	}
	if !hasPrefix(b, "}") {
		return nil
	}
	return b[1:]
}

// readChild enters only objects that describe the request. The names in a logged body or query are the client's.
func (r *record) readChild(b []byte, in scope, name []byte, depth int) []byte {
	if in != inRecord || depth == maxDepth {
		return skipNested(b)
	}
	switch string(name) {
	case "req", "request", "http", "httprequest", "meta":
		return r.readObject(b, inRecord, nil, depth+1)
	case "res", "response":
		return r.readObject(b, inResponse, nil, depth+1)
	case "headers":
		return r.readObject(b, inHeaders, nil, depth+1)
	case "url":
		return r.readObject(b, inRecord, []byte("url"), maxDepth)
	case "client", "source":
		return r.readObject(b, inRecord, []byte("client"), maxDepth)
	case "useragent":
		return r.readObject(b, inRecord, []byte("useragent"), maxDepth)
	}
	return skipNested(b)
}

// readHeader reads the values of a header that may have come more than once. A proxy adds its own last.
func (r *record) readHeader(b []byte, meaning field) []byte {
	rest := skipNested(b)
	list := bytes.Trim(b[:len(b)-len(rest)], "[] ")
	if meaning == fieldForwarded || meaning == fieldEdgeClient {
		var last []byte
		for hasPrefix(list, `"`) {
			last, list = scalar(list)
			list = bytes.TrimLeft(list, ", ")
		}
		r.set(meaning, last)
	} else if len(list) > 2 {
		r.set(meaning, list[1:len(list)-1])
	}
	return rest
}

func (r *record) meaning(in scope, key, name []byte) field {
	const traefikHeader = "request_"
	if in == inHeaders {
		return headerNamed(name)
	}
	if hasPrefix(key, traefikHeader) && len(key) > len(traefikHeader) && (r.traefik || ascii.IsUpper(key[len(traefikHeader)])) {
		return headerNamed(bytes.TrimPrefix(name, []byte("request")))
	}
	r.traefik = r.traefik || string(key) == "DownstreamStatus"
	meaning := fieldNamed(name)
	if in == inResponse && meaning != fieldStatus && meaning != fieldBytes {
		return fieldNone
	}
	return meaning
}

// scalar splits off a string, without its quotes, or a number. null is nothing.
func scalar(b []byte) (text, rest []byte) {
	if b[0] == '"' {
		end := 1 + closingQuote(b[1:])
		return b[1:end], b[min(end+1, len(b)):]
	}
	end := 0
	for end < len(b) && b[end] > ' ' && b[end] != ',' && b[end] != '}' {
		end++
	}
	if string(b[:end]) == "null" {
		return nil, b[end:]
	}
	return b[:end], b[end:]
}

// skipNested returns what follows the object or array that starts b.
func skipNested(b []byte) []byte {
	for i, depth := 0, 0; i < len(b); i++ {
		switch b[i] {
		case '"':
			i += 1 + closingQuote(b[i+1:])
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				return b[i+1:]
			}
		}
	}
	return nil
}
