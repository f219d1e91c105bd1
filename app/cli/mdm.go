package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/update"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/mdm"
	"github.com/beamguard/beam/mdm/template"
	"github.com/beamguard/beam/platform/files"
)

func newMDM(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mdm",
		Short: "Make templates and profiles for device management",
		Example: `  beam mdm template admx --out templates
  beam mdm export settings.json --format mobileconfig --out beam.mobileconfig`,
		Annotations: agentMayRun(false),
		Args:        noArguments,
	}
	cmd.AddCommand(newMDMTemplate(a), newMDMExport(a))
	return cmd
}

func newMDMTemplate(a *app) *cobra.Command {
	var dir string
	cmd := &cobra.Command{
		Use:   "template " + strings.Join(template.Kinds, "|"),
		Short: "Print a template that holds every setting of this version",
		Long: `Print a template that holds every setting of this version, or save it in a folder.

  admx          For Intune and Group Policy. It needs its ADML, which --out saves too.
  mobileconfig  A macOS profile with every setting at its default, and none locked
  jamf          A custom schema for Jamf Pro
  json-schema   A schema of settings.json, for editors and CI`,
		Example:     "  beam mdm template admx --out templates\n  beam mdm template json-schema > settings.schema.json",
		Annotations: agentMayRun(false),
		Args:        takes(1, "one of "+strings.Join(template.Kinds, ", ")),
		ValidArgs:   template.Kinds,
		RunE:        func(_ *cobra.Command, args []string) error { return a.runMDMTemplate(args[0], dir) },
	}
	cmd.Flags().StringVarP(&dir, "out", "o", "", "save the template's files in `DIR`")
	return cmd
}

func (a *app) runMDMTemplate(kind, dir string) error {
	made, err := template.Make(mdm.Settings, kind)
	if err != nil {
		return err
	}
	if dir == "" {
		for _, other := range made[1:] {
			a.note("This needs %s too. Save both with --out.", other.Path)
		}
		_, err := a.Out.Write(made[0].Content)
		return err
	}
	for _, file := range made {
		if err := a.saveExport(filepath.Join(dir, file.Path), file.Content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) saveExport(path string, content []byte, mode os.FileMode) error {
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if err == nil {
		err = files.Replace(path, content, mode)
	}
	if err != nil {
		return fmt.Errorf("save %s: %w", path, err)
	}
	a.note("Saved %s.", path)
	return nil
}

type exportOptions struct{ format, policy, output string }

func newMDMExport(a *app) *cobra.Command {
	var opts exportOptions
	cmd := &cobra.Command{
		Use:   "export SETTINGS.json",
		Short: "Turn a managed settings file into a macOS profile or a registry file",
		Long: `Turn a managed settings file into a macOS profile or a Windows registry file, with the same values and locks.
A mistake in the settings or the policy is an error, and nothing is written.`,
		Example: `  beam mdm export settings.json --format mobileconfig --out beam.mobileconfig
  beam mdm export settings.json --policy policy.json --format reg --out beam.reg`,
		Annotations: agentMayRun(false),
		Args:        takes(1, "a settings file"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if opts.format == "" {
				return usageError(cmd, errors.New("give --format, as one of "+strings.Join(template.Formats, ", ")))
			}
			return a.runMDMExport(args[0], opts)
		},
	}
	cmd.Flags().StringVar(&opts.format, "format", "", "the `FORMAT`: "+strings.Join(template.Formats, " or "))
	cmd.Flags().StringVar(&opts.policy, "policy", "", "include the rules in this `FILE`")
	cmd.Flags().StringVarP(&opts.output, "out", "o", "", "save to `FILE` instead of printing")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(template.Formats, cobra.ShellCompDirectiveNoFileComp)) // The flag exists.
	return cmd
}

func (a *app) runMDMExport(path string, opts exportOptions) error {
	draft, err := mdm.Settings.ReadDraft(path)
	if err == nil {
		err = update.CheckDraft(draft)
	}
	if err == nil && opts.policy != "" {
		draft.Policy, err = readManagedPolicy(opts.policy)
	}
	if err != nil {
		return err
	}
	content, err := template.Export(mdm.Settings, draft, opts.format)
	if err != nil {
		return err
	}
	if opts.output == "" {
		_, err := a.Out.Write(content)
		return err
	}
	target, _ := os.Stat(opts.output) // One that does not exist is the same as no other.
	for _, source := range []string{path, opts.policy} {
		if info, err := os.Stat(source); err == nil && os.SameFile(info, target) {
			return fmt.Errorf("--out would overwrite %s; name another file", source)
		}
	}
	// It may hold a secret.
	return a.saveExport(opts.output, content, 0o600)
}

// readManagedPolicy returns a policy file's text, unless the managed layer would find a mistake in it.
func readManagedPolicy(path string) (string, error) {
	data, err := mdm.ReadPolicy(path)
	if err != nil {
		return "", err
	}
	var mistakes []string
	for _, file := range policy.Combine(policy.Options{}, []policy.Source{{Layer: policy.Managed, Origin: path, Data: data}}).Files {
		for _, problem := range file.Problems {
			mistakes = append(mistakes, problem.String())
		}
	}
	if len(mistakes) > 0 {
		return "", errors.New(strings.Join(mistakes, "; "))
	}
	return string(data), nil
}
