package code

import (
	"encoding/base64"
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/words"
)

func stringMethod(name string) row {
	switch name {
	case "strip", "lstrip", "rstrip", "trim", "trimStart", "trimEnd", "chomp", "removeprefix", "removesuffix":
		return row{run: trim}
	case "lower", "toLowerCase", "downcase", "upper", "toUpperCase", "upcase":
		return row{run: changeCase}
	case "encode", "decode", "toString", "to_s", "to_sym", "quiet", "nothrow", "text":
		return row{run: receiver}
	case "split", "rsplit":
		return row{split, "sep maxsplit"}
	case "partition":
		return row{run: partition}
	case "splitlines", "lines":
		return row{run: splitLines}
	case "replace", "replaceAll", "gsub", "sub":
		return row{run: replace}
	case "startswith", "startsWith", "start_with?", "endswith", "endsWith", "end_with?":
		return row{run: hasAffix}
	case "includes", "include?":
		return row{run: receiverContains}
	case "slice", "substring":
		return row{run: sliceReceiver}
	case "match", "matchAll", "scan":
		return row{run: findPattern}
	case "join":
		return row{run: joinItems}
	case "format":
		return row{run: braceFormat}
	case "concat":
		return row{run: concatenate}
	}
	return row{}
}

func toText(r *reader, c *call) value {
	if v := c.arg(0); v.kind == kUnknown {
		return v
	}
	return str(r.text(c.arg(0)))
}

func toJSON(r *reader, c *call) value {
	var out strings.Builder
	c.called = true
	r.render(&out, c.arg(0), 0)
	return str(out.String())
}

func pattern(_ *reader, c *call) value { return value{kind: kPattern, text: c.arg(0).text} }

func concatenate(r *reader, c *call) value {
	return str(r.join(append([]value{c.self}, c.args...), ""))
}

func trim(r *reader, c *call) value {
	s, cut := c.self.text, c.arg(0).or(str(" \t\r\n"))
	switch {
	case !cut.isKnown():
		return r.derive(c.self)
	case c.name == "removeprefix":
		return str(strings.TrimPrefix(s, cut.text))
	case c.name == "removesuffix":
		return str(strings.TrimSuffix(s, cut.text))
	}
	if !words.Has("rstrip trimEnd chomp", c.name) {
		s = strings.TrimLeft(s, cut.text)
	}
	if !words.Has("lstrip trimStart", c.name) {
		s = strings.TrimRight(s, cut.text)
	}
	return str(s)
}

func changeCase(r *reader, c *call) value {
	switch {
	case c.self.kind == kUnknown:
		return r.derive(c.self)
	case words.Has("upper toUpperCase upcase", c.name):
		return str(strings.ToUpper(c.self.text))
	}
	return str(strings.ToLower(c.self.text))
}

// pieces makes a list of the parts of text. A mark may hide more separators, so their number is then not known.
func (r *reader) pieces(text string, parts []string) value {
	if onlyMarks(strings.TrimSpace(text)) || !r.spend(len(parts)*nodeWork) {
		return derived(text)
	}
	list := stringList(parts)
	list.loose = mark.In(text)
	return list
}

func split(r *reader, c *call) value {
	text, separator, limit := r.text(c.self), c.arg(0), -1
	if r.lang == Perl {
		text = r.text(c.arg(1).or(r.lookUpName("$_")))
	}
	if separator.kind == kPattern {
		if words.Has(`\n \r?\n`, separator.text) {
			separator = str("\n")
		} else if separator.text == "=" || separator.text == "," {
			separator.kind = kString
		}
	}
	if n, ok := c.arg(1).integer(); ok && r.lang != JavaScript {
		limit = n + oneIf(r.lang == Python && n >= 0)
	}
	switch {
	case separator.isNothing() && limit < 0:
		return r.pieces(text, strings.Fields(text))
	case !separator.isKnown() || limit == 0:
		return derived(text)
	case c.name == "rsplit" && limit > 0:
		i := strings.LastIndex(text, separator.text)
		if limit != 2 || i < 0 {
			return derived(text)
		}
		return r.pieces(text, []string{text[:i], text[i+len(separator.text):]})
	}
	return r.pieces(text, strings.SplitN(text, separator.text, limit))
}

