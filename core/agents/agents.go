// Package agents speaks each agent's hook protocol: it turns a payload into an event, and Beam's answer into the reply
// that the agent obeys. Only a call that the person has approved is allowed outright: for any other, the agent's own
// checks go on. A payload that cannot be understood is an error, which the hook answers as not checked.
//
// Each agent has one file, with its events, its tools and its replies.
package agents

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/words"
)

// agent is one agent's side of the hook.
type agent struct {
	name, title string
	events      []event
	// read fills in the event from the payload. The stage is already set.
	read func(m *message)
	// usage reads a line of the agent's transcript. It is nil for an agent that reports tokens in payloads, or never.
	usage func(line object) action.Usage

	// asks is true when the agent puts an ask to the person, and refuses the call when there is nobody.
	asks bool
	// headlessFlags are those with which the agent is started to run with nobody there, if its payloads do not say.
	headlessFlags string
	// maxWait is how long a call may wait for a person, if the agent will not give the hook the time that setup asks for.
	maxWait time.Duration
	// takesAllow is true when the verdict "allow" in a reply answers the agent's own prompt.
	takesAllow bool
	// firesTwice is true when one call may reach Beam through two hooks.
	firesTwice bool

	// pass is the reply that changes nothing, or nil when that is silence.
	pass       func(stage action.Stage) object
	stopCall   func(verdict, reason string) object
	stopPrompt func(reason string) object
	setOutput  func(e action.Event, output any) object
}

// event is an agent's name for a stage.
type event struct {
	name  string
	stage action.Stage
}

var all = [...]*agent{&claude, &codex, &gemini, &copilot, &cursor, &hermes, &openCode, &openClaw}

func named(name string) *agent {
	for _, a := range all {
		if a.name == name {
			return a
		}
	}
	return nil
}

// Names lists the agents, as the hook's command line names them.
func Names() (names []string) {
	for _, a := range all {
		names = append(names, a.name)
	}
	return names
}

// Title returns an agent's name as people write it.
func Title(name string) string {
	if a := named(name); a != nil {
		return a.title
	}
	return name
}

// Headless reports whether an agent's command line says that nobody is there to answer its prompts.
func Headless(name string, args func() []string) bool {
	a := named(name)
	return a != nil && a.headlessFlags != "" && slices.ContainsFunc(args(), func(arg string) bool {
		flag, _, _ := strings.Cut(arg, "=")
		return flag != "" && words.Has(a.headlessFlags, flag)
	})
}

// Events lists an agent's own names for the events that the hook is registered for, the pre-tool event first.
func Events(name string) (names []string) {
	if a := named(name); a != nil {
		for _, e := range a.events {
			names = append(names, e.name)
		}
	}
	return names
}

func (a *agent) stage(name string) action.Stage {
	for _, e := range a.events {
		if strings.EqualFold(e.name, name) {
			return e.stage
		}
	}
	return action.Ignored
}

// Hook is one start of the hook.
type Hook struct {
	// Agent is one of Names: the agent that the hook was registered with. Another may be the one that runs it.
	Agent string
	// Event names the event, for an agent whose payloads do not.
	Event string
	// Dir and Getenv are the hook process's own folder and environment.
	Dir    string
	Getenv func(name string) string
}

// Decode reads a payload. With an error, the event holds what could be read, which is enough to reply to.
func (h Hook) Decode(payload []byte) (action.Event, error) {
	fields, err := decodePayload(payload)
	registered := named(h.Agent)
	caller := registered
	if registered == &claude {
		caller = claudeCaller(fields)
	}
	// With no name, judging is the safe guess.
	name := cmp.Or(h.Event, fields.text("hook_event_name"), caller.events[0].name)
	m := &message{hook: h, name: name, fields: fields, err: err}
	m.Stage = cmp.Or(caller.stage(name), registered.stage(name))
	m.Action = action.Action{Agent: caller.name, CannotAsk: !caller.asks, MaxWait: caller.maxWait}
	if caller.firesTwice {
		m.Action.Hook = h.Agent + " " + name
	}
	caller.read(m)
	if m.Action.Dir == "" && m.Action.Roots == nil {
		m.root(h.Dir)
	}
	return m.Event, m.err
}

// UsageIn returns the tokens that one line of an agent's transcript reports, if it reports any.
func UsageIn(agent string, line []byte) (action.Usage, bool) {
	a := named(agent)
	// Most of a transcript is the output of tools, which need not be decoded.
	if a == nil || a.usage == nil || !bytes.Contains(line, []byte(`okens"`)) {
		return action.Usage{}, false
	}
	usage := a.usage(parseObject(line))
	return usage, usage.Input+usage.Output > 0
}
