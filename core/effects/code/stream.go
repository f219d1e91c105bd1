package code

import (
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
)

// stream is an open file, a process, a socket or an HTTP exchange. What the program writes is gathered, so that the
// host hears of it once and whole.
type stream struct {
	r       *reader
	path    string                   // of a file
	address string                   // of a socket
	send    func(text string) string // delivers what was written and returns any reply; nil when read-only
	direct  bool                     // standard output, which gathers nothing
	owed    bool                     // send must be called even if nothing is written
	queued  bool
	written []byte
	reply   string
}

func (r *reader) newStream(s stream) value {
	v := newObject(kStream)
	s.r, v.stream = r, &s
	if s.owed {
		s.queue()
	}
	return v
}

func (r *reader) replyOf(text string) value { return r.newStream(stream{reply: text}) }

func (s *stream) queue() {
	if !s.queued {
		s.queued, s.r.unsent = true, append(s.r.unsent, s)
	}
}

func (s *stream) write(text string) {
	switch {
	case s.send == nil || !s.r.spend(len(text)):
	case s.direct:
		s.send(text)
	case len(s.written)+len(text) > maxText:
		s.written = []byte(mark.Derived(string(s.written), text))
		s.queue()
	default:
		s.written = append(s.written, text...)
		s.queue()
	}
}

func (s *stream) finish() {
	if s.owed || len(s.written) > 0 {
		text := string(s.written)
		s.owed, s.written = false, nil
		s.reply += s.send(text)
	}
}

// content returns all that can be read from s.
func (s *stream) content() string {
	if s.path == "" {
		s.finish()
	}
	return s.reply
}

// flush delivers what has been written to files, before something that could look at them.
func (r *reader) flush() {
	open := r.unsent[:0]
	for _, s := range r.unsent {
		if s.path != "" && len(s.written) > 0 {
			s.finish()
		}
		if s.queued = s.owed || len(s.written) > 0; s.queued {
			open = append(open, s)
		}
	}
	r.spend(len(r.unsent) * nodeWork)
	r.unsent = open
}

func (r *reader) open(path, mode string) value {
	mode, _, _ = strings.Cut(mode, ":")
	appending := strings.Contains(mode, "a")
	v := r.newStream(stream{path: path, owed: strings.ContainsAny(mode, "wxa")})
	s := v.stream
	if !s.owed {
		s.reply = r.read(str(path))
	}
	if s.owed || strings.Contains(mode, "+") {
		s.send = func(text string) string {
			r.host.Write(s.path, text, appending)
			appending = true
			return ""
		}
	}
	return v
}

func (r *reader) input() string {
	if r.stdin != nil {
		return r.stdin.content()
	}
	return r.host.Stdin()
}

func (r *reader) standardStream(output bool) value {
	if !output {
		return r.replyOf(r.input())
	}
	return r.newStream(stream{direct: true, send: func(text string) string {
		r.host.Print(text)
		return ""
	}})
}

func (r *reader) streamAttribute(of value, name string) value {
	switch name {
	case "stdin", "stdout", "buffer", "raw", "body", "readable", "writable":
		if of.stream.send != nil {
			return of
		}
		return str(of.stream.reply)
	case "text", "content", "data", "output":
		return str(of.stream.content())
	case "name", "path":
		if of.stream.path != "" {
			return str(of.stream.path)
		}
	}
	return anything() // a status, headers, or standard error, which the host does not model
}

func streamMethod(name string) row {
	switch name {
	case "write", "writelines", "writeFile", "appendFile", "send", "sendall", "<<", "print", "syswrite":
		return row{writeToStream, wholeArgs}
	case "puts", "printf":
		return row{show, wholeArgs}
	case "close", "end", "wait":
		return row{closeStream, wholeArgs}
	case "communicate":
		return row{communicate, "input"}
	case "read", "readFile", "recv", "text", "toString", "decode", "strip", "trim", "body", "content", "decoded_content", "getvalue":
		return row{readStream, wholeArgs}
	case "readline", "gets":
		return row{readLine, wholeArgs}
	case "readlines", "lines", "iter_lines", "splitlines":
		return row{readLines, wholeArgs}
	case "split":
		return row{run: split}
	case "connect":
		return row{run: connectSocket}
	case "sendto":
		return row{run: sendDatagram}
	case "path":
		return row{streamPath, wholeArgs}
	case "fileno", "makefile", "quiet", "nothrow", "flush", "seek", "setEncoding":
		return row{receiver, wholeArgs}
	case "truncate":
		return row{truncateStream, wholeArgs}
	case "code", "status", "is_success", "getcode", "raise_for_status", "poll":
		return row{revealsNothing, wholeArgs}
	}
	return row{}
}

func writeToStream(r *reader, c *call) value {
	c.self.stream.write(r.join(r.flatten([]value{c.arg(0)}), ""))
	return c.self
}

func closeStream(r *reader, c *call) value {
	writeToStream(r, c)
	c.self.stream.finish()
	return anything()
}

func truncateStream(_ *reader, c *call) value {
	if s := c.self.stream; s.send != nil && s.path != "" {
		s.owed = true
		s.queue()
	}
	return anything()
}

func communicate(r *reader, c *call) value {
	closeStream(r, c)
	return listOf(str(c.self.stream.reply), anything())
}

func streamPath(r *reader, c *call) value { return r.streamAttribute(c.self, "path") }
func readStream(_ *reader, c *call) value { return str(c.self.stream.content()) }
func readLine(r *reader, c *call) value   { return r.derive(str(r.text(c.self))) }
func readInput(r *reader, _ *call) value  { return derived(r.input()) }

func closeHandle(_ *reader, c *call) value {
	if handle := c.arg(0); handle.kind == kStream {
		handle.stream.finish()
	}
	return anything()
}

// pipe is source.pipe(destination), pipeline(source, ..., destination) and copyfileobj.
func pipe(r *reader, c *call) value {
	var text string
	var to value
	for _, stage := range append([]value{c.self}, c.args...) {
		if stage.kind == kStream && stage.stream.send != nil && text != "" {
			stage.stream.write(text)
			to = stage
		} else if stage.kind != kAbsent && stage.kind != kFunction {
			text += r.text(stage)
		}
	}
	return to.or(derived(text))
}

// show is print and its kin. It writes to its receiver, to a file given by keyword, or to the terminal.
func show(r *reader, c *call) value {
	args, separator, end := c.args, " ", "\n"
	if r.lang == Perl || r.lang == Ruby {
		if args, separator = r.flatten(args), ""; c.name == "puts" {
			separator = "\n"
		} else if c.name == "print" || c.name == "printf" {
			end = ""
		}
	}
	if r.lang == Perl && len(args) == 0 {
		args = []value{r.lookUpName("$_")}
	}
	if c.name == "printf" {
		args = []value{formatText(r, c)}
	}
	c.called = true
	text := r.join(args, r.text(c.keywords.get("sep").or(str(separator)))) + r.text(c.keywords.get("end").or(str(end)))
	for _, to := range c.keywords.get("file").or(c.self).options() {
		if to.kind == kStream {
			to.stream.write(text)
		} else if to.kind != kUnknown {
			r.host.Print(text)
		}
	}
	return none()
}

func logger(*reader, *call) value { return library("logging") }
