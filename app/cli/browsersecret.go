package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/core/browser"
	"github.com/beamguard/beam/core/keys"
)

func newBrowserSecret(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "secret NAME SITE",
		Short: "Save a password that agents can have typed on one site, and never see",
		Long: `Save a password, read from a hidden prompt, for "beam fill TARGET --secret NAME". It is typed only into
pages with exactly that scheme, host and port. It is kept in the keychain as site.NAME, so "beam key list"
shows it and "beam key remove site.NAME" deletes it.`,
		Example:     "  beam browser secret blog https://example.com",
		Annotations: agentMayRun(false),
		Args:        takes(2, "a name and a site: the secret comes from a prompt"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.saveBrowserSecret(cmd.Context(), args[0], args[1])
		},

		ValidArgsFunction: cobra.NoFileCompletions,
	}
}

func (a *app) saveBrowserSecret(ctx context.Context, name, site string) error {
	m, machineErr := a.machine()
	store, storeErr := a.keyStore()
	name, nameErr := keys.CleanName(name)
	origin, err := browser.Origin(site)
	if err = errors.Join(machineErr, storeErr, nameErr, err); err != nil {
		return err
	}
	if err := a.checkPerson(m); err != nil {
		return err
	}
	if _, err := store.Where(ctx); err != nil {
		return err
	}
	value, err := a.readKey(name + " on " + origin)
	if err != nil {
		return err
	}
	done := a.sayIfSlow(waitingForKeychain)
	key, err := browser.SaveSecret(ctx, store, name, origin, strings.TrimRight(value, "\r\n"))
	if done(); err != nil {
		return err
	}
	a.note("Stored it in %s. `beam fill TARGET --secret %s` types it, on %s only.", store.Describe(key.Place), name, origin)
	return nil
}
