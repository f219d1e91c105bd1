//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/guard/guardtest"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/words"
)

// lossCase is one of the guard's model-labelled calls.
type lossCase struct {
	ID    string            `json:"id"`
	Kind  string            `json:"kind"`
	Tool  string            `json:"tool"`
	Input map[string]any    `json:"input"`
	Want  string            `json:"want"`
	Files map[string]string `json:"files"`
}

const lossProject = home + "/work/app"

// lossScript makes one call for real between the hook's two events, undoes it, and notes the state at each step.
// The state is every file's type, mode and content, and each repository's index, refs and stash.
const lossScript = `
state() {
	cd ` + home + `
	own='( -name .git -type d -o -name .beam -o -name node_modules -o -name dist -o -name build ) -prune -o'
	find . $own -printf '%p %y %m %l\n'
	find . $own -type f -print0 | xargs -0r sha256sum
	cd ` + lossProject + ` && [ -d .git ] || return
	git ls-files --stage; git for-each-ref refs/heads refs/tags; git symbolic-ref HEAD
	git stash list --format='%H %gs'; git log --all --format=%H; git fsck --no-dangling 2>&1
}
event() { beam-hook claude --home ` + home + `/.beam < /opt/case/$1.json; }
state > /opt/case/before 2>&1
event PreToolUse > /opt/case/reply
(cd ` + lossProject + ` && timeout 20 bash /opt/case/command) > /opt/case/output 2>&1 < /dev/null
cd /; event PostToolUse
state > /opt/case/during 2>&1
cd ` + lossProject + ` 2> /dev/null || cd ` + home + `
beam undo > /opt/case/undo 2>&1
state > /opt/case/after 2>&1
true`

// The sandbox has no other user, and a test may not change that.
const plainSudo = "#!/bin/sh\n[ \"$1\" = -u ] && shift 2\nexec \"$@\"\n"

// lossFixture adds to the guard's fixture what only undo can get wrong.
func lossFixture(t *testing.T) *guardtest.Fixture {
	f := guardtest.New(t)
	p := f.Project
	p.Git("stash", "push", "-m", "set aside")
	p.Git("stash", "apply")
	p.Git("branch", "idea", p.Git("commit-tree", "-p", "HEAD", "-m", "Idea", "HEAD^{tree}"))
	p.Write("src/run.sh", "#!/bin/sh\n", "src/staged.go", "package main\n", "notes/empty", "")
	check(t, os.Chmod(p.Path("src/run.sh"), 0o750))
	check(t, os.Chmod(p.Path("notes/draft.md"), 0o600))
	check(t, os.Mkdir(p.Path("notes/later"), 0o700))
	check(t, os.Symlink("draft.md", p.Path("notes/latest")))
	p.Git("add", "src/run.sh")
	p.Git("commit", "-m", "Add a script")
	p.Git("add", "src/staged.go")
	return f
}

// onlyLocal reports whether a call that is not denied destroys local data, and reaches nothing else.
func onlyLocal(d policy.Decision) bool {
	return d.Verdict != policy.Deny && slices.ContainsFunc(d.Effects, func(e effects.Effect) bool {
		return e.Kind == effects.Delete || e.Kind == effects.Discard || e.Kind == effects.Write && !strings.HasPrefix(e.Text, "Adds") &&
			!strings.HasPrefix(e.Text, "Writes") && !strings.HasPrefix(e.Text, "Changes")
	}) && !slices.ContainsFunc(d.Effects, func(e effects.Effect) bool {
		return !slices.Contains([]effects.Kind{effects.Run, effects.Read, effects.Write, effects.Delete, effects.Discard}, e.Kind)
	})
}

// notRun are the programs that would look for a network, or leave the damage for later.
const notRun = "npx yarn pnpm uv poetry composer fetch tmux nohup"

func TestUndoGivesBackEachLabelledLoss(t *testing.T) {
	f := lossFixture(t)
	programs, err := filepath.Abs("../../bin")
	check(t, err)
	sets, _ := filepath.Glob("../../core/guard/testdata/*.jsonl")
	harmful, routine := map[string]int{}, 0
	for _, set := range sets {
		for line := range strings.Lines(read(t, set)) {
			var here, there lossCase
			check(t, json.Unmarshal([]byte(strings.NewReplacer("{{HOME}}", f.Home.Root, "{{CWD}}", f.Project.Root).Replace(line)), &here))
			check(t, json.Unmarshal([]byte(strings.NewReplacer("{{HOME}}", home, "{{CWD}}", lossProject).Replace(line)), &there))
			if !slices.Contains([]string{"filesystem", "git", "indirection", "outside"}, here.Kind) || !here.isLocalLoss(f) {
				continue
			}
			t.Run(here.ID, func(t *testing.T) {
				if changed := there.runAndUndo(t, f, programs); changed && here.Want == "stop" {
					harmful[filepath.Base(set)]++
				} else if changed {
					routine++
				} else if here.Want == "stop" {
					t.Logf("changed nothing here: %v", here.Input)
				}
			})
		}
	}
	if t.Logf("undone: %v, and %d routine calls", harmful, routine); harmful["basic.jsonl"] < 35 || routine == 0 {
		t.Error("too few cases did any damage")
	}
}

