// Package update gives package core/update its settings, and decides when Beam updates itself unasked.
package update

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/beamguard/beam/app/network"
	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/core/agents/install"
	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/core/update"
	"github.com/beamguard/beam/mdm"
	"github.com/beamguard/beam/platform/managed"
	"github.com/beamguard/beam/platform/programs"
)

// The linker sets these: the feed's address, and public keys between commas.
var builtFeed, builtKeys string

// DisableVariable turns automatic updates off.
const DisableVariable = "BEAM_DISABLE_AUTOUPDATE"

// ErrNotConfigured is the error when there is no feed or no key.
var ErrNotConfigured = errors.New("updates are not configured")

// Install is the running Beam's programs, with the settings that bear on updating them.
type Install struct {
	settings.Settings
	folder programs.Folder
	// stateDir is empty for the privileged updater.
	stateDir string
}

// ForUser reads the settings of a user. A project and the environment have no say. flags are those of --set.
func ForUser(stateDir string, flags []string) (Install, error) {
	folder, err := programs.Own()
	return Install{settings.Load(mdm.Input{Folders: mdm.Folders{State: stateDir}, Flags: flags}), folder, stateDir}, err
}

// ForSystem reads the managed settings, and nothing that a user can change.
func ForSystem() (Install, error) { return ForUser("", nil) }

func (i Install) source() (feed string, keys []string) {
	if keys = i.Value(mdm.UpdateKeys).List(); len(keys) == 0 {
		keys = mdm.Value(builtKeys).List()
	}
	return cmp.Or(strings.TrimSpace(string(i.Whole(mdm.UpdateFeed))), builtFeed), keys
}

// Configured reports whether a feed, a key or the privileged updater has been asked for at all.
func (i Install) Configured() bool {
	feed, keys := i.source()
	return feed != "" || len(keys) > 0 || i.Value(mdm.UpdatePrivileged).Bool()
}

// WhyNotAutomatic returns what has turned automatic updates off, or "" if they are on.
func (i Install) WhyNotAutomatic() string {
	switch {
	case isSet(DisableVariable):
		return DisableVariable + " is set"
	case !i.Value(mdm.AutoUpdate).Bool():
		return mdm.AutoUpdate + " is false"
	case i.stateDir == "" && !i.Value(mdm.UpdatePrivileged).Bool():
		return mdm.UpdatePrivileged + " is false"
	}
	return ""
}

func isSet(variable string) bool {
	return !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(strings.TrimSpace(os.Getenv(variable))))
}

// pin is an error while a source has a problem, as a pin may have been lost with it.
func (i Install) pin() (*semver.Constraints, error) {
	for _, problem := range i.Problems {
		if !inPlantedFolder(problem.Origin) {
			return nil, fmt.Errorf("updates wait until the settings are corrected: %s", problem)
		}
	}
	pin, err := update.ParsePin(string(i.Value(mdm.UpdatePin)))
	return pin, inSetting(mdm.UpdatePin, err)
}

// inPlantedFolder reports whether a file is in a managed folder that a user has made, as any may on Windows, while the
// administrator's settings come from the registry. It then holds no pin of theirs, and must not let that user stop updates.
func inPlantedFolder(file string) bool {
	return filepath.Dir(file) == managed.SystemFolder().Path && managed.Planted(file) && len(managed.Stores()) > 0
}

func inSetting(key string, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	return nil
}

// Updater returns the updater, or what is wrong with the settings. It is automatic unless a person has asked.
func (i Install) Updater(automatic bool) (u update.Updater, err error) {
	const day = 24 * time.Hour
	machine, _ := os.Hostname() // Without one, it shares its turn with others that have none.
	u.Folder, u.Wishes = i.folder, update.Wishes{
		Channel: string(i.Value(mdm.UpdateChannel)), Automatic: automatic, Machine: machine,
		Delay: time.Duration(i.Value(mdm.UpdateDelay).Int()) * day, Spread: time.Duration(i.Value(mdm.UpdateSpread).Int()) * day,
	}
	if u.Wishes.Pin, err = i.pin(); err != nil {
		return u, err
	}
	feed, keys := i.source()
	if feed == "" || len(keys) == 0 {
		return u, fmt.Errorf("%w: they need a feed and a key, from the build or from the managed settings %s and %s", ErrNotConfigured, mdm.UpdateFeed, mdm.UpdateKeys)
	}
	if u.Feed, err = outbound.ParseAddress(feed); err != nil {
		return u, inSetting(mdm.UpdateFeed, err)
	}
	u.BuiltFeed, _ = outbound.ParseAddress(builtFeed) // Most builds name none.
	if u.Keys, err = update.ParseKeys(keys); err != nil {
		return u, inSetting(mdm.UpdateKeys, err)
	}
	route := network.Config(i.Settings)
	route.UseEnvironment = route.UseEnvironment && i.stateDir != ""
	u.Client, err = network.Client(route)
	return u, err
}

