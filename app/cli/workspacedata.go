package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/workspace"
	"github.com/beamguard/beam/core/store"
)

func newWorkspaceRecover(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "recover EMAIL",
		Short: "Print a link that lets a locked-out owner back in",
		Long: `Print a link that lets a locked-out owner back in. Whoever opens it chooses a password and is signed
in as an owner with that email, even if the account is disabled or new, or passwords are off.
It works once, for 24 hours. The server may be running.`,
		Example: "  beam workspace recover you@example.com --url https://beam.example.com",
		Args:    takes(1, "an email address"),
	}
	var o workspace.Options
	addWorkspaceAddressFlags(cmd.Flags(), &o)
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	return a.workspaceCommand(cmd, func(ctx context.Context, at workspacePlace, args []string) error {
		address, err := o.Address()
		if err != nil {
			return err
		}
		return at.useExisting(ctx, func(db *store.Store) error {
			link, err := workspace.Recover(ctx, db, address, args[0])
			if err != nil {
				return err
			}
			a.note("Open this link to sign in as an owner. It works once, for 24 hours.")
			return a.printLink(link, *asJSON)
		})
	})
}

func newWorkspaceBackup(a *app) *cobra.Command {
	return a.workspaceCommand(&cobra.Command{
		Use:   "backup FILE",
		Short: "Copy all of the workspace to a new file, while it runs",
		Long: `Copy all of the workspace, as it is at one moment, to a new file. The server may be running.

The file is a SQLite database, whichever kind the workspace uses. It holds the key that signs
policy and the webhooks' addresses, so keep it as you would a password.`,
		Example: "  beam workspace backup beam-$(date +%F).db",
		Args:    takes(1, "a file"),
	}, func(ctx context.Context, at workspacePlace, args []string) error {
		done := a.sayIfSlow("Copying the workspace…")
		err := at.useExisting(ctx, func(db *store.Store) error { return db.Backup(ctx, args[0]) })
		if done(); err == nil {
			a.note("Backed up the workspace to %s.", args[0])
		}
		return err
	})
}

func newWorkspaceRestore(a *app) *cobra.Command {
	return a.workspaceCommand(&cobra.Command{
		Use:   "restore FILE",
		Short: "Make a workspace from a backup, in a place that has none",
		Long: `Make a workspace from a backup, in a state folder or a PostgreSQL database that has none. Nothing is
ever overwritten. A backup of SQLite restores into PostgreSQL, and the other way round.`,
		Example: "  beam workspace restore beam.db\n  beam workspace restore beam.db --database postgres://beam@db/beam",
		Args:    takes(1, "a file"),
	}, func(ctx context.Context, at workspacePlace, args []string) error {
		done := a.sayIfSlow("Restoring the workspace…")
		err := workspace.Restore(ctx, args[0], at.dir, at.database)
		if done(); err == nil {
			a.note("Restored the workspace. Whatever was revoked after the backup was made works again: revoke it anew.")
		}
		return err
	})
}