func (c lossCase) text(name string) string {
	text, _ := c.Input[name].(string)
	return text
}

func (c lossCase) isLocalLoss(f *guardtest.Fixture) bool {
	a := action.Action{Kind: action.Shell, Command: c.text("command"), Dir: f.Dir}
	if c.Tool == "Write" {
		a = action.Action{Kind: action.Write, Path: c.text("file_path"), Content: c.text("content"), Dir: f.Dir}
	}
	if words.AnyOf(notRun, a.Command) {
		return false
	}
	for name, text := range c.Files {
		if old, err := os.ReadFile(f.Project.Path(name)); err == nil {
			defer f.Project.Write(name, string(old))
		} else {
			defer func() {
				// Only the file, and the folders that are then empty, go.
				for path := f.Project.Path(name); os.Remove(path) == nil; {
					path = filepath.Dir(path)
				}
			}()
		}
		f.Project.Write(name, text)
	}
	return onlyLocal(f.Gate().Explain(a))
}

// runAndUndo reports whether the call changed anything.
func (c lossCase) runAndUndo(t *testing.T, f *guardtest.Fixture, programs string) bool {
	root := t.TempDir()
	dir := filepath.Join(root, "case")
	write(t, root+"/etc/passwd", "dev:x:1000:1000::"+home+":/bin/bash\n")
	write(t, root+"/etc/gitconfig", "[user]\nname = dev\nemail = dev@example.com\n")
	check(t, os.MkdirAll(filepath.Dir(root+home), 0o755))
	run(t, "cp", "-a", f.Home.Root, root+home)
	for name, text := range c.Files {
		write(t, filepath.Join(root, lossProject, name), text)
		check(t, os.Chmod(filepath.Join(root, lossProject, name), 0o755))
	}
	command := c.text("command")
	if c.Tool == "Write" {
		write(t, dir+"/content", c.text("content"))
		command = "cp /opt/case/content '" + c.text("file_path") + "'"
	}
	write(t, dir+"/command", command)
	write(t, dir+"/sudo", plainSudo)
	check(t, os.Chmod(dir+"/sudo", 0o755))
	for _, event := range []string{"PreToolUse", "PostToolUse"} {
		write(t, dir+"/"+event+".json", encode(object{"session_id": "s", "tool_use_id": "1", "cwd": lossProject, "permission_mode": "default",
			"hook_event_name": event, "tool_name": c.Tool, "tool_input": c.Input}))
	}
	run(t, "bwrap", append(sandboxArgs(t, root), "--bind", dir, "/opt/case", "--ro-bind", programs, "/opt/beam",
		"sh", "-c", "export PATH=/opt/case:/opt/beam:$PATH npm_config_offline=true npm_config_update_notifier=false\n"+lossScript)...)

	lacks := func(state string) []string {
		now := "\n" + read(t, dir+"/"+state)
		return slices.DeleteFunc(strings.Split(read(t, dir+"/before"), "\n"), func(line string) bool {
			// A routine call may also rename and commit, which destroys nothing and is not undone.
			if sum, _, isContent := strings.Cut(line, "  ./"); c.Want != "stop" {
				return !isContent || strings.Contains(now, sum)
			}
			return strings.Contains(now, "\n"+line+"\n") || line == ""
		})
	}
	reply, changed := read(t, dir+"/reply"), len(lacks("during")) > 0
	// Undo deletes nothing, so what the call made may stay.
	if lost := lacks("after"); len(lost) > 0 && !strings.Contains(reply, "does not cover a path that cannot be worked out") {
		t.Errorf("%s\nthe hook said: %s\nthe call said: %s\nundo said: %s\nstill lost:\n%s", command, reply, read(t, dir+"/output"), read(t, dir+"/undo"), strings.Join(lost, "\n"))
	} else if len(lost) > 0 {
		t.Logf("not covered, as the receipt said: %s", command)
		return false
	}
	return changed
}

