package guard

import (
	"cmp"
	"slices"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/loss"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/session"
	"github.com/beamguard/beam/core/undo"
	"github.com/beamguard/beam/platform/files"
)

// undoLedger is the part of the ledger that keeps copies for beam undo.
type undoLedger interface {
	// Cover says what Rescue would cover.
	Cover(survey *undo.Survey, limits undo.Limits) undo.Coverage
	// Rescue saves what a call would destroy. The coverage holds even when there is an error.
	Rescue(key string, call undo.Call, survey *undo.Survey, limits undo.Limits) (undo.Coverage, error)
	// Forget drops what Rescue saved, if it saved anything.
	Forget(id string)
	// Ran notes that the call that was saved under a key, if there is one, has run.
	Ran(key string)
	// TidyRescued drops the copies that are past the limits.
	TidyRescued(limits undo.Limits)
}

func (l folderLedger) Cover(survey *undo.Survey, limits undo.Limits) undo.Coverage {
	return undo.In(string(l)).Cover(survey, limits)
}

func (l folderLedger) Rescue(key string, call undo.Call, survey *undo.Survey, limits undo.Limits) (undo.Coverage, error) {
	return undo.In(string(l)).Save(key, call, survey, limits)
}

func (l folderLedger) Forget(id string) {
	if id != "" {
		_ = undo.In(string(l)).Purge(id) // It expires by itself.
	}
}

func (l folderLedger) Ran(key string) {
	if l != "" {
		_ = undo.In(string(l)).MarkRan(key) // It can still be undone by its id.
	}
}

func (l folderLedger) TidyRescued(limits undo.Limits) {
	_ = undo.In(string(l)).TidyIfDue(limits) // The next save tries again.
}

// rescue is what undo would keep of one call. The zero value is that of a call that destroys nothing.
type rescue struct {
	*visit
	survey *undo.Survey
}

// planRescue looks at what a call would destroy. It holds only until the disk changes, so after a wait there is a new one.
func (v *visit) planRescue(d policy.Decision, plan session.Plan) *rescue {
	takes := plan.Takes
	if len(takes.Files)+len(takes.Refs) == 0 && takes.Gap == "" || !v.Undo.Enabled && !d.Verdict.Stops() {
		return &rescue{}
	}
	if takes.Gap == "" && slices.ContainsFunc(d.Effects, func(e effects.Effect) bool { return e.Kind == effects.Unchecked }) {
		takes.Gap = "what was not checked"
	}
	survey := undo.Look(v.scene.Assessor, takes)
	survey.Precious = d.Verdict.Stops() || slices.ContainsFunc(d.Effects, func(e effects.Effect) bool { return e.Is(effects.Loses) })
	survey.Beyond = slices.ContainsFunc(d.Effects, func(e effects.Effect) bool { return destroysElsewhere(e, takes) && !e.Is(effects.Throwaway) })
	return &rescue{v, survey}
}

// destroysElsewhere reports whether an effect destroys something other than files that undo saves.
func destroysElsewhere(e effects.Effect, takes loss.Takings) bool {
	return e.Is(effects.Destructive) && (e.System != effects.Database || !slices.Contains(takes.Databases, e.Target))
}

// coverage says what saving now would cover.
func (r *rescue) coverage() undo.Coverage {
	if r.survey == nil {
		return undo.Coverage{}
	}
	return r.ledger.Cover(r.survey, r.Undo)
}

// save makes the copies, and says what they cover.
func (r *rescue) save() (undo.Coverage, error) {
	if r.survey == nil || r.action.Session == SampleSession {
		return r.coverage(), nil
	}
	about := subject(r.action)
	if r.action.Kind != action.Shell {
		about = r.action.Tool + " " + about
	}
	call := undo.Call{Agent: r.action.Agent, Session: r.action.Session, Project: r.project, Worktree: r.worktree(), Subject: r.recordable(about, maxSubject)}
	return r.ledger.Rescue(r.rescueKey(), call, r.survey, r.Undo)
}

// worktree returns where a person would look for the call: in the project's worktree that it damaged, or else in the project.
func (r *rescue) worktree() string {
	assessor := r.scene.Assessor
	if damaged := assessor.Repo(r.survey.Where()); damaged != nil && damaged.Root != r.project {
		if r.project == "" && r.scene.Places.InProject(damaged.Root) {
			return damaged.Root
		}
		if own := assessor.Repo(cmp.Or(r.project, r.action.Dir)); own != nil && own.CommonDir == damaged.CommonDir {
			return damaged.Root
		}
	}
	return cmp.Or(r.project, files.RealPath(r.action.Dir))
}

func (v *visit) rescueKey() string { return v.key + "-" + v.callID() }

// markRan notes that the call, if anything was saved for it, has run.
func (v *visit) markRan() { v.ledger.Ran(v.rescueKey()) }
