// Package terminal says whether a stream shows colours.
package terminal

import (
	"os"

	"golang.org/x/term"
)

// ShowsColour reports whether escape codes for colour may be written to a file.
func ShowsColour(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && enableEscapes(file)
}
