package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/beamguard/beam/core/advisory"
	"github.com/beamguard/beam/platform/files"
)

type cveUpdateOptions struct {
	from         string
	ecosystems   []string
	full, asJSON bool
}

func newCVEUpdate(a *app) *cobra.Command {
	var o cveUpdateOptions
	cmd := &cobra.Command{
		Use:   "update",
		Short: "Build or refresh the local database of advisories",
		Long: `Build the local database from OSV's zips, and save CISA's list of exploited flaws. The first time this
downloads a few hundred MB; after that, only the advisories that have changed.

With --from nothing is downloaded. DIR holds ECOSYSTEM/all.zip and ` + advisory.KEVFile + `.

Ecosystems: ` + strings.Join(advisory.Ecosystems, ", ") + ".",
		Example: `  beam cve update
  beam cve update --ecosystem npm,PyPI
  beam cve update --from /media/osv`,
		Annotations: agentMayRun(false),
		Args:        noArguments,
		RunE:        func(cmd *cobra.Command, _ []string) error { return a.runCVEUpdate(cmd.Context(), o) },
	}
	flags := cmd.Flags()
	flags.StringVar(&o.from, "from", "", "read copies of the files in `DIR`")
	flags.StringSliceVar(&o.ecosystems, "ecosystem", nil, "update only each `ECOSYSTEM`")
	flags.BoolVar(&o.full, "full", false, "download the zips even if few advisories have changed")
	flags.BoolVar(&o.asJSON, "json", false, "print JSON")
	exclusive(cmd, "from", "full")
	return cmd
}

func (o cveUpdateOptions) zip(ecosystem string) string {
	return filepath.Join(o.from, ecosystem, "all.zip")
}

// chosen returns the ecosystems that are named, or else all that there are zips for.
func (o cveUpdateOptions) chosen() (chosen []string, err error) {
	for _, name := range o.ecosystems {
		i := slices.IndexFunc(advisory.Ecosystems, func(known string) bool { return strings.EqualFold(known, strings.TrimSpace(name)) })
		if i < 0 {
			return nil, fmt.Errorf("--ecosystem takes %s, not %q", strings.Join(advisory.Ecosystems, ", "), name)
		}
		chosen = append(chosen, advisory.Ecosystems[i])
	}
	if chosen != nil {
		return chosen, nil
	}
	for _, ecosystem := range advisory.Ecosystems {
		if _, err := os.Stat(o.zip(ecosystem)); o.from == "" || !files.Missing(err) {
			chosen = append(chosen, ecosystem)
		}
	}
	if chosen == nil {
		return nil, fmt.Errorf("%s holds none of OSV's zips, such as %s", o.from, o.zip(advisory.NPM))
	}
	return chosen, nil
}

// cveUpdates is what an update did. One source that fails does not stop the others.
type cveUpdates struct {
	Ecosystems []advisory.Update `json:"ecosystems"`
	Exploited  *int              `json:"exploited,omitzero"`
	Errors     []string          `json:"errors"`
}

func (a *app) runCVEUpdate(ctx context.Context, o cveUpdateOptions) error {
	chosen, err := o.chosen()
	if err != nil {
		return err
	}
	options, err := a.auditOptions()
	if err != nil {
		return err
	}
	done := a.sayIfSlow("Waiting for another update to end…")
	lock, err := options.Checker.Lock(ctx)
	done()
	if err != nil {
		return err
	}
	defer lock.Close()
	var all cveUpdates
	for _, ecosystem := range chosen {
		a.updateEcosystem(ctx, options.Checker, ecosystem, o, &all)
	}
	a.updateKEV(ctx, options.Checker, o, &all)
	if o.asJSON {
		err = printJSON(a.Out, all)
	}
	for _, problem := range all.Errors {
		a.note("Problem: %s.", files.Advise(problem))
	}
	if err == nil && all.Errors != nil {
		err = errors.New("the update is incomplete")
	}
	return err
}

func (a *app) updateEcosystem(ctx context.Context, checker *advisory.Checker, ecosystem string, o cveUpdateOptions, all *cveUpdates) {
	var update advisory.Update
	var err error
	done := a.sayIfSlow("Updating " + ecosystem + "…")
	if o.from != "" {
		update, err = checker.Import(ctx, ecosystem, o.zip(ecosystem))
	} else {
		update, err = checker.Refresh(ctx, ecosystem, o.full)
	}
	done()
	if err != nil {
		all.Errors = append(all.Errors, fmt.Sprintf("%s was not updated: %v", ecosystem, err))
		return
	}
	all.Ecosystems = append(all.Ecosystems, update)
	if len(update.Unreadable) > 0 {
		all.Errors = append(all.Errors, fmt.Sprintf("%s lacks the records that could not be read, %d in all, starting with %s", ecosystem, len(update.Unreadable), update.Unreadable[0]))
	}
	if how := "from the zip"; !o.asJSON {
		if !update.Full {
			how = fmt.Sprintf("%d fetched", update.Fetched)
		}
		fmt.Fprintf(a.Out, "%-15s %8s %-11s %s\n", ecosystem, humanize.Comma(int64(update.Advisories)),
			english.PluralWord(update.Advisories, "advisory", "advisories"), a.paint(faint, how))
	}
}

func (a *app) updateKEV(ctx context.Context, checker *advisory.Checker, o cveUpdateOptions, all *cveUpdates) {
	var count int
	var err error
	switch {
	case o.from != "":
		count, err = checker.ImportKEV(filepath.Join(o.from, advisory.KEVFile))
	case checker.KEV != "":
		count, err = checker.RefreshKEV(ctx)
	default:
		return
	}
	switch {
	case o.from != "" && files.Missing(err):
		a.note("Warning: %s has no %s, by which exploited flaws are raised to critical.", o.from, advisory.KEVFile)
	case err != nil:
		all.Errors = append(all.Errors, "CISA's list was not updated: "+err.Error())
	case o.asJSON:
		all.Exploited = &count
	default:
		fmt.Fprintf(a.Out, "%-15s %8s exploited\n", "CISA KEV", humanize.Comma(int64(count)))
	}
}
