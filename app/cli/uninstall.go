package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/service"
	"github.com/beamguard/beam/app/update"
	"github.com/beamguard/beam/core/agents/install"
	"github.com/beamguard/beam/core/undo"
	"github.com/beamguard/beam/platform/autostart"
)

func newUninstall(a *app) *cobra.Command {
	var purge bool
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Take Beam's hook out of every agent, and then delete Beam",
		Long: `Take Beam's hook out of every agent, stop the service, remove its login item, and then delete
Beam's programs. It asks on a terminal; neither piped input nor a flag can agree for you.

Each agent's files are left as they were before setup, with any edits that you have made since.
The log, grants and undo copies stay, unless you purge them. Keys always stay.`,
		Example: `  beam uninstall
  beam uninstall --purge`,
		Annotations: agentMayRun(false),
		Args:        noArguments,
		RunE:        func(cmd *cobra.Command, _ []string) error { return a.runUninstall(cmd.Context(), purge) },
	}
	cmd.Flags().BoolVar(&purge, "purge", false, "also delete the log, grants, undo copies and what Beam remembers of sessions")
	return cmd
}

// history names what a purge deletes. The state folder is never deleted whole: it may be any folder that was named,
// and the person's own settings and policy are in it.
const history = "journal sessions approvals " + undo.FolderName + " fired device store.db store.db-wal store.db-shm store.lock settings.lock update.json update.lock"

func (a *app) runUninstall(ctx context.Context, purge bool) error {
	m, err := a.machine()
	if err != nil {
		return err
	}
	if err := a.refuseIfKept(m.host, install.Sites(m.host), false); err != nil {
		return err
	}
	stateDirs, programs := m.stateDirs(), m.ownPrograms()
	consequence := "No agent will be guarded any more."
	if len(programs) > 0 {
		consequence += " This deletes " + strings.Join(programs, " and ") + "."
	}
	if purge {
		consequence += " The log, grants and undo copies in " + strings.Join(stateDirs, " and ") + " will be gone for good."
	}
	if err := a.consent(m, consequence, purge); err != nil {
		return err
	}

	// The hooks go first, because an agent refuses every tool while a registered hook is missing.
	if err := a.removeHooks(m, install.Sites(m.host, stateDirs...)); err != nil {
		return fmt.Errorf("%w. Beam stays installed until then", err)
	}
	if err := a.removeService(ctx, stateDirs); err != nil {
		return fmt.Errorf("%w. The hooks are out; correct that and try again", err)
	}
	for _, dir := range stateDirs {
		if err := a.clearState(dir, purge); err != nil {
			return err
		}
	}
	for _, program := range programs {
		if err := os.Remove(program); err != nil {
			// Windows does not let a running program delete itself.
			a.note("Could not %v. Delete it yourself.", err)
		} else {
			a.note("Deleted %s.", program)
		}
	}
	if len(programs) == 0 {
		a.note("Beam's programs are not where `make install` puts them. Delete them, or have your package manager do so.")
	} else {
		update.RemoveVersions(filepath.Dir(programs[0]))
	}
	a.note("Restart the agents that are running: they still call the hook.")
	return nil
}

func (m machine) ownPrograms() []string {
	hook, hookErr := m.ownHook()
	executable, err := os.Executable()
	if hookErr != nil || err != nil {
		return nil
	}
	programs := hook.Programs(executable)
	if tray, installed := service.TrayProgram(); installed && len(programs) > 0 {
		programs = append(programs, tray)
	}
	return programs
}

func (a *app) removeService(ctx context.Context, stateDirs []string) error {
	item, found := autostart.Find()
	if err := autostart.Remove(ctx); err != nil {
		return err
	}
	if found {
		a.note("Removed the login item %s.", item.Place)
	}
	for _, dir := range stateDirs {
		if err := service.Remove(ctx, dir); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) clearState(dir string, purge bool) error {
	paths := []string{install.CopyPath(dir)}
	if purge {
		for name := range strings.FieldsSeq(history) {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	for _, path := range paths {
		if err := os.RemoveAll(path); err != nil {
			return fmt.Errorf("%w. The hooks are out; make that folder writable and try again", err)
		}
	}
	// Only an empty folder goes.
	_ = os.Remove(filepath.Dir(install.CopyPath(dir)))
	if info, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() && os.Remove(dir) == nil {
		return nil
	}
	if purge {
		a.note("Deleted the log. Your other files in %s are still there.", dir)
	} else {
		a.note("The log and your settings are still in %s.", dir)
	}
	return nil
}
