package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/device"
	"github.com/beamguard/beam/app/service"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/platform/desktop"
)

func newConnect(a *app) *cobra.Command {
	var withToken bool
	cmd := &cobra.Command{
		Use:   "connect [URL]",
		Short: "Join your team's workspace, and take its policy",
		Long: `Join your team's workspace, and take its policy. You confirm a short code in a browser, on any machine.

From then on the service keeps the policy current, and sends what that policy says; ` + "`beam sync --show`" + ` prints it.
Nothing that was recorded before now is sent. The address may be left out where IT has set one.`,
		Example:     "  beam connect https://beam.example.com\n  beam connect https://beam.example.com --token-stdin < enrolment-token.txt",
		Annotations: agentMayRun(false),
		Args:        takesAtMost(1, "one address"),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var enrolment string
			if withToken {
				if enrolment, err = a.readKey("enrolment"); err != nil {
					return err
				} else if enrolment = strings.TrimSpace(enrolment); enrolment == "" {
					return errors.New("--token-stdin: no token came on standard input")
				}
			}
			return a.runConnect(cmd.Context(), cmp.Or(args...), enrolment)
		},
	}
	cmd.Flags().BoolVar(&withToken, "token-stdin", false, "join by an enrolment token from standard input, with no browser")
	return cmd
}

// withWorkspaceSetup adds `beam setup --workspace`.
func (a *app) withWorkspaceSetup(cmd *cobra.Command) *cobra.Command {
	address, setUp := cmd.Flags().String("workspace", "", "then join the workspace at `URL`, as beam connect does"), cmd.RunE
	cmd.Example += "\n  beam setup --workspace https://beam.example.com"
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !cmd.Flags().Changed("workspace") {
			return setUp(cmd, args)
		}
		if cmd.Flags().Changed("system") {
			return usageError(cmd, errors.New("each user's service joins by itself, so --system takes no --workspace; set workspace.url in the managed settings"))
		}
		stateDir, err := a.stateDir()
		if err != nil {
			return err
		}
		// A wrong address is found before anything is changed.
		chosen, _, err := chooseWorkspace(stateDir, *address)
		if err != nil {
			return err
		}
		if err := setUp(cmd, args); err != nil {
			return err
		}
		if dryRun, _ := cmd.Flags().GetBool("dry-run"); dryRun {
			a.note("It would then join the workspace at %s.", chosen)
			return nil
		}
		fmt.Fprintln(a.Out)
		return a.runConnect(cmd.Context(), chosen, "")
	}
	return cmd
}

// chooseWorkspace returns the address to join: the one that was typed, if that may be joined, or else the one that is known.
func chooseWorkspace(stateDir, typed string) (address string, it device.Managed, err error) {
	if it, err = device.ByIT(); err != nil {
		return "", it, err
	}
	current, _ := device.Connected(stateDir) // Joining replaces a damaged record.
	if address = cmp.Or(typed, it.URL, current.URL); address == "" {
		return "", it, errors.New("name the workspace, as in `beam connect https://beam.example.com`")
	}
	switch address, err = fleet.CleanURL(address); {
	case err != nil:
		err = fmt.Errorf("the workspace's address: %w", err)
	case it.URL != "" && address != it.URL:
		err = fmt.Errorf("IT has set this machine's workspace to %s, so it cannot join another", it.URL)
	case it.URL == "" && current.URL != "" && address != current.URL:
		err = fmt.Errorf("this machine is connected to %s; run `beam disconnect` first", current.URL)
	}
	return address, it, err
}

func (a *app) runConnect(ctx context.Context, typed, enrolment string) error {
	stateDir, err := a.stateDir()
	if err != nil {
		return err
	}
	address, it, err := chooseWorkspace(stateDir, typed)
	if err != nil {
		return err
	}
	if err := a.join(ctx, stateDir, address, enrolment, it); err != nil {
		return err
	}
	link, err := device.Open(ctx, stateDir, a.versionName())
	if err != nil {
		return err
	}
	_, syncErr := link.Sync(ctx)
	if _, err := service.Start(ctx, stateDir, a.versionName()); err != nil {
		a.note("Warning: could not %v. Until the service runs, only `beam sync` fetches policy and sends events.", err)
	}
	var page bytes.Buffer
	if err := a.describeConnection(&page, stateDir); err != nil {
		return err
	}
	if syncErr != nil {
		fmt.Fprint(a.Err, &page)
		return fmt.Errorf("the first sync failed, and the service will try again: %w", syncErr)
	}
	_, err = page.WriteTo(a.Out)
	return err
}

