package guard

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/loss"
	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/core/session"
	"github.com/beamguard/beam/platform/environ"
	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/paths"
)

// scene gathers what is known before an action is looked at. start is the folder in which its session began.
func (g *Gate) scene(start string, memory *session.Memory) world.Scene {
	m := &places.Map{Homes: g.homes(), Start: files.RealPath(start)}
	m.Guarded = sync.OnceValue(func() places.Guarded { return g.guarded(m.Homes) })
	assessor := loss.NewAssessor(cmp.Or(m.Homes...))
	findProject(m, assessor, m.Start)
	return world.Scene{Places: m, Env: g.env, Memory: memory, Assessor: assessor}
}

// homes returns the user's home folders. A repository can set HOME for the hook, but not the registered state folder,
// so the folder that holds that one comes first.
func (g *Gate) homes() []string {
	var homes []string
	if filepath.Base(g.stateDir) == paths.StateName {
		homes = append(homes, files.RealPath(filepath.Dir(g.stateDir)))
	}
	if home := cmp.Or(environ.First(g.env, "HOME"), environ.First(g.env, "USERPROFILE")); filepath.IsAbs(home) && home != filepath.Dir(g.stateDir) {
		homes = append(homes, files.RealPath(home))
	}
	return slices.Compact(homes)
}

func (g *Gate) guarded(homes []string) places.Guarded {
	guarded := places.Guarded{Beam: []string{files.RealPath(g.stateDir)}}
	if self, err := paths.Executable(); err == nil && strings.HasPrefix(filepath.Base(self), "beam") {
		for _, name := range []string{"beam-hook", "beam", "beam-tray"} {
			guarded.Beam = append(guarded.Beam, filepath.Join(filepath.Dir(self), name+filepath.Ext(self)))
		}
		guarded.Beam = append(guarded.Beam, filepath.Join(filepath.Dir(self), paths.VersionsName))
	}
	for _, home := range homes {
		for name := range strings.FieldsSeq(places.UserHooks) {
			// Most of these do not exist, which one look tells.
			if _, err := os.Lstat(filepath.Join(home, name)); err == nil || strings.HasPrefix(name, ".claude") {
				guarded.Hooks = append(guarded.Hooks, files.RealPath(filepath.Join(home, name)), filepath.Join(home, name))
			}
		}
	}
	for moved := range strings.FieldsSeq(places.MovedHooks) {
		variable, name, _ := strings.Cut(moved, "/")
		if dir := environ.First(g.env, variable); dir != "" {
			guarded.Hooks = append(guarded.Hooks, files.RealPath(filepath.Join(dir, name)))
		}
	}
	return guarded
}

// findProject sets the project: the repository or folder where the session began, with its git directory and worktrees.
func findProject(m *places.Map, assessor *loss.Assessor, start string) {
	if !filepath.IsAbs(start) {
		return
	}
	// A session begun in such a folder has each repository below it instead.
	if tooWide(m, start) {
		m.Adopts = func(path string) bool {
			if rest, _ := m.BelowHome(path); strings.HasPrefix(rest, ".") || !places.Within(path, start) {
				return false
			}
			r := assessor.Repo(path)
			return r != nil && !tooWide(m, r.Root)
		}
		return
	}
	r := assessor.Repo(start)
	if r == nil || tooWide(m, r.Root) {
		m.Roots = []string{start}
		return
	}
	m.Roots = []string{r.Root}
	worktrees := sync.OnceValue(func() []string {
		dirs := append(r.Worktrees(), r.CommonDir)
		for i, dir := range dirs {
			dirs[i] = files.RealPath(dir)
		}
		return dirs
	})
	m.Adopts = func(path string) bool { return places.WithinAny(path, worktrees()) }
}

// addRoots widens the project to all the folders that the person has open in one window.
func addRoots(m *places.Map, roots []string) {
	for _, root := range roots {
		if root = files.RealPath(root); filepath.IsAbs(root) && !tooWide(m, root) {
			m.Roots = append(m.Roots, root)
		}
	}
}

// tooWide reports whether a folder is no project, as home, the root and the system's folders are not.
func tooWide(m *places.Map, dir string) bool { return m.IsVital(dir) || places.IsTempRoot(dir) }
