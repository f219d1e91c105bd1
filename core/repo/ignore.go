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
