package policy

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	fx "github.com/beamguard/beam/core/effects"
)

// Sieves tell the analysis of one call which files the rules speak of, where it acts on a folder's files unnamed.
type Sieves struct {
	policy   *Policy
	call     Call
	matchers []*matcher
}

// pathPattern is a pattern with the matcher of its file. Its id is its part of a class.
type pathPattern struct {
	*matcher
	text, id string
}

// Sieves returns those for a call, of which only the project and the home count.
func (p *Policy) Sieves(call Call) *Sieves { return &Sieves{policy: p, call: call} }

// For returns the sieve for one kind of effect.
func (s *Sieves) For(kind fx.Kind) fx.Sieve {
	if s.matchers == nil {
		for _, f := range append(slices.Clip(s.policy.Files), bindingRules()) {
			m := newMatcher(f, s.call, nil)
			s.matchers = append(s.matchers, &m)
		}
	}
	var patterns []pathPattern
	for _, m := range s.matchers {
		for _, text := range m.pathsFor(kind) {
			patterns = append(patterns, pathPattern{m, text, strconv.Itoa(len(patterns)) + " "})
		}
	}
	return sieveOf(patterns)
}

// Unchecked returns an effect for each file whose patterns cost too much to try to the end.
func (s *Sieves) Unchecked() (list []fx.Effect) {
	for _, m := range s.matchers {
		if m.left < 0 {
			list = append(list, fx.Effect{Kind: fx.Unchecked, Text: "Not checked: " + strings.ToLower(m.owner()) + " has too many paths to try on this many files"})
		}
	}
	return list
}

// bindingRules names the project's own files as a rule would, so that policy.edit sees them go with others.
func bindingRules() *File {
	var paths []string
	for name := range strings.FieldsSeq(layerFiles) {
		paths = append(paths, "./beam."+name)
	}
	changes := []string{string(fx.Write), string(fx.Delete), string(fx.Discard)}
	return &File{Layer: Project, Rules: []CustomRule{{Verdict: Ask, Match: Match{{byEffect, changes}, {byPath, paths}}}}}
}

// pathsFor returns the patterns on which the file's verdict for a kind of effect on a path depends.
func (f *File) pathsFor(kind fx.Kind) (paths []string) {
	for _, r := range f.Rules {
		if r.Verdict != Allow && r.Match.has(byPath) && (!r.Match.has(byEffect) || slices.Contains(r.Match.patterns(byEffect), string(kind))) {
			paths = append(append(paths, r.Match.patterns(byPath)...), r.Unless.patterns(byPath)...)
		}
	}
	if len(paths) > 0 {
		for _, e := range f.Exceptions {
			paths = append(paths, e.Match.patterns(byPath)...)
		}
	}
	return paths
}

func sieveOf(patterns []pathPattern) fx.Sieve {
	if len(patterns) == 0 {
		return nil
	}
	return func(path string, generated bool) (class string, _ fx.Sieve) {
		var open []pathPattern
		for _, p := range patterns {
			switch {
			case p.covers(p.text, path, possibly, false):
				class += p.id
			case p.leadsInto(p.text, path, generated):
				open = append(open, p)
			}
		}
		return class, sieveOf(open)
	}
}

// leadsInto reports whether a pattern that has been tried could match something in a folder. A ** does not stand for
// a generated one.
func (m *matcher) leadsInto(pattern, dir string, generated bool) bool {
	return slices.ContainsFunc(m.globs[pattern], func(g glob) bool {
		start, _, deep := strings.Cut(g.text, "**")
		if deep && m.walk(start, m.fold(filepath.Dir(dir)), false) {
			return !generated
		}
		return m.walk(start, m.fold(dir), true)
	})
}
