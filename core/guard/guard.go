// Package guard is the gate: every action goes through it to a decision and a record. It decides alone, with no
// service or network. A ledger that fails costs the record and the session's memory, never the decision.
package guard

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/effects/tools"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/secrets"
	"github.com/beamguard/beam/core/session"
	"github.com/beamguard/beam/platform/files"
)

// Config is what the settings say about one project.
type Config struct {
	Policy *policy.Policy
	// StorePrompts keeps the redacted text of prompts in the journal.
	StorePrompts bool
	// MaskOutput masks secrets in the output of tools.
	MaskOutput bool
	// StopPromptKeys stops a prompt that holds a live-looking key.
	StopPromptKeys bool
}

func (g *Gate) config(project string) Config {
	if g.Configure == nil {
		return Config{Policy: policy.Builtins(), MaskOutput: true, StopPromptKeys: true}
	}
	return g.Configure(project)
}

// Gate judges actions for one user.
type Gate struct {
	// Configure gives the settings for a project. When it is nil they are the defaults.
	Configure func(project string) Config

	stateDir string
	env      []string
	ledger   Ledger
}

// New returns the gate whose state is in stateDir, for an agent with the given environment.
func New(stateDir string, env []string) *Gate {
	return &Gate{stateDir: stateDir, env: env, ledger: folderLedger(stateDir)}
}

// Explain judges an action as the first of a session that begins in its folder. It records nothing.
func (g *Gate) Explain(a action.Action) policy.Decision {
	return g.judge(a, a.Dir, func() []byte { return nil }).Decision
}

// Check judges an action and records the decision. The decision holds even when there is an error.
func (g *Gate) Check(a action.Action) (policy.Decision, error) {
	key := sessionKey(a)
	start, records := g.sessionStart(a)
	j := g.judge(a, start, func() []byte { return g.ledger.Session(key, true) })
	g.ledger.Fired(a.Agent)
	var err error
	if a.Session != "" {
		err = g.ledger.Remember(key, append(records, session.Proposed(a.CallID, time.Now(), j.plan)...))
	}
	return j.Decision, errors.Join(g.ledger.Record(entry(a, j.project, j.Decision)), err)
}

// Refuse records, and returns, the decision on a call that could not be analysed.
func (g *Gate) Refuse(a action.Action, why string) (policy.Decision, error) {
	decision := redacted(policy.Refuse(why))
	return decision, g.ledger.Record(entry(a, "", decision))
}

// Observe feeds the session with an event that needs no answer.
func (g *Gate) Observe(event action.Event) error {
	a := event.Action
	if a.Session == "" || event.Stage == action.Ignored {
		return nil
	}
	_, records := g.sessionStart(a)
	if event.Stage == action.AfterTool {
		records = append(records, session.Finished(a.CallID, time.Now(), event.Took, createdFiles(event.Created))...)
	} else {
		g.ledger.Tidy()
	}
	return g.ledger.Remember(sessionKey(a), records)
}

func sessionKey(a action.Action) string { return a.Agent + "-" + a.Session }

// sessionStart returns the folder in which an action's session began. For one not seen before it also returns the
// record that opens it.
func (g *Gate) sessionStart(a action.Action) (string, []byte) {
	if start, ok := session.Start(g.ledger.Session(sessionKey(a), false)); ok {
		return start, nil
	}
	start := a.Dir
	// A session that was under way when Beam was set up may have moved already. The agent still knows its root.
	if root := getenv(g.env, "CLAUDE_PROJECT_DIR"); root != "" && a.Kind != "" {
		start = root
	}
	return start, session.Begin(start)
}

func createdFiles(paths []string) []session.File {
	var created []session.File
	for _, path := range paths {
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			created = append(created, session.File{Path: files.RealPath(path), Modified: info.ModTime()})
		}
	}
	return created
}

type judgement struct {
	policy.Decision
	plan    session.Plan
	project string
}

func (g *Gate) judge(a action.Action, start string, records func() []byte) (j judgement) {
	defer func() {
		if cause := recover(); cause != nil {
			j = judgement{Decision: redacted(policy.Refuse(fmt.Sprintf("Beam failed on this call (%v)", cause)))}
		}
	}()
	scene := g.scene(start, session.NewMemory(records))
	defer scene.Assessor.Close()
	j.project = cmp.Or(scene.Places.Roots...)
	p := g.config(j.project).Policy
	scene.FindSecrets, scene.Production, scene.Unhooked = p.FindSecrets, p.IsProduction, a.Unhooked
	found, plan := tools.Effects(scene, a)
	call := policy.Call{Agent: a.Agent, Project: j.project, Home: cmp.Or(scene.Places.Homes...), Server: a.Server, Tool: cmp.Or(a.Method, a.Tool), Now: time.Now()}
	j.Decision, j.plan = redacted(p.Decide(call, found)), plan
	return j
}

// redacted takes out of a decision any secret that the action spelt out.
func redacted(d policy.Decision) policy.Decision {
	d.Receipt = secrets.Redact(d.Receipt)
	for i, effect := range d.Effects {
		d.Effects[i].Target, d.Effects[i].Text = secrets.Redact(effect.Target), secrets.Redact(effect.Text)
	}
	return d
}