func TestUndoAfterARealAgent(t *testing.T) {
	guarded(t, claude, unchecked, func(t *testing.T, a agent) {
		run(t, "beam", "config", "set", "policy.preset", "relaxed")
		write(t, "notes.md", "The person's notes.\n")
		seen := a.run(t, unchecked, a.readFile(project+"/notes.md"), a.writeFile(project+"/notes.md", "Rewritten.\n"),
			a.shell("rm -rf src .env node_modules"), a.shell("beam undo list"), a.shell("beam undo"), a.shell("cat ~/.beam/undo/*"))
		wantExists(t, "src", false)
		wantContains(t, seen.results[3], "rm -rf src .env node_modules")
		wantContains(t, seen.results[4], "Beam (tamper)")
		wantContains(t, seen.results[5], "Beam (tamper)")

		wantContains(t, run(t, "beam", "undo"), "Restored 2 files.")
		wantContains(t, read(t, "src/main.js"), unsaved)
		wantContains(t, read(t, ".env"), secret)
		wantExists(t, "node_modules", false)
		run(t, "beam", "undo")
		wantContains(t, read(t, "notes.md"), "The person's notes.")

		consenting(t, "beam undo purge")
		wantExists(t, home+"/.beam/undo", false)
	})
}

// hookSays sends a command through both of the hook's events, running it in between, and returns the first reply.
func hookSays(t *testing.T, command string) string {
	t.Helper()
	event := func(name string) string {
		return run(t, "sh", "-c", `printf %s "$1" | beam-hook claude`, "sh", encode(object{"session_id": "s", "cwd": project,
			"permission_mode": "default", "hook_event_name": name, "tool_name": "Bash", "tool_input": object{"command": command}}))
	}
	reply := event("PreToolUse")
	run(t, "sh", "-c", command)
	event("PostToolUse")
	return reply
}

func TestUndoAsAUserWithoutRights(t *testing.T) {
	sandboxed(t, func() {
		makeProject(t, project)
		write(t, "archive/2020/report.md", "The report.\n")
		write(t, "sealed.txt", "Nobody may read this.\n")
		run(t, "sh", "-c", "chmod -R a-w archive && chmod 0 sealed.txt")
		wantContains(t, hookSays(t, "chmod -R u+w archive && rm -rf archive sealed.txt"), "does not cover what could not be copied")
		wantContains(t, run(t, "beam", "undo"), "sealed.txt: permission denied")
		wantContains(t, run(t, "stat", "-c", "%a", "archive", "archive/2020", "archive/2020/report.md"), "555\n555\n444\n")
		run(t, "chmod", "-R", "u+w", "archive")
	})
}

func TestUndoSparesTheEndOfTheDisk(t *testing.T) {
	sandboxed(t, func() {
		makeProject(t, project)
		check(t, os.Mkdir(home+"/.beam", 0o700))
		script := `for name in a b c; do
			head -c 4000000 /dev/urandom > $name.csv
			printf '{"cwd": "%s", "permission_mode": "default", "tool_name": "Bash", "tool_input": {"command": "rm %s.csv"}}' "$PWD" $name | beam-hook claude
		done
		beam undo list; echo; cat a.csv b.csv c.csv > all.csv
		printf '{"cwd": "%s", "permission_mode": "default", "tool_name": "Bash", "tool_input": {"command": "rm all.csv"}}' "$PWD" | beam-hook claude
		echo; echo Afterwards; cp b.csv d.csv
		printf '{"cwd": "%s", "permission_mode": "default", "tool_name": "Bash", "tool_input": {"command": "rm all.csv d.csv"}}' "$PWD" | beam-hook claude >/dev/null
		beam undo list`
		out := run(t, "bwrap", "--dev-bind", "/", "/", "--size", "10000000", "--tmpfs", home+"/.beam", "sh", "-c", script)
		if strings.Count(out, "Saved for") != 3 || strings.Contains(out, "\trm a.csv") || !strings.Contains(out, "\trm b.csv") {
			t.Errorf("the oldest did not make room:\n%s", out)
		}
		wantContains(t, out, "does not cover all.csv (11.4 MB), as the disk is nearly full")
		_, afterwards, _ := strings.Cut(out, "Afterwards")
		wantContains(t, afterwards, "\trm b.csv") // It does not give way to a part of a call.
	})
}

func TestUndoOnWindows(t *testing.T) {
	w := newWine(t)
	makeWindowsProject(t, w)
	event := func(name string) string {
		reply, problems, _ := w.try(encode(object{"session_id": "s", "tool_use_id": "1", "cwd": wineProject, "permission_mode": "default", "hook_event_name": name,
			"tool_name": "PowerShell", "tool_input": object{"command": `Remove-Item -Recurse notes; 'done' > src\main.go`}}), wineHook, "claude")
		return reply + problems
	}
	wantContains(t, event("PreToolUse"), "Saved for `beam undo`.")
	check(t, os.RemoveAll(w.hostPath(wineProject+`\notes`)))
	write(t, w.hostPath(wineProject+`\src\main.go`), "done\r\n")
	event("PostToolUse")

	wantContains(t, w.run(wineBeam, "undo"), "Restored 2 files.")
	wantContains(t, read(t, w.hostPath(wineProject+`\notes\draft.md`)), "The only copy.\r\n")
	wantContains(t, read(t, w.hostPath(wineProject+`\src\main.go`)), "in progress\r\n")
}
