package code

import (
	"cmp"
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/words"
)

const httpVerbs = "get post put patch delete head options"

func clientMethod(name string) row {
	switch {
	case words.Has(httpVerbs, name), name == "post_form":
		return row{request, "url data"}
	case name == "request", name == "stream":
		return row{request, "method url data"}
	case name == "getresponse":
		return row{run: lastReply}
	case name == "start":
		return row{run: receiver}
	}
	return row{}
}

// newClient makes a session that holds a base address and headers.
func newClient(r *reader, c *call) value {
	client := newObject(kClient)
	client.text = r.text(c.option("base_url baseURL prefixUrl"))
	client.fields.put("headers", makeDict(r, &call{args: []value{c.option("headers")}}))
	client.fields.put("auth", c.option("auth"))
	return client
}

// newConnection makes a client from a host and a port.
func newConnection(r *reader, c *call) value {
	client := newClient(r, c)
	client.text = [...]string{"http://", "https://"}[oneIf(c.name == "HTTPSConnection")] + r.address(c.arg(0), c.arg(1))
	return client
}

func (r *reader) clientAttribute(client value, name string) value {
	if name == "defaults" {
		return client
	}
	return client.fields.get(name).or(anything())
}

func lastReply(_ *reader, c *call) value { return c.self.fields.get("reply").or(anything()) }

// newRequest makes a request to send later, as a dict of its parts.
func newRequest(r *reader, c *call) value {
	made := makeDict(r, &call{keywords: c.keywords})
	made.fields.put("url", c.arg(0))
	for i, name := range [...]string{"data", "headers"} {
		if v := c.arg(i + 1); v.kind == kDict && r.lang != Python {
			r.update(made, v)
		} else if v.kind != kAbsent {
			made.fields.put(name, v)
		}
	}
	return made
}

// requestOf is the constructor of one of Ruby's request classes.
func requestOf(method string) routine {
	return func(r *reader, c *call) value {
		made := newRequest(r, c)
		made.fields.put("method", str(method))
		return made
	}
}

// exchange is an HTTP request.
type exchange struct{ method, url, headers, body string }

// describe reads a request from the many ways in which libraries take one.
func (r *reader) describe(c *call) (e exchange) {
	verb := strings.TrimSuffix(strings.TrimSuffix(c.name, "_form"), "_response")
	args := c.args
	if words.Has(httpVerbs, verb) {
		e.method = verb
	} else if len(args) > 1 && args[1].kind != kDict && words.Has(httpVerbs, strings.ToLower(args[0].text)) {
		e.method, args = args[0].text, args[1:]
	}
	rest := call{args: args, keywords: c.keywords}
	target, body := rest.arg(0), rest.arg(1)
	var extra []value // options, apart from an argument that is the body
	if target.kind == kDict {
		extra, target = append(extra, target), target.fields.get("url")
	}
	takesBody := r.lang != JavaScript && r.lang != Perl || words.Has("post put patch", verb) && c.option("body json content").kind == kAbsent
	if !takesBody && body.kind != kUnknown {
		extra, body = append(extra, body), value{}
	}
	if third := rest.arg(2); r.lang == Ruby && third.kind == kDict {
		e.headers = r.headerLines(third)
	}
	options := call{args: append(extra, rest.arg(2)), keywords: c.keywords}

	e.url = r.text(target)
	if host := options.option("hostname host"); target.kind == kAbsent && host.kind != kAbsent {
		e.url = "https://" + r.address(host, options.option("port")) + r.text(options.option("path"))
	}
	if c.self.kind == kClient {
		if !strings.Contains(e.url, "://") && c.self.text != "" {
			e.url = strings.TrimSuffix(c.self.text, "/") + "/" + strings.TrimPrefix(e.url, "/")
		}
		e.headers += r.headerLines(c.self.fields.get("headers")) + r.header("Authorization", c.self.fields.get("auth"))
	}
	if query := options.option("params searchParams"); !query.isNothing() {
		e.url += "?" + r.derive(query).text
	}
	e.headers += r.headerLines(options.option("headers")) + r.header("Authorization", options.option("auth Authorization")) +
		r.header("Cookie", options.option("cookies"))
	for _, part := range [...]value{body.or(options.option("data body content Content form")), options.option("json"), options.option("files")} {
		if !part.isNothing() {
			e.body += r.text(part)
		}
	}
	if e.method == "" {
		e.method = r.text(options.option("method").or(str([...]string{"GET", "POST"}[oneIf(e.body != "")])))
	}
	e.method, e.url = strings.ToUpper(e.method), cmp.Or(e.url, mark.Unknown)
	return e
}

