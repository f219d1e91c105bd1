package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/core/approval"
)

func newPause(a *app) *cobra.Command {
	var length string
	cmd := &cobra.Command{
		Use:   "pause",
		Short: "Stop Beam's questions for a time",
		Long: `Let through, for a time, what Beam would ask about. Your organisation's rules, denials, masking, undo and the log go on.
"beam resume" ends the pause early.`,
		Example:     "  beam pause --for 30m",
		Annotations: agentMayRun(false),
		Args:        noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			d, err := parseLength(length, approval.MaxPause)
			if err != nil {
				return err
			}
			return a.runPause(cmd.Context(), d)
		},
	}
	cmd.Flags().StringVar(&length, "for", "15m", "pause for `DURATION`, such as 30m or 8h")
	return cmd
}

func (a *app) runPause(ctx context.Context, d time.Duration) error {
	stateDir, err := a.stateDir()
	if err != nil {
		return err
	}
	if !settings.ForBroker(stateDir)("").Pause {
		return a.refuse(fmt.Errorf("%w; see `beam config show`", approval.ErrNoPause))
	}
	c, err := a.connectAsPerson(ctx)
	if err != nil {
		return err
	}
	if !a.confirm("For "+span(d)+", agents in every project may destroy data and show secrets with no question.", true) {
		return a.nothingChanged()
	}
	defer a.allowPassword(ctx, "")()
	if err := c.Pause(ctx, d); err != nil {
		return err
	}
	until, _ := approval.Folder(stateDir).PausedUntil()
	a.note("Paused until %s. `beam resume` ends it sooner.", clock(until))
	return nil
}

func newResume(a *app) *cobra.Command {
	return &cobra.Command{
		Use:         "resume",
		Short:       "End a pause",
		Example:     "  beam resume",
		Annotations: agentMayRun(false),
		Args:        noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			stateDir, err := a.stateDir()
			if err != nil {
				return err
			}
			if _, paused := approval.Folder(stateDir).PausedUntil(); !paused {
				a.note("Beam is not paused.")
				return nil
			}
			c, err := a.connect(cmd.Context())
			if err != nil {
				return err
			}
			if err := c.Resume(); err != nil {
				return err
			}
			a.note("Beam is asking again.")
			return nil
		},
	}
}