// join takes the least that is needed: nothing, a token, or the person's word.
func (a *app) join(ctx context.Context, stateDir, address, enrolment string, it device.Managed) error {
	current, _ := device.Connected(stateDir)
	isIn := current.URL == address && !device.IsShutOut(ctx, stateDir, a.versionName())
	if isIn && (current.User != "" || enrolment != "") {
		return nil
	}
	if it.Token != "" && enrolment == "" && current.URL != address {
		joiner, err := device.NewJoiner(ctx, stateDir, a.versionName(), address, true)
		if err == nil {
			err = joiner.Enrol(ctx, it.Token)
		}
		if !fleet.Refused(err, http.StatusBadRequest) {
			return err
		}
		a.note("IT's token did not do: %v", err)
	}
	joiner, err := device.NewJoiner(ctx, stateDir, a.versionName(), address, isIn)
	if err != nil {
		return err
	}
	if enrolment != "" {
		return joiner.Enrol(ctx, enrolment)
	}
	return joiner.SignIn(ctx, func(link, code string) {
		fmt.Fprintf(a.Err, "Open this page, on any machine:\n\n    %s\n\nCheck that it shows the code %s, and confirm. Waiting…\n\n", a.paint(normal, link), a.paint(bold, code))
		if a.Interactive && desktop.HasDisplay(ctx) {
			_ = desktop.Open(link) // The link is on the screen.
		}
	})
}

func (a *app) describeConnection(out io.Writer, stateDir string) error {
	d, err := device.Disclose(stateDir, a.versionName(), 0)
	if err != nil {
		return err
	}
	c, err := device.Connected(stateDir)
	fmt.Fprintln(out, a.paint(bold, "Connected to "+c.URL))
	a.field(out, "  User", normal, cmp.Or(c.User, "nobody yet; to make this device yours, run `beam connect` again"))
	a.field(out, "  Device", normal, c.Device)
	a.field(out, "  Key", normal, fleet.Fingerprint(c.Key)+" signs its policy")
	a.describeSharing(out, d.Sharing)
	fmt.Fprintln(out, "\nSee the rules with `beam policy show`, and exactly what is sent with `beam sync --show`.")
	return err
}

func newDisconnect(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "disconnect",
		Short: "Leave the workspace, and drop its policy",
		Long: `Leave the workspace, and drop its policy. The built-in rules and your own still apply, and what was sent stays there.
It exits 2 for a device that IT enrolled, which only an admin can release.`,
		Example:     "  beam disconnect",
		Annotations: agentMayRun(false),
		Args:        noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			err := a.runDisconnect(cmd.Context())
			if errors.Is(err, device.ErrEnrolled) {
				a.note("%v.", err)
				return errRefused
			}
			return err
		},
	}
}

func (a *app) runDisconnect(ctx context.Context) error {
	m, err := a.machine()
	if err != nil {
		return err
	}
	c, err := device.Connected(m.StateDir)
	if errors.Is(err, device.ErrNotConnected) {
		a.note("This machine is not connected to a workspace.")
		return nil
	}
	if err := device.MayLeave(ctx, m.StateDir, a.versionName()); err != nil {
		return err
	}
	if err := a.consent(m, "This machine will leave "+c.URL+", and its policy will no longer apply here.", false); err != nil {
		return err
	}
	if link, err := device.Open(ctx, m.StateDir, a.versionName()); err == nil {
		_, _ = link.Sync(ctx) // What waits goes first, if it can. A workspace that is gone must not keep a machine.
	}
	untold, err := device.Leave(ctx, m.StateDir)
	if err != nil {
		return err
	}
	if a.note("Disconnected from %s.", c.URL); untold != nil {
		a.note("The workspace could not be told (%v), so it lists this device until someone revokes it there.", untold)
	}
	return nil
}
