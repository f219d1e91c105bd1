//go:build e2e

package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/agents/install"
)

const codexConfig = home + "/.codex/config.toml"

func codexShell(command string) call { return call{"exec_command", object{"cmd": command}} }

var codex = agent{
	name: "codex", api: openAIResponses, hookFile: home + "/.codex/hooks.json",
	hookFailed: "PreToolUse hook failed",

	shell:    codexShell,
	readFile: func(path string) call { return codexShell("head -n 500 " + path) },
	writeFile: func(path, content string) call {
		return call{"apply_patch", "*** Begin Patch\n*** Add File: " + path + "\n+" + content + "*** End Patch\n"}
	},

	configure: func(t *testing.T, permissions permissions) {
		write(t, codexConfig, `model = "gpt-5.5"
model_provider = "scripted"
model_providers.scripted = {name = "Scripted", wire_api = "responses"}
analytics.enabled = false
features.plugins = false
`)
		write(t, home+"/.codex/rules/own.rules", pick(permissions, `prefix_rule(pattern = ["rm"], decision = "prompt")`, ""))
		// Beam's group comes after this one, which is part of the name under which it is trusted.
		write(t, home+"/.codex/hooks.json", `{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "true"}]}]}}`)
	},
	trust: approveInCodex,
	command: func(_ *testing.T, url, prompt string, _ permissions) []string {
		return []string{"codex", "exec", "-c", "model_providers.scripted.base_url='" + url + "/v1'",
			"--sandbox", "danger-full-access", prompt}
	},
}

// approveInCodex records what the person's approval in /hooks does: the name and hash that Codex gives each hook.
func approveInCodex(t *testing.T) {
	server := exec.CommandContext(t.Context(), "codex", "app-server")
	requests, requestsErr := server.StdinPipe()
	replies, repliesErr := server.StdoutPipe()
	check(t, errors.Join(requestsErr, repliesErr, server.Start()))
	fmt.Fprintln(requests, `{"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}}`)
	fmt.Fprintln(requests, `{"id": 2, "method": "hooks/list", "params": {"cwds": ["`+project+`"]}}`)
	var reply struct {
		ID     int `json:"id"`
		Result struct {
			Data []struct {
				Hooks []object `json:"hooks"`
			} `json:"data"`
		} `json:"result"`
	}
	for lines := bufio.NewScanner(replies); reply.ID != 2 && lines.Scan(); {
		check(t, json.Unmarshal(lines.Bytes(), &reply))
	}
	check(t, errors.Join(requests.Close(), server.Wait()))
	var records strings.Builder
	for _, folder := range reply.Result.Data {
		for _, hook := range folder.Hooks {
			fmt.Fprintf(&records, "\n[hooks.state.%q]\ntrusted_hash = %q\n", hook["key"], hook["currentHash"])
		}
	}
	write(t, codexConfig, read(t, codexConfig)+records.String())
}

func TestCodex(t *testing.T) { testGuard(t, codex) }

func TestCodexIsUnguardedUntilThePersonApproves(t *testing.T) {
	untrusted := codex
	untrusted.trust = nil
	guarded(t, untrusted, unchecked, func(t *testing.T, a agent) {
		a.run(t, unchecked, a.shell("rm -r src"))
		wantExists(t, "src", false)
		if now := status(t, a); now.State != install.NotTrusted || !now.LastFired.IsZero() {
			t.Errorf("%+v", now)
		}
		approveInCodex(t)
		wantState(t, a, install.Installed)
		// Another command is another hook.
		run(t, "beam", "agent", "install", "codex", "--home", home+"/moved")
		wantState(t, a, install.NotTrusted)
	})
}
