package powershell

import (
	"regexp"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects/programs"
)

func selectString(c *call) {
	argv := []string{"grep", "-E", "-h"}
	for flag, on := range map[string]bool{"-i": !c.on("casesensitive"), "-F": c.on("simplematch"), "-q": c.on("quiet"), "-v": c.on("notmatch"), "-C1": c.on("context")} {
		if on {
			argv = append(argv, flag)
		}
	}
	slices.Sort(argv[1:])
	for _, pattern := range c.texts(items(c.get("pattern"))) {
		argv = append(argv, "-e", pattern)
	}
	// Files that come down the pipeline are searched, and anything else is the text to search.
	paths, text := c.filtered(), items(c.get("inputobject"))
	for _, v := range c.input {
		if file, ok := v.(item); ok {
			paths = append(paths, file.path)
		} else {
			text = append(text, v)
		}
	}
	result := c.Runner.Run(c.Process, append(append(argv, "--"), paths...), c.lines(text), c.captured)
	if c.on("quiet") {
		c.emit(fromTruth(result.Status))
		return
	}
	pattern := strings.Join(c.texts(items(c.get("pattern"))), "|")
	if c.on("simplematch") {
		pattern = regexp.QuoteMeta(pattern)
	}
	matcher := c.pattern(pattern)
	files := c.searched(paths, matcher)
	for _, line := range programs.Lines(result.Out) {
		c.emit(&foundLine{line, files, matcher})
	}
}

// foundLine is what Select-String puts out.
type foundLine struct {
	line string
	// files are those that it may be from.
	files value
	// matcher is nil if the pattern is not known.
	matcher *regexp.Regexp
}

// searched returns the paths in which a search may find something.
func (c *call) searched(paths []string, matcher *regexp.Regexp) value {
	list := values(paths)
	for i, path := range paths {
		if sets := c.Within(path, 0); len(sets) == 1 && matcher != nil && !c.on("notmatch") {
			sets[0].Holds = matcher.MatchString
			list[i] = c.Some(sets[0])
		}
	}
	return c.anyOf(list...)
}

func (sh *shell) foundMember(of *foundLine, name string) value {
	switch {
	case name == "path":
		return of.files
	case name == "filename" || name == "linenumber":
		return unknown
	case name == "line":
		return of.line
	case name == "matches" && of.matcher != nil && sh.exact(of.line):
		var groups array
		for _, group := range of.matcher.FindStringSubmatch(of.line) {
			groups = append(groups, table{"value": group})
		}
		return array{table{"value": of.matcher.FindString(of.line), "groups": groups}}
	}
	return sh.derived(of)
}
