package dialog

import (
	"strings"
	"unicode/utf8"

	"github.com/beamguard/beam/core/plain"
)

// row is as much of one line of a command as fits across the dialog.
type row struct {
	// line is the number of the line that starts here, or 0 where the row above goes on.
	line int
	text string
}

// spelled returns how a character is drawn, and whether that is an escape for one that could not be seen.
func spelled(r rune) (text string, escaped bool) {
	text = plain.Exact(string(r))
	return text, text != string(r)
}

// breakRows divides text into rows no wider than width. Nothing is dropped but the line feeds, which line numbers stand for.
// A row ends after a space, if it has one in its second half.
func breakRows(text string, width float32, measure func(drawn string) float32) (rows []row) {
	var ascii [utf8.RuneSelf]float32
	advance := func(r rune) float32 {
		if r < utf8.RuneSelf && ascii[r] > 0 {
			return ascii[r]
		}
		drawn, _ := spelled(r)
		w := measure(drawn)
		if r < utf8.RuneSelf {
			ascii[r] = w
		}
		return w
	}
	for n, line := range strings.Split(text, "\n") {
		number, start, space := n+1, 0, 0
		var used, usedAtSpace float32
		for i, r := range line {
			w := advance(r)
			for used+w > width && i > start {
				if usedAtSpace < width/2 {
					space, usedAtSpace = i, used
				}
				rows = append(rows, row{number, line[start:space]})
				number, start, used, usedAtSpace = 0, space, used-usedAtSpace, 0
			}
			if used += w; r == ' ' {
				space, usedAtSpace = i+1, used
			}
		}
		rows = append(rows, row{number, line[start:]})
	}
	return rows
}

// run is a stretch of a row that is drawn in one way.
type run struct {
	text    string
	escaped bool
}

func (r row) runs() (runs []run) {
	for _, character := range r.text {
		text, escaped := spelled(character)
		if last := len(runs) - 1; last >= 0 && runs[last].escaped == escaped {
			runs[last].text += text
		} else {
			runs = append(runs, run{text, escaped})
		}
	}
	return runs
}
