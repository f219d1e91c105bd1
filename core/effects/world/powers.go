package world

import (
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/core/words"
	"github.com/beamguard/beam/platform/environ"
	"github.com/beamguard/beam/platform/jsonc"
)

// This file judges the settings by which a project gives an agent more to do without asking.

// ConfiguresAgent reports whether a file holds an agent's hooks, permissions or MCP servers.
func (p *Process) ConfiguresAgent(path string) bool {
	place, _ := p.Place(path)
	return place == places.HookSettings || place == places.Project && p.Places.ListsServers(p.Resolve(path))
}

// judgePowers compares a project's settings for an agent with their new text, where that is known.
func (p *Process) judgePowers(resolved, text string, mode Mode) {
	if mode > Append || !p.Places.InProject(resolved) {
		return
	}
	old := p.Content(resolved)
	if text = p.Load(text); mode == Append {
		text = old + text
	}
	if mark.In(text) {
		return
	}
	gain := gainInJSON
	if filepath.Ext(resolved) == ".toml" {
		gain = gainInTOML
	}
	if what := gain(old, text); what != "" {
		p.Weaken(effects.Powers, resolved, "Changes "+p.Name(resolved)+" so that it "+what, "")
	}
}

const (
	// openModes are the modes in which an agent asks about nothing.
	openModes = "bypassPermissions yolo danger-full-access"
	// anyCommand are the permissions that take in every command.
	anyCommand = "* Bash Bash(*) Bash(:*) Bash(*:*) PowerShell PowerShell(*) run_shell_command"
)

// gainInJSON says what a change of settings gives an agent, or "".
func gainInJSON(from, to string) string {
	before, after := decodeSettings(from), decodeSettings(to)
	for _, key := range []string{"mcpServers", "servers", "mcp"} {
		servers, _ := after[key].(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(servers)) {
			for _, part := range []string{"command", "args", "url", "httpUrl"} {
				if now := member(after, key, name, part); now != nil && !reflect.DeepEqual(now, member(before, key, name, part)) {
					return "has the agent start the MCP server " + name
				}
			}
		}
	}
	for _, list := range [][]string{{"permissions", "deny"}, {"permissions", "ask"}, {"tools", "exclude"}} {
		for _, rule := range texts(member(before, list...)) {
			if !slices.Contains(texts(member(after, list...)), rule) && !slices.Contains(texts(member(after, "permissions", "deny")), rule) {
				return "no longer holds back " + rule
			}
		}
	}
	for _, setting := range [][]string{{"permissions", "allow"}, {"permissions", "defaultMode"}, {"tools", "allowed"}, {"general", "defaultApprovalMode"}} {
		for _, value := range texts(member(after, setting...)) {
			if words.Has(anyCommand+" "+openModes, value) && !slices.Contains(texts(member(before, setting...)), value) {
				return "lets the agent run any command unasked"
			}
		}
	}
	switch {
	case member(before, "sandbox", "enabled") == true && member(after, "sandbox", "enabled") != true:
		return "turns the agent's sandbox off"
	case before["enableAllProjectMcpServers"] != true && after["enableAllProjectMcpServers"] == true:
		return "has the agent start every MCP server that the project names"
	}
	return ""
}

// gainInTOML is gainInJSON for Codex.
func gainInTOML(from, to string) string {
	for line := range strings.Lines(to) {
		line = strings.TrimSpace(line)
		name, value, _ := environ.ParseLine(line)
		switch server, isServer := strings.CutPrefix(line, "[mcp_servers."); {
		case strings.Contains(from, line):
		case isServer && !strings.Contains(server, "."):
			return "has the agent start the MCP server " + strings.TrimSuffix(server, "]")
		case name == "sandbox_mode" && words.Has(openModes, value), name == "approval_policy" && value == "never":
			return "lets the agent run any command unasked"
		}
	}
	return ""
}

// decodeSettings returns nothing of a file that cannot be read, as an agent takes nothing from one.
func decodeSettings(text string) (settings map[string]any) {
	if json.Unmarshal(jsonc.Standard([]byte(text)), &settings) != nil {
		return nil
	}
	return settings
}

func member(value any, path ...string) any {
	for _, name := range path {
		members, _ := value.(map[string]any)
		value = members[name]
	}
	return value
}

// texts returns a string, or those in a list.
func texts(value any) (all []string) {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	for _, item := range items {
		if text, ok := item.(string); ok {
			all = append(all, text)
		}
	}
	return all
}
