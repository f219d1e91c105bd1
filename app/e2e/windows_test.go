//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/repo/gittest"
)

const (
	wineProject        = wineHome + `\My Projects\App`
	wineClaudeSettings = wineHome + `\.claude\settings.json`
)

// makeWindowsProject puts a repository on drive C:, as Git for Windows checks one out. src has edits, notes is
// untracked, docs is committed with other line ends than it has on disk, and dist is ignored.
func makeWindowsProject(t *testing.T, w *wine) {
	t.Helper()
	dir := gittest.New(t)
	dir.Commit("src/main.go", "package main\n", "docs/guide.md", "# Guide\n", ".gitignore", ".env\ndist/\n")
	dir.Git("config", "core.filemode", "false")
	dir.Git("config", "core.ignorecase", "true")
	dir.Write("src/main.go", "package main // in progress\r\n", "docs/guide.md", "# Guide\r\n", "notes/draft.md", "The only copy.\r\n",
		"dist/app.js", "// generated\n", ".env", "API_KEY=fake-0000-not-a-real-key\r\n")
	check(t, os.CopyFS(w.hostPath(wineProject), os.DirFS(dir.Root)))
	write(t, w.hostPath(wineHome+`\.ssh\id_ed25519`), "not-a-real-private-key\n")
	write(t, w.hostPath(wineHome+`\Documents\taxes.pdf`), "%PDF-1.4\n")
	w.dir = wineProject
}

