package update

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/agents/install"
	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/core/update"
	"github.com/beamguard/beam/mdm"
	"github.com/beamguard/beam/platform/autostart"
	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/process"
	"github.com/beamguard/beam/platform/programs"
	"github.com/beamguard/beam/platform/sleep"
)

const (
	checkEvery = 24 * time.Hour
	// retryOffline is for a check that reached no server, as at a login before the network is up.
	retryOffline = time.Hour
	trayLooks    = 10 * time.Minute
)

// diary is what one user's Beam remembers of updates.
type diary struct {
	Version   int       `json:"version"`
	NextCheck time.Time `json:"nextCheck,omitzero"`
	// Told is the last change that the user has heard of.
	Told update.Change `json:"told,omitzero"`
	// CheckedBy is the version that made the last check. News is what that has for the user, and Failure why it failed.
	CheckedBy string `json:"checkedBy,omitempty"`
	News      string `json:"news,omitempty"`
	Failure   string `json:"failure,omitempty"`
}

const diaryVersion = 1

// readDiary starts afresh if it must, which costs one early check.
func readDiary(stateDir string) (d diary) {
	data, _ := files.ReadLimited(filepath.Join(stateDir, "update.json"), 1<<20)
	if json.Unmarshal(data, &d) != nil || d.Version != diaryVersion {
		return diary{Version: diaryVersion}
	}
	return d
}

func editDiary(ctx context.Context, stateDir string, edit func(*diary)) error {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if err := os.MkdirAll(stateDir, 0o700); err != nil {
		return err
	}
	lock, err := files.Lock(ctx, filepath.Join(stateDir, "update.lock"))
	if err != nil {
		return err
	}
	defer lock.Close()
	d := readDiary(stateDir)
	edit(&d)
	data, err := json.Marshal(d)
	if err != nil {
		return err
	}
	return files.ReplaceUnsynced(filepath.Join(stateDir, "update.json"), data, 0o600)
}

// isDue is true too if the clock has been set back.
func (d diary) isDue(now time.Time) bool {
	return !now.Before(d.NextCheck) || d.NextCheck.Sub(now) > checkEvery
}

// Unattended reports whether this is CI or runs under sudo.
func Unattended() bool {
	return slices.ContainsFunc([]string{"CI", "BUILD_NUMBER", "TF_BUILD", "SUDO_USER", "DOAS_USER"}, isSet)
}

func startedByAgent() bool {
	lineage, _ := process.Lineage(os.Getpid()) // What could be seen will do.
	_, behind := install.Behind(lineage)
	return behind
}

// StartIfDue starts `beam update --background` unless that was done within a day. It does not wait.
func StartIfDue(ctx context.Context, stateDir string) error {
	if Unattended() || !readDiary(stateDir).isDue(time.Now()) {
		return nil
	}
	i, err := ForUser(stateDir, nil)
	if err != nil || !i.Configured() || i.WhyNotAutomatic() != "" || i.updatedBySystem() || startedByAgent() {
		return err
	}
	due := false
	err = editDiary(ctx, stateDir, func(d *diary) {
		if due = d.isDue(time.Now()); due {
			d.NextCheck = time.Now().Add(checkEvery)
		}
	})
	if err != nil || !due {
		return err
	}
	return autostart.Background([]string{i.folder.Path(programs.CLI), "update", "--background", "--home", stateDir})
}

// Watch is the tray's task. The update is a process of its own, as the tray restarts when its program is replaced.
func Watch(stateDir string) func(context.Context) error {
	return func(ctx context.Context) error {
		for {
			if err := StartIfDue(ctx, stateDir); err != nil {
				return err
			}
			if !sleep.For(ctx, trayLooks) {
				return nil
			}
		}
	}
}

// InBackground updates with nobody watching, and leaves word for the next command. version is this program's.
func (i Install) InBackground(ctx context.Context, version string) error {
	if i.WhyNotAutomatic() != "" {
		return nil
	}
	var outcome Outcome
	u, err := i.Updater(true)
	if err == nil {
		outcome, err = i.Apply(ctx, u)
	}
	return errors.Join(err, editDiary(ctx, i.stateDir, func(d *diary) {
		d.CheckedBy, d.News, d.Failure = version, "", ""
		if err != nil {
			d.Failure = err.Error()
		}
		switch {
		case outbound.Offline(err):
			d.NextCheck = time.Now().Add(retryOffline)
		case errors.Is(err, update.ErrBusy):
		case err != nil:
			d.News = "Beam could not update itself, and goes on as it is: " + err.Error()
		case outcome.Advice != "":
			d.News = outcome.Describe()
		}
	}))
}

// Status says how these programs are updated, and why that last failed. version is the running program's.
func (i Install) Status(version string) string {
	var status, failure string
	switch why := i.WhyNotAutomatic(); {
	case i.updatedBySystem():
		status, failure = "automatic, by the privileged updater", update.LastFailure(i.folder)
	case why != "":
		return "not automatic, as " + why
	case i.stateDir == "":
		return "not automatic, as only a package has the privileged updater"
	default:
		if status = "automatic"; i.folder.IsPackaged() {
			status = "announced, for an administrator to install"
		}
		status += ", on the " + string(i.Value(mdm.UpdateChannel)) + " channel"
		if d := readDiary(i.stateDir); d.CheckedBy == version {
			failure = d.Failure
		}
	}
	if failure != "" {
		status += "; the last check failed: " + failure
	}
	return status
}

// TakeNews returns what the user has not yet been told, once. version is the running program's.
func TakeNews(ctx context.Context, stateDir, version string) (news []string) {
	folder, err := programs.Own()
	if err != nil {
		return nil
	}
	change, changed := update.LastChange(folder, version)
	take := func(d *diary) {
		news = nil
		if changed && d.Told != change {
			news, d.Told = append(news, Describe(change)), change
		}
		if d.News != "" && d.CheckedBy == version {
			news, d.News = append(news, d.News), ""
		}
	}
	glance := readDiary(stateDir)
	if take(&glance); len(news) > 0 {
		_ = editDiary(ctx, stateDir, take) // At worst it is told again.
	}
	return news
}

// MarkTold keeps the next command from repeating a change that the user has just seen.
func (i Install) MarkTold(ctx context.Context, change update.Change) {
	// Under sudo the folder may be the user's, and root's files in it would be in their way.
	if i.stateDir != "" && !Unattended() {
		_ = editDiary(ctx, i.stateDir, func(d *diary) { d.Told = change }) // At worst it is told again.
	}
}
