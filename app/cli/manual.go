package cli

import "github.com/spf13/cobra"

// Commands returns beam's commands, to make the manual from. They are not to be run.
func Commands() *cobra.Command { return newRoot(&app{}) }
