package console

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/beamguard/beam/app/wording"
	"github.com/beamguard/beam/core/notebook"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/secrets"
	"github.com/beamguard/beam/platform/desktop"
	"github.com/beamguard/beam/platform/files"
)

// The commands here reach outside Beam's folder.

func (s *Session) run(ctx context.Context, name string) error {
	if name == "" {
		return errUsage
	}
	it, err := s.book.Runnable(ctx, unquoted(name))
	if err != nil {
		return err
	}
	return s.propose(proposal{question: "Run " + title(it) + " in " + wording.ShortPath(s.Dir) + "?", purpose: "run " + title(it),
		about: []Line{{Kind: Verbatim, Text: plain.EachLine(it.Text, plain.Exact)}},
		apply: func(ctx context.Context) error {
			printed, output := io.Pipe()
			var status int
			go func() {
				var err error
				status, err = s.book.Run(ctx, it, s.Dir, output)
				output.CloseWithError(err)
			}()
			if err := s.stream(printed); err != nil {
				return err
			}
			s.tellRan(it, status)
			return nil
		}})
}

// stream shows a program's output a line at a time, so that no character is cut in two.
func (s *Session) stream(printed io.Reader) error {
	for lines := bufio.NewReaderSize(printed, 64<<10); ; {
		line, _, err := lines.ReadLine()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		s.say(Stream, string(line)+"\n")
	}
}

func (s *Session) copy(ctx context.Context, name string) error {
	if name == "" {
		return errUsage
	}
	it, err := s.book.Get(ctx, notebook.Snippet, unquoted(name))
	if err != nil {
		return err
	}
	if err := desktop.Copy(ctx, it.Text); err != nil {
		return err
	}
	held, err := desktop.Clipboard(ctx)
	if err == nil {
		s.tellCopied(it, held)
	}
	return err
}

// export replaces no file, so it cannot write to the one that the session was loaded from.
func (s *Session) export(ctx context.Context, name string) error {
	path, err := s.resolve(cmp.Or(unquoted(name), time.Now().Format("beam-export-2006-01-02-150405.json")))
	if err != nil {
		return err
	}
	data, count, err := s.book.Export(ctx)
	if err != nil {
		return err
	}
	scripts, err := s.book.All(ctx, notebook.Script)
	if err != nil {
		return err
	}
	err = files.Create(path, data, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already; name a new file", path)
	}
	if err != nil {
		return fmt.Errorf("cannot export: %w", err)
	}
	s.tellExported(path, count, int64(len(data)))
	for _, script := range scripts {
		if len(secrets.Find(script.Text)) > 0 {
			s.tellMaskedInExport(script)
		}
	}
	return nil
}

func (s *Session) resolve(path string) (string, error) {
	if inHome, ok := strings.CutPrefix(filepath.ToSlash(path), "~/"); ok {
		home, err := os.UserHomeDir()
		return filepath.Join(home, inHome), err
	}
	if filepath.IsAbs(path) {
		return path, nil
	}
	return filepath.Join(s.Dir, path), nil
}
