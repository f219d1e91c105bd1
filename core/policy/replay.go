package policy

import "github.com/beamguard/beam/core/effects"

// Replay decides many recorded calls. It looks once where each path pattern leads, so it must not judge live ones.
type Replay struct {
	globs map[globsKey]map[string][]glob
}

type globsKey struct {
	*File
	project, home string
}

// Decide is Policy.Decide.
func (r *Replay) Decide(p *Policy, call Call, list []effects.Effect) Decision {
	const mostKept = 1000
	if r.globs == nil || len(r.globs) > mostKept {
		r.globs = map[globsKey]map[string][]glob{}
	}
	return p.decide(call, list, r.matcher)
}

func (r *Replay) matcher(f *File, call Call, list []effects.Effect) matcher {
	m, key := newMatcher(f, call, list), globsKey{f, call.Project, call.Home}
	if known := r.globs[key]; known != nil {
		m.globs = known
	}
	r.globs[key] = m.globs
	return m
}