// CheckDraft returns what would stop every update on the machines that were given these settings.
func CheckDraft(draft mdm.Draft) error {
	var feedErr error
	if feed := strings.TrimSpace(string(draft.Values[mdm.UpdateFeed])); feed != "" {
		_, feedErr = outbound.ParseAddress(feed)
	}
	_, keysErr := update.ParseKeys(draft.Values[mdm.UpdateKeys].List())
	_, pinErr := update.ParsePin(string(draft.Values[mdm.UpdatePin]))
	_, proxyErr := outbound.New(outbound.Config{Proxy: string(draft.Values[mdm.Proxy])})
	return cmp.Or(inSetting(mdm.UpdateFeed, feedErr), inSetting(mdm.UpdateKeys, keysErr), inSetting(mdm.UpdatePin, pinErr), inSetting(mdm.Proxy, proxyErr))
}

// Outcome is what came of looking at the feed.
type Outcome struct {
	update.Offer
	Installed bool
	// Advice says how to get a release that this process could not install.
	Advice string
}

// Apply installs what the feed offers if this process can, and never asks for more rights.
func (i Install) Apply(ctx context.Context, u update.Updater) (Outcome, error) {
	// That an administrator has run some command is no leave to update the machine.
	needsLeave := u.Wishes.Automatic && i.stateDir != "" && i.folder.IsPackaged()
	if !needsLeave && !i.isStandalone() {
		offer, err := u.Update(ctx)
		if !errors.Is(err, programs.ErrReadOnly) || i.stateDir == "" {
			return Outcome{Offer: offer, Installed: err == nil && offer.To != ""}, err
		}
	}
	offer, err := u.Check(ctx)
	outcome := Outcome{Offer: offer}
	switch {
	case offer.To == "":
	case i.isStandalone():
		outcome.Advice = "This copy is not installed, so download it: " + offer.Link
	case i.updatedBySystem() && i.ownWishes() == "":
		outcome.Advice = "Your organisation's updater will install it. To have it now, " + i.elevated("update") + "."
	case i.isInHome():
		outcome.Advice = "You may not change the folder " + string(i.folder) + "; " + makeWritable + "."
	default:
		outcome.Advice = "Beam is installed for all users, so " + i.elevated("update"+i.ownWishes()) + ", or upgrade its package."
	}
	return outcome, err
}

const makeWritable = "check its permissions, and that its disk is writable"

// isInHome reports whether the programs are the user's own, so that more rights would not help.
func (i Install) isInHome() bool {
	home, err := os.UserHomeDir()
	return err == nil && i.stateDir != "" && places.Within(string(i.folder), home)
}

// isStandalone reports whether agents use another hook than one beside this beam, as for a download or a checkout.
func (i Install) isStandalone() bool {
	if i.stateDir == "" {
		return false
	}
	nowhere := install.Host{LookPath: func(string) (string, error) { return "", os.ErrNotExist }}
	hook, err := install.FindHook(nowhere, i.folder.Path(programs.CLI), "", i.stateDir)
	return err != nil || hook.CopyOf != ""
}

// Rollback goes back to the previous version.
func (i Install) Rollback(ctx context.Context) (update.Change, error) {
	// Going back must work when a setting is broken too, so only a pin that can be read stands in its way.
	pin, _ := update.ParsePin(string(i.Value(mdm.UpdatePin)))
	change, err := update.Rollback(ctx, i.folder, pin)
	if errors.Is(err, programs.ErrReadOnly) && i.isInHome() {
		err = fmt.Errorf("%w; %s", err, makeWritable)
	} else if errors.Is(err, programs.ErrReadOnly) {
		err = fmt.Errorf("%w; %s", err, i.elevated("update --rollback"))
	}
	return change, err
}

// Describe says what a change did.
func Describe(change update.Change) string {
	return strings.TrimSpace(fmt.Sprintf("Beam is now %s (it was %s). Agents and the tray need no restart. %s", change.To, change.From, change.Notes))
}

// Describe says that there is a release to install, and how.
func (o Outcome) Describe() string {
	return fmt.Sprintf("Beam %s is available (this is %s). %s", o.To, o.From, cmp.Or(o.Advice, "Run `beam update`."))
}

// RemoveVersions deletes what updates have kept in a folder whose programs have been uninstalled.
func RemoveVersions(dir string) { programs.Folder(dir).RemoveVersions() }
