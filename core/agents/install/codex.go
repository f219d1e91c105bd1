package install

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/lazy"
	"github.com/beamguard/beam/platform/managed"
)

var codex = Agent{
	Name: "codex", Title: "Codex",
	programs: []string{"codex"}, variable: "CODEX_THREAD_ID",
	place: func(host Host) (string, string) { return host.folder("CODEX_HOME", ".codex"), "hooks.json" },

	editor: strictJSON, find: findHooks, usesPowerShell: true, trustsByPlace: true,
	entries: func(r registration, _ object) []entry {
		return r.hooks(func(event, command string, guards bool) any {
			if event == "SessionEnd" {
				return group(command, 3, guards) // Codex warns about a longer time.
			}
			return group(command, timeoutSeconds, guards)
		})
	},

	admin: &adminScope{
		dirs: managed.Roots{Etc: "codex", ProgramData: "OpenAI/Codex"}, file: "requirements.toml", pin: "features.hooks",
		adapt: func(a *Agent) { a.editor, a.trustsByPlace = tomlFormat{}, false },
	},

	sample: shellSample("PreToolUse", "Bash"), refusal: "hookSpecificOutput.permissionDecisionReason",
	survey: func(v *survey) {
		configs := v.withProject(v.own("config.toml"), ".codex/config.toml")
		v.servers(key{"mcp_servers"}, configs...)
		if !v.status.System {
			v.onlySystemHooks("requirements.toml", "allow_managed_hooks_only")
			v.offSwitch(configs, "features.hooks", false)
			surveyCodexTrust(v, configs[0])
		}
	},
}

var wordStart = lazy.Regexp(`\B[A-Z]`)

// surveyCodexTrust reads Codex's record of each hook, which is kept by the hook's place and holds a hash of its entry.
func surveyCodexTrust(v *survey, config string) {
	hooks, records := v.settings(v.File), get[object](v.settings(config), key{"hooks", "state"})
	// Codex resolves the links in a folder that a variable names.
	resolved, _ := filepath.EvalSymlinks(v.Dir)
	var untrusted []string
	for _, hook := range findHooks(v.Agent.Name, hooks) {
		at := hook.at
		if !hook.shared {
			at = at.with("hooks", 0)
		}
		event := as[string](at[1])
		name := strings.ToLower(wordStart().ReplaceAllString(event, "_$0"))
		place := fmt.Sprintf(":%s:%v:%v", name, at[2], at[4])
		record := as[object](records[v.File+place])
		if record == nil {
			record = as[object](records[filepath.Join(resolved, filepath.Base(v.File))+place])
		}
		if record["enabled"] == false {
			v.problem(SwitchedOff, "the "+event+" hook is disabled in "+config, "start `codex`, type /hooks and enable it")
		}
		if record["trusted_hash"] != codexHash(name, get[any](hooks, at[:3].with("matcher")), get[object](hooks, at)) {
			untrusted = append(untrusted, event)
		}
	}
	v.needsTrust(untrusted, "start `codex`, type /hooks and approve Beam's hooks")
}

func codexHash(event string, matcher any, hook object) string {
	entry := object{"event_name": event, "hooks": []any{with(hook, key{"async"}, hook["async"] == true)}}
	if matcher != nil {
		entry["matcher"] = matcher
	}
	text, _ := json.Marshal(entry, json.Deterministic(true)) // What cannot be encoded matches no record.
	return fmt.Sprintf("sha256:%x", sha256.Sum256(text))
}
