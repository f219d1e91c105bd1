package cli

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/core/update"
)

// releaseOptions holds the flags of the commands that sign a feed.
type releaseOptions struct {
	key, validFor, channel, notes string
	oldKeys, urls                 []string
	rollout                       int
	withdrawn, asJSON             bool
}

func newRelease(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "release",
		Short: "Make and sign the feed that Beam updates from",
		Long: `Make and sign the feed that Beam updates from. It is a folder that any static server can host.

Upload new archives first, and ` + update.ManifestName + ` last. Machines refuse a manifest that has
expired, so renew it in time.`,
		Example: `  beam release keygen beam.key
  beam release add feed dist --key beam.key --url https://updates.example.com/beam --rollout 10
  beam release set feed 1.4.2 --key beam.key --rollout 100`,
		Annotations: agentMayRun(false),
		Args:        noArguments,
	}
	cmd.AddCommand(newReleaseKeygen(a))
	var o releaseOptions
	for _, sub := range []struct {
		*cobra.Command
		// pick returns the release that the flags are about.
		pick func(feed *update.Feed, arg string) (*update.Release, error)
	}{{&cobra.Command{
		Use:     "add FEED DIST",
		Short:   "Add the archives in the folder DIST as a release",
		Example: "  beam release add feed dist --key beam.key --notes 'Undo covers git stash.'",
		Args:    takes(2, "the feed's folder and the folder of archives"),
	}, func(feed *update.Feed, dist string) (*update.Release, error) { return feed.Add(dist, time.Now()) }}, {&cobra.Command{
		Use:     "set FEED VERSION",
		Short:   "Widen, promote or withdraw a release",
		Example: "  beam release set feed 1.4.2 --key beam.key --channel stable\n  beam release set feed 1.4.2 --key beam.key --withdrawn",
		Args:    takes(2, "the feed's folder and a version"),
	}, (*update.Feed).Release}, {&cobra.Command{
		Use:     "renew FEED",
		Short:   "Sign the feed again, with a later expiry",
		Example: "  beam release renew feed --key beam.key --valid-for 90d",
		Args:    takes(1, "the feed's folder"),
	}, nil}} {
		flags := sub.Flags()
		flags.StringVar(&o.key, "key", "", "sign with the minisign secret key in `FILE`")
		flags.StringArrayVar(&o.oldKeys, "old-key", nil, "take over a feed that was signed by the public `KEY`")
		flags.StringArrayVar(&o.urls, "url", nil, "sign the feed for the `URL` that machines fetch it from; repeat it for mirrors (needed the first time)")
		flags.StringVar(&o.validFor, "valid-for", "30d", "have the manifest expire after `DURATION`")
		flags.BoolVar(&o.asJSON, "json", false, "print the manifest")
		if sub.pick != nil {
			flags.StringVar(&o.channel, "channel", "", "put it in the channel `stable|beta` (at first beta for a version such as 1.5.0-rc.1, else stable)")
			flags.IntVar(&o.rollout, "rollout", 0, "have `PERCENT` of machines take it automatically (at first 100)")
			flags.StringVar(&o.notes, "notes", "", "tell users what changed, in one line of `TEXT`")
			flags.BoolVar(&o.withdrawn, "withdrawn", false, "move the machines that have it to another release")
		}
		sub.Annotations = agentMayRun(false)
		sub.RunE = func(cmd *cobra.Command, args []string) error {
			return a.runRelease(cmd, args[0], o, func(feed *update.Feed) error {
				if sub.pick == nil {
					return nil
				}
				release, err := sub.pick(feed, args[1])
				if err == nil {
					o.applyTo(release, cmd.Flags().Changed)
				}
				return err
			})
		}
		cmd.AddCommand(sub.Command)
	}
	return cmd
}

const maxNotes = 500

func (o releaseOptions) check() (validFor time.Duration, err error) {
	validFor, ok := parseAge(strings.ToLower(o.validFor))
	switch {
	case o.key == "":
		err = errors.New("name the secret key with --key")
	case !ok || validFor == 0:
		err = fmt.Errorf("--valid-for must be a time such as 30d or 12h, not %q", o.validFor)
	case o.rollout < 0 || o.rollout > 100:
		err = errors.New("--rollout must be from 0 to 100")
	case !slices.Contains([]string{"", update.Stable, update.Beta}, strings.ToLower(o.channel)):
		err = fmt.Errorf("--channel must be stable or beta, not %q", o.channel)
	case len([]rune(o.notes)) > maxNotes:
		err = fmt.Errorf("--notes may have %d characters; link to the rest", maxNotes)
	}
	return validFor, err
}

