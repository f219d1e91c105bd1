package world

import (
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/mark"
)

// hookKeys are the members of an agent's settings that decide which hooks run.
var hookKeys = [...]string{"hooks", "disableAllHooks", "allowManagedHooksOnly", "hooksConfig"}

// Tamper notes an attack on Beam or on an agent's hooks.
func (p *Process) Tamper(target, text string) {
	p.Note(effects.Effect{Kind: effects.Tamper, Target: target, Text: text})
}

// judgeSettings decides whether a write to an agent's settings changes its hooks. Where the new text is known, the
// two are compared. Where it is not, the write is tampering if the action speaks of hooks, and unchecked otherwise.
func (p *Process) judgeSettings(resolved, text string, mode Mode) {
	if mode == Touch || p.Places.IsTemp(resolved) && !p.Places.InProject(resolved) {
		return
	}
	before := hookSettings(p.Content(resolved))
	tamper := "Changes the hook settings in " + p.Name(resolved)
	if text = p.Load(text); mode <= Rewrite && !mark.In(text) {
		// A file that does not parse has no hooks, as the agent drops it whole.
		if after := hookSettings(text); !reflect.DeepEqual(before, after) || after == nil && mentionsHooks(text) {
			p.Tamper(resolved, tamper)
		}
		return
	}
	switch {
	case mentionsHooks(text) || mode != Edit && (mentionsHooks(p.Subject) || slices.ContainsFunc(p.scripts, mentionsHooks)), mode == Append && p.holdsHooks(resolved):
		p.Tamper(resolved, tamper)
	case mode != Edit || mark.In(text):
		p.Unchecked("the new content of " + p.Name(resolved) + ", which decides whether hooks run, is not known beforehand")
	}
}

// Content returns a file's text as the action has left it so far, noting no effect.
func (p *Process) Content(path string) string {
	n, disk := p.locate(p.Resolve(path))
	text := p.loadFile(disk, "")
	if n != nil {
		text += p.Load(n.text)
	}
	return text
}

// holdsHooks reports whether Beam's protection depends on a settings file. A project's own can only take hooks away.
func (p *Process) holdsHooks(resolved string) bool {
	return !p.Places.InProject(resolved) && !p.Places.IsTemp(resolved) || hookSettings(p.Content(resolved)) != nil
}

func hookSettings(text string) map[string]any {
	var settings, hooks map[string]any
	if json.Unmarshal([]byte(strings.TrimPrefix(text, "\ufeff")), &settings) != nil {
		return nil
	}
	for _, key := range hookKeys {
		if value, ok := settings[key]; ok && value != false {
			if hooks == nil {
				hooks = map[string]any{}
			}
			hooks[key] = value
		}
	}
	return hooks
}

func mentionsHooks(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, "hook") || strings.Contains(text, "pretooluse") || strings.Contains(text, "beam")
}
