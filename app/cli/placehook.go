package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/programs"
)

// newPlaceHook is a step of the MSI. Windows Installer takes a file away before it writes the new one, and some agents
// run a call unchecked if their hook is missing. So the MSI delivers the hook under another name.
func newPlaceHook() *cobra.Command {
	return &cobra.Command{
		Use:         "place-hook",
		Short:       "Put the hook that the MSI delivered in place, in one step",
		Example:     "  beam place-hook",
		Hidden:      true,
		Annotations: agentMayRun(false),
		Args:        noArguments,
		RunE: func(*cobra.Command, []string) error {
			folder, err := programs.Own()
			if err != nil {
				return err
			}
			hook, err := os.ReadFile(filepath.Join(string(folder), programs.Hook+".packaged"))
			if err != nil {
				return fmt.Errorf("only an install from the MSI has a hook to place: %w", err)
			}
			// The rename fails while a hook runs, which may be for as long as it waits for a person.
			const patience = 6 * time.Minute
			for start := time.Now(); ; time.Sleep(20 * time.Millisecond) {
				err := files.Replace(folder.Path(programs.Hook), hook, 0o755)
				if !errors.As(err, new(*os.LinkError)) || time.Since(start) > patience {
					return err
				}
			}
		},
	}
}
