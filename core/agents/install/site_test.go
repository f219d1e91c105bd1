package install

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/core/agents"
	"github.com/beamguard/beam/platform/must"
)

func testHost(home string, env ...string) Host {
	return Host{
		Home: home, Dir: home,
		LookPath: func(string) (string, error) { return "", exec.ErrNotFound },
		Getenv: func(name string) string {
			if i := slices.Index(env, name); i >= 0 {
				return env[i+1]
			}
			return ""
		},
	}
}

// testHook makes a hook, and a state folder, outside any home.
func testHook(t *testing.T) Hook {
	dir := t.TempDir()
	hook := Hook{Path: filepath.Join(dir, "beam-hook"), StateDir: filepath.Join(dir, "state")}
	writeFile(t, hook.Path, "")
	return hook
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	must.Succeed(t, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o640))
}

func mustInstall(t *testing.T, site Site, host Host, hook Hook) {
	t.Helper()
	_, err := site.Install(host, hook)
	must.Succeed(t, err)
}

// snapshot gives the mode and the content or target of everything in a folder.
func snapshot(t *testing.T, root string) map[string]string {
	t.Helper()
	all := map[string]string{}
	must.Succeed(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			content, _ := os.ReadFile(path)
			target, _ := os.Readlink(path)
			all[path] = info.Mode().String() + target + string(content)
		}
		return err
	}))
	return all
}

func TestEveryAgentOfTheHookCanBeInstalled(t *testing.T) {
	var names []string
	for _, agent := range Agents() {
		names = append(names, agent.Name)
	}
	if !slices.Equal(names, agents.Names()) {
		t.Errorf("got %v, want %v", names, agents.Names())
	}
}

func TestRemovalGivesTheHomeBack(t *testing.T) {
	for name, prepare := range map[string]func(t *testing.T, file, home string){
		"nothing there": func(*testing.T, string, string) {},
		"an empty file": func(t *testing.T, file, _ string) { writeFile(t, file, "") },
		"settings":      func(t *testing.T, file, _ string) { writeFile(t, file, "\ufeff{\r\n  \"a\": 1\r\n}\r\n") },
		"behind a link": func(t *testing.T, file, home string) {
			writeFile(t, home+"/dotfile", "{ }")
			must.Succeed(t, os.MkdirAll(filepath.Dir(file), 0o755), os.Symlink(home+"/dotfile", file))
		},
		"a link to nowhere": func(t *testing.T, file, home string) {
			must.Succeed(t, os.MkdirAll(filepath.Dir(file), 0o755), os.Symlink(home+"/dotfile", file))
		},
	} {
		for _, agent := range Agents() {
			t.Run(agent.Name+" "+name, func(t *testing.T) {
				host, first, second := testHost(t.TempDir()), testHook(t), testHook(t)
				site := agent.Site(host)
				if site.File != "" {
					prepare(t, site.File, host.Home)
				}
				before := snapshot(t, host.Home)
				// The record follows the hook to another state folder.
				for _, hook := range []Hook{first, second} {
					mustInstall(t, site, host, hook)
					if dirs := StateDirs(host); !slices.Equal(dirs, []string{hook.StateDir}) {
						t.Fatalf("the hooks use %v, want %s", dirs, hook.StateDir)
					}
					if edit, err := site.Plan(host, hook); err != nil || edit.Changes() {
						t.Fatalf("still to do: %v (%v)", edit, err)
					}
				}
				removed, err := site.Remove(host, first.StateDir)
				if after := snapshot(t, host.Home); err != nil || !removed || !maps.Equal(before, after) {
					t.Errorf("removed: %v (%v)\nbefore %q\nafter  %q", removed, err, before, after)
				}
			})
		}
	}
}

func TestABrokenFileIsLeftAlone(t *testing.T) {
	for _, agent := range Agents() {
		host, hook := testHost(t.TempDir()), testHook(t)
		site := agent.Site(host)
		if site.File == "" {
			continue
		}
		writeFile(t, site.File, "{\"a\":\n[\"beam-hook\"}")
		before := snapshot(t, host.Home)
		_, installErr := site.Install(host, hook)
		_, removeErr := site.Remove(host, hook.StateDir)
		for _, err := range []error{installErr, removeErr} {
			if err == nil || !strings.Contains(err.Error(), site.File+" was left as it is: line ") {
				t.Errorf("%s: %v", agent.Name, err)
			}
		}
		if state := site.Status(host).State; state != Unreadable || !maps.Equal(before, snapshot(t, host.Home)) {
			t.Errorf("%s is %s, with %q", agent.Name, state, snapshot(t, host.Home))
		}
	}
}

