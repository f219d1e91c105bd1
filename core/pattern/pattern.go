// Package pattern finds rules, written as data, in untrusted text. The log monitor and the prompt-injection
// detector share it.
//
// One pass looks for every rule's keywords. A regular expression is compiled when its keywords first appear
// together, and reads only the text around them, so ordinary text meets none.
package pattern

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/finding"
)

const (
	version      = 1
	defaultReach = 80
	maxReach     = 1024
	maxGroups    = 4
)

// Rule is one thing to look for. docs/monitor-rules.md describes its fields.
type Rule struct {
	ID       string           `json:"id"`
	Title    string           `json:"title"`
	Severity finding.Severity `json:"severity"`
	// Signs are the ways to recognise it, and any one is enough. A rule with none is decided by code.
	Signs []*Sign `json:"signs"`
	// Match and Quiet are examples that must and must not be found.
	Match []string `json:"match"`
	Quiet []string `json:"quiet"`
}

// Sign is a regular expression and the keywords without which it cannot match. All are in lower case.
type Sign struct {
	// Keywords are groups. One keyword of each must appear.
	Keywords [][]string `json:"keywords"`
	// Pattern is the expression. A space in it also stands for a line break.
	Pattern string `json:"pattern"`
	// Unless discards a match in which it is found.
	Unless string `json:"unless"`
	// Reach is how far apart the keywords may be, and how far the pattern reads on each side of the last.
	Reach int `json:"reach"`

	once            sync.Once
	pattern, unless *regexp.Regexp
	err             error
}

// Parse reads a file of rules, each of which embeds Rule.
func Parse[R any](data []byte) ([]*R, error) {
	var file struct {
		Version int  `json:"version"`
		Rules   []*R `json:"rules"`
	}
	if err := json.Unmarshal(data, &file, json.RejectUnknownMembers(true)); err != nil {
		return nil, fmt.Errorf("read rules: %w", err)
	}
	if file.Version != version {
		return nil, fmt.Errorf("read rules: version %d is not %d", file.Version, version)
	}
	return file.Rules, nil
}

// Err compiles the sign, and says what is wrong with it.
func (s *Sign) Err() error {
	s.once.Do(func() {
		if len(s.Keywords) == 0 || len(s.Keywords) > maxGroups || s.Reach > maxReach {
			s.err = fmt.Errorf("a sign needs 1 to %d groups of keywords and a reach of at most %d", maxGroups, maxReach)
			return
		}
		if s.pattern, s.err = compile(s.Pattern); s.err == nil && s.Unless != "" {
			s.unless, s.err = compile(s.Unless)
		}
	})
	return s.err
}

func compile(expression string) (*regexp.Regexp, error) {
	return regexp.Compile(strings.ReplaceAll(expression, " ", `\s`))
}

// Distance is Reach, or its default.
func (s *Sign) Distance() int { return cmp.Or(s.Reach, defaultReach) }

// find returns the bounds of the first match in window, or nil.
func (s *Sign) find(window []byte) []int {
	if s.Err() != nil {
		return nil // The rules are built in, and a test compiles each.
	}
	if s.unless == nil {
		return s.pattern.FindIndex(window)
	}
	for _, at := range s.pattern.FindAllIndex(window, -1) {
		if !s.unless.Match(window[at[0]:at[1]]) {
			return at
		}
	}
	return nil
}
