package logline

import (
	"bytes"

	"github.com/beamguard/beam/core/ascii"
)

// field is the meaning of a named value in JSON, logfmt or W3C columns.
type field uint8

const (
	fieldNone field = iota
	fieldTime
	fieldDate
	fieldPeer
	// fieldClient is whom the server or the app takes for the client, perhaps on the client's own word.
	fieldClient
	fieldForwarded
	// fieldEdgeClient is the header in which a CDN names the client.
	fieldEdgeClient
	fieldUser
	fieldRequest
	fieldMethod
	fieldTarget
	fieldQuery
	fieldHost
	fieldReferer
	fieldAgent
	fieldStatus
	fieldBytes
	fieldLogger
	fieldCount
)

type nameBuffer [32]byte

// normal joins two names in lower case without punctuation, so that remote_addr and remoteAddr are one.
func (n *nameBuffer) normal(parent, name []byte) []byte {
	if len(parent)+len(name) > len(n) {
		return nil
	}
	length := copy(n[:], parent)
	for _, c := range name {
		if ascii.IsLower(c|0x20) || ascii.IsDigit(c) {
			n[length] = c | 0x20
			length++
		}
	}
	return n[:length]
}

func fieldNamed(name []byte) field {
	switch string(name) {
	case "time", "ts", "timestamp", "timelocal", "timeiso8601", "datetime", "asctime", "starttime", "startutc", "edgestarttimestamp", "t":
		return fieldTime
	case "remoteaddr", "remoteaddress", "remoteip", "clienthost", "downstreamremoteaddress", "srcip", "sourceip":
		return fieldPeer
	case "ip", "clientip", "clientaddress", "ipaddress", "client", "fwd", "realip":
		return fieldClient
	case "remoteuser", "user", "userid", "username", "clientusername":
		return fieldUser
	case "request", "requestline":
		return fieldRequest
	case "method", "requestmethod", "httpmethod", "httprequestmethod", "clientrequestmethod", "verb":
		return fieldMethod
	case "uri", "url", "path", "requesturi", "requesturl", "requestpath", "originalurl", "urlpath", "urloriginal", "urlfull",
		"httpurl", "httppath", "httptarget", "clientrequesturi":
		return fieldTarget
	case "query", "querystring", "args", "urlquery":
		return fieldQuery
	case "status", "statuscode", "httpstatus", "httpstatuscode", "responsestatus", "responsecode", "httpresponsestatuscode",
		"downstreamstatus", "edgeresponsestatus":
		return fieldStatus
	case "size", "bytes", "bytessent", "bodybytessent", "responsesize", "downstreamcontentsize", "txbytes", "edgeresponsebytes":
		return fieldBytes
	case "requesthost", "authority", "vhost", "clientrequesthost":
		return fieldHost
	case "clientua", "useragentoriginal", "clientrequestuseragent":
		return fieldAgent
	case "xff":
		return fieldForwarded
	case "logger":
		return fieldLogger
	}
	return headerNamed(bytes.TrimPrefix(name, []byte("http")))
}

// headerNamed is fieldNamed for names that the client chooses. None of them can set its address, target or status.
func headerNamed(name []byte) field {
	switch string(name) {
	case "xforwardedfor", "forwardedfor":
		return fieldForwarded
	case "cfconnectingip":
		return fieldEdgeClient
	case "useragent":
		return fieldAgent
	case "referer", "referrer":
		return fieldReferer
	case "host":
		return fieldHost
	}
	return fieldNone
}

// record holds the named values of a line, still escaped.
type record struct {
	values  [fieldCount][]byte
	traefik bool
}

// set keeps the first value of each meaning, but the fullest target: nginx's $uri, for one, has no query.
func (r *record) set(meaning field, text []byte) {
	if meaning != fieldStatus {
		text = value(text)
	} else if _, ok := status(text); !ok {
		return
	}
	if r.values[meaning] == nil || meaning == fieldTarget && len(text) > len(r.values[meaning]) {
		r.values[meaning] = text
	}
}

// isRequest asks for a status too, since an application's own messages often name the request that they belong to.
func (r *record) isRequest() bool {
	var whole Line
	whole.requestLine(r.values[fieldRequest])
	return r.values[fieldStatus] != nil && (r.values[fieldMethod] != nil && r.values[fieldTarget] != nil || whole.Method != nil)
}

// fill makes a request of values that are no longer escaped.
func (p *Parser) fill(line *Line, found *record) {
	values := &found.values
	if when := anyTime(values[fieldTime]); !when.IsZero() {
		line.Time = when
	}
	line.User, line.Host, line.Referer, line.UserAgent = values[fieldUser], values[fieldHost], values[fieldReferer], values[fieldAgent]
	line.Status, _ = status(values[fieldStatus])
	line.Bytes = number(values[fieldBytes])
	if line.requestLine(values[fieldRequest]); line.Method == nil {
		target, query := values[fieldTarget], bytes.TrimPrefix(values[fieldQuery], []byte("?"))
		if len(query) > 0 && bytes.IndexByte(target, '?') < 0 {
			target = p.join(target, '?', query)
		}
		line.Method = values[fieldMethod]
		line.setTarget(target)
	}
	peer, client := values[fieldPeer], values[fieldClient]
	if peer == nil {
		peer, client = client, nil
	}
	line.setPeer(peer)
	for _, list := range [...][]byte{values[fieldForwarded], values[fieldEdgeClient], client} {
		if line.Forwarded == nil {
			line.Forwarded = list
		}
	}
}

func (p *Parser) fillEscaped(line *Line, found *record) {
	for i, text := range found.values {
		found.values[i] = p.unescape(text)
	}
	p.fill(line, found)
}

// logfmt reads name=value pairs, as Heroku's router and many Go programs write them.
func (p *Parser) logfmt(b []byte, line *Line) string {
	if !ascii.IsLower(b[0]) {
		return ""
	}
	var found record
	for len(b) > 0 {
		var name, text []byte
		if name, text, b = pair(b); name == nil {
			return ""
		}
		var buffer nameBuffer
		found.set(fieldNamed(buffer.normal(nil, name)), text)
		b = bytes.TrimLeft(b, " ")
	}
	if !found.isRequest() {
		return ""
	}
	p.fillEscaped(line, &found)
	return "logfmt"
}
