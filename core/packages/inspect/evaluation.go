package inspect

import (
	"bytes"

	"github.com/beamguard/beam/core/ascii"
	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/words"
)

// evaluation looks at where the text that is run comes from.
func (j *judging) evaluation(start, end int) {
	if j.data[start] != '.' && !j.runsText(start) {
		return
	}
	value := end
	for range 4 {
		value = j.skipBlanks(value)
		source := j.after(value, 400)
		name := source[:nameLength(source)]
		switch {
		case j.matches(&decodes, source):
			j.report(start, ruleDropper, finding.Critical, "Decodes hidden code and runs it")
			return
		case j.matches(&downloads, source):
			j.report(start, ruleRemoteCode, finding.Critical, "Downloads code and runs it")
			return
		case len(name) == 0:
			if next, ok := j.afterParameter(start, value); ok {
				value = next
				continue
			}
			j.command(start, source)
			return
		}
		if bytes.HasPrefix(source[len(name):], []byte("(")) && j.isDecoder(name, start) {
			j.report(start, ruleDropper, finding.Critical, "Decodes hidden code and runs it")
			return
		}
		if value = j.assignment(name, min(start, value)); value < 0 {
			break
		}
	}
	if earlier := j.before(start, 300); bytes.Contains(earlier, []byte("://")) && j.data[start+1] != 'x' && j.matches(&asksFixedAddress, earlier) {
		j.report(start, ruleRemoteCode, finding.Critical, "Downloads code and runs it")
	}
}

var decoderDefinition = expression{source: `(\w+) as (\w+)|(?:def|function) (\w+)\([\w, ]*\)\s*[:{]\s*return |(\w+) *= *(?:\(?\w+\)? *=>|lambda \w+:) *`}

// isDecoder reports whether a name was given to a function that decodes, or to one that only calls such a function.
func (j *judging) isDecoder(name []byte, before int) bool {
	earlier := j.before(before, 64<<10)
	j.budget -= len(earlier) / 64
	for _, start := range []string{" as " + string(name), "def " + string(name) + "(", "function " + string(name) + "(", " " + string(name) + " = "} {
		at := bytes.LastIndex(earlier, []byte(start))
		if at < 0 {
			continue
		}
		near := earlier[max(at-30, 0):min(at+400, len(earlier))]
		j.budget -= len(near) / 4
		for _, m := range decoderDefinition.get().FindAllSubmatchIndex(near, -1) {
			call, named := near[m[1]:], decoderDefinition.get().Expand(nil, []byte("$2$3$4"), near, m)
			if m[2] >= 0 {
				call = append(bytes.Clone(near[m[2]:m[3]]), '(')
			}
			if bytes.Equal(named, name) && decodes.in(call) {
				return true
			}
		}
	}
	return false
}

// runsText tells a call that runs text from a method of the same name, such as that of a regular expression.
func (j *judging) runsText(start int) bool {
	earlier := j.before(start, 40)
	if len(earlier) == 0 {
		return true
	}
	if last := earlier[len(earlier)-1]; last != '.' {
		return !isNameByte(last)
	}
	if rest := j.data[start:]; !bytes.HasPrefix(rest, []byte("exec(")) && !bytes.HasPrefix(rest, []byte("eval")) {
		return true
	}
	owner := bytes.TrimRight(earlier, `.)'"`)
	i := len(owner)
	for i > 0 && isNameByte(owner[i-1]) {
		i--
	}
	return words.Has("child_process childProcess cp global globalThis window builtins __builtins__", string(owner[i:]))
}

// afterParameter steps over a parameter's name in a call of Function, whose body comes last.
func (j *judging) afterParameter(start, at int) (int, bool) {
	rest := j.after(at, 40)
	if j.data[start] != 'F' || len(rest) == 0 {
		return 0, false
	}
	n := 1 + nameLength(rest[1:])
	return at + n + 2, bytes.HasPrefix(rest[n:], []byte{rest[0], ','})
}

// command judges a command line that is written out in the call that runs it.
func (j *judging) command(start int, line []byte) {
	line, _, _ = bytes.Cut(line, []byte("\n"))
	switch {
	case !bytes.Contains(line, []byte("|")) && !bytes.Contains(line, []byte("owers")):
	case j.matches(&decodesToShell, line):
		j.report(start, ruleDropper, finding.Critical, "Decodes hidden code and runs it")
	case !j.matches(&pipesToShell, line):
	case unsafeAddress.in(line):
		j.report(start, ruleRemoteCode, finding.Critical, "Downloads code and runs it")
	default:
		j.report(start, ruleRemoteCode, finding.High, "Can download a script and run it")
	}
}

// assignment returns where the value starts that a variable was last given before a place, or -1.
func (j *judging) assignment(name []byte, before int) int {
	// The payload itself may lie between the two. A short name is soon used again for something else, though.
	window := 64 << 10
	if len(name) < 3 && bytes.Count(j.before(before, 2000), []byte(";")) > 8 {
		window = 300
	}
	earlier := j.before(before, window)
	j.budget -= len(earlier) / 64
	for at := len(earlier); ; {
		if at = bytes.LastIndex(earlier[:at], name); at < 0 {
			return -1
		}
		rest := bytes.TrimLeft(earlier[at+len(name):], " ")
		if (at == 0 || !isNameByte(earlier[at-1]) && earlier[at-1] != '.') && len(rest) > 1 && rest[0] == '=' && rest[1] != '=' && rest[1] != '>' {
			return before - len(rest) + 1
		}
	}
}

func (j *judging) skipBlanks(at int) int {
	for at < len(j.data) && j.data[at] <= ' ' {
		at++
	}
	return at
}

func isNameByte(c byte) bool {
	return ascii.IsAlnum(c) || c == '_' || c == '$'
}

func nameLength(data []byte) int {
	n := 0
	for n < len(data) && isNameByte(data[n]) {
		n++
	}
	return n
}
