package policy

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/spelling"
)

// glob is a path pattern in lower case, with forward slashes and none at either end.
type glob struct {
	text string
	// floats is true for one that may begin at any depth.
	floats bool
	// linked is true for where a pattern's links lead.
	linked bool
}

// covers reports whether a file is, or is below, what a pattern names. With whole, the file is a folder that goes
// with all that is in it, so it possibly matches if the pattern leads through it.
func (m *matcher) covers(pattern, file string, c certainty, whole bool) bool {
	globs, known := m.globs[pattern]
	if !known {
		globs = m.expand(pattern)
		m.globs[pattern] = globs
	}
	for _, g := range globs {
		name := file
		// The names of the folders above the project say nothing about what is in it.
		if g.floats && file != m.call.Project && places.Within(file, m.call.Project) {
			name = file[len(m.call.Project):]
		}
		// An agent can make a link, so none is followed to relax a rule.
		if (c == possibly || !g.linked) && m.walk(g.text, m.fold(name), whole && c == possibly && !g.floats) {
			return true
		}
	}
	return false
}

// fold remembers the last path, since each is tried against many patterns in a row.
func (m *matcher) fold(path string) string {
	if path != m.lastPath {
		m.lastPath, m.lastFolded = path, strings.ToLower(strings.Trim(filepath.ToSlash(path), "/"))
	}
	return m.lastFolded
}

func (m *matcher) expand(pattern string) []glob {
	base, rest := m.call.Project, strings.TrimPrefix(pattern+"/", "./")
	switch first, below, _ := strings.Cut(pattern, "/"); {
	case first == "~":
		if base, rest = m.call.Home, below; base == "" {
			return nil
		}
	case spelling.IsAbs(pattern):
		native := spelling.Native(pattern, m.call.Home)
		base = filepath.VolumeName(native) + string(filepath.Separator)
		rest = filepath.ToSlash(strings.TrimPrefix(native, base))
	case base == "" && first == ".":
		return nil
	case base == "" || first == "**" || below == "" && first != ".":
		return []glob{{text: m.fold("**/" + rest), floats: true}}
	}
	globs := []glob{{text: m.fold(filepath.Join(base, rest))}}
	// A stranger's pattern could name a path that hangs whoever looks at it.
	if !m.Layer.isStranger() {
		if linked := followLinks(base, rest); linked != "" {
			globs = append(globs, glob{text: m.fold(linked), linked: true})
		}
	}
	return globs
}

// followLinks returns where a pattern leads if it goes through a link before its first wildcard, and otherwise "".
// Effects have real paths, so /etc/hosts is /private/etc/hosts on macOS.
func followLinks(dir, rest string) string {
	for rest != "" {
		var name string
		if name, rest, _ = strings.Cut(rest, "/"); strings.Contains(name, "*") {
			break
		}
		dir = filepath.Join(dir, name)
		info, err := os.Lstat(dir)
		if err != nil {
			break
		}
		if info.Mode()&os.ModeSymlink != 0 {
			return files.RealPath(filepath.Join(dir, rest))
		}
	}
	return ""
}

// walk matches a pattern name by name, and goes back only to the latest **, so that it takes at most the product of
// the two lengths. With through, it is enough that the path is the start of the pattern.
func (m *matcher) walk(pattern, path string, through bool) bool {
	var afterStars, skipTo string
	stars := false
	for pattern != "" {
		want, restOfPattern, _ := strings.Cut(pattern, "/")
		name, restOfPath, _ := strings.Cut(path, "/")
		switch {
		case path == "" && through && !stars:
			return true
		case want == "**":
			stars, afterStars, skipTo, pattern = true, restOfPattern, path, restOfPattern
		case path != "" && m.like(want, name):
			pattern, path = restOfPattern, restOfPath
		case stars && skipTo != "" && m.spend(0):
			_, skipTo, _ = strings.Cut(skipTo, "/")
			pattern, path = afterStars, skipTo
		default:
			return false
		}
	}
	return true
}
