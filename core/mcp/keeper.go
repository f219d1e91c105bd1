package mcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/core/policy"
)

// Keeper is the Gate of a process that can reach the state folder.
type Keeper struct {
	Pins *Pins
	// Guard returns a gate whose question to the person ends with the context.
	Guard func(ctx context.Context) *guard.Gate

	// last holds the settings under which the latest call was judged.
	last atomic.Pointer[projectConfig]
}

type projectConfig struct {
	project string
	guard.Config
}

// Consult answers a query.
func (k *Keeper) Consult(ctx context.Context, q Query) (reply Reply, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	g := k.Guard(ctx)
	a := action.Action{Agent: q.Server.Agent, Session: q.Call.Session, CallID: q.Call.ID, Dir: q.Call.Dir, Hook: guard.ProxyHook,
		Kind: action.MCP, Tool: q.Call.Tool, Server: q.Server.Name, Method: q.Call.Tool, Input: q.Call.Input}
	var problem error
	switch q.Op {
	case OpStart:
		d, failed := g.CheckServer(a)
		if problem = errors.Join(failed, k.Pins.makeFolder()); d.HeldBack() {
			reply.Refusal = d.Reason()
		}
	case OpDefine, OpHeld:
		reply.Held, problem = k.hold(g, a, q)
	case OpCall:
		reply, problem = k.admit(g, a, q)
	case OpScreen:
		reply.Masks = g.FindMasks(a, q.Texts)
	case OpRan:
		k.reuseSettings(g)
		if q.Outcome.Injected {
			problem = g.Flag(a)
		}
		problem = errors.Join(problem, g.FinishProxied(a, q.Outcome.Bytes, q.Outcome.Masked, q.Outcome.Failed))
	default:
		return reply, fmt.Errorf("there is no query %q", q.Op)
	}
	if problem != nil {
		reply.Problem = problem.Error()
	}
	return reply, nil
}

func (k *Keeper) hold(g *guard.Gate, a action.Action, q Query) (held map[string]string, problem error) {
	record, news, problem := k.Pins.see(q.Server, q.Definitions, g.Detector(a))
	held = map[string]string{}
	for name, pin := range record.Tools {
		why, err := whyHeld(g, a, name, pin, news[name])
		if problem = errors.Join(problem, err); why != "" {
			held[name] = why
		}
	}
	return held, problem
}

// whyHeld returns what the agent is told of a tool that waits for the person, or "". It never quotes the definition.
func whyHeld(g *guard.Gate, a action.Action, name string, pin Pin, record bool) (string, error) {
	if pin.Held == nil {
		return "", nil
	}
	a.Tool, a.Method = name, name
	d, err := g.CheckDefinition(a, pin.Describe(a.Server, name), record)
	if !d.HeldBack() {
		return "", err
	}
	return "Beam (" + d.Rule + "): " + d.Receipt + " It is held until the person has seen it. Do not work around it; " +
		"tell them that they can run `beam mcp review` in their own terminal.", err
}

func (k *Keeper) admit(g *guard.Gate, a action.Action, q Query) (Reply, error) {
	record, unread := k.Pins.load(q.Server)
	pin := record.Tools[a.Method]
	if why, err := whyHeld(g, a, a.Method, pin, true); why != "" {
		return Reply{Refusal: why}, err
	}
	a.Writes = pin.Writes
	builtInOnly := false
	if configure := g.Configure; configure != nil {
		g.Configure = func(project string) guard.Config {
			config := configure(project)
			k.last.Store(&projectConfig{project, config})
			builtInOnly = !slices.ContainsFunc(config.Policy.Files, func(f *policy.File) bool { return len(f.Detectors) > 0 })
			return config
		}
	}
	a, d, err := g.CheckProxied(a)
	reply := Reply{Call: Call{Session: a.Session, ID: a.CallID, Dir: a.Dir, Tool: a.Method, Input: a.Input, BuiltInOnly: builtInOnly}}
	if d.HeldBack() {
		reply.Refusal = d.Reason()
	}
	return reply, errors.Join(unread, err)
}

// reuseSettings spares the record of a call, which decides nothing, a second reading of the settings.
func (k *Keeper) reuseSettings(g *guard.Gate) {
	if last, configure := k.last.Load(), g.Configure; last != nil {
		g.Configure = func(project string) guard.Config {
			if project == last.project {
				return last.Config
			}
			return configure(project)
		}
	}
}
