package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/core/agents/install"
	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/scan"
	"github.com/beamguard/beam/core/skills"
)

type addSkillOptions struct {
	skill                                    string
	agents                                   []string
	global, allAgents, scanOnly, force, json bool
}

type addedSkill struct {
	Name      string           `json:"name"`
	Commit    string           `json:"commit,omitempty"`
	Digest    string           `json:"digest"`
	Scan      scan.Report      `json:"scan"`
	LeftOut   []string         `json:"leftOut"`
	Installed []installedSkill `json:"installed"`
}

type installedSkill struct {
	Path   string       `json:"path"`
	Agents []string     `json:"agents"`
	Was    skills.State `json:"was"`
	Backup string       `json:"backup,omitempty"`
}

func newAddSkill(a *app) *cobra.Command {
	var opts addSkillOptions
	cmd := &cobra.Command{
		Use:   "skill SOURCE",
		Short: "Scan a skill, and install it for your agents",
		Long: `Scan a skill as beam scan does, and install exactly the files that were scanned. A high or critical finding, or a file that could not be checked, stops it.

SOURCE is a folder, owner/repo on GitHub, a git address, or one of Beam's own skills:
  beam-setup            set Beam up
  beam-app-monitoring   add beam monitor to an app
  beam-judge            get a second opinion on an action
  beam-browser          drive Chrome
  web-publish           publish in a CMS`,
		Example: `  beam add skill beam-setup -g --all-agents
  beam add skill ./release-checklist --agent codex
  beam add skill https://github.com/OWNER/REPO --skill pdf --scan-only`,
		Annotations: agentMayRun(true),
		Args:        takes(1, "one source: a folder, a git address or "+strings.Join(skills.Bundled(), ", ")),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return skills.Bundled(), cobra.ShellCompDirectiveDefault
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.runAddSkill(cmd.Context(), args[0], opts)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.skill, "skill", "", "take the skill called `NAME`, from a source that has several")
	flags.StringSliceVar(&opts.agents, "agent", []string{"claude"}, "install it for each `AGENT`")
	flags.BoolVar(&opts.allAgents, "all-agents", false, "install it for every agent")
	flags.BoolVarP(&opts.global, "global", "g", false, "install it for all your projects, not just this folder")
	flags.BoolVar(&opts.scanOnly, "scan-only", false, "report, and install nothing")
	flags.BoolVar(&opts.force, "force", false, "install despite the scan, and back up and replace your own files; not for agents")
	flags.BoolVar(&opts.json, "json", false, "print the result as JSON")
	exclusive(cmd, "agent", "all-agents")
	return cmd
}

func (a *app) runAddSkill(ctx context.Context, source string, opts addSkillOptions) error {
	m, err := a.machine()
	if err != nil {
		return err
	}
	if agent, ok := install.Caller(m.Host); ok && opts.force {
		a.note("--force is for a person, and %s started this. Run it in a terminal of your own.", agent.Title)
		return a.nothingChanged()
	}
	agents, err := opts.chosenAgents(m.Host)
	if err != nil {
		return err
	}
	rules, err := a.policy()
	if err != nil {
		return err
	}
	done := a.sayIfSlow("Fetching the skill…")
	skill, err := skills.Fetch(ctx, source, opts.skill)
	done()
	if err != nil {
		return err
	}
	content := skills.Content(skill.Files)
	result := addedSkill{Name: skill.Name, Commit: skill.Commit, Digest: content.Digest(), LeftOut: skill.Links}
	if result.Scan, err = skill.Scan(rules); err != nil {
		return err
	}
	if !opts.json {
		a.showScan(a.Out, result.Scan)
		for _, link := range skill.Links {
			a.note("Left out %s, which is a symbolic link.", link)
		}
	}
	switch {
	case opts.scanOnly:
		err = scanOutcome(result.Scan, finding.High)
	case result.Scan.Blocks() && !opts.force:
		a.note("%s was not installed. If you have read it and trust it, add --force.", skill.Name)
		err = errRefused
	default:
		result.Installed, err = a.installSkill(skills.Installer{StateDir: m.StateDir}, skills.Places(m.Host, agents, skill.Name, opts.global), content, opts.force)
	}
	if opts.json {
		return errors.Join(printJSON(a.Out, result), err)
	}
	return err
}

func (opts addSkillOptions) chosenAgents(host install.Host) (agents []*install.Agent, err error) {
	if opts.allAgents {
		// Hermes shares no folder, and one made for it would pass for an installation.
		return slices.DeleteFunc(install.Agents(), func(agent *install.Agent) bool {
			return agent.Name == "jev" || agent.Name == "hermes" && !agent.Site(host).Found(host)
		}), nil
	}
	for _, name := range opts.agents {
		agent, err := install.Named(name)
		if err != nil {
			return nil, err
		}
		if agent.Name == "hermes" && !opts.global {
			return nil, errors.New("a project has no folder for Hermes Agent's skills; add -g")
		}
		agents = append(agents, agent)
	}
	return agents, nil
}

// installSkill looks at every place before it writes to any.
func (a *app) installSkill(installer skills.Installer, places []skills.Place, content skills.Content, force bool) (all []installedSkill, err error) {
	states := make([]skills.State, len(places))
	for i, place := range places {
		if states[i], err = installer.Look(place, content); err != nil {
			return nil, err
		}
		if states[i].IsThePersons() && !force {
			why := map[skills.State]string{skills.Edited: "has been edited since Beam installed it", skills.Foreign: "was not installed by Beam"}[states[i]]
			a.note("%s %s. With --force it is backed up and replaced.", place.Path(), why)
			return nil, a.nothingChanged()
		}
	}
	for i, place := range places {
		backup, err := installer.Install(place, content, force)
		if backup != "" {
			a.note("Moved your version to %s.", backup)
		}
		if err != nil {
			return all, err
		}
		all = append(all, installedSkill{place.Path(), place.Agents, states[i], backup})
		verb := "Updated"
		switch states[i] {
		case skills.Missing:
			verb = "Installed"
		case skills.Same:
			verb = "Already up to date:"
		}
		a.note("%s %s, for %s.", verb, place.Path(), strings.Join(place.Agents, ", "))
	}
	return all, nil
}
