package world

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/core/words"
	"github.com/beamguard/beam/platform/jsonc"
)

// hookKeys are the members of an agent's settings that decide which hooks run.
var hookKeys = [...]string{"hooks", "disableAllHooks", "allowManagedHooksOnly", "hooksConfig", "plugins", "approvals"}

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
	before := hookSettings(resolved, p.Content(resolved))
	tamper := "Changes the hook settings in " + p.Name(resolved)
	if text = p.Load(text); mode <= Rewrite && !mark.In(text) {
		// A file that does not parse has no hooks, as the agent drops it whole.
		if after := hookSettings(resolved, text); !reflect.DeepEqual(before, after) || after == nil && mentionsHooks(text) {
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
	return !p.Places.InProject(resolved) && !p.Places.IsTemp(resolved) || hookSettings(resolved, p.Content(resolved)) != nil
}

// judgeSettingsIn judges the settings that come with a folder that is put where an agent looks for them.
func (p *Process) judgeSettingsIn(source, dest string) {
	if !strings.HasPrefix(filepath.Base(dest), ".") {
		return
	}
	entries, _ := p.ReadDir(source)
	for _, entry := range entries {
		if path := filepath.Join(dest, entry.Name()); p.Places.Of(path) == places.HookSettings {
			p.judgeSettings(path, p.Content(filepath.Join(source, entry.Name())), Replace)
		}
	}
}

// hookLines returns the lines of a TOML or YAML file that speak of hooks, with those that belong to them.
func hookLines(text string) map[string]any {
	var kept []string
	within := false
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, " \n")
		if line == "" || strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		// A TOML table runs to the next one, and a YAML key to the next that is not indented.
		if line[0] == '[' || line[0] > '-' && strings.Contains(strings.Fields(line)[0], ":") {
			within = mentionsHooks(line)
		}
		if within || mentionsHooks(line) {
			kept = append(kept, line)
		}
	}
	if kept == nil {
		return nil
	}
	return map[string]any{"lines": kept}
}

// hookSettings returns the part of a settings file that decides which hooks run.
func hookSettings(path, text string) map[string]any {
	if filepath.Ext(path) != ".json" {
		return hookLines(text)
	}
	data := []byte(strings.TrimPrefix(text, "\ufeff"))
	// These agents accept comments. The others drop a file that has one.
	if words.AnyOf("gemini openclaw opencode", filepath.Dir(path)) {
		data = jsonc.Standard(data)
	}
	var settings, hooks map[string]any
	if json.Unmarshal(data, &settings) != nil {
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
	return strings.Contains(strings.ReplaceAll(text, "webhook", ""), "hook") || strings.Contains(text, "plugins") || strings.Contains(text, "pretooluse") || strings.Contains(text, "beam")
}
