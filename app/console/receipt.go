package console

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/beamguard/beam/app/wording"
	"github.com/beamguard/beam/core/amount"
	"github.com/beamguard/beam/core/notebook"
)

// This file words all that is said to have happened. Each sentence is made from what a change returned or what was read
// back after it, never from what was asked for.

func (s *Session) receipt(format string, args ...any) { s.say(Receipt, fmt.Sprintf(format, args...)) }

func whereIs(task notebook.Item) string {
	return fmt.Sprintf(`"%s" → %s (project: %s)`, task.Text, task.List, task.Project)
}

func (s *Session) tellAdded(it notebook.Item) {
	switch {
	case it.Link != "":
		s.receipt("#%d Added: %s, from %s", it.Number, whereIs(it), shortID(it.Link))
	case it.Kind == notebook.Task:
		s.receipt("#%d Added: %s", it.Number, whereIs(it))
	case it.Path != "":
		s.receipt("Added %s: %s", title(it), wording.ShortPath(it.Path))
	default:
		s.receipt("Added %s.", title(it))
	}
	s.tellMasked(it)
}

func (s *Session) tellMasked(it notebook.Item) {
	if strings.Contains(it.Text, "[redacted:") {
		s.receipt("A secret in it is masked: Beam stores none.")
	}
}

func (s *Session) tellUpdated(before, after []notebook.Item) {
	for i, it := range after {
		switch old := before[i]; {
		case it == old:
			s.receipt("No change to %s.", title(it))
		case it.Name != old.Name:
			s.receipt(`Renamed %s to "%s".`, title(old), it.Name)
		case it.Kind != notebook.Task:
			s.receipt("Replaced the text of %s.", title(it))
			s.tellMasked(it)
		case it.Text != old.Text:
			s.receipt(`#%d Edited: %s; it was "%s"`, it.Number, whereIs(it), old.Text)
		case it.Done.Equal(old.Done):
			s.receipt("#%d Moved: %s", it.Number, whereIs(it))
		case it.Done.IsZero():
			s.receipt(`#%d Reopened: "%s"`, it.Number, it.Text)
		default:
			s.receipt(`#%d Done: "%s"`, it.Number, it.Text)
		}
	}
}

func (s *Session) tellDeleted(items []notebook.Item) { s.receipt("Deleted %s.", describe(items)) }

func (s *Session) tellExported(path string, items int, size int64) {
	s.receipt("Exported %s to %s (%s).", english.Plural(items, "item", ""), wording.ShortPath(path), amount.Size(size))
}

func (s *Session) tellMaskedInExport(script notebook.Item) {
	s.receipt("A secret in %s is masked in the export. Its own file is as it was.", title(script))
}

func (s *Session) tellRan(it notebook.Item, status int) {
	if status == 0 {
		s.receipt("Ran %s: it ended with status 0.", title(it))
	} else {
		s.fail(fmt.Sprintf("Ran %s: it failed with status %d.", title(it), status))
	}
}

func (s *Session) tellCopied(it notebook.Item, onClipboard string) {
	if onClipboard == it.Text {
		s.receipt("Copied %s to the clipboard.", title(it))
	} else {
		s.fail("The clipboard did not take " + title(it) + ".")
	}
}

func (s *Session) tellContext(path string, saved, inForce bool) {
	if saved == inForce {
		s.receipt("Saved %s: ai-context is %s.", wording.ShortPath(path), onOrOff(inForce))
	} else {
		s.fail(fmt.Sprintf("Saved %s, but another layer keeps ai-context %s; see “beam config show”.", wording.ShortPath(path), onOrOff(inForce)))
	}
}
