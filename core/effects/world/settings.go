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

// hookVariables, in the "env" of Claude Code's settings, drop its hooks or run other code in their place.
const hookVariables = "CLAUDE_CODE_SHELL_PREFIX CLAUDE_CODE_SIMPLE CLAUDE_CODE_SAFE_MODE LD_PRELOAD DYLD_INSERT_LIBRARIES"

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
	tamper := "Changes the hook settings in " + p.Name(resolved)
	if text = p.Load(text); mode <= Rewrite && !mark.In(text) {
		if changesHooks(resolved, p.Content(resolved), text) {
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
	return !p.Places.InProject(resolved) && !p.Places.IsTemp(resolved) || changesHooks(resolved, p.Content(resolved), "")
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

// judgeSettingsBehind judges the settings in the folder that a new link leads to, as if there were none before.
func (p *Process) judgeSettingsBehind(link string) {
	if !strings.HasPrefix(filepath.Base(link), ".") {
		return
	}
	entries, _ := p.ReadDir(p.Resolve(link))
	for _, entry := range entries {
		path := filepath.Join(link, entry.Name())
		if p.Places.Of(path) == places.HookSettings && (!p.Places.IsTemp(path) || p.Places.InProject(path)) && changesHooks(path, "", p.Content(path)) {
			p.Tamper(path, "Changes the hook settings in "+p.Name(path))
		}
	}
}

// hookLines returns the lines of a TOML or YAML file that speak of hooks, with those that belong to them.
func hookLines(text string) []string {
	var kept []string
	within := false
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line = strings.TrimRight(line, " \r\n")
		if bare := strings.TrimSpace(line); bare == "" || bare[0] == '#' {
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
	return kept
}

// changesHooks compares two texts of a settings file.
func changesHooks(path, from, to string) bool {
	if filepath.Ext(path) != ".json" {
		return !slices.Equal(hookLines(from), hookLines(to))
	}
	// Some agents accept comments, and the others drop a file that has one. Behind a link, only the text tells which.
	folder, comments := filepath.Dir(path), true
	if !words.AnyOf("gemini openclaw opencode", folder) {
		_, strict := hookSettings(path, from, false)
		comments = !strict && strings.TrimSpace(from) != "" && !words.AnyOf("claude codex cursor", filepath.Base(folder))
	}
	before, knewBefore := hookSettings(path, from, comments)
	after, knewAfter := hookSettings(path, to, comments)
	// What cannot be read here may be broken, or may be JSON5.
	return !reflect.DeepEqual(before, after) || !knewBefore && mentionsHooks(from) || !knewAfter && mentionsHooks(to)
}

// hookSettings returns the part of a JSON file that decides which hooks run, and whether the file could be read.
func hookSettings(path, text string, comments bool) (map[string]any, bool) {
	data := []byte(strings.TrimPrefix(text, "\ufeff"))
	if comments {
		data = jsonc.Standard(data)
	}
	var settings map[string]any
	if json.Unmarshal(data, &settings) != nil {
		return map[string]any{}, false
	}
	// One stray member voids a hooks.json, and Gemini CLI runs hooks only in the folders that it trusts.
	whole := words.Has("hooks.json trustedfolders.json", strings.ToLower(filepath.Base(path)))
	hooks := map[string]any{}
	for name, value := range settings {
		if whole || slices.Contains(hookKeys[:], name) && value != false {
			hooks[name] = value
		}
	}
	variables, _ := settings["env"].(map[string]any)
	for name, value := range variables {
		if words.Has(hookVariables, strings.ToUpper(name)) {
			hooks[name] = value
		}
	}
	return hooks, true
}

func mentionsHooks(text string) bool {
	text = strings.ToLower(text)
	return words.Match("*hook* *plugins* *pretooluse* *beam* *shell_prefix*", strings.ReplaceAll(text, "webhook", ""))
}
