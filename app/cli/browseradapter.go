package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/core/browser"
	"github.com/beamguard/beam/core/plain"
)

func newAdapter(a *app, prefix string) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "adapter [SITE [JSON|@FILE]]",
		Short: "List, show or save the notes on how a site is driven",
		Long: `List the sites that have notes, show one's, or replace them with a JSON object. They are kept in
~/.beam/adapters/HOST.json, so that no agent has to explore the same panel twice. "beam open" says when there are some.`,
		Example:     examplesOf(prefix+"adapter", "", "example.com", "example.com @notes.json"),
		Annotations: agentMayRun(true),
		Args:        takesAtMost(2, "a site and its notes"),
		RunE:        func(_ *cobra.Command, args []string) error { return a.runAdapter(args, asJSON) },
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the list as JSON")
	return cmd
}

func (a *app) runAdapter(args []string, asJSON bool) error {
	stateDir, err := a.stateDir()
	if err != nil {
		return err
	}
	adapters, detector := browser.AdaptersIn(stateDir), settings.ForUser(stateDir).Detector()
	var lines []string
	switch len(args) {
	case 0:
		if lines, err = adapters.Hosts(); err == nil && asJSON {
			return printJSON(a.Out, map[string][]string{"adapters": lines})
		}
	case 1:
		var notes string
		if notes, err = adapters.Read(args[0], detector); err == nil {
			lines = strings.Split(strings.NewReplacer("\r\n", "\n", "\t", "  ").Replace(strings.TrimSpace(notes)), "\n")
		}
	default:
		notes, err := a.readPayload(args[1])
		if err != nil {
			return err
		}
		path, err := adapters.Save(args[0], notes, detector)
		if err == nil {
			a.note("Saved %s.", path)
		}
		return err
	}
	for _, line := range lines {
		fmt.Fprintln(a.Out, plain.Line(line))
	}
	return err
}
