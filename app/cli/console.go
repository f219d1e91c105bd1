package cli

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/console"
	"github.com/beamguard/beam/platform/desktop"
)

type consoleFlags struct {
	store        string
	pipe, asJSON bool
}

func newConsole(a *app) *cobra.Command {
	var flags consoleFlags
	cmd := &cobra.Command{
		Use:   "console",
		Short: "Ask what your agents did, and keep follow-up tasks and notes",
		Long: `Sum up and search what your agents did, and keep tasks, notes, snippets and commands. Type help in it for the commands.

In a terminal, a deletion or a bulk change shows its receipt and waits for a code typed back. With piped input nothing is
confirmed, and the exit code is 1 if any line gave an error or was refused.`,
		Example:     "  beam console\n  echo today | beam console\n  beam console --store beam-export.json",
		Annotations: agentMayRun(false),
		Args:        noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("store") && flags.store == "" {
				return usageError(cmd, errors.New("--store needs a file"))
			}
			return a.runConsole(cmd.Context(), flags)
		},
	}
	cmd.Flags().StringVar(&flags.store, "store", "", "work on the export in `FILE`, in memory, in place of your own data")
	cmd.Flags().BoolVar(&flags.pipe, "pipe", false, "take the input as a script, even from a terminal")
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "print each line as JSON; implies --pipe")
	return cmd
}

func (a *app) runConsole(ctx context.Context, flags consoleFlags) error {
	stateDir, err := a.stateDir()
	if err != nil {
		return err
	}
	dir, err := workingDir()
	if err != nil {
		return err
	}
	view := &consoleView{Streams: a.Streams, asJSON: flags.asJSON}
	options := console.Options{StateDir: stateDir, Export: flags.store, Dir: dir, Settings: a.settings, Pending: a.pending, Show: view.show}
	// A receipt that goes to a file is seen by nobody.
	_, showsReceipts := terminalOf(a.Out)
	typed := a.Interactive && showsReceipts && !flags.pipe && !flags.asJSON
	if typed {
		options.Person = func() error {
			m, err := a.machine()
			if err != nil {
				return err
			}
			return a.checkPerson(m)
		}
		options.Authenticate = func(ctx context.Context, reason string) error {
			defer desktop.PromptInTerminal(ctx)()
			return desktop.Authenticate(ctx, reason, 0)
		}
	}
	session, err := console.Open(ctx, options)
	if err != nil {
		return err
	}
	if typed {
		err = a.converse(ctx, session, view)
	} else {
		err = a.playScript(ctx, session, view)
	}
	if err = errors.Join(err, view.err, session.Close()); err == nil && !typed && session.Failed() {
		return passedCode(exitError)
	}
	return err
}

func (a *app) playScript(ctx context.Context, session *console.Session, view *consoleView) error {
	lines := bufio.NewScanner(a.In)
	lines.Buffer(nil, console.MaxLine)
	lines.Split(scanLine)
	for lines.Scan() {
		session.Do(ctx, lines.Text())
		if view.flush(); session.Ended() || view.err != nil {
			return nil
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("a line has more than %d bytes; it and those after it were not run", console.MaxLine)
	}
	return lines.Err()
}

// scanLine is bufio.ScanLines for which a bare carriage return ends a line too.
func scanLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if end := bytes.IndexAny(data, "\r\n"); end >= 0 && !bytes.HasPrefix(data[end:], []byte("\r\n")) {
		return end + 1, data[:end], nil
	}
	return bufio.ScanLines(data, atEOF)
}
