package agents

import (
	"errors"
	"strings"

	"github.com/beamguard/beam/core/action"
)

// parsePatch reads the "*** Begin Patch" format. Agents differ in how much sloppiness they take, so it takes the most:
// whatever could be a header to one of them is a header here.
func parsePatch(text string) ([]action.Change, error) {
	var p patchReader
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		if !p.header(line) && len(p.changes) > 0 {
			p.body(line)
		}
	}
	p.endHunk()
	if len(p.changes) == 0 {
		return nil, errors.New("the patch names no file")
	}
	return p.changes, nil
}

type patchReader struct {
	changes []action.Change
	// before and after are the hunk so far.
	before, after strings.Builder
}

func (p *patchReader) last() *action.Change { return &p.changes[len(p.changes)-1] }

// header reads a line such as "*** Add File: a.txt", and reports whether it is one.
func (p *patchReader) header(line string) bool {
	rest, starred := strings.CutPrefix(strings.TrimSpace(line), "***")
	if !starred {
		return false
	}
	words, path, _ := strings.Cut(rest, ":")
	change := action.Change{Op: action.Update, Path: strings.TrimSpace(path)}
	switch strings.ToLower(strings.Join(strings.Fields(words), " ")) {
	case "begin patch", "end patch", "end of file":
		return true
	case "move to":
		if len(p.changes) > 0 {
			p.last().MoveTo = change.Path
		}
		return true
	case "add file":
		change.Op = action.Add
	case "delete file":
		change.Op = action.Delete
	case "move file": // Hermes writes "FROM -> TO".
		from, to, _ := strings.Cut(path, "->")
		change.Path, change.MoveTo = strings.TrimSpace(from), strings.TrimSpace(to)
	case "update file":
	default:
		return false
	}
	p.endHunk()
	p.changes = append(p.changes, change)
	return true
}

func (p *patchReader) body(line string) {
	switch {
	case strings.HasPrefix(line, "@@"):
		if p.last().Op == action.Update {
			p.endHunk()
		}
	case strings.HasPrefix(line, "+"):
		p.after.WriteString(line[1:] + "\n")
	case strings.HasPrefix(line, "-"):
		p.before.WriteString(line[1:] + "\n")
	default:
		line = strings.TrimPrefix(line, " ") + "\n"
		p.before.WriteString(line)
		p.after.WriteString(line)
	}
}

func (p *patchReader) endHunk() {
	before, after := p.before.String(), p.after.String()
	p.before.Reset()
	p.after.Reset()
	if before == after {
		return
	}
	switch change := p.last(); change.Op {
	case action.Add:
		change.Content = after
	case action.Update:
		change.Edits = append(change.Edits, action.Replacement{Old: before, New: after})
	}
}
