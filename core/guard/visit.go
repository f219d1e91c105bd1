package guard

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/session"
)

// visit is the gate's work on one event: its session, the project of that session, and the project's settings.
type visit struct {
	Config
	action  action.Action
	project string
	scene   world.Scene

	ledger Ledger
	key    string
	// opening is the record that opens the session, if it has not been seen before.
	opening []byte
	// newer is set for a session that a newer Beam began. Its records are neither read nor added to.
	newer error
}

func (g *Gate) visit(a action.Action) *visit {
	a.Session, a.CallID = harmlessID(a.Session), harmlessID(a.CallID)
	v := &visit{action: a, ledger: g.ledger, key: a.Agent + "-" + a.Session}
	first := v.records(false)
	start, known := session.Start(first)
	v.newer = session.Newer(first)
	if !known {
		// A session that was under way when Beam was set up may have moved already. The agent may still know its root.
		start = cmp.Or(cmp.Or(a.Roots...), a.Dir)
		v.opening = session.Begin(start)
	}
	v.action.Dir = cmp.Or(a.Dir, start)
	v.scene = g.scene(start, session.NewMemory(func() []byte { return v.records(true) }))
	v.recall()
	v.project = cmp.Or(v.scene.Places.Roots...)
	if len(a.Roots) > 1 {
		addRoots(v.scene.Places, a.Roots)
	}

	if g.Configure != nil {
		v.Config = g.Configure(v.project)
	} else {
		v.Config = DefaultConfig()
	}
	v.scene.FindSecrets, v.scene.Production, v.scene.Unhooked = v.Policy.FindSecrets, v.Policy.IsProduction, a.Unhooked
	return v
}

func (v *visit) close() { _ = v.scene.Assessor.Close() } // It only read.

func (v *visit) records(all bool) []byte {
	if v.action.Session == "" || v.newer != nil {
		return nil
	}
	return v.ledger.Session(v.key, all)
}

// keep adds records to the session, and entries to the journal.
func (v *visit) keep(records []byte, entries ...journal.Entry) (err error) {
	// When one agent runs another's hook, it shows of neither that its own works.
	if a := v.action; a.Session != SampleSession && (a.Hook == "" || strings.HasPrefix(a.Hook, a.Agent)) {
		v.ledger.Fired(a.Agent)
	}
	for _, entry := range entries {
		err = errors.Join(err, v.ledger.Record(entry))
	}
	if v.newer != nil {
		return errors.Join(err, fmt.Errorf("%w, or start a new session", v.newer))
	}
	if records = slices.Concat(v.opening, records); v.action.Session != "" && len(records) > 0 {
		err = errors.Join(err, v.ledger.Remember(v.key, records))
	}
	return err
}
