// Package deploy puts Beam into the agents of every user of a machine, and takes it out again, for an administrator.
//
// It asks nobody, and takes nothing from HOME. A user's files are opened only with that user's rights, and what goes
// wrong there stops neither the other users nor the package that is being installed or removed.
package deploy

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/beamguard/beam/core/agents/install"
	"github.com/beamguard/beam/platform/account/admin"
	"github.com/beamguard/beam/platform/managed"
	"github.com/beamguard/beam/platform/paths"
)

// Outcome is what happened at one site: an admin scope, or with a User, one of theirs.
type Outcome struct {
	Site install.Site
	User string
	// Edit is what was registered, and Removed is true if a hook was taken out.
	Edit    install.Edit
	Removed bool
	// Note is anything more that the administrator should know.
	Note string
	Err  error
}

// Host returns the machine as it is for no user in particular. It leaves out this process's variables and PATH.
func Host() install.Host {
	host := install.NewHost("", "", "")
	host.Getenv = func(string) string { return "" }
	host.LookPath = func(string) (string, error) { return "", exec.ErrNotFound }
	return host
}

func hostOf(user admin.User) install.Host {
	host := Host()
	host.Home, host.Dir, host.StateDir = user.Home, user.Home, filepath.Join(user.Home, paths.StateName)
	return host
}

// EachUser visits every user's sites, with that user's rights. It returns the users that could not be reached.
func EachUser(visit func(user string, host install.Host, sites []install.Site)) (failures []Outcome) {
	users, err := admin.Users()
	if err != nil {
		failures = append(failures, Outcome{User: "some users", Err: fmt.Errorf("list the accounts: %w", err)})
	}
	for _, user := range users {
		if err := user.Do(func() error {
			host := hostOf(user)
			visit(user.Name, host, install.Sites(host, stateDirs(host)...))
			return nil
		}); err != nil {
			failures = append(failures, Outcome{User: user.Name, Err: err})
		}
	}
	return failures
}

// stateDirs returns the user's usual state folder, and any that their hooks name.
func stateDirs(host install.Host) []string {
	dirs := []string{host.StateDir}
	for _, site := range install.Sites(host) {
		if hook, ok := site.Registered(host); ok && !slices.Contains(dirs, hook.StateDir) {
			dirs = append(dirs, hook.StateDir)
		}
	}
	return dirs
}

// Hook returns the hook that came with this program, as a system hook. With an error it is not fit to be one, and has a
// Path only if it exists.
func Hook() (install.Hook, error) {
	executable, err := os.Executable()
	if err != nil {
		return install.Hook{}, fmt.Errorf("find beam's own file: %w", err)
	}
	// A link on PATH is not taken: the path must be the same whoever asks, and /usr/local/bin may be a user's.
	hook, err := install.FindHook(Host(), executable, os.Args[0], "")
	if err != nil {
		return hook, err
	}
	if hook.CopyOf != "" {
		hook.Path, err = hook.CopyOf, errors.New("it is in a build or temporary folder")
	} else {
		err = managed.CheckProgram(hook.Path)
	}
	if err != nil {
		err = fmt.Errorf("every user would run %s, which is no place for it: %w. Install Beam from a package, or with `make install PREFIX=/usr/local`", hook.Path, err)
	}
	return install.Hook{Path: hook.Path, AccountHome: true}, err
}

// Try sends the hook a sample call, and keeps no record of it.
func Try(ctx context.Context, hook install.Hook) error {
	scratch, err := os.MkdirTemp("", "beam-sample-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	host := install.NewHost(scratch, scratch, scratch)
	host.Roots = managed.Roots{} // Or a system hook that is there would be tried in its place.
	_, err = install.Agents()[0].Site(host).SendSample(ctx, host, install.Hook{Path: hook.Path, StateDir: scratch})
	return err
}

// Plan returns what Register would do in the admin scopes.
func Plan(hook install.Hook, sites []install.Site) (outcomes []Outcome) {
	for _, site := range sites {
		edit, err := site.Plan(Host(), hook)
		outcomes = append(outcomes, Outcome{Site: site, Edit: edit, Err: err})
	}
	return outcomes
}

// Register puts the hook into the admin scopes. It then settles the hooks that users had already, so that no call fires two.
func Register(hook install.Hook, sites []install.Site) (outcomes []Outcome) {
	for _, site := range sites {
		outcome := Outcome{Site: site, Err: managed.Prepare(site.File)}
		if outcome.Err != nil {
			outcome.Err = fmt.Errorf("%s was left as it is: %w. Correct that and try again", site.File, outcome.Err)
		} else {
			outcome.Edit, outcome.Err = site.Install(Host(), hook)
		}
		outcomes = append(outcomes, outcome)
	}
	unreached := EachUser(func(user string, host install.Host, sites []install.Site) {
		for _, site := range sites {
			_, own := site.Registered(host)
			if _, system := site.SystemHook(host); own && system {
				outcome := Outcome{Site: site, User: user, Note: trustNote(site)}
				outcome.Edit, outcome.Err = site.Install(host, hook)
				outcomes = append(outcomes, outcome)
			}
		}
	})
	return append(outcomes, unreached...)
}

func trustNote(site install.Site) string {
	if site.RemovalVoidsTrust() {
		return "their later hooks have moved up, so they must approve those again in /hooks"
	}
	return ""
}
