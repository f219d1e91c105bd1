package programs

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/words"
)

const grepValued = "-e -f -m -A -B -C -d --regexp --file --max-count --include --exclude --exclude-dir --context"

// search is what grep and its kin have in common.
type search struct {
	patterns []string
	files    []string
	extended bool
	// recursive is true when folders are searched; skip then leaves paths out.
	recursive bool
	skip      func(path string, dir bool) bool
}

func (c *Call) newSearch() search {
	s := search{patterns: c.Values("-e --regexp"), files: c.Operands}
	if c.Has("-f --file") {
		s.patterns = append(s.patterns, mark.Unknown)
	} else if len(s.patterns) == 0 {
		s.patterns, s.files = []string{operand(c.Operands, 0)}, from(c.Operands, 1)
	}
	return s
}

func grep(c *Call) {
	s := c.newSearch()
	s.extended, s.recursive = c.Has("-E -P --extended-regexp --perl-regexp") || c.Program == "egrep", c.Has("-r -R --recursive")
	s.skip = func(path string, dir bool) bool {
		name := filepath.Base(path)
		if dir {
			return matchesAny(c.Values("--exclude-dir"), name)
		}
		return matchesAny(c.Values("--exclude"), name) || c.Has("--include") && !matchesAny(c.Values("--include"), name)
	}
	c.search(s)
}

func ripgrep(c *Call) {
	if c.Has("--files") {
		c.emit(c.Some(world.Selection{Root: c.Absolute(operand(c.Operands, 0))}) + "\n")
		return
	}
	s := c.newSearch()
	s.extended, s.recursive = true, len(s.files) > 0 || c.Stdin == ""
	unrestricted := len(c.Values("-u --unrestricted"))
	globs := c.Values("-g --glob --iglob")
	s.skip = func(path string, dir bool) bool {
		name := filepath.Base(path)
		wanted := slices.DeleteFunc(slices.Clone(globs), func(glob string) bool { return strings.HasPrefix(glob, "!") })
		switch {
		case matchesAny(globs, "!"+name) && !matchesAny(wanted, name):
			return true
		case !dir && (len(wanted) > 0 || c.Has("-t --type")):
			return !matchesAny(wanted, name)
		case name[0] == '.' && unrestricted < 2 && !c.Has("--hidden -."):
			return true
		}
		r := c.Assessor.Repo(filepath.Dir(path))
		return unrestricted == 0 && !c.Has("--no-ignore --no-ignore-vcs") && r != nil && r.Ignored(path, dir)
	}
	c.search(s)
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return world.Matches(strings.TrimPrefix(pattern, "**/"), name) })
}

func (c *Call) search(s search) {
	seeks := world.SeeksSecrets(strings.Join(s.patterns, " "))
	if len(s.files) == 0 && !s.recursive {
		findsProcesses(c) // It may be filtering ps.
	}
	if s.recursive && len(s.files) == 0 {
		s.files = []string{"."}
	}
	if c.Has("-l -L --files-with-matches --files-without-match") {
		for _, path := range s.files {
			c.emit(c.filesWithMatches(path, s) + "\n")
		}
		return
	}
	text, named := "", len(s.files) == 0
	if named {
		text = c.Stdin
	}
	for _, path := range s.files {
		if s.recursive && c.IsDir(path) || mark.In(path) || s.recursive && !c.Exists(path) {
			text += c.Search(path, searchLimit(s.patterns), s.skip)
		} else {
			text, named = text+c.read(path)+"\n", true
		}
	}
	if c.Has("-q -c --quiet --silent --count") {
		return
	}
	matcher := sync.OnceValue(func() *regexp.Regexp { return c.compileSearch(s) })
	if !c.exact(text) {
		c.emit(mark.Derived(c.Narrow(text, func(path string) bool {
			return matcher() == nil || matcher().MatchString("./"+c.Name(path)) != c.Has("-v --invert-match") || matcher().MatchString(c.Name(path))
		})))
		return
	}
	kept := c.matchingLines(text, matcher())
	for i, line := range kept {
		if !named && !c.Has("-h --no-filename") {
			kept[i] = c.SecretSource(line) + ":" + line
		}
	}
	switch {
	case matcher() == nil && (named || seeks), len(kept) > 0 && c.Has("-A -B -C --context"):
		c.emit(text)
	case len(kept) == 0 && named && seeks && !c.Has("-v -o") && (len(s.files) == 0 || !slices.ContainsFunc(s.files, c.Exists)):
		c.emit(mark.Derived(text)) // What Beam sees of the input may not be all of it.
	default:
		c.emitLines(kept)
	}
	if c.HasSecret(text) {
		c.emit(mark.Unknown)
	}
}

