package browser

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/plain"
)

// approve puts each commit to the gate, and returns their tokens if it lets all through.
func (j *job) approve(s Step, c Command, r Result) (tokens []string, err error) {
	for _, commit := range r.Commits {
		if err := j.permit(s, commit.Origin); err != nil {
			return nil, err
		}
		if _, err := siteOf(commit.Action); err == nil {
			if err := j.permit(s, commit.Action); err != nil {
				return nil, err
			}
		}
		if err := j.ask(j.commitAction(s, c, cmp.Or(r.Tab, &Tab{}).URL, commit)); err != nil {
			return nil, err
		}
		tokens = append(tokens, commit.Token)
	}
	return tokens, nil
}

// commitAction spells out all that the person agrees to. An answer that is given later holds for just this text.
func (j *job) commitAction(s Step, c Command, page string, commit Commit) action.Action {
	scrub := j.scrubber()
	a := j.action(s, "on "+page)
	a.Page = &action.Page{Origin: commit.Origin, Commit: string(cmp.Or(commit.Kind, Submits)), Label: scrub.text(commit.Label)}
	var lines []string
	if commit.Action != "" {
		lines = append(lines, strings.TrimSpace(word(commit.Method, idLength)+" "+word(scrub.text(commit.Action), MaxPayload)))
	}
	if commit.Question != "" {
		lines = append(lines, "Says yes to "+quote(scrub.text(commit.Question), MaxPayload))
	}
	if c.File != nil && !commit.Held {
		a.Path, a.Page.Commit, a.Page.Label = s.File, string(Uploads), c.File.Name
		if a.Page.Typed = textOf(c.File.Data); s.File != "" {
			a.Page.Label = filepath.Base(s.File) // The page may be told any name.
		}
		lines = append(lines, fmt.Sprintf("%s: %d bytes, SHA-256 %.8x", plain.Line(scrub.text(s.File+s.URL)), len(c.File.Data), sha256.Sum256(c.File.Data)))
	}
	changes := slices.Clone(commit.Changes)
	scrub.changes(changes)
	for _, change := range changes {
		name := cmp.Or(change.Name, change.Target, "a field with no name")
		a.Page.Changed = append(a.Page.Changed, name)
		whole := style{valueLength: MaxPayload}
		lines = append(lines, plain.Line(name)+": "+style{}.value(change.Old, change.Masked, false)+" → "+whole.value(change.New, change.Masked, false))
	}
	a.Command = strings.Join(append([]string{a.Command}, lines...), "\n")
	return a
}
