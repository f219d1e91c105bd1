package policy

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/secrets"
	"github.com/beamguard/beam/core/words"
)

const (
	// MaxSize bounds a policy file.
	MaxSize = 1 << 20

	// A stranger's file has tighter bounds.
	strangerSize   = 128 << 10
	strangerNames  = 32
	strangerReason = 200
)

// The keys of each object, with the required ones first.
var (
	fileKeys      = []string{"version", "rules", "exceptions", "off", "detectors", "production", "message", "helpUrl", "$schema"}
	ruleKeys      = []string{"id", "verdict", "match", "unless", "reason", "examples"}
	exceptionKeys = []string{"match", "reason", "expires"}
	detectorKeys  = []string{"id", "keyword", "pattern", "examples"}
	exampleKeys   = []string{"matches", "misses"}
)

// parse reads a file. An entry with a mistake in it is left out whole, so that it never covers more than was meant.
func parse(source Source, mayRelax bool) *File {
	f := &File{Layer: source.Layer, Origin: source.Origin, source: source}
	limit := MaxSize
	if f.Layer.isStranger() {
		limit = strangerSize
	}
	r := newReader(f, source.Data[:min(len(source.Data), limit)])
	switch content := strings.TrimSpace(r.text); {
	case source.Err != nil:
		err := source.Err
		if path, ok := errors.AsType[*fs.PathError](err); ok {
			err = path.Err
		}
		r.wrongAt(0, "it cannot be used: %v", err)
	case len(source.Data) > limit:
		r.wrongAt(0, "it is larger than %d KB", limit>>10)
	case strings.Contains(content, "\x00"):
		r.wrongAt(0, "it is not UTF-8 text; save it as UTF-8")
	case len(content) > 0:
		r.file(mayRelax)
	case f.Layer.isOrganisation(): // A person may start with an empty file, but this one was more likely cut short.
		r.wrongAt(0, `it is empty; a policy with no rules is {"version": 1}`)
	}
	// What was lost may have narrowed what is left, so a broken file relaxes nothing.
	if f.relaxes = mayRelax && !slices.ContainsFunc(f.Problems, func(p Problem) bool { return p.Broken }); !f.relaxes {
		f.Off = nil
	}
	return f
}

func (r *reader) file(mayRelax bool) {
	// Room for the rules is made once: growing it would be much of the cost of a long file.
	count := strings.Count(r.text, `"verdict"`)
	ids := make(map[string]bool, count)
	r.Rules = slices.Grow(r.Rules, count)
	for key := range r.object(fileKeys, 0) {
		r.guards = !words.Has("exceptions off message helpUrl $schema", key)
		switch {
		case key == "version":
			r.version()
		case key == "rules":
			r.list(func() { r.rule(ids, mayRelax) })
		case key == "exceptions":
			r.list(r.exception)
		case key == "production":
			r.strings(r.production)
		case key == "$schema":
			r.value()
		case (key == "message" || key == "helpUrl") && !r.Layer.isOrganisation():
			r.ignore(r.line(), "only the organisation's policy has a "+key+"; give a rule a reason instead")
			r.value()
		case key == "message":
			r.Message = r.string()
		case key == "helpUrl":
			if r.HelpURL = r.string(); r.HelpURL != "" && (!words.Match("https://* http://* mailto:*", r.HelpURL) || strings.Contains(r.HelpURL, " ")) {
				r.HelpURL = ""
				r.wrong("helpUrl must be one address that starts with https://, http:// or mailto:")
			}
		case key == "off" && !mayRelax:
			r.ignore(r.line(), r.mayNot("switch a rule off"))
			r.value()
		case key == "off":
			r.strings(r.off)
		case !mayRelax && !r.Layer.isOrganisation():
			r.ignore(r.line(), r.mayNot("have detectors, which could hide a part of a call"))
			r.value()
		default:
			r.list(r.detector)
		}
		r.guards = true
	}
	if strings.TrimSpace(r.text[r.offset:]) != "" {
		r.wrong("there is text after the closing bracket")
	}
	r.guards = false
	r.Exceptions = slices.DeleteFunc(r.Exceptions, func(e Exception) bool { return !r.mayExcuse(e, mayRelax) })
}

// ignore tells of something that is left out with no loss of protection.
func (r *reader) ignore(line int, message string) {
	guards := r.guards
	r.guards = false
	r.wrongAt(line, "%s", message)
	r.guards = guards
}

func (r *reader) mayNot(what string) string {
	if r.Layer.isStranger() {
		return "a " + r.Layer.String() + "'s policy may only tighten, so it cannot " + what + "; move this to the user's or the organisation's"
	}
	return "the organisation does not let a " + r.Layer.String() + "'s policy " + what + " (policy.userMayRelax)"
}

func (r *reader) version() {
	if text := strings.Trim(r.value(), `"`); text != "1" && text != "1.0" {
		r.wrong("this Beam reads version 1, not %.20s; update Beam", text)
	}
}

