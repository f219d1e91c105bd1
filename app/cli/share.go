package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/device"
	"github.com/beamguard/beam/app/setup"
	"github.com/beamguard/beam/core/amount"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/library"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/policy"
)

// sharing is what each of the commands for the team library needs.
type sharing struct {
	*app
	machine   setup.Machine
	workspace *fleet.Client
	rules     *policy.Policy
}

// withSharing makes the body of a command.
func (a *app) withSharing(run func(context.Context, sharing, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) (err error) {
		s := sharing{app: a}
		if s.machine, err = a.machine(); err != nil {
			return err
		}
		if s.rules, err = a.policy(); err != nil {
			return err
		}
		if s.workspace, err = device.Client(cmd.Context(), s.machine.StateDir); err != nil {
			return err
		}
		return run(cmd.Context(), s, args)
	}
}

type shareOptions struct {
	title, kind, note string
	dryRun            bool
}

func newShare(a *app) *cobra.Command {
	var opts shareOptions
	cmd := &cobra.Command{
		Use:   "share PATH",
		Short: "Share a skill, instructions, a command, a subagent or a rule with your team",
		Long: `Share a skill's folder, a CLAUDE.md, AGENTS.md or GEMINI.md, a slash command, a subagent or a Cursor rule with your workspace.

Beam lists the files and its scan of them, and sends nothing until you agree. Sharing under the same name again makes the next version.`,
		Example: `  beam share .claude/skills/release-checklist
  beam share CLAUDE.md --name "Backend conventions"
  beam share .claude/commands/review.md -m "Covers migrations"`,
		Annotations: agentMayRun(false),
		Args:        takes(1, "one file or folder"),
		RunE: a.withSharing(func(ctx context.Context, s sharing, args []string) error {
			return s.publish(ctx, args[0], opts)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.title, "name", "", "call it `NAME`, in place of what its path gives")
	flags.StringVar(&opts.kind, "kind", "", "say that it is a `KIND`: skill, instructions, command, subagent or rule")
	flags.StringVarP(&opts.note, "note", "m", "", "say in `TEXT` what this version changes")
	flags.BoolVar(&opts.dryRun, "dry-run", false, "list and scan the files, and send nothing")
	cmd.AddCommand(newShareList(a), newShareInstall(a), newShareUpdate(a), newShareDelete(a))
	return cmd
}

func (s sharing) publish(ctx context.Context, path string, opts shareOptions) error {
	draft, left, err := library.Collect(path, library.Kind(opts.kind))
	if err != nil {
		return err
	}
	draft.Title, draft.Note = cmp.Or(opts.title, draft.Title), opts.note
	report, err := draft.Inspect(s.rules)
	if err != nil {
		s.note("Nothing was sent: %v.", err)
		return errRefused
	}
	for _, file := range draft.Files {
		s.field(s.Out, amount.Size(int64(len(file.Text))), normal, file.Path)
	}
	for _, file := range left {
		s.field(s.Out, "left out", faint, file.Path+" ("+file.Why+")")
	}
	s.showScan(s.Out, report)
	if opts.dryRun {
		return nil
	}
	if err := s.agree(fmt.Sprintf("This shares these files as %s (%s) with everyone at %s.", library.NameOf(draft.Title), draft.Kind, s.workspace.URL), false); err != nil {
		return err
	}
	var v library.Version
	if err := s.workspace.Call(ctx, "POST /v1/library", draft, &v); err != nil {
		return err
	}
	if v.Status == library.Approved {
		s.note("Shared %s. Teammates install it with `beam share install %s`.", v.Label(), v.Name)
	} else {
		s.note("Sent %s. Nobody can install it until an admin approves it, at %s/library.", v.Label(), s.workspace.URL)
	}
	return nil
}

func (s sharing) agree(consequence string, forGood bool) error {
	if err := s.checkPerson(s.machine); err != nil {
		return fmt.Errorf("%w. Nothing was sent", err)
	}
	if !s.confirm(consequence, forGood) {
		return s.nothingChanged()
	}
	return nil
}

func newShareList(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:         "list [SEARCH]",
		Short:       "List what your team has shared",
		Example:     "  beam share list\n  beam share list release --json",
		Annotations: agentMayRun(true),
		Args:        takesAtMost(1, "one text to search for"),
		RunE: a.withSharing(func(ctx context.Context, s sharing, args []string) error {
			return s.list(ctx, cmp.Or(args...), asJSON)
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the list as JSON")
	return cmd
}

func (s sharing) list(ctx context.Context, search string, asJSON bool) error {
	var shares []library.Version
	for after, more := "", true; more; {
		var page library.Listing
		if err := s.workspace.Call(ctx, "GET /v1/library?"+url.Values{"q": {search}, "after": {after}}.Encode(), nil, &page); err != nil {
			return err
		}
		shares, after, more = append(shares, page.Shares...), page.Next, page.Next != "" && page.Next != after
	}
	if asJSON {
		return printJSON(s.Out, shares)
	}
	if len(shares) == 0 {
		s.note("No shares were found. To add one, run `beam share PATH`.")
		return nil
	}
	table := tabwriter.NewWriter(s.Out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SHARE\tKIND\tSTATUS\tOWNER\tABOUT")
	for _, v := range shares {
		for _, cell := range []string{v.Label(), string(v.Kind), string(v.Status), v.Owner} {
			fmt.Fprint(table, plain.Line(cell), "\t")
		}
		fmt.Fprintln(table, plain.Shorten(plain.Line(cmp.Or(v.Description, v.Title)), 70))
	}
	return table.Flush()
}

func newShareDelete(a *app) *cobra.Command {
	return &cobra.Command{
		Use:         "delete NAME",
		Short:       "Stop sharing something of yours",
		Example:     "  beam share delete release-checklist",
		Annotations: agentMayRun(false),
		Args:        takes(1, "one share"),
		RunE: a.withSharing(func(ctx context.Context, s sharing, args []string) error {
			name, number, err := parseShareLabel(args[0])
			if err != nil || number > 0 {
				return cmp.Or(err, errors.New("a share is deleted whole, so leave out the version; an admin can withdraw one in the dashboard"))
			}
			if err := s.agree("This deletes every version of "+name+" from the workspace. Copies that people installed stay.", true); err != nil {
				return err
			}
			if err := s.workspace.Call(ctx, "DELETE /v1/library/"+name, nil, nil); err != nil {
				return err
			}
			s.note("%s is no longer shared.", name)
			return nil
		}),
	}
}
