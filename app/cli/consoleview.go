package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/beamguard/beam/app/console"
	"github.com/beamguard/beam/app/wording"
	"github.com/beamguard/beam/core/plain"
)

// consoleView prints the engine's lines. It has no sentences of its own.
type consoleView struct {
	Streams
	asJSON bool
	// rows are held until the last of a run, to be lined up.
	rows []console.Line
	// begun is true once a command has printed something, and midLine while a stream has yet to end its line.
	begun, midLine bool
	// err is the first failure to print.
	err error
}

func (v *consoleView) print(out io.Writer, text string) {
	_, err := io.WriteString(out, text)
	v.err, v.begun = cmp.Or(v.err, err), true
}

func (v *consoleView) show(line console.Line) {
	if v.asJSON && line.Kind != console.Aside {
		v.err = cmp.Or(v.err, printJSON(v.Out, line))
		return
	}
	if line.Kind != console.Stream {
		v.endStream()
	}
	if line.Kind == console.Row {
		v.rows = append(v.rows, line)
		return
	}
	v.printRows()
	out, look := v.Out, normal
	switch line.Kind {
	case console.Stream:
		if v.print(out, keepingLayout(line.Text)); line.Text != "" {
			v.midLine = !strings.HasSuffix(line.Text, "\n")
		}
		return
	case console.Verbatim:
		v.print(out, keepingLayout(strings.TrimSuffix(line.Text, "\n"))+"\n")
		return
	case console.Heading:
		if look = bold; v.begun {
			v.print(out, "\n")
		}
	case console.Proposal:
		look = yellow
	case console.Receipt:
		look = green
	case console.Aside:
		out, look = v.Err, faint
	case console.Error:
		out, look = v.Err, red
	}
	v.print(out, v.hang(0, look, line.Text)+"\n")
}

// flush ends the output of one command.
func (v *consoleView) flush() {
	v.endStream()
	v.printRows()
	v.begun = false
}

func (v *consoleView) endStream() {
	if v.midLine {
		v.midLine = false
		v.print(v.Out, "\n")
	}
}

// printRows lines up a run of rows. In a pipe each is one line, for grep.
func (v *consoleView) printRows() {
	cells := func(row console.Line) [3]string {
		return [...]string{plain.Line(row.ID), row.When(), plain.Line(row.State)}
	}
	var widths [3]int
	for _, row := range v.rows {
		for i, cell := range cells(row) {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for _, row := range v.rows {
		text, margin := "  ", 2
		for i, cell := range cells(row) {
			if widths[i] > 0 {
				text += v.paint([...]style{cyan, faint, toneStyle(row.Tone)}[i], fmt.Sprintf("%-*s", widths[i], cell)) + "  "
				margin += widths[i] + 2
			}
		}
		switch text += v.hang(margin, normal, row.Text); {
		case row.Detail == "":
		case v.Width == 0 || margin+utf8.RuneCountInString(row.Text+"  ()"+row.Detail) <= v.Width:
			text += "  " + v.paint(faint, "("+row.Detail+")")
		default:
			text += "\n" + strings.Repeat(" ", margin) + v.hang(margin, faint, row.Detail)
		}
		v.print(v.Out, text+"\n")
	}
	v.rows = nil
}

func toneStyle(tone wording.Tone) style {
	return map[wording.Tone]style{"good": green, "warn": yellow, "bad": red, "accent": cyan}[tone]
}
