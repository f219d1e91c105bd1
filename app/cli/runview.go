package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/app/run"
	"github.com/beamguard/beam/core/boundary"
	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/sandbox"
)

type boundaryPath struct {
	Path string `json:"path"`
	sandbox.Rule
}

type boundaryView struct {
	Version int            `json:"version"`
	Means   string         `json:"means"`
	Project string         `json:"project"`
	Agents  []string       `json:"agents"`
	Paths   []boundaryPath `json:"paths"`
	Network string         `json:"network"`
	// Withheld names the variables that hold secrets, and are not passed on.
	Withheld []string `json:"withheld"`
}

func (a *app) printBoundary(s run.Session, b boundary.Boundary, asJSON bool) error {
	view := boundaryView{Version: 1, Means: sandbox.Means, Project: s.Project, Network: "open", Withheld: b.Withheld}
	for _, agent := range s.Agents {
		view.Agents = append(view.Agents, agent.Name)
	}
	for _, path := range b.Plan.Paths() {
		view.Paths = append(view.Paths, boundaryPath{path, b.Plan.Rules[path]})
	}
	if asJSON {
		return printJSON(a.Out, view)
	}

	home := files.RealPath(s.Host.Home)
	for _, section := range []struct {
		access sandbox.Access
		title  string
		look   style
	}{{sandbox.Write, "Can write", green}, {sandbox.Read, "Can only read", yellow}, {sandbox.Hidden, "Cannot see", red}} {
		var reasons []string
		listed := map[string][]string{}
		for _, p := range view.Paths {
			if p.Access != section.access {
				continue
			}
			if !slices.Contains(reasons, p.Why) {
				reasons = append(reasons, p.Why)
			}
			listed[p.Why] = append(listed[p.Why], shortPath(p.Path, s.Project, home))
		}
		fmt.Fprintln(a.Out, a.paint(section.look, section.title))
		for _, why := range reasons {
			fmt.Fprintf(a.Out, "  %s\n    %s\n", a.paint(faint, why), a.hang(4, normal, strings.Join(listed[why], "  ")))
		}
	}
	fmt.Fprintf(a.Out, "  %s\n\n", a.paint(faint, "and every path that is not listed"))
	a.field(a.Out, "Network", normal, "open, this machine's ports included")
	a.field(a.Out, "Closed", normal, "the display, the session bus, the keychain, Beam's service, and all processes outside")
	if len(view.Withheld) > 0 {
		a.field(a.Out, "Withheld", normal, strings.Join(view.Withheld, ", ")+" (variables with secrets; run.variables passes one on)")
	}
	a.field(a.Out, "Enforced by", normal, view.Means)
	if len(view.Agents) == 0 {
		a.field(a.Out, "Agent", normal, "none, so no agent's state is open; name one with --agent")
	}
	a.field(a.Out, "To add", normal, "beam config set run.readable '[\"~/PATH\"]', or run.writable")
	return nil
}

func shortPath(path, project, home string) string {
	switch {
	case path != project && places.Within(path, project):
		return "." + path[len(project):]
	case places.Within(path, home) && home != filepath.Dir(home):
		return "~" + path[len(home):]
	}
	return path
}
