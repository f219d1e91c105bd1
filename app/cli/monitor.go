package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/monitor"
	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/mdm"
	"github.com/beamguard/beam/platform/files"
)

func newMonitor(a *app) *cobra.Command {
	var o monitorOptions
	var stdin, noEcho bool
	var replay []string
	cmd := &cobra.Command{
		Use:   "monitor",
		Short: "Watch a server's logs for attacks, alert on them, and pause attackers",
		Long: `Follow an app's logs, and raise what looks like an attack or a compromise. Findings are printed, kept for
"beam monitor findings", and sent to your webhooks. Nobody is refused until --pause-mode is on.

With --stdin the input is copied to standard output unchanged, and findings go to standard error.
With --replay the exit code is 2 if anything was raised.`,
		Example: `  beam monitor --file '/var/log/nginx/*.log'
  node server.js 2>&1 | beam monitor --stdin
  beam monitor --replay access.log.2.gz
  beam monitor --file access.log --pause-mode on --deny-file /etc/nginx/beam/deny.conf --reload 'nginx -s reload'`,
		Annotations: agentMayRun(false),
		Args: func(cmd *cobra.Command, args []string) error {
			if len(replay) > 0 {
				return nil // The shell has expanded a glob.
			}
			if len(args) > 0 && cmd.Flags().Changed("file") {
				return usageError(cmd, fmt.Errorf("%q needs a --file of its own; put a glob in quotes, so that later files are found too", args[0]))
			}
			return noArguments(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(replay) > 0 && (stdin || cmd.Flags().Changed("file")):
				return usageError(cmd, errors.New("--replay goes with neither --file nor --stdin"))
			case noEcho && !stdin:
				return usageError(cmd, errors.New("--no-echo needs --stdin"))
			}
			c, err := a.soundMonitorConfig(&o)
			switch {
			case err != nil:
				return err
			case len(replay) > 0:
				return a.runReplay(c, append(replay, args...), o.json)
			case stdin && c.Entry(mdm.MonitorFiles).From.Layer != mdm.Flags && c.Entry(mdm.MonitorFiles).LockedBy == nil:
				c.Files = nil // A source on the command line replaces the saved ones.
			case !stdin && len(c.Files) == 0:
				return errors.New("there is nothing to watch; give --file or --stdin, or save a file with `beam monitor configure --file PATH`")
			}
			return a.runMonitor(cmd.Context(), c, stdin, stdin && !noEcho, o.json)
		},
	}
	o.addTo(cmd)
	cmd.Flags().BoolVar(&stdin, "stdin", false, "read the log from standard input, and pass it on")
	cmd.Flags().BoolVar(&noEcho, "no-echo", false, "with --stdin, do not pass the input on")
	cmd.Flags().StringArrayVar(&replay, "replay", nil, "read the old log in `FILE`, gzipped or not, and alert and pause no one; may be repeated")
	cmd.AddCommand(newMonitorConfigure(a), newMonitorTest(a), newMonitorStatus(a), newMonitorFindings(a))
	cmd.AddCommand(newMonitorPause(a), newMonitorPaused(a), newMonitorUnpause(a))
	return cmd
}

func (a *app) monitorNotice(source, text string) {
	if source != "" {
		text = source + ": " + text
	}
	a.note("%s", text)
}

func (a *app) runMonitor(ctx context.Context, c *monitor.Config, stdin, echo, asJSON bool) error {
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // As under nohup.
		endings = append(endings, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(ctx, endings...)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal ends it at once.
	view, streams := a.Streams, monitor.Streams{Echo: io.Discard}
	if stdin {
		streams.Pipe = a.In
	}
	if echo {
		streams.Echo, view = a.Out, Streams{Out: a.Err}
	}
	var printing sync.Mutex
	streams.Notice = func(source, text string) {
		printing.Lock()
		defer printing.Unlock()
		a.monitorNotice(source, text)
	}
	streams.Show = func(f finding.Finding, shown int64) bool {
		// A person is told again only when it has grown tenfold.
		if !asJSON && f.Count < 10*shown {
			return false
		}
		printing.Lock()
		defer printing.Unlock()
		return view.printFinding(f, asJSON) == nil
	}
	return monitor.Run(ctx, c, streams)
}

func (a *app) runReplay(c *monitor.Config, paths []string, asJSON bool) error {
	for _, path := range paths {
		if _, err := os.Stat(path); path != "-" && files.Missing(err) {
			return fmt.Errorf("there is no log %s", path)
		}
	}
	done := a.sayIfSlow("Reading…")
	r, err := monitor.Replay(c, paths, a.In, a.monitorNotice)
	done()
	var raised, rolledUp int64
	for _, f := range r.Findings {
		if f.RollUp {
			rolledUp += f.Count
		} else {
			raised++
		}
		if err == nil && (asJSON || !f.RollUp) {
			err = a.printFinding(f, asJSON)
		}
	}
	if err != nil {
		return err
	}
	a.note("Lines: %d, of which requests: %d. Findings: %d. Attacks that could not have worked: %d. Senders caught for pausing: %d.",
		r.Lines, r.Requests, raised, rolledUp, len(r.WouldPause))
	for _, target := range r.WouldPause[:min(len(r.WouldPause), 20)] {
		a.note("  %s", target)
	}
	if raised > 0 {
		return errRefused
	}
	return nil
}
