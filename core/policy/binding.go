package policy

import (
	"path/filepath"
	"slices"
	"strings"

	fx "github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/core/words"
	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/paths"
)

// editsRules is a second kind that an effect has when it changes a file that binds the agent.
const editsRules fx.Kind = "policy"

// layerFiles are the names of a layer's files. A project's have "beam." before them.
const layerFiles = "policy.json settings.json monitor.json"

// binding knows the files that bind a call's agent, yet lie outside Beam's own folders: the project's, and wherever a
// link from the project's or the user's leads.
type binding struct {
	project, home string
	// linked is where the links lead. It is looked up at the first change.
	linked []string
	looked bool
}

// isChangedBy reports whether an effect writes or removes one of the files.
func (b *binding) isChangedBy(e fx.Effect) bool {
	if e.Kind != fx.Write && e.Kind != fx.Delete && e.Kind != fx.Discard {
		return false
	}
	if isProjectsFile(e.Target) && filepath.Dir(e.Target) == b.project {
		return true
	}
	whole := e.Kind == fx.Delete && e.Is(fx.Recursive)
	return slices.ContainsFunc(b.links(), func(file string) bool { return file == e.Target || whole && places.Within(file, e.Target) })
}

func isProjectsFile(path string) bool {
	name, ok := strings.CutPrefix(strings.ToLower(filepath.Base(path)), "beam.")
	return ok && words.Has(layerFiles, name)
}

func (b *binding) links() []string {
	if !b.looked {
		b.looked = true
		for name := range strings.FieldsSeq(layerFiles) {
			b.follow(b.project, "beam."+name)
			b.follow(b.home, paths.StateName, name)
		}
	}
	return b.linked
}

func (b *binding) follow(parts ...string) {
	if path := filepath.Join(parts...); filepath.IsAbs(path) {
		if info, err := files.Lstat(path); err == nil && !info.Regular && !info.Dir {
			b.linked = append(b.linked, files.RealPath(path))
		}
	}
}
