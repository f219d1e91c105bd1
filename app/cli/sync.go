package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/device"
	"github.com/beamguard/beam/app/service"
	"github.com/beamguard/beam/core/amount"
)

func newSync(a *app) *cobra.Command {
	var show, asJSON bool
	last := 10
	cmd := &cobra.Command{
		Use:   "sync",
		Short: "Fetch the workspace's policy and send what waits, or show what is sent",
		Long: `Fetch the workspace's policy, and send the events that wait and a report of this machine's health.
The service does the same by itself, so this is for a machine on which none runs.

With --show nothing is sent. It prints what may leave this machine, the report, and the latest events exactly as they go.`,
		Example:     "  beam sync\n  beam sync --show\n  beam sync --show --limit 500 --json",
		Annotations: agentMayRun(false),
		Args:        noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			stateDir, err := a.stateDir()
			switch {
			case err != nil:
				return err
			case cmd.Flags().Changed("limit") && !show:
				return usageError(cmd, errors.New("--limit goes with --show"))
			case show:
				return a.runSyncShow(stateDir, cmp.Or(last, math.MaxInt), asJSON)
			}
			return a.runSync(cmd.Context(), stateDir, asJSON)
		},
	}
	cmd.Flags().BoolVar(&show, "show", false, "print what leaves this machine, and send nothing")
	addLimitFlag(cmd, &last, "with --show, only the latest `N` events, or 0 for all")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func (a *app) runSync(ctx context.Context, stateDir string, asJSON bool) error {
	done := a.sayIfSlow("Syncing…")
	link, err := device.Open(ctx, stateDir, a.versionName())
	var synced device.Synced
	if err == nil {
		synced, err = link.Sync(ctx)
	}
	switch done(); {
	case errors.Is(err, device.ErrRevoked):
		return a.refuse(err)
	case link != nil && err != nil:
		return fmt.Errorf("sync with %s: %s", link.URL, strings.ReplaceAll(err.Error(), "\n", "; "))
	case err != nil:
		return err
	case asJSON:
		return printJSON(a.Out, synced)
	case synced.NewPolicy:
		a.note("Took a new policy from %s, and sent %s.", link.URL, english.Plural(synced.Events, "event", ""))
	default:
		a.note("The policy from %s is up to date. Sent %s.", link.URL, english.Plural(synced.Events, "event", ""))
	}
	return nil
}

func (a *app) runSyncShow(stateDir string, last int, asJSON bool) error {
	d, err := device.Disclose(stateDir, a.versionName(), last)
	if err != nil {
		return err
	}
	if asJSON {
		return printJSON(a.Out, d)
	}
	var page bytes.Buffer
	fmt.Fprintln(&page, a.paint(bold, "What this machine sends to "+d.Workspace))
	a.describeSharing(&page, d.Sharing)
	fmt.Fprintln(&page, "\n"+a.paint(bold, "Its report, as it is sent"))
	err = printJSON(&page, d.Report)
	fmt.Fprintln(&page, "\n"+a.paint(bold, "Its latest events, as they are sent"))
	for _, event := range d.Events {
		err = errors.Join(err, printJSON(&page, event))
	}
	if len(d.Events) == 0 {
		fmt.Fprintln(&page, "None since it joined.")
	}
	if err == nil {
		_, err = page.WriteTo(a.Out)
	}
	return err
}

func (a *app) describeSharing(out io.Writer, s device.Sharing) {
	sent, kept := []string{"the names of the machine and your account", "the health of its hooks"}, []string{"what agents read", "the output of tools"}
	sort := func(sends bool, what string) {
		if sends {
			sent = append(sent, what)
		} else {
			kept = append(kept, what)
		}
	}
	if s.Events == "flagged" {
		sent, kept = append(sent, "the calls that are stopped or masked"), append(kept, "routine calls")
	} else {
		sort(s.Events == "all", "each call and its verdict")
	}
	sort(s.Text, "commands, paths and the arguments of MCP calls")
	sort(s.Prompts && s.Events != "none", "the text of prompts")
	sort(s.Tokens, "counts of tokens")
	sort(s.Servers, "the list of MCP servers")
	a.field(out, "  Sent", normal, strings.Join(sent, "; ")+". Secrets are redacted.")
	a.field(out, "  Not sent", normal, strings.Join(kept, "; ")+".")
}

// checkWorkspace says nothing on a machine that has nothing to do with one. It calls nobody.
func checkWorkspace(checks *checkups, stateDir string) {
	const subject = "workspace"
	it, err := device.ByIT()
	if err != nil {
		checks.fail(subject, err.Error(), "have IT correct it")
	}
	s, err := device.StatusOf(stateDir)
	switch {
	case errors.Is(err, device.ErrNotConnected):
		fix := "run `beam connect`"
		if it.Token != "" && s.Failure == "" {
			fix = "run `beam service start`; the service joins by itself"
		}
		if it.URL != "" {
			checks.fail(subject, "not connected to "+it.URL+", which IT has set"+withCause(s.Failure), fix)
		}
		return
	case err != nil:
		checks.fail(subject, err.Error(), "take that step")
		return
	case s.Revoked:
		checks.fail(subject, s.URL+" has revoked this device, or disabled its user; its last policy still applies", "run `beam connect`")
		return
	}
	heard := "never"
	if !s.At.IsZero() {
		heard = humanize.Time(s.At)
	}
	checks.pass(subject, fmt.Sprintf("connected to %s as %s; last report: %s; %s of the journal waits",
		s.URL, cmp.Or(s.User, "a device that has no user yet"), heard, amount.Size(s.Waiting)))
	switch {
	case s.Serial == 0:
		checks.fail(subject, "there is no verified policy from it"+withCause(cmp.Or(s.Untaken, s.Failure)), "run `beam sync`")
	case s.Failure != "":
		checks.fail(subject, "out of touch, so its last policy applies and events wait"+withCause(s.Failure), "check the network, then run `beam sync`")
	case s.Untaken != "":
		checks.fail(subject, s.Untaken, "correct that, then run `beam sync`")
	case s.Unsent != "":
		checks.fail(subject, "events are not being sent"+withCause(s.Unsent), "correct that, then run `beam sync`")
	}
	if _, err := service.Inspect(stateDir); err != nil {
		checks.fail(subject, "no service runs, so new policy does not arrive and events wait", "run `beam service start`")
	}
	if s.Lost > 0 {
		checks.pass(subject, "at least "+amount.Size(s.Lost)+" of events were dropped before they could be sent")
	}
}

func withCause(cause string) string {
	if cause == "" {
		return ""
	}
	return ": " + cause
}
