package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/beamguard/beam/core/keys"
)

func (a *app) readKey(name string) (string, error) {
	if file, ok := a.In.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return a.readHidden(file, "Key for "+name+" (not shown): ")
	}
	// Windows PowerShell writes files in UTF-16.
	const mostRead = 4 * keys.MaxValue
	value, err := io.ReadAll(io.LimitReader(transform.NewReader(a.In, unicode.BOMOverride(transform.Nop)), mostRead))
	if len(value) == mostRead {
		return "", keys.ErrTooLong
	}
	return string(value), err
}

// readHidden takes all the lines of a paste, so that none is left for the shell to show and run.
func (a *app) readHidden(terminal *os.File, prompt string) (value string, err error) {
	before, err := term.MakeRaw(int(terminal.Fd()))
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, term.Restore(int(terminal.Fd()), before)) }()
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{terminal, a.Err}, "")
	if a.Colour {
		editor.SetBracketedPasteMode(true)
		defer editor.SetBracketedPasteMode(false)
	}
	for lines := []string{}; ; prompt = "Press Enter to finish: " {
		line, err := editor.ReadPassword(prompt)
		switch lines = append(lines, line); {
		case err == nil:
			return strings.Join(lines, "\n"), nil
		case !errors.Is(err, term.ErrPasteIndicator):
			fmt.Fprint(a.Err, "\r\n")
			return "", errors.New("no key was entered, so nothing was changed")
		}
	}
}