func partition(r *reader, c *call) value {
	if !c.arg(0).isKnown() {
		return r.derive(c.self)
	}
	before, after, found := strings.Cut(c.self.text, c.arg(0).text)
	return r.pieces(c.self.text, []string{before, strings.Repeat(c.arg(0).text, oneIf(found)), after})
}

func splitLines(r *reader, c *call) value { return r.lines(r.text(c.self), c.name != "splitlines") }

func (r *reader) lines(text string, keepEnds bool) value {
	var lines []string
	for line := range strings.Lines(text) {
		if !keepEnds {
			line = strings.TrimRight(line, "\r\n")
		}
		lines = append(lines, line)
	}
	r.spend(len(text))
	return r.pieces(text, lines)
}

func replace(r *reader, c *call) value {
	text, old, with := c.self.text, c.arg(0), c.arg(1)
	if old.kind == kPattern {
		return substitute(r, &call{args: []value{old, with, c.self}})
	}
	if onlyMarks(text) || !old.isText() || !with.isText() || strings.Count(text, old.text)*len(with.text) > maxText {
		return r.derive(c.self, with)
	}
	times, limited := c.arg(2).integer()
	if c.name == "sub" || c.name == "replace" && r.lang == JavaScript {
		times = 1
	} else if !limited {
		times = -1
	}
	text = strings.Replace(text, old.text, with.text, times)
	r.spend(len(text))
	return str(text)
}

// substitute is re.sub. It follows only the pattern with which people hide the values of an env file.
func substitute(r *reader, c *call) value {
	with, text := c.arg(1), r.text(c.arg(2))
	hides := words.Has("=.* =.+ =(.*) =(.+)", strings.TrimSuffix(c.arg(0).text, "$"))
	if !hides || !with.isKnown() || strings.ContainsAny(with.text, `\$`) {
		return derived(text, r.text(with))
	}
	var parts []value
	for line := range strings.Lines(text) {
		if name, _, found := strings.Cut(line, "="); found {
			parts = append(parts, str(name), with, str(line[len(strings.TrimSuffix(line, "\n")):]))
		} else {
			parts = append(parts, str(line))
		}
	}
	return str(r.join(parts, ""))
}

// findPattern is re.match and its kin. A pattern such as ^(\w+)= picks out the names of an env file, not its values.
func findPattern(r *reader, c *call) value {
	pattern, text := c.arg(0), c.arg(1).or(c.self)
	anchored := strings.HasPrefix(pattern.text, "^") || c.name == "match" && r.lang == Python
	if anchored && strings.IndexByte(pattern.text, '=') == len(pattern.text)-1 && !strings.ContainsAny(pattern.text, ".|") {
		return anything()
	}
	return r.derive(text)
}

func hasAffix(r *reader, c *call) value {
	prefix := c.name[0] == 's'
	affixes := listOf(r.flatten(c.args)...)
	if r.isListed(c.self) {
		return r.nameTest(c.self, "*"[oneIf(prefix):], affixes, "*"[oneIf(!prefix):])
	}
	// Only the text before the first mark, or after the last, is known.
	known, has := c.self.text, strings.HasPrefix
	if i := mark.Index(known); i >= 0 && prefix {
		known = known[:i]
	} else if !prefix {
		has = strings.HasSuffix
		if i >= 0 {
			known = known[strings.LastIndexFunc(known, mark.Is)+len(mark.Unknown):]
		}
	}
	result := no
	for _, affix := range affixes.items {
		switch {
		case affix.isKnown() && has(known, affix.text):
			result = yes
		case !affix.isKnown() || known != c.self.text && has(affix.text, known):
			result = max(result, maybe)
		}
	}
	return result.value()
}

// formatText is sprintf.
func formatText(r *reader, c *call) value {
	return r.percentFormat(r.text(c.arg(0)), r.flatten(c.from(1)))
}

