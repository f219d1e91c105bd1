package policy

import (
	"slices"
	"sort"
	"strings"

	fx "github.com/beamguard/beam/core/effects"
)

var kinds = []fx.Kind{fx.Run, fx.Fetch, fx.Read, fx.Write, fx.Delete, fx.Discard, fx.Reveal, fx.Send, fx.Execute, fx.Install,
	fx.Change, fx.Persist, fx.Weaken, fx.Tamper, fx.Define, fx.Unchecked}

// match reads a match. With builtinsOnly, the rules that it names must be built in.
func (r *reader) match(builtinsOnly bool) (match Match) {
	mistakes := r.mistakes
	for key := range r.object(matchKeys, 0) {
		c, before := Condition{Key: key}, r.mistakes
		r.strings(func(text string) {
			pattern := normalPattern(key, text)
			switch mistake := mistakeIn(key, pattern); {
			case mistake != "":
				r.wrong("%s %.80q %s", key, text, mistake)
			case key == byEffect && !slices.Contains(kinds, fx.Kind(pattern)):
				r.unknown(r.line(), "effect", text, texts(kinds))
			case key == byRule && builtinsOnly && !namesBuiltin(pattern):
				r.unknown(r.line(), "rule", text, BuiltinIDs())
			}
			c.Patterns = append(c.Patterns, pattern)
		})
		if len(c.Patterns) == 0 && r.mistakes == before {
			r.wrong("%s is an empty list, which matches nothing", key)
		}
		match = append(match, c)
	}
	sort.SliceStable(match, func(a, b int) bool {
		return slices.Index(matchKeys, match[a].Key) < slices.Index(matchKeys, match[b].Key)
	})
	switch {
	case r.mistakes > mistakes:
	case len(match) == 0:
		r.wrong(`this match is empty; to match every call, write "tool": "*"`)
	case match.has(byPath) && match.has(byHost):
		r.wrong("no one effect has both a path and a host; write a rule for each")
	}
	return match
}

// normalPattern gives a pattern the form in which it is compared.
func normalPattern(key, pattern string) string {
	switch key {
	case byPath, byProject:
		return strings.ReplaceAll(pattern, `\`, "/")
	case byCommand:
		return strings.Join(strings.Fields(pattern), " ")
	case byHost:
		pattern = strings.TrimSuffix(pattern, ".")
	}
	return strings.ToLower(pattern)
}

// mistakeIn says why a pattern would not match what its author meant it to, or returns "".
func mistakeIn(key, pattern string) string {
	isPath := key == byPath || key == byProject
	switch {
	case key == byCommand:
		if strings.Contains(pattern, " | ") || strings.Contains(pattern, " && ") {
			return "is more than one command; each is matched by itself"
		}
	case strings.ContainsAny(pattern, "?{}|^") || strings.HasPrefix(pattern, "!") || !isPath && strings.Contains(pattern, ","):
		return "has a sign that means nothing here; * is the only wildcard, a list gives a choice, and unless leaves something out"
	case isPath && (pattern[0] == '$' || pattern[0] == '%' || pattern[0] == '~' && !strings.HasPrefix(pattern+"/", "~/")):
		return "starts with a variable or a user's name; write ~/ for the home folder"
	case isPath && strings.Contains("/"+pattern+"/", "/../"):
		return "has .. in it; start it with ~/ or /"
	case key == byProject && pattern[0] != '~' && pattern[0] != '/' && pattern[0] != '*' && !strings.Contains(pattern, ":") && strings.Contains(strings.TrimSuffix(pattern, "/"), "/"):
		return "is relative; start it with ~/, / or **/"
	case key == byHost && (pattern == "" || pattern[0] == '.' || strings.ContainsAny(pattern, "/@ ") || strings.Count(pattern, ":") == 1):
		return "must be a host alone, such as example.com, with no scheme, port or path"
	case key == byProgram && strings.ContainsAny(pattern, `/\ `):
		return `must be a name alone, such as terraform; match its arguments with "command"`
	case key == byTool && strings.HasPrefix(pattern, "mcp__"):
		return `is one agent's spelling; give "server" and the tool's own name`
	}
	return ""
}
