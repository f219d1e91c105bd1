package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/mdm"
)

func newConfig(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "config",
		Short: "Show and change settings",
		Long: `Show and change settings. A change applies to an agent's next call.

The layers, lowest first: default, managed, workspace, user, project, environment, flags. A higher one overrides a lower
one, unless your organisation has locked the setting. A project may only tighten.`,
		Example:     "  beam config show\n  beam config set policy.preset strict",
		Annotations: agentMayRun(false),
		Args:        noArguments,
	}
	var asJSON, project bool
	for _, sub := range []*cobra.Command{{
		Use:     "show",
		Short:   "List each setting with its value, its layer and its lock",
		Example: "  beam config show\n  beam config show --json",
		Args:    noArguments,
		RunE:    func(*cobra.Command, []string) error { return a.runConfigShow(asJSON) },
	}, {
		Use:     "get KEY",
		Short:   "Print one setting's value",
		Example: "  beam config get policy.mode",
		Args:    takes(1, "a key"),
		RunE:    func(_ *cobra.Command, args []string) error { return a.runConfigGet(args[0], asJSON) },

		ValidArgsFunction: completeSetting,
	}, {
		Use:   "check [FILE]",
		Short: "Look for mistakes in every layer, or in one file",
		Long: `Look for mistakes in every layer's settings, or in one file before you roll it out.

A file whose name starts with "beam." is read as a project's, and any other as a managed one.
The exit code is 2 if there are mistakes.`,
		Example: "  beam config check\n  beam config check draft/settings.json",
		Args:    takesAtMost(1, "one file"),
		RunE:    func(_ *cobra.Command, args []string) error { return a.runConfigCheck(args, asJSON) },
	}} {
		sub.Annotations = agentMayRun(true)
		sub.Flags().BoolVar(&asJSON, "json", false, "print JSON")
		cmd.AddCommand(sub)
	}
	for _, sub := range []*cobra.Command{{
		Use:     "set KEY VALUE",
		Short:   "Save a setting in your file, or the project's",
		Example: "  beam config set policy.mode observe\n  beam config set --project policy.preset strict",
		Args:    takes(2, "a key and a value"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.runConfigEdit(cmd.Context(), args, project, asJSON)
		},
	}, {
		Use:     "unset KEY",
		Short:   "Take a setting out of your file, or the project's",
		Example: "  beam config unset policy.mode",
		Args:    takes(1, "a key"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.runConfigEdit(cmd.Context(), args, project, asJSON)
		},
	}} {
		sub.Annotations, sub.ValidArgsFunction = agentMayRun(false), completeSetting
		sub.Flags().BoolVar(&project, "project", false, "change the project's file, which may only tighten")
		sub.Flags().BoolVar(&asJSON, "json", false, "print the setting as it then is, as JSON")
		cmd.AddCommand(sub)
	}
	return cmd
}

func completeSetting(cmd *cobra.Command, args []string, _ string) (words []string, _ cobra.ShellCompDirective) {
	for _, setting := range mdm.Settings {
		if len(args) == 0 {
			words = append(words, cobra.CompletionWithDesc(setting.Key, setting.Description))
		} else if len(args) == 1 && args[0] == setting.Key && cmd.Name() == "set" {
			words = setting.Choices
		}
	}
	return words, cobra.ShellCompDirectiveNoFileComp
}

// runConfigEdit sets a key, or unsets one that comes with no value.
func (a *app) runConfigEdit(ctx context.Context, args []string, project, asJSON bool) error {
	folders, err := a.folders()
	if err != nil {
		return err
	}
	key, layer := args[0], mdm.User
	if project {
		if layer = mdm.Project; folders.Project == "" {
			return errors.New("this folder is in no project; run the command in the project's folder")
		}
	}
	var path string
	if len(args) == 2 {
		path, err = mdm.Settings.Set(ctx, folders, layer, key, args[1])
	} else {
		path, err = mdm.Settings.Unset(ctx, folders, layer, key)
	}
	switch {
	case errors.Is(err, mdm.ErrRefused):
		return a.refuse(err)
	case err != nil:
		return err
	case path == "":
		a.note("The %s layer does not set %s.", layer, key)
	default:
		a.note("Saved %s.", path)
	}
	s, err := a.settings()
	if err != nil {
		return err
	}
	a.warnOfProblems(s)
	if entry, err := s.Find(key); err == nil && asJSON {
		return printJSON(a.Out, shownSettingOf(entry))
	} else if err == nil {
		return a.printSettings(*entry)
	}
	return nil
}