func (o releaseOptions) applyTo(release *update.Release, given func(flag string) bool) {
	if o.channel != "" {
		release.Channel = strings.ToLower(o.channel)
	}
	if given("rollout") {
		release.Rollout = o.rollout
	}
	if given("notes") {
		release.Notes = strings.Join(strings.Fields(o.notes), " ")
	}
	if given("withdrawn") {
		release.Withdrawn = o.withdrawn
	}
}

func (a *app) runRelease(cmd *cobra.Command, dir string, o releaseOptions, edit func(*update.Feed) error) error {
	validFor, err := o.check()
	if err != nil {
		return usageError(cmd, err)
	}
	oldKeys, err := update.ParseKeys(o.oldKeys)
	if err != nil {
		return fmt.Errorf("--old-key: %w", err)
	}
	key, err := update.ReadSecretKey(o.key, func() (string, error) { return a.keyPassword("Password of " + o.key + ": ") })
	if err != nil {
		return err
	}
	feed, err := update.OpenFeed(dir, key, oldKeys)
	if err != nil {
		return err
	}
	if len(o.urls) > 0 {
		if err := feed.ServeAt(o.urls); err != nil {
			return fmt.Errorf("--url: %w", err)
		}
	}
	if err := edit(feed); err != nil {
		return err
	}
	if err := feed.Sign(time.Now(), validFor); err != nil {
		return err
	}
	if o.asJSON {
		return printJSON(a.Out, feed.Manifest)
	}
	a.note("Signed the feed in %s. It expires on %s.", dir, feed.Expires.Format(time.DateOnly))
	var page bytes.Buffer
	for _, r := range feed.Releases {
		reach := fmt.Sprintf("%d%%", r.Rollout)
		if r.Withdrawn {
			reach = "withdrawn"
		}
		fmt.Fprintln(&page, a.paint(normal, fmt.Sprintf("%-14s %-7s %-10s %s", r.Version, r.Channel, reach, strings.Join(slices.Sorted(maps.Keys(r.Archives)), " "))))
	}
	_, err = page.WriteTo(a.Out)
	return err
}

// passwordVariable holds the password of a secret key where there is no terminal.
const passwordVariable = "BEAM_RELEASE_PASSWORD"

func (a *app) keyPassword(prompt string) (string, error) {
	if password := os.Getenv(passwordVariable); password != "" {
		return password, nil
	}
	if terminal, ok := a.In.(*os.File); ok && a.Interactive {
		return a.readHidden(terminal, prompt)
	}
	return "", errors.New("the key needs a password, and there is no terminal to ask on; set " + passwordVariable)
}

func newReleaseKeygen(a *app) *cobra.Command {
	var noPassword, asJSON bool
	cmd := &cobra.Command{
		Use:   "keygen FILE",
		Short: "Make a key to sign with, and print its public half",
		Long: `Make a minisign secret key in FILE and its public key in FILE.pub, and print the public key. Give that to
the build, or to the managed setting update.keys. The password is asked for, or taken from ` + passwordVariable + `.`,
		Example:     "  beam release keygen beam.key",
		Annotations: agentMayRun(false),
		Args:        takes(1, "the name of a new file"),
		RunE: func(_ *cobra.Command, args []string) (err error) {
			password := ""
			if !noPassword {
				if password, err = a.newKeyPassword(); err != nil {
					return fmt.Errorf("%w, or give --no-password", err)
				}
			}
			public, err := update.MakeKey(args[0], password)
			if err != nil {
				return err
			}
			a.note("Whoever has %s can run code on every machine that trusts it. Keep it off the feed's server.", args[0])
			if asJSON {
				return printJSON(a.Out, map[string]string{"publicKey": public.String()})
			}
			_, err = fmt.Fprintln(a.Out, public)
			return err
		},
	}
	cmd.Flags().BoolVar(&noPassword, "no-password", false, "leave the key unencrypted, as for a CI system's store of secrets")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func (a *app) newKeyPassword() (string, error) {
	password, err := a.keyPassword("Password for the new key: ")
	if err != nil {
		return "", err
	}
	again, err := a.keyPassword("Once more: ")
	if err == nil && (password == "" || again != password) {
		err = errors.New("type the same password twice")
	}
	return password, err
}
