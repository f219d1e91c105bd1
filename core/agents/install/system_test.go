package install

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/beamguard/beam/platform/managed"
	"github.com/beamguard/beam/platform/must"
)

// managedHost has an /etc of its own, and returns a user's hook and the system's.
func managedHost(t *testing.T) (host Host, own, system Hook) {
	host, own = testHost(t.TempDir()), testHook(t)
	host.Roots.Etc, host.StateDir = t.TempDir(), own.StateDir
	return host, own, Hook{Path: own.Path, AccountHome: true}
}

func TestAdminScopesOfEachSystem(t *testing.T) {
	for roots, want := range map[managed.Roots]string{
		{}: "",
		{Etc: "etc", ApplicationSupport: "mac"}: "mac/ClaudeCode/managed-settings.d/beam.json etc/codex/requirements.toml mac/GeminiCli/settings.json " +
			"etc/github-copilot/policy.d/beam.json mac/Cursor/hooks.json mac/opencode/opencode.json",
		{ProgramFiles: "files", ProgramData: "data"}: "files/ClaudeCode/managed-settings.d/beam.json data/OpenAI/Codex/requirements.toml " +
			"data/gemini-cli/settings.json data/GitHub/Copilot/policy.d/beam.json data/Cursor/hooks.json data/opencode/opencode.json",
	} {
		var files []string
		for _, site := range SystemSites(Host{Roots: roots}) {
			files = append(files, filepath.ToSlash(site.File))
		}
		if got := strings.Join(files, " "); got != want {
			t.Errorf("%+v has %s", roots, got)
		}
	}
}