// searchLimit is how far a search is followed below the top level: only when it is for a secret's word, or for what
// looks like a variable of an env file.
func searchLimit(patterns []string) int {
	all := strings.Join(patterns, " ")
	if world.SeeksSecrets(all) || strings.Contains(all, "_") && all == strings.ToUpper(all) {
		return world.MaxSearched
	}
	return 0
}

// filesWithMatches returns what grep -l would list for one operand.
func (c *Call) filesWithMatches(path string, s search) string {
	if !c.IsDir(path) {
		return path
	}
	return c.Some(world.Selection{Root: path, Match: func(path string, dir bool) (bool, bool) {
		if dir || s.skip(path, false) {
			return false, dir && !s.skip(path, true)
		}
		return true, false
	}, Holds: c.holdsMatch(s)})
}

// holdsMatch returns the test of a file's text by which a search lists it.
func (c *Call) holdsMatch(s search) func(text string) bool {
	matcher := sync.OnceValue(func() *regexp.Regexp { return c.compileSearch(s) })
	return func(text string) bool {
		if (c.Has("-I") || c.Value("--binary-files") == "without-match" || c.Program == "rg") && strings.Contains(text, "\x00") {
			return false
		}
		return matcher() == nil || c.Has("-v -L --files-without-match") || matcher().MatchString(text)
	}
}

func (c *Call) matchingLines(text string, matcher *regexp.Regexp) []string {
	var kept []string
	for _, line := range Lines(text) {
		resolved := c.Real(line)
		switch {
		case matcher == nil:
		case c.HasSecret(line) && resolved == "": // A secret whose text is not known may match anything.
			kept = append(kept, line)
		case matcher.MatchString(resolved) == c.Has("-v --invert-match"):
		case !c.Has("-o --only-matching"):
			kept = append(kept, line)
		case slices.Equal(matcher.FindAllString(resolved, -1), matcher.FindAllString(line, -1)):
			kept = append(kept, matcher.FindAllString(line, -1)...)
		default:
			kept = append(kept, line)
		}
	}
	return kept
}

// compileSearch returns nil for a pattern that is not known or that Go cannot express.
func (c *Call) compileSearch(s search) *regexp.Regexp {
	alternatives := make([]string, len(s.patterns))
	for i, pattern := range s.patterns {
		if alternatives[i] = goRegexp(pattern, s.extended); c.Has("-F --fixed-strings") || c.Program == "fgrep" {
			alternatives[i] = regexp.QuoteMeta(pattern)
		}
	}
	expression := "(?:" + strings.Join(alternatives, "|") + ")"
	if c.Has("-w --word-regexp") {
		expression = `\b` + expression + `\b`
	}
	return compile(expression, c.Has("-i --ignore-case -S --smart-case"))
}

func compile(expression string, ignoreCase bool) *regexp.Regexp {
	const longest = 1024
	if mark.In(expression) || len(expression) > longest {
		return nil
	}
	if ignoreCase {
		expression = "(?i)" + expression
	}
	matcher, _ := regexp.Compile("(?m)" + expression)
	return matcher
}

// goRegexp rewrites a POSIX pattern for Go. In the basic syntax, a backslash makes ( ) { } | + ? special.
func goRegexp(pattern string, extended bool) string {
	var out strings.Builder
	for i := 0; i < len(pattern); i++ {
		escaped := pattern[i] == '\\' && i+1 < len(pattern)
		if escaped {
			i++
		}
		switch char := pattern[i : i+1]; {
		case escaped && words.Has("< >", char):
			out.WriteString(`\b`)
		case escaped != (!extended && words.Has("( ) { } | + ?", char)):
			out.WriteString(`\` + char)
		default:
			out.WriteString(char)
		}
	}
	return out.String()
}
