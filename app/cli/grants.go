package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/core/agents"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/typo"
)

func newAllow(a *app) *cobra.Command {
	var length string
	cmd := &cobra.Command{
		Use:   "allow RULE",
		Short: "Grant a rule beforehand, in this project, for a time",
		Long: `Let agents do, with no question, what one built-in rule would ask about: in this project and its worktrees, for a time.
A call that another rule stops too is still stopped. "beam policy rules" lists the rules.`,
		Example:     "  beam allow database.destroy --for 8h",
		Annotations: agentMayRun(false),
		Args:        takes(1, "a rule"),
		RunE: func(cmd *cobra.Command, args []string) error {
			d, err := parseLength(length, approval.MaxRuleGrant)
			if err != nil {
				return err
			}
			return a.runAllow(cmd.Context(), args[0], d)
		},
	}
	cmd.Flags().StringVar(&length, "for", "1h", "grant it for `DURATION`, such as 30m, 8h or 2d")
	return cmd
}

func (a *app) runAllow(ctx context.Context, name string, d time.Duration) error {
	rule, err := grantableRule(name)
	if err != nil {
		return err
	}
	stateDir, stateErr := a.stateDir()
	dir, err := os.Getwd()
	if err = errors.Join(stateErr, err); err != nil {
		return err
	}
	project := cmp.Or(settings.ProjectAt(stateDir, os.Environ(), dir), files.RealPath(dir))
	if !settings.ForBroker(stateDir)(project).Lasting {
		return a.refuse(fmt.Errorf("%w; `beam config show` says which setting forbids them", approval.ErrNoLasting))
	}
	c, err := a.connectAsPerson(ctx)
	if err != nil {
		return err
	}
	a.field(a.Err, "Rule", bold, rule.ID)
	a.field(a.Err, "Covers", normal, rule.About)
	a.field(a.Err, "Project", normal, project)
	fmt.Fprintln(a.Err)
	// Whatever the rule, some call that it stops may be past undoing.
	if !a.confirm("Agents will not be asked about this for "+span(d)+".", true) {
		return a.nothingChanged()
	}
	defer a.allowPassword(ctx, project)()
	grant, err := c.Allow(ctx, rule.ID, project, d)
	if err != nil {
		return err
	}
	a.note("Granted until %s. `beam grants revoke %s` ends it sooner.", clock(grant.Expires), grant.ID)
	return nil
}

func grantableRule(name string) (policy.Rule, error) {
	i := slices.IndexFunc(policy.Builtin, func(rule policy.Rule) bool { return strings.EqualFold(rule.ID, name) })
	if i < 0 {
		if near := typo.Nearest(name, policy.BuiltinIDs()); near != "" {
			return policy.Rule{}, fmt.Errorf("there is no built-in rule %q; did you mean %s?", name, near)
		}
		return policy.Rule{}, fmt.Errorf("there is no built-in rule %q; see `beam policy rules`", name)
	}
	rule := policy.Builtin[i]
	if rule.Verdict == policy.Deny {
		return rule, fmt.Errorf("%s denies, and only what is asked about can be granted", rule.ID)
	}
	if rule.ID == policy.EditRule {
		return rule, fmt.Errorf("%s cannot be granted, as a change of policy would outlast the grant", rule.ID)
	}
	return rule, nil
}

func newGrants(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:         "grants",
		Short:       "List and revoke what you have allowed for later",
		Example:     "  beam grants list\n  beam grants revoke 81d0",
		Annotations: agentMayRun(false),
		Args:        noArguments,
	}
	var asJSON, all bool
	list := &cobra.Command{
		Use:         "list",
		Short:       "List the grants in force",
		Example:     "  beam grants list\n  beam grants list --json",
		Annotations: agentMayRun(true),
		Args:        noArguments,
		RunE:        func(*cobra.Command, []string) error { return a.listGrants(asJSON) },
	}
	list.Flags().BoolVar(&asJSON, "json", false, "print one grant a line, as JSON")
	revoke := &cobra.Command{
		Use:         "revoke ID...",
		Short:       "Take a grant back",
		Example:     "  beam grants revoke 81d0\n  beam grants revoke --all",
		Annotations: agentMayRun(false),
		RunE: func(cmd *cobra.Command, args []string) error {
			if all == (len(args) > 0) {
				return usageError(cmd, errors.New("revoke takes ids, or --all"))
			}
			return a.revokeGrants(cmd.Context(), args)
		},
	}
	revoke.Flags().BoolVar(&all, "all", false, "revoke every grant")
	cmd.AddCommand(list, revoke)
	return cmd
}

func (a *app) grants() ([]approval.Grant, error) {
	stateDir, err := a.stateDir()
	return approval.Folder(stateDir).Grants(), err
}

func (a *app) listGrants(asJSON bool) error {
	grants, err := a.grants()
	if err == nil && len(grants) == 0 {
		a.note("There are no grants.")
	}
	for _, g := range grants {
		until := "until revoked"
		if !g.Expires.IsZero() {
			until = "until " + clock(g.Expires)
		}
		switch margin := len(g.ID) + 2; {
		case asJSON:
			err = printJSON(a.Out, g)
		case a.Width == 0:
			err = printColumns(a.Out, g.ID, string(g.Scope), until, g.Project, g.Rule, g.Covers, g.Subject)
		default:
			who := "Any agent"
			if g.Scope == approval.ForSession {
				who = "One session of " + agents.Title(g.Agent)
			}
			_, err = fmt.Fprintf(a.Out, "%s  %s\n%*s%s\n%*s%s\n\n",
				a.paint(green, g.ID), a.paint(bold, a.oneLine(cmp.Or(g.Subject, g.Rule), margin)),
				margin, "", a.hang(margin, normal, g.Covers), margin, "", a.hang(margin, faint, who+" in "+g.Project+", "+until))
		}
		if err != nil {
			break
		}
	}
	return err
}

// revokeGrants revokes those named, or with no name all.
func (a *app) revokeGrants(ctx context.Context, typed []string) error {
	all, err := a.grants()
	if err != nil {
		return err
	}
	var chosen []approval.Grant
	for _, start := range typed {
		g, err := byID(all, func(g approval.Grant) string { return g.ID }, start, "grant", "beam grants list")
		if err != nil {
			return err
		}
		if !slices.Contains(chosen, g) {
			chosen = append(chosen, g)
		}
	}
	if len(typed) == 0 {
		chosen = all
	}
	if len(chosen) == 0 {
		a.note("There are no grants.")
		return nil
	}
	c, err := a.connect(ctx)
	if err != nil {
		return err
	}
	for _, g := range chosen {
		if err := c.Revoke(g.ID); err != nil {
			return err
		}
		a.note("Revoked %s.", g.ID)
	}
	return nil
}
