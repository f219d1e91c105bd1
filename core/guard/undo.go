package guard

import (
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/session"
	"github.com/beamguard/beam/core/undo"
)

// undoLedger is the part of the ledger that keeps copies for beam undo.
type undoLedger interface{}

// rescue is what undo would keep of one call.
type rescue struct{}

// planRescue works out what a call would destroy.
func (v *visit) planRescue(policy.Decision, session.Plan) *rescue { return &rescue{} }

// coverage says what saving now would cover.
func (r *rescue) coverage() undo.Coverage { return undo.Coverage{} }

// save makes the copies, and says what they cover.
func (r *rescue) save() (undo.Coverage, error) { return r.coverage(), nil }

// markRan notes that the call, if anything was saved for it, has run.
func (v *visit) markRan() {}