func TestRemovalGivesTheAdminScopesBack(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"nothing there": {},
		"the administrator's own": {
			"claude-code/managed-settings.json": `{"model": "opus"}`,
			"codex/requirements.toml":           "# Ours\r\nallowed_sandbox_modes = [\"read-only\"]\r\n\r\n[features] # few\r\napps = false\r\n",
			"gemini-cli/settings.json":          "{\n  // Ours\n  \"hooksConfig\": {\"enabled\": true}\n}\n",
			"cursor/hooks.json":                 `{"version": 1, "hooks": {"preToolUse": [{"command": "audit"}]}}`,
			"opencode/opencode.json":            `{"plugin": ["ours",],}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			host, _, hook := managedHost(t)
			for path, content := range files {
				writeFile(t, filepath.Join(host.Roots.Etc, path), content)
			}
			before := snapshot(t, host.Roots.Etc)
			for _, site := range SystemSites(host) {
				mustInstall(t, site, host, hook)
				edit, err := site.Plan(host, hook)
				if found, ok := site.Registered(host); !ok || !found.AccountHome || err != nil || edit.Changes() {
					t.Errorf("%s starts %+v, and still needs %+v, %v", site.File, found, edit, err)
				}
			}
			for _, site := range SystemSites(host) {
				_, err := site.Remove(host, "")
				must.Succeed(t, err)
			}
			if after := snapshot(t, host.Roots.Etc); !maps.Equal(before, after) {
				t.Errorf("got %q, want %q", after, before)
			}
		})
	}
}

func TestNoCallFiresTwoHooks(t *testing.T) {
	host, own, hook := managedHost(t)
	for _, system := range SystemSites(host) {
		agent, _ := Named(system.Agent.Name)
		site := agent.Site(host)
		mustInstall(t, site, host, own)
		mustInstall(t, system, host, hook)
		if sites := Sites(host, own.StateDir); len(sites) != len(Agents()) {
			t.Errorf("the user's sites are %v", sites)
		}
		if status := site.Status(host); status.State != NeedsRepair || !strings.Contains(status.Problems[0].Cause, "twice") {
			t.Errorf("with two hooks: %+v", status)
		}
		writeFile(t, filepath.Join(site.Dir, "in-use"), "")
		mustInstall(t, site, host, own)
		if kept, ok := site.Registered(host); ok != agent.admin.merges || ok && !kept.AccountHome {
			t.Errorf("%s keeps %+v", site.Path(), kept)
		}
		edit, err := site.Plan(host, own)
		if status := site.Status(host); status.State != Installed || !status.System || status.File != system.File || edit.Changes() || err != nil {
			t.Errorf("%+v, and still needs %+v, %v", status, edit, err)
		}

		// Once the administrator's file is overwritten, that is said, and the user's own hook comes back.
		must.Succeed(t, os.Remove(system.File))
		mustInstall(t, site, host, own)
		if status := site.Status(host); status.System || status.StateDir != own.StateDir || status.Problems[0].Fix != repairSystem {
			t.Errorf("with no system hook: %+v", status)
		}
	}
}

func TestOffSwitchesUnderASystemHook(t *testing.T) {
	for _, c := range []struct {
		agent         *Agent
		file, content string
		own, system   State
	}{
		{&claude, "app/.claude/settings.json", `{"disableAllHooks": true}`, SwitchedOff, Installed},
		{&claude, "etc/claude-code/managed-settings.json", `{"allowManagedHooksOnly": true}`, SwitchedOff, Installed},
		{&claude, "etc/claude-code/managed-settings.json", `{"disableAllHooks": true}`, SwitchedOff, SwitchedOff},
		{&codex, "app/.codex/config.toml", "features.hooks = false", SwitchedOff, Installed},
		{&copilot, "app/.github/copilot/settings.json", `{"disableAllHooks": true}`, SwitchedOff, Installed},
		{&gemini, "app/.gemini/settings.json", `{"hooksConfig": {"enabled": false}}`, SwitchedOff, Installed},
	} {
		host, own, hook := managedHost(t)
		host.Dir, host.Roots.Etc = filepath.Join(host.Home, "app"), filepath.Join(host.Home, "etc")
		writeFile(t, filepath.Join(host.Home, c.file), c.content)
		site := c.agent.Site(host)
		system, _ := c.agent.SystemSite(host)
		writeFile(t, filepath.Join(site.Dir, "in-use"), "")
		mustInstall(t, site, host, own)
		before := site.Status(host).State
		mustInstall(t, system, host, hook)
		mustInstall(t, site, host, own)
		if after := site.Status(host).State; before != c.own || after != c.system {
			t.Errorf("%s in %s: %s, and with a system hook %s", c.content, c.file, before, after)
		}
	}
}

func TestRequirementsThatAreLeftAlone(t *testing.T) {
	for content, cause := range map[string]string{
		"[features]\nhooks = false\n":  `"features.hooks" is not true`,
		"features = {apps = false}\n":  "features is written in a form",
		"[[hooks]]\n":                  "hooks is written in a form",
		"hooks.PreToolUse = []\n":      "hooks is written in a form",
		"# Ours\nallowed = [\"a\", \n": "line 2",
	} {
		host, _, hook := managedHost(t)
		site, _ := codex.SystemSite(host)
		writeFile(t, site.File, content)
		_, err := site.Install(host, hook)
		if now, _ := readText(site.File); now != content || err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q gave %v, and is now %q", content, err, now)
		}
	}
}

// cycleRequirements registers, moves and removes the hook, and returns the text that is left.
func cycleRequirements(content string) (left string, err error) {
	site, _ := codex.SystemSite(Host{Roots: managed.Roots{Etc: "etc"}})
	was := site.newRecord()
	doc, err := parseDocument(tomlFormat{}, content, was.Empties)
	for _, path := range []string{"/old/beam-hook", "/it's new/beam-hook"} {
		if err == nil {
			err = registration{site, Hook{Path: path, AccountHome: true}, false}.register(doc, was, new(Edit))
		}
		if err == nil {
			err = site.pin(doc, was, new(Edit))
		}
	}
	if err == nil {
		err = site.Agent.unregister(doc, was)
	}
	if err == nil {
		err = site.unpin(doc, was)
	}
	return doc.content(), err
}

func TestAnyRequirementsComeBackByteForByte(t *testing.T) {
	tops := []string{"# A comment  ", "", "modes = [\n  'a', # one\n]", "note = '''\n[features]\n[[hooks.Stop]]\n''' # text"}
	tables := []string{
		"[ \"features\" ] # empty", "[hooks]\nmanaged_dir = '/opt'", "[rules]\n  a = {b = 1}  ", "\n# The end",
		"[[hooks.PreToolUse]]\nmatcher = 'Bash'\n[[hooks.PreToolUse.hooks]]\ntype = 'command'\ncommand = 'audit'",
	}
	rapid.Check(t, func(t *rapid.T) {
		some := func(parts []string) []string {
			return rapid.SliceOfDistinct(rapid.SampledFrom(parts), rapid.ID).Draw(t, "parts")
		}
		top, rest := some(tops), some(tables)
		if !slices.Contains(rest, tables[0]) && rapid.Bool().Draw(t, "dotted") {
			top = append(top, "features.apps = false")
		}
		content := strings.Join(append(top, rest...), "\n") + rapid.SampledFrom([]string{"", "\n", "\n\n"}).Draw(t, "end")
		content = rapid.SampledFrom([]string{"", bom}).Draw(t, "mark") +
			rapid.SampledFrom([]string{content, strings.ReplaceAll(content, "\n", "\r\n"), mixLineEnds(content, 0), mixLineEnds(content, 1)}).Draw(t, "line ends")
		if left, err := cycleRequirements(content); left != content || err != nil {
			t.Fatalf("%q became %q, %v", content, left, err)
		}
	})
}

func FuzzRequirements(f *testing.F) {
	f.Add("a = 1\n[features]\nb = true\n[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ncommand = 'x'\n")
	f.Fuzz(func(t *testing.T, content string) {
		left, err := cycleRequirements(content)
		before, _ := tomlFormat{}.decode(strings.TrimPrefix(content, bom))
		after, _ := tomlFormat{}.decode(strings.TrimPrefix(left, bom))
		if err == nil && !strings.Contains(content, hookName) && !same(withoutEmpties(before), withoutEmpties(after)) {
			t.Fatalf("%q became %q", content, left)
		}
	})
}
