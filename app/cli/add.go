package cli

import "github.com/spf13/cobra"

func newAdd(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "add",
		Short: "Scan a skill or a package, and install it if it is safe",
		Example: `  beam add skill beam-setup -g --all-agents
  beam add package zod`,
		Annotations: agentMayRun(false),
		Args:        noArguments,
	}
	cmd.AddCommand(newAddSkill(a), newAddPackage(a))
	return cmd
}
