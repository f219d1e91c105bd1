package console

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/beamguard/beam/app/wording"
	"github.com/beamguard/beam/core/notebook"
)

const textUsage = "[NAME | new NAME TEXT | edit NAME TEXT | rename NAME NEW]"

// namedKind returns the kind that a word is, unless that is tasks, which have no names.
func namedKind(word string) (notebook.Kind, bool) {
	kind := notebook.Kind(strings.ToLower(word))
	return kind, kind != notebook.Task && slices.Contains(notebook.Kinds, kind)
}

func title(it notebook.Item) string {
	if it.Kind == notebook.Task {
		return "task #" + it.Handle()
	}
	return fmt.Sprintf(`the %s "%s"`, it.Kind, it.Name)
}

// gist is as much of a text as a row has room for.
func gist(text string) string { return wording.Gist(text, 160) }

func dotted(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

func itemRow(it notebook.Item) Line {
	if it.Kind != notebook.Task {
		return Line{Kind: Row, ID: string(it.Kind), Text: it.Name, Detail: gist(it.Text)}
	}
	return taskRow(it, "")
}

// taskRow leaves out what goes without saying: Inbox, General, and whichever kind the rows are grouped by.
func taskRow(task notebook.Item, groupedBy notebook.Kind) Line {
	row := Line{Kind: Row, ID: "#" + task.Handle(), Text: task.Text}
	if isDone(task) {
		row.State, row.Tone = "Done", wording.Good
	}
	for _, kind := range []notebook.Kind{notebook.List, notebook.Project} {
		if holder := (notebook.Item{Kind: kind, Name: holderOf(task, kind)}); kind != groupedBy && !holder.IsDefault() {
			row.Detail = dotted(row.Detail, holder.Name)
		}
	}
	if task.Link != "" {
		row.Detail = dotted(row.Detail, "from "+shortID(task.Link))
	}
	return row
}

func holderOf(task notebook.Item, kind notebook.Kind) string {
	switch kind {
	case notebook.List:
		return task.List
	case notebook.Project:
		return task.Project
	}
	return ""
}

// holders returns the command for lists, or for projects.
func holders(kind notebook.Kind) func(*Session, context.Context, string) error {
	return func(s *Session, ctx context.Context, rest string) error {
		switch verb, after := cutWord(rest); {
		case strings.EqualFold(verb, "new"):
			return s.keep(ctx, notebook.Item{Kind: kind, Name: unquoted(after)})
		case strings.EqualFold(verb, "rename"):
			return s.rename(ctx, kind, after)
		}
		wanted, isState := map[string]func(notebook.Item) bool{"": isOpen, "all": anyTask, "done": isDone}[strings.ToLower(rest)]
		shown, err := s.book.All(ctx, kind)
		if !isState {
			wanted, shown = isOpen, make([]notebook.Item, 1)
			shown[0], err = s.book.Get(ctx, kind, unquoted(rest))
		}
		if err != nil {
			return err
		}
		tasks, err := s.tasks(ctx, wanted)
		if err != nil {
			return err
		}
		rows := map[string][]Line{}
		for _, task := range tasks {
			rows[holderOf(task, kind)] = append(rows[holderOf(task, kind)], taskRow(task, kind))
		}
		var empty []string
		for _, holder := range shown {
			if s.section(holder.Name, rows[holder.Name]) == 0 && (!holder.IsDefault() || len(tasks) == 0 || !isState) {
				empty = append(empty, holder.Name)
			}
		}
		if len(empty) > 0 {
			s.say(Text, "Nothing to show in "+strings.Join(empty, ", ")+".")
		}
		return nil
	}
}

func (s *Session) rename(ctx context.Context, kind notebook.Kind, rest string) error {
	name, newName := cutName(rest)
	if newName == "" {
		return errUsage
	}
	it, err := s.book.Get(ctx, kind, name)
	if err != nil {
		return err
	}
	return s.update(ctx, []notebook.Item{it}, func(it *notebook.Item) { it.Name = unquoted(newName) })
}

// texts returns the command for notes, snippets, commands or scripts.
func texts(kind notebook.Kind) func(*Session, context.Context, string) error {
	return func(s *Session, ctx context.Context, rest string) error {
		verb, after := cutWord(rest)
		name, text := cutName(after)
		switch strings.ToLower(verb) {
		case "":
			all, err := s.book.All(ctx, kind)
			if err == nil && s.section(wording.Capital(string(kind))+"s", rowsOf(all, itemRow)) == 0 {
				s.say(Text, fmt.Sprintf("You have no %ss. “%[1]s new NAME TEXT” makes one.", kind))
			}
			return err
		case "new":
			return s.keep(ctx, notebook.Item{Kind: kind, Name: name, Text: text})
		case "rename":
			return s.rename(ctx, kind, after)
		case "edit":
			return s.rewrite(ctx, kind, name, text)
		}
		it, err := s.book.Get(ctx, kind, unquoted(rest))
		if err != nil {
			return err
		}
		if it.Path != "" {
			s.say(Aside, wording.ShortPath(it.Path))
		}
		s.say(Verbatim, it.Text)
		return nil
	}
}

func (s *Session) rewrite(ctx context.Context, kind notebook.Kind, name, text string) error {
	if text == "" {
		return errUsage
	}
	it, err := s.book.Get(ctx, kind, name)
	if err != nil {
		return err
	}
	apply := func(ctx context.Context) error {
		return s.update(ctx, []notebook.Item{it}, func(it *notebook.Item) { it.Text = text })
	}
	if it.Path != "" {
		return fmt.Errorf("a script is a file; change %s with an editor", wording.ShortPath(it.Path))
	}
	return s.propose(proposal{question: "Replace the text of " + title(it) + "? This is what goes:", about: []Line{{Kind: Verbatim, Text: it.Text}}, apply: apply})
}
