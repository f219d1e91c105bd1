package cli

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/beamguard/beam/core/amount"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/undo"
	"github.com/beamguard/beam/core/undo/restore"
)

// namesShown is how many calls or files an outcome names.
const namesShown = 20

func (a *app) describeOutcome(out io.Writer, o restore.Outcome) {
	for _, call := range o.Calls[max(0, len(o.Calls)-namesShown):] {
		fmt.Fprintln(out, a.paint(faint, call.ID+"  "+call.Time.Local().Format(time.TimeOnly))+"  "+a.paint(bold, a.oneLine(call.Subject, 20)))
	}
	if earlier := len(o.Calls) - namesShown; earlier > 0 {
		fmt.Fprintln(out, a.paint(faint, "and "+amount.Count(earlier, "earlier call", "earlier calls")))
	}
	look := green
	if len(o.Failed) > 0 {
		look = red
	}
	fmt.Fprintln(out, a.paint(look, o.Summary()))
	indented := func(look style, lines ...string) {
		for _, line := range lines {
			fmt.Fprintln(out, "  "+a.hang(2, look, line))
		}
	}
	for _, path := range o.Restored[:min(len(o.Restored), namesShown)] {
		indented(normal, o.Calls[0].Name(path))
	}
	if more := len(o.Restored) - namesShown; more > 0 {
		indented(faint, fmt.Sprintf("and %d more, which --json lists", more))
	}
	if o.GitFiles > 0 {
		indented(normal, amount.Count(o.GitFiles, "file", "files")+" of git's own")
	}
	indented(normal, o.Git...)
	indented(yellow, o.Notes...)
	indented(red, o.Failed...)
	if o.Replaced != "" {
		fmt.Fprintln(out, a.hang(0, faint, "What this wrote over is saved: `beam undo "+o.Replaced+"` brings it back."))
	}
}

func (a *app) describeCalls(out io.Writer, calls []undo.Call, withWorktree bool) {
	for _, call := range calls {
		at := call.Time.Local()
		facts := call.Summary() + ", " + amount.Size(call.Bytes)
		if a.Width == 0 {
			columns := []string{call.ID, at.Format(time.DateTime), call.State(), call.Agent, facts, call.Worktree, call.Subject}
			for i, column := range columns {
				columns[i] = plain.Line(column)
			}
			fmt.Fprintln(out, strings.Join(columns, "\t"))
			continue
		}
		const margin = len("3fa2c91e  ")
		look := bold
		if call.Ran.IsZero() || !call.Undone.IsZero() {
			look = normal
		}
		facts = strings.Join(strings.Fields(at.Format("Mon 2 Jan 15:04 ")+call.Agent), " ") + ", " + call.State() + ": " + facts
		if withWorktree {
			facts += ", in " + call.Worktree
		}
		fmt.Fprintf(out, "%s  %s\n%*s%s\n", a.paint(cyan, call.ID), a.paint(look, a.oneLine(call.Subject, margin)), margin, "", a.hang(margin, faint, facts))
	}
}

func (a *app) describeRecord(out io.Writer, r *undo.Record) {
	a.field(out, "Call", bold, r.Subject)
	a.field(out, "ID", normal, r.ID)
	a.field(out, "Time", normal, r.Time.Local().Format(time.DateTime))
	a.field(out, "Agent", normal, r.Agent)
	a.field(out, "Session", normal, r.Session)
	a.field(out, "Worktree", normal, r.Worktree)
	a.field(out, "State", normal, r.State())
	a.field(out, "Saved", normal, r.Summary()+", "+amount.Size(r.Bytes))
	a.field(out, "Not saved", yellow, r.NotCovered)
	fmt.Fprintln(out)
	for _, line := range r.Lines() {
		fmt.Fprintln(out, a.paint(faint, fmt.Sprintf("%-*s", labelWidth-1, line.Kind)), a.paint(normal, line.Name)+"  "+a.paint(faint, line.Detail))
	}
}
