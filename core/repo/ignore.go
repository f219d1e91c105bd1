package repo

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/platform/files"
)

// pattern is one line of an ignore file.
type pattern struct {
	name    string   // for a pattern that matches a base name at any depth
	path    []string // otherwise its components
	negated bool
	dirOnly bool
}

// Ignored reports whether ignore rules cover an absolute path or a folder above it, tracked or not.
func (r *Repo) Ignored(path string, dir bool) bool {
	// The rules need no index, which is slow to read in a large repository.
	if r.unindexed == nil {
		r.unindexed = map[string]*Folder{}
	}
	parent, err := r.folderIn(&index{ignoreCase: r.enabled("core.ignoreCase")}, r.unindexed, filepath.Dir(path))
	return err == nil && parent.Ignores(filepath.Base(path), dir)
}

// Ignores reports whether ignore rules cover an entry of the folder, tracked or not.
func (f *Folder) Ignores(name string, dir bool) bool {
	if f.Ignored() {
		return true // No rule can bring back what is in an ignored folder.
	}
	var room [16]string
	path := append(append(room[:0], f.parts...), f.index.fold(name))
	for at := f; at != nil; at = at.parent {
		patterns, _ := at.patterns.get(at.loadPatterns)
		for _, p := range slices.Backward(patterns) {
			if p.matches(path[len(at.parts):], dir) {
				return !p.negated
			}
		}
	}
	return false
}

// Ignored reports whether ignore rules cover the folder itself.
func (f *Folder) Ignored() bool {
	ignored, _ := f.ignored.get(func() (bool, error) {
		return f.parent != nil && f.parent.Ignores(f.parts[len(f.parts)-1], true), nil
	})
	return ignored
}

// loadPatterns returns the folder's own rules, weakest first. Like git, it passes over a file that it cannot read,
// which leaves files untracked rather than ignored.
func (f *Folder) loadPatterns() ([]pattern, error) {
	var sources []string
	if f.parent == nil {
		global := f.repo.expandHome(f.repo.Config("core.excludesFile"))
		if global == "" {
			global = filepath.Join(f.repo.home, ".config", "git", "ignore")
		}
		sources = []string{absolute(f.Path, global), filepath.Join(f.repo.CommonDir, "info", "exclude")}
	}
	own := filepath.Join(f.Path, ".gitignore")
	if stat, err := files.Lstat(own); err == nil && stat.Regular { // git follows no symlink here
		sources = append(sources, own)
	}
	var patterns []pattern
	for _, source := range sources {
		if text, err := readText(source); err == nil {
			patterns = parseIgnore(patterns, f.index.fold(text))
		}
	}
	return patterns, nil
}

func parseIgnore(patterns []pattern, text string) []pattern {
	for line := range strings.Lines(text) {
		line = trimUnescapedSpace(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
		if line == "" || line[0] == '#' {
			continue
		}
		var p pattern
		line, p.negated = strings.CutPrefix(line, "!")
		line, p.dirOnly = strings.CutSuffix(line, "/")
		if strings.Contains(line, "/") {
			p.path = strings.Split(strings.TrimPrefix(line, "/"), "/")
		} else {
			p.name = line
		}
		patterns = append(patterns, p)
	}
	return patterns
}

func trimUnescapedSpace(line string) string {
	trimmed := strings.TrimRight(line, " ")
	if backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`)); backslashes%2 == 1 && trimmed != line {
		return line[:len(trimmed)+1]
	}
	return trimmed
}

func (p pattern) matches(path []string, dir bool) bool {
	switch {
	case p.dirOnly && !dir:
		return false
	case p.path == nil:
		return matchName(p.name, path[len(path)-1])
	}
	return matchPath(p.path, path)
}

// matchPath matches components, where "**" stands for any number of them, or at the end for at least one. Going back
// only to the latest star keeps this and matchName from taking exponential time.
func matchPath(glob, path []string) bool {
	g, star, resume := 0, -1, 0
	for p := 0; p < len(path); {
		switch {
		case g < len(glob) && len(glob[g]) > 1 && strings.Trim(glob[g], "*") == "":
			if g++; g == len(glob) {
				return true
			}
			star, resume = g, p
		case g < len(glob) && matchName(glob[g], path[p]):
			g, p = g+1, p+1
		case star >= 0:
			resume++
			g, p = star, resume
		default:
			return false
		}
	}
	return g == len(glob)
}

func matchName(glob, name string) bool {
	g, star, resume := 0, -1, 0
	for n := 0; n < len(name); {
		if g < len(glob) && glob[g] == '*' {
			g++
			star, resume = g, n
		} else if width := matchByte(glob[g:], name[n]); width > 0 {
			g, n = g+width, n+1
		} else if star >= 0 {
			resume++
			g, n = star, resume
		} else {
			return false
		}
	}
	return strings.TrimLeft(glob[g:], "*") == ""
}

// matchByte returns the length of the element that starts glob if it matches c, or else 0.
func matchByte(glob string, c byte) int {
	switch {
	case glob == "":
	case glob[0] == '[':
		return matchSet(glob, c)
	case glob[0] == '\\':
		if len(glob) > 1 && glob[1] == c {
			return 2
		}
	case glob[0] == '?' || glob[0] == c:
		return 1
	}
	return 0
}

func matchSet(glob string, c byte) int {
	i, found := 1, false
	negated := i < len(glob) && (glob[i] == '!' || glob[i] == '^')
	if negated {
		i++
	}
	next := func() byte {
		if glob[i] == '\\' && i+1 < len(glob) {
			i++
		}
		i++
		return glob[i-1]
	}
	for first := i; i < len(glob); {
		if glob[i] == ']' && i > first {
			if found == negated {
				return 0
			}
			return i + 1
		}
		if ranges, width := namedClass(glob[i:]); width > 0 {
			for ; ranges != ""; ranges = ranges[2:] {
				found = found || ranges[0] <= c && c <= ranges[1]
			}
			i += width
			continue
		}
		low := next()
		high := low
		if i+1 < len(glob) && glob[i] == '-' && glob[i+1] != ']' {
			i++
			high = next()
		}
		found = found || c == low || low <= c && c <= high
	}
	return 0
}

// Each class is followed by its ranges, as pairs of bytes.
var classes = [...][2]string{
	{"[:alnum:]", "09AZaz"}, {"[:alpha:]", "AZaz"}, {"[:blank:]", "  \t\t"}, {"[:cntrl:]", "\x00\x1f\x7f\x7f"},
	{"[:digit:]", "09"}, {"[:graph:]", "!~"}, {"[:lower:]", "az"}, {"[:print:]", " ~"},
	{"[:punct:]", "!/:@[`{~"}, {"[:space:]", "  \t\r"}, {"[:upper:]", "AZ"}, {"[:xdigit:]", "09AFaf"},
}

func namedClass(glob string) (ranges string, width int) {
	for _, class := range classes {
		if strings.HasPrefix(glob, class[0]) {
			return class[1], len(class[0])
		}
	}
	return "", 0
}