func (r *reader) rule(ids map[string]bool, mayRelax bool) {
	var rule CustomRule
	mistakes, problems := r.mistakes, len(r.Problems)
	for key := range r.object(ruleKeys, 3) {
		switch key {
		case "id":
			rule.ID, rule.Line = r.id(), r.line()
			if isBuiltin(rule.ID) || rule.ID == BrokenRule || rule.ID != "" && ids[rule.ID] {
				r.wrong("another rule has the id %q; to change a built-in rule, name it in match", rule.ID)
			}
			ids[rule.ID] = true
		case "verdict":
			rule.Verdict = r.verdict()
		case "match":
			rule.Match = r.match(true)
		case "unless":
			rule.Unless = r.match(true)
		case "reason":
			if rule.Reason = r.string(); r.Layer.isStranger() {
				rule.Reason = plain.Shorten(rule.Reason, strangerReason)
			}
		case "examples":
			rule.Examples = r.examples()
		}
	}
	switch rule.scope = rule.Match.scope(); {
	case r.ended, r.mistakes > mistakes:
	case rule.Unless.scope() > rule.scope:
		r.wrongAt(rule.Line, `unless asks about something that match does not; add its key to match, as in "host": "*"`)
	case rule.Verdict == Allow && !mayRelax:
		r.ignore(rule.Line, r.mayNot("allow"))
	case rule.Verdict == Allow && !rule.Match.has(byRule):
		r.ignore(rule.Line, `an allow rule must name the built-in rules that it relaxes, as in "rule": "outside.write"; to narrow a rule of this file, give that one an unless`)
	default:
		r.Rules = append(r.Rules, rule)
	}
	if rule.Verdict == Allow && !r.ended { // Its loss lets nothing through.
		for i := range r.Problems[problems:] {
			r.Problems[problems+i].Broken = false
		}
	}
}

func (r *reader) id() string {
	id := strings.ToLower(r.string())
	foreign := func(c rune) bool {
		return (c < 'a' || c > 'z') && (c < '0' || c > '9') && c != '-' && c != '_' && c != '.'
	}
	if len(id) > 64 || strings.ContainsFunc(id, foreign) {
		r.wrong("an id has at most 64 letters, digits, dots, dashes and underscores, unlike %.80q", id)
	}
	return id
}

func (r *reader) verdict() Verdict {
	verdict := Verdict(strings.ToLower(r.string()))
	if verdict != "" && !slices.Contains(Verdicts, verdict) {
		r.unknown(r.line(), "verdict", string(verdict), texts(Verdicts))
	}
	return verdict
}

func (r *reader) examples() (list []Example) {
	for key := range r.object(exampleKeys, 0) {
		r.strings(func(text string) { list = append(list, Example{text, r.line(), key == "matches"}) })
	}
	return list
}

func (r *reader) exception() {
	var e Exception
	mistakes := r.mistakes
	for key := range r.object(exceptionKeys, 3) {
		switch key {
		case "match":
			e.Line = r.line()
			e.Match = r.match(false)
		case "reason":
			e.Reason = r.string()
		case "expires":
			e.Expires = r.string()
			day, err := time.Parse(time.DateOnly, e.Expires)
			if e.end = day.AddDate(0, 0, 1); err != nil && e.Expires != "" {
				r.wrong("expires must be a day, written as 2030-01-31, not %.40q", e.Expires)
			}
		}
	}
	if r.mistakes == mistakes && !r.ended {
		r.Exceptions = append(r.Exceptions, e)
	}
}

// mayExcuse checks the rules that an exception names, which may come after it in the file.
func (r *reader) mayExcuse(e Exception, mayRelax bool) bool {
	mistakes := r.mistakes
	if !e.Match.has(byRule) {
		r.wrongAt(e.Line, `an exception must name its rule, as in "rule": "outside.write"`)
	}
	for _, pattern := range e.Match.patterns(byRule) {
		switch {
		case slices.ContainsFunc(r.Rules, func(rule CustomRule) bool { return words.Like(pattern, rule.ID) }):
		case !namesBuiltin(pattern):
			ids := BuiltinIDs()
			for _, rule := range r.Rules {
				ids = append(ids, rule.ID)
			}
			r.unknown(e.Line, "rule", pattern, ids)
		case !mayRelax:
			r.ignore(e.Line, r.mayNot("make an exception to a built-in rule"))
		}
		if r.mistakes > mistakes {
			break
		}
	}
	return r.mistakes == mistakes
}

func (r *reader) off(id string) {
	if id = strings.ToLower(id); isBuiltin(id) {
		r.Off = append(r.Off, id)
	} else {
		r.unknown(r.line(), "rule", id, BuiltinIDs())
	}
}

func (r *reader) production(name string) {
	switch {
	case strings.ContainsAny(name, nameSeparators):
		r.wrong("%.60q is more than one name; give the host, context or folder alone, with * for any text", name)
	case r.Layer.isStranger() && (len(r.Production) == strangerNames || len(name) > strangerReason):
		r.wrong("a %s's policy has at most %d short production names", r.Layer, strangerNames)
	default:
		r.Production = append(r.Production, strings.ToLower(name))
	}
}

func (r *reader) detector() {
	var d Detector
	mistakes := r.mistakes
	for key := range r.object(detectorKeys, 3) {
		switch key {
		case "id":
			// The id goes into a mask, which has no dots.
			d.ID, d.Line = strings.ReplaceAll(r.id(), ".", "-"), r.line()
		case "keyword":
			if d.Keyword = r.string(); d.Keyword != "" && len(d.Keyword) < 3 || strings.Contains(d.Keyword, "\n") {
				r.wrong("a keyword is at least 3 characters on one line")
			}
		case "pattern":
			d.Pattern = r.string()
		case "examples":
			d.Examples = r.examples()
		}
	}
	if r.mistakes == mistakes && !r.ended {
		d.custom = secrets.NewCustom(d.ID, d.Keyword, d.Pattern)
		r.Detectors = append(r.Detectors, d)
	}
}

func texts[T ~string](list []T) []string {
	out := make([]string, len(list))
	for i, item := range list {
		out[i] = string(item)
	}
	return out
}
