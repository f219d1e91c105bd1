package install

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/managed"
)

// adminScope is where an agent reads an administrator's hooks, which apply to every user. A hook there is a system hook.
type adminScope struct {
	// dirs has the scope's folder under each root that may hold it, and file is the settings file in that folder.
	dirs managed.Roots
	file string
	// adapt changes a copy of the agent, where this scope's files are not like the user's.
	adapt func(*Agent)
	// pin is a setting that must be true here, or a lower scope could switch the hooks off.
	pin string
	// merges is true if the agent runs a hook once when the user has the same entry. The user then keeps theirs, which
	// guards when another source takes this scope's place. With any other agent it would make each call fire twice.
	merges bool
}

// SystemSite returns the agent's admin scope, if it has one on this host.
func (a *Agent) SystemSite(host Host) (Site, bool) {
	if a.admin == nil {
		return Site{}, false
	}
	under := func(root, dir string) string {
		if root == "" || dir == "" {
			return ""
		}
		return filepath.Join(root, dir)
	}
	roots, dirs := host.Roots, a.admin.dirs
	dir := cmp.Or(under(roots.ProgramFiles, dirs.ProgramFiles), under(roots.ProgramData, dirs.ProgramData),
		under(roots.ApplicationSupport, dirs.ApplicationSupport), under(roots.Etc, dirs.Etc))
	adapted := *a
	if a.admin.adapt != nil {
		a.admin.adapt(&adapted)
	}
	return Site{Agent: &adapted, Dir: dir, File: filepath.Join(dir, a.admin.file), System: true}, dir != ""
}

// SystemSites returns the admin scope of each agent that has one, whether or not the agent is here yet.
func SystemSites(host Host) (sites []Site) {
	for _, agent := range Agents() {
		if site, ok := agent.SystemSite(host); ok {
			sites = append(sites, site)
		}
	}
	return sites
}

// SystemHook returns the system hook that guards a user's site, if one is registered and its program is there.
func (s Site) SystemHook(host Host) (Hook, bool) {
	system, ok := s.Agent.SystemSite(host)
	if !ok || s.System {
		return Hook{}, false
	}
	hook, ok := system.Registered(host)
	return hook, ok && hook.AccountHome && files.Exists(hook.Path)
}

// Guarded reports whether the site has a hook, of its own or of the system's.
func (s Site) Guarded(host Host) bool {
	_, own := s.Registered(host)
	_, system := s.SystemHook(host)
	return own || system
}

// hookFor returns the hook that the site's agent starts once Install has been given this one. yields is true if the site
// must then have no entry of its own.
func (s Site) hookFor(host Host, hook Hook) (_ Hook, yields bool) {
	if system, ok := s.SystemHook(host); ok {
		return system, !s.Agent.admin.merges
	}
	return hook, false
}

// planYield is the Plan for a site that must have no entry.
func (s Site) planYield(host Host) (edit Edit) {
	if _, own := s.Registered(host); own {
		edit.note("your own hook, which the system hook replaces", true)
	}
	return edit
}

// pinKey is the site's pin, or nil.
func (s Site) pinKey() key {
	if !s.System || s.Agent.admin.pin == "" {
		return nil
	}
	return dotted(s.Agent.admin.pin)
}

// pin leaves the last word to an administrator who has switched hooks off.
func (s Site) pin(doc *document, was *record, edit *Edit) error {
	switch at := s.pinKey(); {
	case at == nil || get[any](doc.data, at) == true:
		return nil
	case get[any](doc.data, at) != nil:
		return fmt.Errorf("%q is not true, so no hook would run", s.Agent.admin.pin)
	default:
		edit.note(s.Agent.admin.pin, false)
		was.AddedPin = true
		return doc.put(at, true)
	}
}

func (s Site) unpin(doc *document, was *record) error {
	if at := s.pinKey(); was.AddedPin && at != nil && get[any](doc.data, at) == true {
		return doc.cut(at)
	}
	return nil
}

// tidySystem deletes the scope's file and folders if they are empty. It goes by the site and not by the record, which on
// Windows a user could have planted.
func (s Site) tidySystem() {
	if info, err := os.Lstat(s.File); err == nil && info.Size() == 0 {
		_ = os.Remove(s.File)
	}
	for _, dir := range []string{filepath.Dir(s.File), s.Dir} {
		if info, err := os.Lstat(dir); err == nil && info.IsDir() {
			_ = os.Remove(dir) // One that is in use stays.
		}
	}
}

const repairSystem = "have an administrator run `beam setup --system`"

// surveySystem fills in the status of a site that a system hook guards, and reports whether one does. A system hook
// that is broken or gone is a problem either way.
func (v *survey) surveySystem() bool {
	system, ok := v.Agent.SystemSite(v.host)
	if !ok {
		return false
	}
	hook, ok := v.SystemHook(v.host)
	if !ok {
		if broken, ok := system.Registered(v.host); ok && !files.Exists(broken.Path) {
			v.status.Problems = append(v.status.Problems, Problem{"the system hook " + broken.Path + " is missing", repairSystem})
		} else if !ok && system.WasRegistered(v.host) {
			v.status.Problems = append(v.status.Problems, Problem{"the system hook was registered in " + system.File + ", but cannot be found there", repairSystem})
		}
		return false
	}
	v.hook, v.status.File, v.status.System = hook, system.File, true
	v.markInstalled()
	if edit, err := system.Plan(v.host, hook); err != nil {
		v.problem(NeedsRepair, err.Error(), repairSystem)
	} else if edit.Changes() {
		v.problem(NeedsRepair, "in "+system.File+", "+edit.faults(), repairSystem)
	}
	if own, ok := v.Registered(v.host); ok && (own != hook || !v.Agent.admin.merges) {
		v.problem(NeedsRepair, v.Path()+" has a hook of its own, so each call is judged twice", v.repair())
	}
	return true
}

// adminFile returns the path of a file in the agent's admin scope, in a list that is empty if it has none.
func (v *survey) adminFile(name string) []string {
	if system, ok := v.Agent.SystemSite(v.host); ok {
		return []string{filepath.Join(system.Dir, name)}
	}
	return nil
}

// onlySystemHooks notes an administrator's setting with which the agent ignores the user's hooks.
func (v *survey) onlySystemHooks(file, setting string) {
	for _, path := range v.adminFile(file) {
		if v.settings(path)[setting] == true {
			v.problem(SwitchedOff, fmt.Sprintf("%q is true in %s, so only a system hook runs", setting, path), repairSystem)
		}
	}
}