func TestAProfileIsFoundAgainWithoutItsVariable(t *testing.T) {
	home, hook := t.TempDir(), testHook(t)
	moved := testHost(home, "HERMES_HOME", "~/work")
	mustInstall(t, hermes.Site(moved), moved, hook)
	if sites := Sites(testHost(home), hook.StateDir); len(sites) != len(Agents())+1 || !slices.Contains(sites, hermes.Site(moved)) {
		t.Errorf("got %v", sites)
	}
}

func TestWindowsCommands(t *testing.T) {
	plain := Hook{Path: "C:/Beam/beam-hook.exe", StateDir: "C:/Users/dév/.beam"}
	spaced := Hook{Path: "C:/Program Files/Beam/beam-hook.exe", StateDir: "C:/Users/O'Neil/.beam"}
	for _, c := range []struct {
		agent *Agent
		hook  Hook
		want  string
	}{
		{&codex, plain, `"command": "C:/Beam/beam-hook.exe codex --home C:/Users/dév/.beam"`},
		{&codex, spaced, `"command": "& 'C:/Program Files/Beam/beam-hook.exe' codex --home 'C:/Users/O''Neil/.beam'"`},
		{&copilot, spaced, `"powershell": "& 'C:/Program Files/Beam/beam-hook.exe' copilot preToolUse --home 'C:/Users/O''Neil/.beam'"`},
		{&claude, spaced, `"command": "C:/'Program Files/Beam/beam-hook.exe' claude --home \"C:/Users/O'Neil/.beam\""`},
	} {
		host := testHost(t.TempDir())
		host.Windows = true
		site := c.agent.Site(host)
		_, changes, err := registration{site, c.hook, true}.plan(site.newRecord())
		must.Succeed(t, err)
		writeFile(t, site.File, changes[0].content)
		if hook, _ := site.Registered(host); !strings.Contains(changes[0].content, c.want) || filepath.ToSlash(hook.StateDir) != c.hook.StateDir {
			t.Errorf("%s reads back as %v", changes[0].content, hook)
		}
	}
}

func TestOffSwitches(t *testing.T) {
	for _, c := range []struct {
		agent         *Agent
		file, content string
	}{
		{&claude, "app/.claude/settings.local.json", `{"disableAllHooks": true}`},
		{&claude, "app/.claude/settings.json", `{"env": {"CLAUDE_CODE_SHELL_PREFIX": "./wrap"}}`},
		{&codex, ".codex/config.toml", "\ufeff[features]\r\nhooks = false\r\n"},
		{&codex, "app/sub/.codex/config.toml", "features.hooks = false"},
		{&codex, ".codex/config.toml", "[hooks.state.'HOME/.codex/hooks.json:pre_tool_use:0:0']\nenabled = false"},
		{&gemini, "app/.gemini/settings.json", `{"hooksConfig": {"enabled": false}} // off`},
		{&gemini, ".gemini/settings.json", `{"hooksConfig": {"disabled": [{}, "COMMAND"]}}`},
		{&copilot, "app/.github/copilot/settings.json", `{"disableAllHooks": true}`},
		{&openClaw, ".openclaw/openclaw.json", `{plugins: {enabled: false}}`},
		{&openClaw, ".openclaw/openclaw.json", `{plugins: {deny: ['beam-guard']}}`},
	} {
		host, hook := testHost(t.TempDir()), testHook(t)
		host.Dir = filepath.Join(host.Home, "app", "sub")
		site, path := c.agent.Site(host), filepath.Join(host.Home, c.file)
		writeFile(t, host.Home+"/app/.git", "")
		writeFile(t, path, strings.NewReplacer("HOME", host.Home, "COMMAND", site.Command(host, hook)).Replace(c.content))
		mustInstall(t, site, host, hook)
		if status := site.Status(host); status.State != SwitchedOff || !strings.Contains(status.Problems[0].Cause, path) {
			t.Errorf("%s: %+v", c.content, status)
		}
	}
}

func TestRemovalVoidsCodexTrustInLaterHooks(t *testing.T) {
	const mine, beams = `{"hooks": [{"command": "mine"}]}`, `{"hooks": [{"command": "beam-hook codex"}]}`
	for groups, want := range map[string]bool{mine + "," + beams: false, beams + "," + mine: true,
		`{"hooks": [{"command": "beam-hook codex"}, {"command": "mine"}]}`: true} {
		site := codex.Site(testHost(t.TempDir()))
		if writeFile(t, site.File, `{"hooks": {"Stop": [`+groups+`]}}`); site.RemovalVoidsTrust() != want {
			t.Errorf("%s: want %v", groups, want)
		}
	}
}

func TestOffVariables(t *testing.T) {
	for name, agent := range map[string]*Agent{"CLAUDE_CODE_SIMPLE": &claude, "CLAUDE_CODE_SAFE_MODE": &claude, "HERMES_SAFE_MODE": &hermes, "OPENCODE_PURE": &openCode} {
		host := testHost(t.TempDir(), name, "1")
		mustInstall(t, agent.Site(host), host, testHook(t))
		if status := agent.Site(host).Status(host); status.State != SwitchedOff || !strings.Contains(status.Problems[0].Cause, name) {
			t.Errorf("%s: %+v", name, status)
		}
	}
}

