package policy

import (
	"fmt"
	"time"

	"github.com/beamguard/beam/core/secrets"
)

// File is what is in force of one policy file. What is wrong in it, or is not its layer's to say, is left out and told
// of in Problems.
type File struct {
	Layer      Layer        `json:"layer"`
	Origin     string       `json:"origin"`
	Message    string       `json:"message,omitempty"`
	HelpURL    string       `json:"helpUrl,omitempty"`
	Rules      []CustomRule `json:"rules,omitempty"`
	Exceptions []Exception  `json:"exceptions,omitempty"`
	// Off lists the ids of the built-in rules that are switched off.
	Off        []string   `json:"off,omitempty"`
	Detectors  []Detector `json:"detectors,omitempty"`
	Production []string   `json:"production,omitempty"`
	Problems   []Problem  `json:"problems,omitempty"`

	source Source
	// relaxes is true when the file may take the place of built-in rules.
	relaxes bool
}

// CustomRule is a rule in a file.
type CustomRule struct {
	ID       string    `json:"id"`
	Line     int       `json:"line"`
	Verdict  Verdict   `json:"verdict"`
	Reason   string    `json:"reason,omitempty"`
	Match    Match     `json:"match"`
	Unless   Match     `json:"unless,omitempty"`
	Examples []Example `json:"examples,omitempty"`

	scope scope
}

// Example is a call that a rule or a text that a detector should match, or should not.
type Example struct {
	Text    string `json:"text"`
	Line    int    `json:"line"`
	Matches bool   `json:"matches"`
}

// Exception turns what a built-in rule, or a rule of the same file, would stop into a line in the log.
type Exception struct {
	Line   int    `json:"line"`
	Match  Match  `json:"match"`
	Reason string `json:"reason"`
	// Expires is its last day, in UTC, as 2030-01-31.
	Expires string `json:"expires"`

	end time.Time
}

// Expired reports whether the exception's last day is over.
func (e Exception) Expired(now time.Time) bool { return !now.Before(e.end) }

// Detector is a custom secret detector.
type Detector struct {
	ID       string    `json:"id"`
	Line     int       `json:"line"`
	Keyword  string    `json:"keyword"`
	Pattern  string    `json:"pattern"`
	Examples []Example `json:"-"`

	custom secrets.Custom
}

// Problem is something wrong in a file.
type Problem struct {
	Origin  string `json:"origin"`
	Line    int    `json:"line,omitzero"`
	Message string `json:"message"`
	// Broken is true when what was lost might have stopped a call or hidden a secret.
	Broken bool `json:"broken"`
}

func (p Problem) String() string {
	if p.Line == 0 {
		return p.Origin + ": " + p.Message
	}
	return fmt.Sprintf("%s:%d: %s", p.Origin, p.Line, p.Message)
}

// owner names the file in a receipt.
func (f *File) owner() string {
	if f.Layer.isOrganisation() {
		return "Your organisation's policy"
	}
	return "The " + f.Layer.String() + "'s policy file"
}

// Qualify gives a rule the id that decisions have for it. A stranger's cannot pass for anyone else's.
func (f *File) Qualify(id string) string {
	if f.Layer.isStranger() {
		return f.Layer.String() + ":" + id
	}
	return id
}
