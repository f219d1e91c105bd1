// Package console is the one engine behind `beam console` and the window's console: lines go in, and Lines come out.
//
// A face only carries them. Whatever is said to have happened is worded in receipt.go, from what was read back, and a
// test holds every other file to that. A proposal is armed only where a person can answer it, and by nothing that was
// written before it was shown.
package console

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/app/wording"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/notebook"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/secrets"
	"github.com/beamguard/beam/core/store"
	"github.com/beamguard/beam/platform/typo"
)

// MaxLine is the longest line, in bytes: the longest text, with room for the words before it.
const MaxLine = notebook.MaxText + 1024

// Options is what a face gives the engine.
type Options struct {
	StateDir string
	// Export, if set, is a file to work on in memory, in place of all that is in the state folder.
	Export string
	// Dir is where commands run and relative paths start.
	Dir      string
	Settings func() (settings.Settings, error)
	Pending  func() ([]approval.Pending, error)
	// Person returns why whoever gives the lines is not a person. It is nil when they are piped.
	Person func() error
	// Authenticate has the system check who is there. Its reason completes "Beam is trying to".
	Authenticate func(ctx context.Context, reason string) error
	Show         func(Line)
}

// Session is one conversation with the engine. Its methods are for one goroutine at a time.
type Session struct {
	Options
	book *notebook.Notebook
	// history is opened when it is first needed, so that tasks are at hand whatever state it is in.
	history *store.Store
	waiting *proposal
	// refused is true if the last line proposed something that nobody could be asked about.
	refused       bool
	failed, ended bool
}

// Open starts a session, and shows the banner that names its data.
func Open(ctx context.Context, options Options) (s *Session, err error) {
	s = &Session{Options: options}
	banner := "Using your own data, in " + wording.ShortPath(s.StateDir) + "."
	if s.Export == "" {
		s.book, err = notebook.Open(ctx, s.StateDir)
	} else {
		s.book, err = notebook.Load(ctx, s.Export)
		banner = "Using the export " + s.Export + ", held in memory. Beam never writes to it, and what you change is gone when you leave."
	}
	if err != nil {
		return nil, err
	}
	if s.Person != nil {
		banner += " Type help for the commands."
	}
	s.say(Aside, banner)
	return s, nil
}

// Close ends the session.
func (s *Session) Close() error {
	if s.history != nil {
		return errors.Join(s.book.Close(), s.history.Close())
	}
	return s.book.Close()
}

// Failed reports whether any line gave an error, or was refused.
func (s *Session) Failed() bool { return s.failed }

// Ended reports whether the person has asked to leave.
func (s *Session) Ended() bool { return s.ended }

// detector is read anew each time, as a session in the window may outlast a change of policy.
func (s *Session) detector() secrets.Detector {
	if s.Settings != nil {
		if config, err := s.Settings(); err == nil {
			return config.Detector()
		}
	}
	return nil // The built-in rules remain.
}

// Do carries out one line. Ending ctx stops it.
func (s *Session) Do(ctx context.Context, line string) {
	s.book.Detector = s.detector()
	switch err := s.do(ctx, line); {
	case err == nil:
	case ctx.Err() != nil:
		s.fail("Stopped before it finished.")
	default:
		s.fail(wording.Sentence(err.Error()))
	}
}

func (s *Session) do(ctx context.Context, line string) error {
	if len(line) > MaxLine {
		s.Withdraw()
		return fmt.Errorf("a line has at most %d bytes", MaxLine)
	}
	line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
	if reply, ok := parseAnswer(line); ok {
		return s.answer(ctx, reply)
	}
	if s.Withdraw(); line == "" || line[0] == '#' {
		return nil
	}
	s.refused = false
	name, rest := cutWord(line)
	c, err := lookUp(name)
	if err != nil {
		return err
	}
	if c.usage == "" && rest != "" {
		return fmt.Errorf("“%s” takes nothing after it", c.name)
	}
	if err = c.run(s, ctx, rest); errors.Is(err, errUsage) {
		err = fmt.Errorf("write it as “%s %s”; see “help %[1]s”", c.name, c.usage)
	}
	return err
}

// errUsage is a command's error for words that it cannot make out.
var errUsage = errors.New("usage")

func lookUp(name string) (command, error) {
	for _, c := range commands() {
		if strings.EqualFold(c.name, name) {
			return c, nil
		}
	}
	if near := typo.Nearest(plain.Shorten(name, 40), commandNames()); near != "" {
		return command{}, fmt.Errorf("there is no command %q; did you mean “%s”?", plain.Shorten(name, 40), near)
	}
	return command{}, fmt.Errorf("there is no command %q; “help” lists them, and “ask” takes a question", plain.Shorten(name, 40))
}