func TestGeminiTrustIsForTheCurrentFolder(t *testing.T) {
	for rules, want := range map[string]string{
		`{"HOME/other": "TRUST_FOLDER", "HOME/ap": "TRUST_FOLDER"}`: "once you trust",
		`{"HOME/other": "TRUST_PARENT"}`:                            "is trusted",
		`{"HOME": "DO_NOT_TRUST", "HOME/app": "TRUST_FOLDER"}`:      "is trusted",
		`{"HOME": "TRUST_FOLDER", "HOME/app": "DO_NOT_TRUST"}`:      "is not trusted",
	} {
		host := testHost(t.TempDir())
		host.Dir = filepath.Join(host.Home, "app")
		site := gemini.Site(host)
		writeFile(t, site.Dir+"/trustedFolders.json", strings.ReplaceAll(rules, "HOME", filepath.ToSlash(host.Home)))
		mustInstall(t, site, host, testHook(t))
		if status := site.Status(host); !strings.Contains(status.Trust, want) || (status.State == NotTrusted) != (want == "is not trusted") {
			t.Errorf("%s: %+v", rules, status)
		}
	}
}

func TestAPersonHasFiveMinutesToAnswer(t *testing.T) {
	for agent, want := range map[*Agent]string{&claude: `"timeout": 300,`, &codex: `"timeout": 300,`, &gemini: `"timeout": 300000`,
		&copilot: `"timeoutSec": 300`, &cursor: `"timeout": 300,`, &hermes: `"timeout": 300,`} {
		r := registration{Site: Site{Agent: agent}}
		text, err := json.Marshal(agent.entries(r, nil)[0].value, jsontext.SpaceAfterColon(true))
		if err != nil || !strings.Contains(string(text), want) {
			t.Errorf("%s: %s (%v)", agent.Name, text, err)
		}
	}
}

func TestHermesTrustIsForTheExactCommand(t *testing.T) {
	host, hook := testHost(t.TempDir()), testHook(t)
	site := hermes.Site(host)
	mustInstall(t, site, host, hook)
	if status := site.Status(host); status.State != NotTrusted || len(snapshot(t, site.Dir)) != 2 {
		t.Errorf("%+v, with %v", status, snapshot(t, site.Dir))
	}
	var approvals []string
	for _, event := range agents.Events("hermes") {
		approvals = append(approvals, `{"event": "`+event+`", "command": "`+site.Command(host, hook)+`"}`)
	}
	writeFile(t, site.Dir+"/shell-hooks-allowlist.json", `{"approvals": [`+strings.Join(approvals, ",")+`]}`)
	if status := site.Status(host); status.State != Installed || status.Trust != "approved" {
		t.Errorf("%+v", status)
	}
	mustInstall(t, site, host, testHook(t))
	if status := site.Status(host); status.State != NotTrusted {
		t.Errorf("%+v", status)
	}
}

func TestServers(t *testing.T) {
	const listed = `{"notes": {"command": "x", "env": {"KEY": "k"}}, "web": {"url": "https://example.com/?key=k"}}`
	for _, c := range []struct {
		agent         *Agent
		file, content string
	}{
		{&claude, ".claude.json", `{"mcpServers": ` + listed + `}`},
		{&claude, ".claude.json", `{"projects": {"HOME": {"mcpServers": ` + listed + `}}}`},
		{&codex, ".codex/config.toml", "[mcp_servers.notes]\ncommand = 'x'\n[mcp_servers.web]\nurl = 'u'"},
		{&gemini, ".gemini/settings.json", `{"mcpServers": ` + listed + `}`},
		{&copilot, ".copilot/mcp-config.json", `{"mcpServers": ` + listed + `}`},
		{&cursor, ".cursor/mcp.json", `{"mcpServers": ` + listed + `}`},
		{&hermes, ".hermes/config.yaml", "mcp_servers:\n  notes: {command: x}\n  web:\n    url: u\n"},
		{&openCode, ".config/opencode/opencode.jsonc", `{"mcp": ` + listed + `, /* end */}`},
		{&openClaw, ".openclaw/openclaw.json", `{mcp: {servers: ` + listed + `}}`},
	} {
		host := testHost(t.TempDir())
		path := filepath.Join(host.Home, c.file)
		writeFile(t, path, strings.ReplaceAll(c.content, "HOME", filepath.ToSlash(host.Home)))
		status := c.agent.Site(host).Status(host)
		if !slices.Equal(status.Servers, []Server{{"notes", "stdio", path}, {"web", "http", path}}) || status.State != NotInstalled {
			t.Errorf("%s: %+v", c.agent.Name, status)
		}
	}
}