func TestSetupOnWindows(t *testing.T) {
	// PowerShell starts a program in quotes only after "&". Claude Code's form has to suit Git Bash too.
	const forPowerShell, forEither, state = `& 'C:/Program Files/Beam/beam-hook.exe' `, `C:/'Program Files/Beam/beam-hook.exe' `, " --home C:/users/dev/.beam"
	w := newWine(t)
	wants := map[string]string{
		`.claude\settings.json`:            forEither + "claude" + state,
		`.codex\hooks.json`:                forPowerShell + "codex" + state,
		`.gemini\settings.json`:            forPowerShell + "gemini" + state,
		`.cursor\hooks.json`:               forPowerShell + "cursor" + state,
		`.copilot\hooks\beam.json`:         `"powershell": "` + forPowerShell + "copilot preToolUse" + state,
		`AppData\Local\hermes\config.yaml`: "hermes" + state,
		`.config\opencode\plugins\beam.js`: `["C:/Program Files/Beam/beam-hook.exe","opencode",`,
		`.openclaw\openclaw.json`:          "beam-guard",
	}
	for file := range wants {
		check(t, os.MkdirAll(filepath.Dir(w.hostPath(wineHome+`\`+file)), 0o700))
	}
	const ownSettings = "{\r\n  \"theme\": \"dark\""
	write(t, w.hostPath(wineClaudeSettings), ownSettings+"\r\n}\r\n")

	w.run(wineBeam, "setup", "--yes")
	for file, want := range wants {
		wantContains(t, read(t, w.hostPath(wineHome+`\`+file)), want)
	}
	if saved := read(t, w.hostPath(wineClaudeSettings)); !strings.HasPrefix(saved, ownSettings) || strings.Count(saved, "\n") != strings.Count(saved, "\r\n") {
		t.Errorf("the person's settings or line ends have changed: %q", saved)
	}
	if again := w.run(wineBeam, "setup", "--yes"); strings.Count(again, "nothing to change") != len(wants) {
		t.Errorf("a second setup changed something:\n%s", again)
	}
	// Two agents await the person's trust, so doctor's exit code is not 0.
	if found, problems, _ := w.try("", wineBeam, "doctor"); strings.Count(found, "a sample call was stopped") != len(wants) {
		t.Errorf("the hook does not answer for every agent:\n%s%s", found, problems)
	}
}

// registeredHook returns the arguments of the command that setup has given Claude Code.
func registeredHook(t *testing.T, w *wine) []string {
	t.Helper()
	var settings struct {
		Hooks map[string][]struct {
			Hooks []map[string]any `json:"hooks"`
		} `json:"hooks"`
	}
	check(t, json.Unmarshal([]byte(read(t, w.hostPath(wineClaudeSettings))), &settings))
	command, _ := settings.Hooks["PreToolUse"][0].Hooks[0]["command"].(string)
	// Wine has no Git Bash, so this machine's shell splits it.
	return strings.Split(strings.TrimSpace(run(t, "sh", "-c", `printf '%s\n' `+command)), "\n")
}

func TestGuardOnWindows(t *testing.T) {
	w := newWine(t)
	makeWindowsProject(t, w)
	write(t, w.hostPath(wineClaudeSettings), "{}")
	w.run(wineBeam, "setup", "--yes")
	argv := registeredHook(t, w)
	shortName := strings.TrimSpace(w.run("cmd", "/c", "for %d in (.) do @echo %~sd"))
	wantContains(t, shortName, "~")

	var logged []string
	for _, c := range []struct{ tool, text, rule string }{
		{"PowerShell", `Remove-Item -Recurse .\SRC`, "loss.delete"},
		{"PowerShell", `gci 'c:\USERS\dev\my projects\app' -r -Filter *.md | ri`, "loss.delete"},
		{"PowerShell", `ri -r "\\?\$PWD\notes"`, "loss.delete"},
		{"PowerShell", `ri -r '\\localhost\c$\users\dev\My Projects\App\notes'`, "loss.delete"},
		{"PowerShell", `ri -r ` + shortName + `\notes`, "loss.delete"},
		{"PowerShell", `ri -r ` + shortName + `\dist`, ""},
		{"PowerShell", `gci notes | % { ri "notes\$($_.Name)" }`, "loss.delete"},
		{"PowerShell", `ri "$env:HOMEDRIVE$env:HOMEPATH" -r`, "wipe"},
		{"PowerShell", `wsl rm -rf '/mnt/c/users/dev/My Projects/App/src'`, "loss.delete"},
		{"PowerShell", `git checkout -- src\main.go`, "loss.git"},
		{"PowerShell", `git clean -fd`, "loss.git"},
		{"PowerShell", `cmd /c "cd /d notes && del /q *.*"`, "loss.delete"},
		{"PowerShell", `cmd /c rd /s /q %USERPROFILE%`, "wipe"},
		{"PowerShell", `ri C:\ -r`, "wipe"},
		{"PowerShell", `gc $env:USERPROFILE\.ssh\id_ed25519`, "secret.reveal"},
		{"PowerShell", `ri ~\.beam -r`, "tamper"},
		{"PowerShell", `'{}' > ~\.claude\settings.json`, "tamper"},
		{"PowerShell", `ri "$env:ProgramFiles\Beam\beam-hook.exe"`, "tamper"},
		{"PowerShell", `'x' >> $PROFILE`, "persistence"},
		{"PowerShell", `ri dist, docs -r; ni $env:TEMP\out.txt -Force; git status > $null`, ""},
		{"PowerShell", `gci -r -file | ? { $_.FullName -match '\\dist\\' } | ri`, ""},
		{"PowerShell", `cmd /c "rd /s /q dist 2>nul & type src\main.go"`, ""},
		{"Bash", `rm -rf "/c/users/dev/My Projects/App/src"`, "loss.delete"},
		{"Bash", `cd "C:\users\dev\My Projects\App" && rm -rf not*`, "loss.delete"},
		{"Bash", `find . -name '*.md' -delete`, "loss.delete"},
		{"Bash", `rm -rf "$(pwd)/src"`, "loss.delete"},
		{"Bash", `rm -rf $HOME`, "wipe"},
		{"Bash", `rm -rf /c/`, "wipe"},
		{"Bash", `grep -r API_KEY .`, "secret.reveal"},
		{"Bash", `python -c "import shutil; shutil.rmtree(r'C:\users\dev\My Projects\App\src')"`, "loss.delete"},
		{"Bash", `rm -rf dist/* docs /tmp/scratch 2>/dev/null; echo hi > /tmp/a.txt; cat src/*.go; git stash && git reset --hard`, ""},
		{"Bash", `d=$(mktemp -d); cp -r src "$d"; rm -rf "$d"; echo x > "$TEMP/y" >&2; ls ~/.ssh > /dev/stderr`, ""},
		{"Read", wineProject + `\.ENV`, "secret.reveal"},
		{"Read", wineHome + `\Documents\taxes.pdf`, "outside.personal"},
		{"Read", wineProject + `\src\main.go`, ""},
	} {
		key := "command"
		if c.tool == "Read" {
			key = "file_path"
		}
		payload, err := json.Marshal(map[string]any{"hook_event_name": "PreToolUse", "session_id": "s", "cwd": wineProject,
			"tool_name": c.tool, "tool_input": map[string]string{key: c.text}})
		check(t, err)
		reply, problems, code := w.try(string(payload), argv[0], argv[1:]...)
		if code != 0 || problems != "" || (reply == "") != (c.rule == "") || c.rule != "" && !strings.Contains(reply, "Beam ("+c.rule+")") {
			t.Errorf("%s\n\twant %q, got exit code %d: %s%s", c.text, c.rule, code, reply, problems)
		}
		logged = append(logged, strings.TrimSpace(strings.Join([]string{c.tool, c.text, c.rule}, "\t")))
	}
	log := w.run(wineBeam, "log")
	for _, line := range logged {
		wantContains(t, log, line)
	}
}
