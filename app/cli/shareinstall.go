package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/library"
	"github.com/beamguard/beam/core/skills"
)

const shareForceUsage = "install despite the scan, and back up and replace your own files"

func newShareInstall(a *app) *cobra.Command {
	var opts addSkillOptions
	cmd := &cobra.Command{
		Use:         "install NAME[@VERSION]",
		Short:       "Check a share on this machine, and install it",
		Long:        "Check a share against its hash, scan it on this machine, and install it. A version that you name is not updated later.",
		Example:     "  beam share install release-checklist\n  beam share install release-checklist@3 --all-agents",
		Annotations: agentMayRun(false),
		Args:        takes(1, "one of the shares in `beam share list`"),
		RunE: a.withSharing(func(ctx context.Context, s sharing, args []string) error {
			return s.install(ctx, args[0], opts)
		}),
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&opts.agents, "agent", nil, "install it for each `AGENT`, in place of the one it was written for")
	flags.BoolVar(&opts.allAgents, "all-agents", false, "install it for every agent that can use it")
	flags.BoolVarP(&opts.global, "global", "g", false, "install it for all your projects, not just this folder")
	flags.BoolVar(&opts.force, "force", false, shareForceUsage)
	exclusive(cmd, "agent", "all-agents")
	return cmd
}

// parseShareLabel returns the number 0 for a label that names no version.
func parseShareLabel(label string) (name string, number int64, err error) {
	title, version, pinned := strings.Cut(label, "@")
	if pinned {
		number, err = strconv.ParseInt(version, 10, 64)
	}
	if name = library.NameOf(title); name == "" || err != nil || pinned && number < 1 {
		return "", 0, fmt.Errorf("%q names no share; write NAME or NAME@3", label)
	}
	return name, number, nil
}

func (s sharing) download(ctx context.Context, name string, number int64) (v library.Version, err error) {
	request := "GET /v1/library/" + name
	if number > 0 {
		request += fmt.Sprint("?version=", number)
	}
	if err = s.workspace.Call(ctx, request, nil, &v); err == nil && number > 0 && v.Number != number {
		err = fmt.Errorf("the workspace sent %s", v.Label())
	}
	return v, err
}

// verify returns what may be written, and shows the scan if it found anything.
func (s sharing) verify(name string, v library.Version, force bool) (skills.Content, error) {
	content, report, err := v.Verify(name, s.rules)
	if err != nil {
		s.note("%s was not installed: %v.", name, err)
		return nil, errRefused
	}
	if len(report.Findings)+len(report.NotChecked) > 0 {
		s.showScan(s.Out, report)
	}
	if report.Blocks() && !force {
		s.note("%s was not installed. If you have read it and trust it, add --force.", v.Label())
		return nil, errRefused
	}
	return content, nil
}

func (s sharing) install(ctx context.Context, label string, opts addSkillOptions) error {
	name, number, err := parseShareLabel(label)
	if err != nil {
		return err
	}
	v, err := s.download(ctx, name, number)
	if err != nil {
		return err
	}
	content, err := s.verify(name, v, opts.force)
	if err != nil {
		return err
	}
	if len(opts.agents) == 0 {
		opts.agents = []string{v.UsualAgent()}
	}
	agents, err := opts.chosenAgents(s.machine.Host)
	if err != nil {
		return err
	}
	places, without := v.Places(s.machine.Host, agents, opts.global)
	if len(places) == 0 || len(without) > 0 && !opts.allAgents {
		return fmt.Errorf("a share of the kind %s has no place there for %s; try another --agent, or without -g", v.Kind, strings.Join(without, ", "))
	}
	return s.write(v, content, places, number > 0, opts.force)
}

func (s sharing) write(v library.Version, content skills.Content, places []skills.Place, pinned, force bool) error {
	written, err := s.installSkill(skills.Installer{StateDir: s.machine.StateDir}, places, content, force)
	for _, place := range places[:len(written)] {
		record := library.Installed{Workspace: s.workspace.URL, Name: v.Name, Kind: v.Kind, Number: v.Number, Pinned: pinned, Place: place}
		err = cmp.Or(err, record.Save(s.machine.StateDir))
	}
	return err
}

func newShareUpdate(a *app) *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:         "update [NAME...]",
		Short:       "Bring the shares that you installed up to date",
		Long:        "Bring the shares that you installed, in every project, to their newest approved version. One that you edited is left alone.",
		Example:     "  beam share update\n  beam share update release-checklist --force",
		Annotations: agentMayRun(false),
		RunE: a.withSharing(func(ctx context.Context, s sharing, args []string) error {
			return s.updateAll(ctx, args, force)
		}),
	}
	cmd.Flags().BoolVar(&force, "force", false, shareForceUsage)
	return cmd
}

// updateAll goes on past a share that is refused.
func (s sharing) updateAll(ctx context.Context, names []string, force bool) error {
	all, err := library.InstalledFrom(s.machine.StateDir, s.workspace.URL)
	if err != nil {
		return err
	}
	for at, name := range names {
		names[at] = library.NameOf(name)
		if !slices.ContainsFunc(all, func(i library.Installed) bool { return i.Name == names[at] }) {
			return fmt.Errorf("no share called %s is installed", name)
		}
	}
	if len(all) == 0 {
		s.note("No share is installed. `beam share list` shows what there is.")
	}
	slices.SortFunc(all, func(a, b library.Installed) int {
		return cmp.Compare(a.Name+" "+a.Place.Path(), b.Name+" "+b.Place.Path())
	})
	var outcome error
	for _, installed := range all {
		if len(names) > 0 && !slices.Contains(names, installed.Name) {
			continue
		}
		if err := s.update(ctx, installed, force); errors.Is(err, errRefused) {
			outcome = err
		} else if err != nil {
			return err
		}
	}
	return outcome
}

func (s sharing) update(ctx context.Context, installed library.Installed, force bool) error {
	path := installed.Place.Path()
	v, err := s.download(ctx, installed.Name, 0)
	switch {
	case fleet.Refused(err, http.StatusNotFound), err == nil && v.Kind != installed.Kind:
		s.note("%s is no longer shared. Your copy stays at %s.", installed.Name, path)
		return nil
	case err != nil:
		return err
	case v.Number == installed.Number:
		s.note("Already up to date: %s.", path)
		return nil
	case installed.Pinned:
		s.note("%s stays at version %d, as you asked. The newest is %s.", path, installed.Number, v.Label())
		if _, err := s.download(ctx, installed.Name, installed.Number); fleet.Refused(err, http.StatusNotFound) || fleet.Refused(err, http.StatusForbidden) {
			s.note("Warning: version %d has been withdrawn. To move on from it, run `beam share install %s` there.", installed.Number, installed.Name)
		}
		return nil
	}
	content, err := s.verify(installed.Name, v, force)
	if err != nil {
		return err
	}
	return s.write(v, content, []skills.Place{installed.Place}, false, force)
}
