package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/policy"
)

// logView prints entries: as JSON, for a person at a terminal, or one a line for grep and awk.
type logView struct {
	Streams
	out  *bufio.Writer
	json bool

	shown       int
	heading     string
	afterSample bool
}

func (v *logView) print(record journal.Record) error {
	v.shown++
	if v.json {
		return printJSONLine(v.out, record.JSON)
	}
	if record.Version > journal.Version && record.Subject == "" {
		record.Subject = "(written by a newer Beam; see it with --json)"
	}
	entry := inWords(record.Entry)
	if v.Width > 0 {
		return v.printForTerminal(entry)
	}
	return printColumns(v.out, entry.Time.Local().Format(time.DateTime), entry.Verdict, entry.Agent, entry.Tool, entry.Subject, entry.Rule, entry.Receipt)
}

// inWords fits any kind of entry into the columns of a decision. One with no verdict has what happened in its place.
func inWords(e journal.Entry) journal.Entry {
	switch e.Kind {
	case journal.Result:
		facts := fmt.Sprintf("%d bytes", e.Bytes)
		if e.Masked > 0 {
			facts += fmt.Sprintf(", %d masked", e.Masked)
		}
		e.Verdict, e.Subject = e.Outcome, "("+facts+") "+e.Subject
	case journal.Answer:
		e.Subject = "(" + e.Outcome + ") " + e.Subject
	case journal.Prompt:
		if e.Subject = cmp.Or(e.Subject, fmt.Sprintf("(%d bytes, not stored)", e.Bytes)); e.Verdict != "" {
			e.Tool = string(e.Kind)
		}
	case journal.Usage:
		e.Subject = fmt.Sprintf("%s: %d tokens in (%d cached), %d out", e.Model, e.Tokens.Input, e.Tokens.CacheRead, e.Tokens.Output)
	case journal.Start, journal.End:
		e.Subject = strings.TrimSpace("session " + e.Session + " " + e.Model)
	}
	e.Verdict = cmp.Or(e.Verdict, string(e.Kind))
	if e.Would != "" {
		e.Receipt += " Only observed: the verdict would be " + e.Would + "."
	}
	if told := policy.Outcome(e.Outcome).Sentence(); told != "" && e.Kind != journal.Answer {
		e.Receipt += " " + told
	}
	if e.Note != "" {
		e.Receipt += " Note: " + strconv.Quote(e.Note)
	}
	return e
}

// subjectColumn is where the subject starts, after the time, the verdict and the tool.
const subjectColumn = len("  15:04:05  redact Write  ")

// printForTerminal puts entries under a heading for their day, agent and project. A call that was stopped is shown
// whole, with its receipt; any other is cut to one line.
func (v *logView) printForTerminal(entry journal.Entry) error {
	// Setup and doctor send one for each agent, every time.
	sample := entry.Session == guard.SampleSession
	if sample && v.afterSample {
		return nil
	}
	if v.afterSample = sample; sample {
		entry.Agent, entry.Project, entry.Tool = "samples from setup and doctor", "", ""
	}
	at, verdict := entry.Time.Local(), policy.Verdict(entry.Verdict)
	heading := v.paint(bold, at.Format("Mon 2 Jan 2006")) + "  " + v.paint(faint, entry.Agent)
	if entry.Project != "" {
		heading += v.paint(faint, " in "+entry.Project)
	}
	if heading != v.heading {
		if v.heading != "" {
			fmt.Fprintln(v.out)
		}
		fmt.Fprintln(v.out, heading)
		v.heading = heading
	}

	tool, subject := entry.Tool, entry.Subject
	if len(tool) > len("Write") {
		tool, subject = "", tool+" "+subject
	}
	if verdict.Stops() {
		subject = v.hang(subjectColumn, bold, subject)
	} else {
		subject = v.oneLine(subject, subjectColumn)
	}
	_, err := fmt.Fprintf(v.out, "  %s  %s %s  %s\n", v.paint(faint, at.Format(time.TimeOnly)),
		v.paint(verdictStyle(verdict), fmt.Sprintf("%-6s", verdict)), v.paint(faint, fmt.Sprintf("%-5s", tool)), subject)
	if err == nil && entry.Rule != "" {
		_, err = fmt.Fprintf(v.out, "%*s%s\n", subjectColumn, "", v.hang(subjectColumn, faint, entry.Rule+": "+entry.Receipt))
	}
	return err
}
