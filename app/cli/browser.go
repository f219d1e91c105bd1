package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/beamguard/beam/core/browser"
)

// newBrowser returns `beam browser`, and the short form of each of its commands, which the root's help leaves out.
func newBrowser(a *app) []*cobra.Command {
	group := &cobra.Command{
		Use:   "browser",
		Short: "Read and use pages in your own Chrome, as text: beam open, snap, click, set and more",
		Long: `Read and use pages in your own Chrome, as text, in the accounts that you are logged in to. Run
"beam extension" once to set it up. All but "secret" have a short form: "beam snap" is "beam browser snap".

` + targetHelp + `

Each session has its own window. It is named by --session, BEAM_SESSION, or the agent's chat.
Whatever would submit, save, publish, pay, delete or upload asks you first.`,
		Example:     "  beam browser open https://example.com/wp-admin/\n  beam snap\n  beam set '{\"label=Title\":\"Woven roots\"}'\n  beam click text=Update",
		Annotations: agentMayRun(true),
		Args:        noArguments,
	}
	group.AddCommand(a.browserCommands("beam browser ")...)
	group.AddCommand(newBrowserSecret(a), newBrowserHost(a))
	short := a.browserCommands("beam ")
	for _, cmd := range short {
		cmd.Hidden = true
	}
	return append(short, group)
}

func (a *app) browserCommands(prefix string) []*cobra.Command {
	commands := []*cobra.Command{newExtension(a, prefix), newServer(a, prefix), newAdapter(a, prefix)}
	for _, v := range browserVerbs() {
		commands = append(commands, a.newVerb(prefix, v))
	}
	return commands
}

type browseOptions struct {
	step                  browser.Step
	session, timeout, out string
	force, asJSON         bool
}

func examplesOf(command string, lines ...string) string {
	for i, line := range lines {
		lines[i] = strings.TrimRight("  "+command+" "+line, " ")
	}
	return strings.Join(lines, "\n")
}

func (a *app) newVerb(prefix string, v verb) *cobra.Command {
	name, operands, _ := strings.Cut(v.use, " ")
	o := &browseOptions{step: browser.Step{Op: browser.Op(name)}}
	cmd := &cobra.Command{
		Use: v.use, Short: v.short, Example: examplesOf(prefix+name, v.examples...), Annotations: agentMayRun(true),
		Args: func(cmd *cobra.Command, args []string) error {
			if least, most := v.operands(); len(args) < least || len(args) > most {
				return usageError(cmd, fmt.Errorf("%s takes %s", name, cmp.Or(operands, "no argument")))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			steps, err := o.steps(a, v, args)
			if err != nil {
				return usageError(cmd, err)
			}
			return a.browse(cmd.Context(), o, steps)
		},
	}
	if cmd.Long = v.short + ".\n\n" + v.long; v.long == "" || name == "do" {
		cmd.Long = v.long
	}
	flags := cmd.Flags()
	for flag := range strings.FieldsSeq(v.flags) {
		o.addFlag(flags, flag)
	}
	flags.StringVar(&o.session, "session", "", "work in the window of the session `NAME`")
	flags.IntVar(&o.step.Tab, "tab", 0, "work in the tab `ID` in place of the session's")
	flags.StringVar((*string)(&o.step.Frame), "frame", "", "work in the frame `ID`, or read all")
	flags.IntVar(&o.step.ValueLength, "vlen", 0, "show `N` characters of each value")
	flags.StringVar(&o.timeout, "timeout", "", "give up after `DURATION`, in milliseconds or as in 5s (default 30s, and 10s for wait)")
	flags.BoolVar(&o.force, "force", false, "go on although the person has moved the tab; it approves nothing")
	flags.BoolVar(&o.asJSON, "json", false, "print JSON")
	return cmd
}

func (o *browseOptions) isSequence() bool { return o.step.Op == "do" }

func (o *browseOptions) steps(a *app, v verb, args []string) ([]browser.Step, error) {
	s := o.step
	if o.timeout != "" {
		limit, err := time.ParseDuration(o.timeout)
		if err != nil {
			limit, err = time.ParseDuration(o.timeout + "ms")
		}
		if s.Timeout = int(limit.Milliseconds()); err != nil || s.Timeout <= 0 {
			return nil, fmt.Errorf("the timeout is a number of milliseconds, or a time such as 5s, not %.40q", o.timeout)
		}
	}
	if !o.isSequence() {
		var err error
		if v.take != nil {
			err = v.take(a, &s, args)
		}
		return []browser.Step{s}, cmp.Or(err, s.Check())
	}
	payload, err := a.readPayload(args[0])
	if err != nil {
		return nil, err
	}
	steps, err := browser.ParseSteps(payload)
	for i := range steps {
		each := &steps[i]
		each.Tab, each.Frame = cmp.Or(each.Tab, s.Tab), cmp.Or(each.Frame, s.Frame)
		each.Timeout, each.ValueLength = cmp.Or(each.Timeout, s.Timeout), cmp.Or(each.ValueLength, s.ValueLength)
	}
	return steps, err
}

// readPayload returns JSON that is given as it is, as @FILE, or as @- or - for standard input.
func (a *app) readPayload(arg string) ([]byte, error) {
	var from io.Reader = strings.NewReader(arg)
	if arg == "@-" || arg == "-" {
		from = a.In
	} else if path, named := strings.CutPrefix(arg, "@"); named {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		from = file
	}
	// Windows PowerShell writes files in UTF-16.
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(from, unicode.BOMOverride(transform.Nop)), browser.MaxPayload+1))
	if len(data) > browser.MaxPayload {
		return nil, fmt.Errorf("the JSON is larger than %d MB", browser.MaxPayload>>20)
	}
	return bytes.TrimSpace(data), err
}

func (a *app) browse(ctx context.Context, o *browseOptions, steps []browser.Step) error {
	if len(a.set) > 0 {
		return errors.New("the hub follows the saved settings, so --set would not apply; use `beam config set`")
	}
	order, err := o.order(steps)
	if err = cmp.Or(err, checkShotPath(o.out)); err != nil {
		return err
	}
	hub, err := a.openHub(ctx)
	if err != nil {
		return err
	}
	done := a.sayIfSlow("Waiting for the browser. If Beam is asking you something, answer that.")
	reports, err := hub.Do(ctx, order)
	if done(); err != nil {
		return err
	}
	for i := range reports {
		if err := saveShot(&reports[i], o.out); err != nil {
			return err
		}
	}
	if err := a.printReports(o, reports, len(steps)); err != nil {
		return err
	}

	last := len(reports) - 1
	if !reports[last].EndsRun(steps[last]) {
		return nil
	}
	failure := *reports[last].Error
	if o.isSequence() {
		failure.Message = fmt.Sprintf("stopped at step %d of %d: %s", last+1, len(steps), failure.Message)
	}
	if failure.Code == browser.Internal {
		return &failure
	}
	return a.refuse(errors.New(failure.Message))
}
