package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/term"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/secrets"
	"github.com/beamguard/beam/platform/terminal"
)

// Streams is where a command reads and writes, and what is at the other end.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
	// Interactive is true when In and Err are a terminal, where a person can be asked.
	Interactive bool
	// Width is the number of columns when Out is a terminal, and otherwise 0.
	Width  int
	Colour bool
}

// SystemStreams returns the process's own streams.
func SystemStreams() Streams {
	isTerminal := func(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }
	width, _, _ := term.GetSize(int(os.Stdout.Fd()))
	return Streams{
		In: os.Stdin, Out: os.Stdout, Err: os.Stderr,
		Interactive: isTerminal(os.Stdin) && isTerminal(os.Stderr),
		Width:       max(width, 0),
		Colour:      terminal.ShowsColour(os.Stdout),
	}
}

// style is a terminal's code for a look.
type style string

const (
	normal style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "1;31"
	green  style = "32"
	yellow style = "1;33"
	cyan   style = "36"
)

func verdictStyle(verdict policy.Verdict) style {
	switch verdict {
	case policy.Allow:
		return green
	case policy.Ask:
		return yellow
	case policy.Deny:
		return red
	default:
		return cyan
	}
}

func severityStyle(severity finding.Severity) style {
	return map[finding.Severity]style{finding.Critical: red, finding.High: yellow, finding.Medium: cyan, finding.Low: faint}[severity]
}

// paint makes text safe for a terminal, and styles it if there is colour.
func (s Streams) paint(look style, text string) string {
	text = plain.Line(text)
	if !s.Colour || look == normal {
		return text
	}
	return "\x1b[" + string(look) + "m" + text + "\x1b[0m"
}

// hang returns text for a line on which margin columns are taken. In a terminal it is broken at spaces and goes on
// under its own start; elsewhere it stays on one line, for grep.
func (s Streams) hang(margin int, look style, text string) string {
	room := s.Width - margin
	if room < 20 {
		return s.paint(look, text)
	}
	var lines []string
	rest := []rune(plain.Line(text))
	for len(rest) > room {
		end, next := room, room
		for i := room; i > room/2; i-- {
			if rest[i] == ' ' {
				end, next = i, i+1
				break
			}
		}
		lines, rest = append(lines, s.paint(look, string(rest[:end]))), rest[next:]
	}
	return strings.Join(append(lines, s.paint(look, string(rest))), "\n"+strings.Repeat(" ", margin))
}

const labelWidth = 12

// field writes one row of a table of labels and texts, unless the text is empty.
func (s Streams) field(out io.Writer, label string, look style, text string) {
	if text != "" {
		fmt.Fprintln(out, s.paint(faint, fmt.Sprintf("%-*s", labelWidth-1, label)), s.hang(labelWidth, look, text))
	}
}

// note tells the person something that is not data. It may quote what was given, and an agent may be reading.
func (s Streams) note(format string, args ...any) {
	fmt.Fprintln(s.Err, plain.Line(secrets.RedactEvident(fmt.Sprintf(format, args...))))
}

func printJSON(out io.Writer, value any) error {
	line, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return printJSONLine(out, line)
}

// printJSONLine also escapes the hidden characters that JSON allows as they are, since JSON is read in terminals too.
func printJSONLine(out io.Writer, line []byte) error {
	safe := make([]byte, 0, len(line)+1)
	for _, r := range string(line) {
		switch {
		case unicode.IsGraphic(r):
			safe = utf8.AppendRune(safe, r)
		case r < ' ': // Valid JSON has these only as blanks between values.
			safe = append(safe, ' ')
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				safe = fmt.Appendf(safe, `\u%04x`, unit)
			}
		}
	}
	_, err := out.Write(append(safe, '\n'))
	return err
}

func (s Streams) printLink(link string, asJSON bool) error {
	if asJSON {
		return printJSON(s.Out, map[string]string{"link": link})
	}
	return printColumns(s.Out, link)
}

// sayIfSlow shows a person a message if a second passes before done is called.
func (s Streams) sayIfSlow(message string) (done func()) {
	if !s.Interactive {
		return func() {}
	}
	said := make(chan struct{})
	timer := time.AfterFunc(time.Second, func() {
		s.note("%s", message)
		close(said)
	})
	return func() {
		if !timer.Stop() {
			<-said
		}
	}
}

// printColumns writes one line for grep and awk.
func printColumns(out io.Writer, columns ...string) error {
	for i, column := range columns {
		columns[i] = plain.Line(column)
	}
	_, err := fmt.Fprintln(out, strings.TrimRight(strings.Join(columns, "\t"), "\t"))
	return err
}

// printPage writes a whole page at once, so that a failure to write is seen.
func (s Streams) printPage(fill func(page *bytes.Buffer)) error {
	var page bytes.Buffer
	fill(&page)
	_, err := s.Out.Write(page.Bytes())
	return err
}

// oneLine cuts text to what is left of a terminal's line.
func (s Streams) oneLine(text string, taken int) string {
	if s.Width == 0 {
		return text
	}
	return plain.Shorten(plain.Line(text), max(s.Width-taken, 20))
}

// keepingLayout is plain.Line for a text whose tabs and line ends stay.
func keepingLayout(text string) string {
	return plain.EachLine(strings.ReplaceAll(text, "\r\n", "\n"), plain.Line)
}
