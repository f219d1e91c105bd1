package guard

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/injection"
	"github.com/beamguard/beam/core/session"
)

// liveFor is how long after its last event a session that has not ended counts as still at work.
const liveFor = 15 * time.Minute

// recall gives the scene the trail of files, and the memory of other sessions.
func (v *visit) recall() {
	v.scene.Trail = session.NewTrail(v.ledger.Trail, v.key, time.Now())
	known := map[string]*session.Memory{}
	v.scene.Live = func(key string) *session.Memory {
		if _, asked := known[key]; !asked {
			if known[key] = nil; !v.isIdle(key) {
				known[key] = session.NewMemory(func() []byte { return v.ledger.Session(key, true) })
			}
		}
		return known[key]
	}
}

func (v *visit) isIdle(key string) bool { return time.Since(v.ledger.LastEvent(key)).Abs() > liveFor }

// leaveTraces adds to the trail what a call that may go ahead would leave.
func (h *hearing) leaveTraces(asked bool) error {
	traces := h.plan.Traces
	for i := range traces {
		t := &traces[i]
		t.Source, t.Asked = h.Policy.Redact(t.Source), asked
		for _, list := range [][]string{t.Via, t.Names} {
			for i, text := range list {
				list[i] = h.Policy.Redact(text)
			}
		}
		if keys := strings.Join(t.Keys, "\n"); h.Policy.Redact(keys) != keys {
			t.Keys = nil
		}
	}
	if len(h.plan.Creates)+len(h.plan.Touches) > 0 && h.project != "" {
		if _, own := h.scene.Trail.Editors(h.project); !own {
			traces = append(traces, session.Trace{Kind: session.Editor, Path: h.project, Source: h.action.Agent})
		}
	}
	if len(traces) == 0 || h.action.Session == "" || h.action.Session == SampleSession {
		return nil
	}
	return h.ledger.ChangeTrail(h.scene.Trail.Propose(h.callID(), traces))
}

// planExposure notes the hosts that a call would reach, and the secret that it would show.
func (h *hearing) planExposure() {
	for _, e := range h.decision.Effects {
		switch {
		case e.Kind == effects.Fetch && !world.IsLocal(e.Target):
			h.plan.Contacts = append(h.plan.Contacts, e.Target)
		case e.Kind == effects.Reveal:
			h.plan.Reveals = cmp.Or(h.plan.Reveals, "a secret ("+e.Target+")")
		}
	}
}

// settle keeps the traces of a call that has ended, and returns the records that go before those of its end.
func (v *visit) settle(failed, showedSecret bool) (records []byte, err error) {
	if failed {
		records = session.Failed(v.callID())
	}
	if showedSecret {
		records = append(records, session.SawSecret("a secret in "+v.result())...)
	}
	if v.scene.Trail.Awaits(v.callID()) {
		copied := ""
		err = v.ledger.ChangeTrail(v.scene.Trail.Settle(v.callID(), failed, func(source string) { copied = source }))
		if copied != "" {
			records = append(records, session.SawSecret("a secret ("+copied+")")...)
		}
	}
	return records, err
}

// leave takes sessions that are over off the list of those that edit: this one if it has ended, and any that are idle.
func (v *visit) leave(ended bool) error {
	others, own := v.scene.Trail.Editors(v.project)
	if ended && own || slices.ContainsFunc(others, func(t session.Trace) bool { return v.isIdle(t.Session) }) {
		return v.ledger.ChangeTrail(v.scene.Trail.DropEditors(func(key string) bool {
			return key == v.key && ended || key != v.key && v.isIdle(key)
		}))
	}
	return nil
}

// maxScreened is how much of one result is searched for injected instructions. A longer one is read at both ends.
const maxScreened = 1 << 20

// screen returns the record of injected instructions in a call's output, if it has any.
func (v *visit) screen(texts []string) []byte {
	if kind := v.action.Kind; kind == action.Write || kind == action.Edit || kind == action.Patch {
		return nil // What comes back is the agent's own text.
	}
	text := strings.Join(texts, "\n")
	if len(text) > maxScreened {
		text = text[:maxScreened/2] + "\n" + text[len(text)-maxScreened/2:]
	}
	if !injection.InContent(text) {
		return nil
	}
	return v.injected()
}

func (v *visit) injected() []byte { return session.SawInjection(v.callID(), v.result()) }

// result names a call's result in a later receipt.
func (v *visit) result() string {
	const longest = 80
	a := v.action
	switch {
	case len(a.URLs) > 0:
		return "a page of " + v.recordable(world.ParseAddress(a.URLs[0]).Host, longest)
	case a.Kind == action.Read:
		return v.recordable(strings.TrimPrefix(a.Path, v.project+"/"), longest)
	case a.Command != "":
		line, _, _ := strings.Cut(a.Command, "\n")
		return "the output of `" + v.recordable(line, longest) + "`"
	}
	return "the result of " + v.recordable(toolName(a), longest)
}

// Flag tells an action's session that its result held injected instructions. It is for those who read results
// themselves, and comes before the action's end is recorded.
func (g *Gate) Flag(a action.Action) error {
	v := g.visit(a)
	defer v.close()
	return v.keep(v.injected())
}