func (r *reader) header(name string, v value) string {
	if v.isNothing() {
		return ""
	}
	return name + ": " + r.text(v) + "\n"
}

func (r *reader) headerLines(headers value) string {
	if headers.isNothing() {
		return ""
	}
	if headers.kind != kDict {
		return r.text(headers) + "\n"
	}
	var lines []value
	for _, field := range headers.fields.slots {
		lines = append(lines, str(r.header(field.name, field.value)))
	}
	return r.join(lines, "") + headers.rest
}

func request(r *reader, c *call) value {
	e := r.describe(c)
	reply := r.replyOf(r.host.Request(e.method, e.url, e.headers, e.body))
	if c.self.kind == kClient {
		c.self.fields.put("reply", reply)
	}
	return reply
}

func requestText(r *reader, c *call) value { return str(request(r, c).stream.reply) }

func download(r *reader, c *call) value {
	reply := requestText(r, &call{args: []value{c.arg(0)}})
	to := c.arg(1)
	if to.isNothing() {
		to = tempPath(r, c)
	}
	r.write(to, reply.text, false)
	return listOf(to, anything())
}

// nodeRequest is http.request, whose body is written afterwards, and http.get. The callback gets the reply.
func nodeRequest(r *reader, c *call) value {
	e := r.describe(c)
	callback, hasCallback := c.callback()
	v := r.newStream(stream{owed: true})
	v.stream.send = func(body string) string {
		reply := r.host.Request(e.method, e.url, e.headers, e.body+body)
		if hasCallback {
			r.perhaps(func() value { return r.apply(callback, r.replyOf(reply)) })
		}
		return reply
	}
	if c.name == "get" {
		v.stream.finish()
	}
	return v
}

func (r *reader) address(host, port value) string {
	if host.kind == kList {
		host, port = r.index(host, number(0)), r.index(host, number(1))
	}
	if port.isNothing() {
		return r.text(host)
	}
	return r.text(host) + ":" + r.text(port)
}

func newSocket(r *reader, c *call) value {
	v := r.newStream(stream{})
	s := v.stream
	s.send = func(text string) string {
		if s.address == "" {
			return mark.Unknown
		}
		return r.host.Request([...]string{"GET", "POST"}[oneIf(text != "")], s.address, "", text)
	}
	if c.name == "socket" || c.name == "Socket" {
		return v
	}
	c.self = v
	return connectSocket(r, c)
}

func connectSocket(r *reader, c *call) value {
	host, port := c.option("host PeerAddr PeerHost").or(c.arg(0)), c.option("port PeerPort").or(c.arg(1))
	if r.lang == JavaScript && c.arg(0).kind != kDict {
		host, port = c.arg(1).or(str("localhost")), c.arg(0)
	}
	if s := c.self.stream; s.send != nil && s.path == "" {
		s.address, s.owed = r.address(host, port), true
		s.queue()
	}
	if callback, ok := c.callback(); ok {
		r.reference(callback) // it uses the socket, which the program does not hold yet
	}
	return c.self
}

func sendDatagram(r *reader, c *call) value {
	connectSocket(r, &call{self: c.self, args: c.from(1)})
	return closeStream(r, c)
}