func (r *reader) percentFormat(format string, args []value) value {
	var parts []value
	for {
		before, spec, found := strings.Cut(format, "%")
		verb := strings.TrimLeft(spec, "0123456789.-+# ")
		if !found || verb == "" {
			break
		}
		parts, format = append(parts, str(before)), verb[oneIf(verb[0] < 0x80):]
		switch {
		case verb[0] == '%':
			parts = append(parts, str("%"))
		case len(args) == 0:
			parts = append(parts, anything())
		case verb[0] == '(':
			var name string
			name, format, _ = strings.Cut(format, ")")
			parts, format = append(parts, r.index(args[0], str(name))), strings.TrimPrefix(format, "s")
		default:
			parts, args = append(parts, args[0]), args[1:]
		}
	}
	if parts = append(parts, str(format)); len(args) > 0 && args[0].kind != kDict {
		parts = append(parts, r.derive(args...))
	}
	return r.distribute(parts, func(parts []value) value { return str(r.join(parts, "")) })
}

func braceFormat(r *reader, c *call) value {
	if onlyMarks(c.self.text) {
		return r.unknownCall(c)
	}
	var parts []value
	format, next := c.self.text, 0
	for {
		before, rest, found := strings.Cut(format, "{")
		parts = append(parts, str(strings.ReplaceAll(before, "}}", "}")))
		if !found {
			return str(r.join(parts, ""))
		}
		if strings.HasPrefix(rest, "{") {
			parts, format = append(parts, str("{")), rest[1:]
			continue
		}
		var name string
		name, format, _ = strings.Cut(rest, "}")
		if i := strings.IndexAny(name, ":!"); i >= 0 {
			name = name[:i]
		}
		v := c.keywords.get(name)
		if name == "" {
			v = c.arg(next)
			next++
		} else if i, err := strconv.ParseUint(name, 10, 16); err == nil {
			v = c.arg(int(i))
		}
		if v.kind == kAbsent {
			v = r.derive(c.args...)
		}
		parts = append(parts, v)
	}
}

// decoded returns the text that a constant stands for in some encoding.
func (r *reader) decoded(v value, decode func(string) ([]byte, error)) value {
	if v.isKnown() {
		if plain, err := decode(strings.TrimRight(v.text, "=\n")); err == nil {
			return str(mark.Scrub(string(plain)))
		}
	}
	return r.derive(v)
}

func fromBase64(r *reader, c *call) value {
	if strings.ContainsAny(c.arg(0).text, "-_") {
		return r.decoded(c.arg(0), base64.RawURLEncoding.DecodeString)
	}
	return r.decoded(c.arg(0), base64.RawStdEncoding.DecodeString)
}

func fromHex(r *reader, c *call) value { return r.decoded(c.arg(0), hex.DecodeString) }

// bufferFrom is Buffer.from. Bytes that are later encoded cannot be told from text, so only decoding is followed.
func bufferFrom(r *reader, c *call) value {
	switch c.arg(1).text {
	case "base64", "base64url":
		return fromBase64(r, c)
	case "hex":
		return fromHex(r, c)
	}
	return r.derive(c.arg(0))
}

func character(r *reader, c *call) value {
	var text []rune
	for _, arg := range c.args {
		code, ok := arg.integer()
		if !ok {
			return r.derive(c.args...)
		}
		text = append(text, rune(code))
	}
	return str(mark.Scrub(string(text)))
}

// shellWords quotes each value as one word of a shell command.
func (r *reader) shellWords(values []value) string {
	quoted := make([]value, len(values))
	for i, v := range values {
		quoted[i] = str(words.Quote(r.text(v)))
	}
	return r.join(quoted, " ")
}

func shellQuote(r *reader, c *call) value { return str(r.shellWords(r.flatten(c.args))) }

// shellSplit is shlex.split. Its result remembers the line, so that the host's own shell parser can split it.
func shellSplit(r *reader, c *call) value {
	line := r.text(c.arg(0))
	words := r.pieces(line, strings.Fields(line))
	if words.kind == kList && strings.ContainsAny(line, `"'\`) {
		words.text = line
	}
	return words
}
