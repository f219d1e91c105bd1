package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/core/keys"
	"github.com/beamguard/beam/core/places"
)

func newKey(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "key",
		Short: "Keep keys in the system's keychain",
		Long: `Keep named keys in the system's keychain. No command prints a key's value.

A machine that has no keychain keeps them in a private file, unless keychain.fileFallback forbids that.`,
		Example:     "  beam key set anthropic\n  beam key list",
		Annotations: agentMayRun(false),
		Args:        noArguments,
	}
	var asJSON bool
	list := &cobra.Command{
		Use:         "list",
		Short:       "List the keys' names, and where each is kept",
		Example:     "  beam key list\n  beam key list --json",
		Annotations: agentMayRun(true),
		Args:        noArguments,
		RunE:        func(*cobra.Command, []string) error { return a.runKeyList(asJSON) },
	}
	list.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.AddCommand(list, &cobra.Command{
		Use:         "set NAME",
		Short:       "Store a key, read from a hidden prompt or standard input",
		Example:     "  beam key set anthropic\n  beam key set openai < key.txt",
		Annotations: agentMayRun(false),
		Args:        takes(1, "only a name: the key comes from a prompt or standard input, since arguments are kept in shell history"),
		RunE:        func(cmd *cobra.Command, args []string) error { return a.runKeySet(cmd.Context(), args[0]) },

		ValidArgsFunction: cobra.NoFileCompletions,
	}, &cobra.Command{
		Use:         "remove NAME",
		Short:       "Delete a key",
		Example:     "  beam key remove openai",
		Annotations: agentMayRun(false),
		Args:        takes(1, "a name"),
		RunE:        func(cmd *cobra.Command, args []string) error { return a.runKeyRemove(cmd.Context(), args[0]) },

		ValidArgsFunction: cobra.NoFileCompletions,
	})
	return cmd
}

const waitingForKeychain = "Waiting for the keychain. If it asks to be unlocked, answer that."

func (a *app) runKeySet(ctx context.Context, name string) error {
	name, err := keys.CleanName(name)
	if err != nil {
		return err
	}
	store, err := a.keyStore()
	if err != nil {
		return err
	}
	// Nobody is asked to paste a key that has nowhere to go.
	if _, err = store.Where(ctx); err != nil {
		return err
	}
	value, err := a.readKey(name)
	if err != nil {
		return err
	}
	done := a.sayIfSlow(waitingForKeychain)
	key, err := store.Set(ctx, name, value)
	if done(); err != nil {
		return err
	}
	if key.Place == keys.InFile {
		a.note("This machine has no keychain.")
	}
	a.note("Stored %s in %s.", key.Name, store.Describe(key.Place))
	return nil
}

func (a *app) runKeyList(asJSON bool) error {
	store, err := a.keyStore()
	if err != nil {
		return err
	}
	all, err := store.List()
	switch {
	case err != nil:
		return err
	case asJSON:
		return printJSON(a.Out, map[string][]keys.Key{"keys": all})
	case len(all) == 0:
		a.note("There are no keys. `beam key set NAME` stores one.")
	}
	width := 0
	for _, key := range all {
		width = max(width, len(key.Name))
	}
	for _, key := range all {
		fmt.Fprintln(a.Out, a.paint(bold, fmt.Sprintf("%-*s ", width, key.Name)),
			a.paint(normal, "set "+key.Set.Local().Format(time.DateOnly)+", in "+store.Describe(key.Place)))
	}
	return nil
}

func (a *app) runKeyRemove(ctx context.Context, name string) error {
	store, err := a.keyStore()
	if err != nil {
		return err
	}
	done := a.sayIfSlow(waitingForKeychain)
	err = store.Remove(ctx, name)
	if done(); err == nil {
		a.note("Removed %s.", name)
	}
	return err
}

// checkKeys is doctor's line on where keys are kept.
func (a *app) checkKeys(ctx context.Context, checks *checkups) {
	store, err := a.keyStore()
	var all []keys.Key
	if err == nil {
		all, err = store.List()
	}
	if err != nil {
		checks.fail("keys", err.Error(), "correct that, then run `beam key list`")
		return
	}
	if len(all) == 0 {
		return
	}
	if path := filepath.Join(store.Dir, places.KeysFile); othersCanRead(path) {
		checks.fail("keys", "others can read "+path, "run chmod 600 on it, and replace the keys that are in it")
		return
	}
	place, err := store.Where(ctx)
	if err != nil {
		checks.fail("keys", err.Error(), "make the keychain reachable, or `beam key remove` the keys")
		return
	}
	for _, key := range all {
		switch kept := key.Name + " is in " + store.Describe(key.Place); {
		case key.Place == place && place == keys.InFile:
			checks.pass("keys", kept+", since this machine has no keychain")
		case key.Place == place:
			checks.pass("keys", kept)
		case key.Place == keys.InFile:
			checks.fail("keys", kept+", though there is a keychain", "run `beam key set "+key.Name+"`")
		default:
			checks.fail("keys", kept+", which this session cannot reach", "run Beam in your desktop session")
		}
	}
}

// othersCanRead goes by a file's mode, which says nothing on Windows.
func othersCanRead(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&0o044 != 0 && runtime.GOOS != "windows"
}
