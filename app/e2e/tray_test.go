//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/beamguard/beam/app/service"
	"github.com/beamguard/beam/app/service/client"
	"github.com/beamguard/beam/core/approval"
)

const (
	trayState      = approval.Folder(home + "/.beam")
	approvalDialog = "Beam: approval needed"
	// The colours of the buttons, and those of the icons.
	denyButton, allowButton, darkAllowButton, forGoodButton = 0xe7e8f0, 0x4f46e5, 0x5f61ec, 0xc92a30
	protectedIcon, waitingIcon, pausedIcon, attentionIcon   = "6366f1", "f5a524", "7d8494", "e5484d"
)

// withTray is sandboxed with the tray installed too, in a project.
func withTray(t *testing.T, body func()) {
	t.Helper()
	sandboxed(t, func() {
		claude.configure(t, unchecked)
		makeProject(t, project)
		body()
	}, "TRAY=1")
}

// setUpTray sets Beam up as a person at this desktop would, which starts the tray.
func setUpTray(t *testing.T) (pid int) {
	t.Helper()
	run(t, "beam", "setup", "--yes", "--agent", "claude")
	running, err := service.Inspect(string(trayState))
	if err != nil || !running.Tray {
		t.Fatalf("setup did not start the tray: %+v, %v\n%s", running, err, run(t, "beam", "service", "logs"))
	}
	return running.PID
}

// startCall has the real Claude Code make one shell call. wait returns what its model is told of it.
func startCall(t *testing.T, command string) (wait func() string) {
	t.Helper()
	m := startModel(t, claude.api, []call{claude.shell(command)})
	argv := claude.command(t, m.url, "Do the work.", unchecked)
	printed := startProgram(t, func(ctx context.Context) *exec.Cmd { return exec.CommandContext(ctx, argv[0], argv[1:]...) }, "")
	return func() string {
		t.Helper()
		seen := m.transcript(printed())
		seen.wantWholeScript(t)
		return seen.results[0]
	}
}

// startProgram gives a program less time than a request has, so one that waits for the deadline fails the test.
func startProgram(t *testing.T, command func(context.Context) *exec.Cmd, stdin string) (wait func() string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Second)
	t.Cleanup(cancel)
	var printed bytes.Buffer
	cmd := command(ctx)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = strings.NewReader(stdin), &printed, &printed, 10*time.Second
	check(t, cmd.Start())
	return func() string {
		t.Helper()
		if err := cmd.Wait(); ctx.Err() != nil || err != nil && !errors.As(err, new(*exec.ExitError)) {
			t.Fatalf("%s: %v\n%s", cmd, err, &printed)
		}
		return printed.String()
	}
}

func shellPayload(dir, session, command string) string {
	return encode(object{"hook_event_name": "PreToolUse", "session_id": session, "cwd": dir, "tool_name": "Bash", "tool_input": object{"command": command}})
}

// startJudging has the hook judge a command, which is never run. Codex's form has no prompt to fall back on, and no
// reply for a call that may run.
func startJudging(t *testing.T, session, command string) (reply func() string) {
	t.Helper()
	return startProgram(t, func(ctx context.Context) *exec.Cmd {
		return exec.CommandContext(ctx, "beam-hook", "codex", "--home", string(trayState))
	}, shellPayload(project, session, command))
}

func waitingRequests(t *testing.T) []approval.Pending {
	t.Helper()
	c, err := client.Dial(string(trayState))
	check(t, err)
	pending, err := c.Pending()
	check(t, err)
	return pending
}

func TestTrayAsksForARealAgent(t *testing.T) {
	withTray(t, func() {
		s, p := startScreen(t), startPanel(t)
		p.hostTray()
		tray := setUpTray(t)

		denied := startCall(t, "rm -rf src")
		s.waitForButton(approvalDialog, allowButton)
		p.waitForNotification("Claude Code needs your approval: Deletes src/")
		p.waitForIcon(waitingIcon)
		s.xdotool("key", "Return", "Tab")
		s.typeLine("commit it first")
		wantContains(t, denied(), `The person refused this, and says: "commit it first"`)
		wantExists(t, "src", true)
		s.waitForNoWindow(approvalDialog)

		allowed := startCall(t, "rm -rf src && echo it ran")
		s.waitForButton(approvalDialog, allowButton)()
		wantContains(t, allowed(), "it ran")
		wantExists(t, "src", false)
		s.waitForNoWindow(approvalDialog)
		p.waitForIcon(protectedIcon)

		write(t, "notes/draft.md", unsaved)
		run(t, "beam", "config", "set", "approvals.timeoutSeconds", "2")
		wantContains(t, startCall(t, "rm -r notes")(), "beam approve")
		if entry := logged(t, claude, "rm -r notes", "ask"); entry.Outcome != "unanswered" {
			t.Errorf("the call that timed out was %q", entry.Outcome)
		}
		s.waitForNoWindow(approvalDialog)
		p.waitForNotification("Beam held back 1 call from Claude Code")
		wantExists(t, "notes", true)

		run(t, "beam", "config", "unset", "approvals.timeoutSeconds")
		orphaned := startCall(t, "rm -rf notes")
		s.waitForButton(approvalDialog, allowButton)
		run(t, "sh", "-c", "kill -KILL "+encode(tray))
		wantContains(t, orphaned(), "Beam (loss.delete)")
		wantExists(t, "notes", true)
	})
}

func TestTrayDialogByKeyboard(t *testing.T) {
	withTray(t, func() {
		s, p := startScreen(t), startPanel(t)
		setUpTray(t)

		// Two requests queue in one window, and each gets its own answer.
		first := startJudging(t, "one", "rm -rf src")
		s.waitForButton(approvalDialog, allowButton)
		second := startJudging(t, "two", "psql -h db.example.com -c 'DROP TABLE orders'")
		waitUntil(t, "both wait", func() bool { return len(waitingRequests(t)) == 2 })
		if windows := s.windows(approvalDialog); len(windows) != 1 {
			t.Errorf("there are %d dialogs", len(windows))
		}
		s.xdotool("key", "Tab", "Tab", "Tab", "Tab", "Return", "space")
		if reply := first(); reply != "" || startJudging(t, "one", "rm -rf src")() != "" {
			t.Errorf("the call was not allowed for its session: %s", reply)
		}
		waitUntil(t, "the second is denied", func() bool {
			s.xdotool("key", "Escape")
			return len(waitingRequests(t)) == 0
		})
		wantContains(t, second(), "The person refused this.")
		s.waitForNoWindow(approvalDialog)

		// What undo cannot cover takes its code, which a person's terminal is told too.
		forGood := startJudging(t, "two", "psql -h db.example.com -c 'DROP TABLE drafts'")
		s.waitForButton(approvalDialog, denyButton)
		code := regexp.MustCompile(`Type (\w+) to allow`).FindStringSubmatch(inTerminal(t, "\n", "beam approve "+waitingRequests(t)[0].ID+"; true"))
		if code == nil {
			t.Fatal("the request has no code")
		}
		s.typeLine(code[1])
		s.waitForButton(approvalDialog, forGoodButton)
		s.xdotool("key", "space")
		if reply := forGood(); reply != "" {
			t.Errorf("the code did not allow the call: %s", reply)
		}
		s.waitForNoWindow(approvalDialog)

		// The dialog follows the desktop's theme, and closes when its agent goes.
		hook := exec.Command("beam-hook", "codex", "--home", string(trayState))
		hook.Stdin = strings.NewReader(shellPayload(project, "three", "rm -rf src"))
		startServer(t, hook)
		s.waitForButton(approvalDialog, allowButton)
		p.prefer(prefersDark)
		s.waitForButton(approvalDialog, darkAllowButton)
		check(t, hook.Process.Kill())
		s.waitForNoWindow(approvalDialog)

		// Nothing waits on a dialog that nobody could see.
		p.with(func() { p.locked = true })
		wantContains(t, startJudging(t, "four", "rm -rf src")(), "beam approve")
		p.with(func() { p.locked = false })

		run(t, "beam", "config", "set", "approvals.dialog", "system")
		reply := startJudging(t, "five", "rm -rf src")
		s.window("asks for approval")
		s.xdotool("key", "Escape")
		wantContains(t, reply(), "The person refused this.")
	})
}

func TestTrayMenuOnlyOpensWindows(t *testing.T) {
	withTray(t, func() {
		s, p := startScreen(t), startPanel(t)
		p.hostTray()
		// The first run opens the window, for setup.
		startServer(t, exec.Command("beam-tray"))
		p.waitForItem("No agent is guarded yet")
		p.waitForIcon(attentionIcon)
		s.closeWindow("Beam")
		setUpTray(t)
		p.waitForItem("Protecting Claude Code")
		p.waitForIcon(protectedIcon)

		p.with(func() { p.locked = true })
		wantContains(t, startJudging(t, "night", "rm -rf src")(), "beam approve")
		p.with(func() { p.locked = false })
		p.waitForItem("1 request waits for you")
		p.click("Review Codex: rm -rf src", s.shows(approvalDialog))
		allow := s.waitForButton(approvalDialog, allowButton)
		if len(waitingRequests(t)) != 1 {
			t.Fatal("the menu answered the request")
		}
		allow()
		s.waitForNoWindow(approvalDialog)
		if reply := startJudging(t, "night", "rm -rf src")(); reply != "" {
			t.Errorf("the next try did not pass: %s", reply)
		}

		confirm := func(item, title string, done func() bool) {
			t.Helper()
			p.click(item, s.shows(title))
			yes := s.waitForButton(title, allowButton)
			if done() {
				t.Fatalf("%s acted with no confirmation", item)
			}
			yes()
			waitUntil(t, item+" is done", done)
			s.waitForNoWindow(title)
		}
		paused := func() bool { _, paused := trayState.PausedUntil(); return paused }
		confirm("Pause questions", "Pause Beam's questions?", paused)
		p.waitForIcon(pausedIcon)
		wantContains(t, run(t, "sh", "-c", "! beam doctor"), "paused until")
		run(t, "beam", "config", "set", "approvals.allowPause", "false")
		p.waitForIcon(protectedIcon)
		run(t, "beam", "doctor")
		run(t, "beam", "config", "unset", "approvals.allowPause")
		confirm("Resume questions", "Resume Beam's questions?", func() bool { return !paused() })

		wantContains(t, startJudging(t, "day", "rm -rf ~")(), "Beam (wipe)")
		p.click("Codex: rm -rf ~", s.shows("Beam"))
		s.closeWindow("Beam")
		wantContains(t, run(t, "beam-tray"), "running already")
		s.closeWindow("Beam")

		confirm("Quit", "Quit the tray app?", func() bool {
			running, err := service.Inspect(string(trayState))
			return err == nil && !running.Tray
		})
	})
}

func TestTrayWithNoDisplayOpenGLOrTrayHost(t *testing.T) {
	withTray(t, func() {
		said := startProgram(t, func(ctx context.Context) *exec.Cmd { return exec.CommandContext(ctx, "beam-tray") }, "")()
		wantContains(t, said, "There is no display")
		wantContains(t, run(t, "beam", "service", "status"), "headless")

		xvfb = append(xvfb, "-extension", "GLX")
		s, p := startScreen(t), startPanel(t)
		setUpTray(t)
		p.waitForNotification("without OpenGL: The system's dialog asks")
		reply := startJudging(t, "one", "rm -rf src")
		s.window("asks for approval")
		s.xdotool("key", "Escape")
		wantContains(t, reply(), "The person refused this.")

		p.waitForNotification("shows no tray icons")
		p.hostTray()
		p.click("Pause questions", s.shows("Pause Beam's questions?"))
		p.click("Undo", func() (told bool) {
			p.with(func() { told = strings.Contains(strings.Join(p.notified, "\n"), "“beam undo list”") })
			return told
		})
	})
}

func TestTrayOnWindows(t *testing.T) {
	w := newWine(t)
	s := w.startScreen()
	makeWindowsProject(t, w)
	write(t, w.hostPath(wineClaudeSettings), "{}")
	w.run(wineBeam, "agent", "install", "claude")
	built, err := os.ReadFile("../../bin/windows/beam-tray.exe")
	check(t, err)
	const tray = winePrograms + `\beam-tray.exe`
	check(t, os.WriteFile(w.hostPath(tray), built, 0o755))
	w.env = append(w.env, "FYNE_THEME=light")
	startServer(t, w.command(context.Background(), "--die-with-parent", "wine", tray))
	waitUntil(t, "the tray runs", func() bool {
		printed, _, _ := w.try("", wineBeam, "service", "status")
		return strings.Contains(printed, "in the tray")
	})

	judge := func(command string) func() string {
		return startProgram(t, func(ctx context.Context) *exec.Cmd {
			return w.command(ctx, append([]string{"wine"}, registeredHook(t, w)...)...)
		}, shellPayload(wineProject, "s", command))
	}
	reply := judge("rm -rf notes")
	s.waitForButton(approvalDialog, denyButton)
	s.xdotool("key", "Escape")
	wantContains(t, reply(), "The person refused this.")
	s.waitForNoWindow(approvalDialog)

	reply = judge("rm -rf src")
	s.waitForButton(approvalDialog, allowButton)()
	wantContains(t, reply(), `"permissionDecision":"allow"`)
}

func TestMakeSetupTakesTheTrayWhereItCan(t *testing.T) {
	for _, c := range []struct {
		env    []string
		builds bool
		says   string
	}{
		{[]string{"DISPLAY=:0"}, true, "setup --yes"},
		{nil, false, "'make setup TRAY=1'"},
		{[]string{"DISPLAY=:0", "CC=no-such-compiler"}, false, " && make setup TRAY=1'"},
		{[]string{"TRAY=1"}, true, "setup --yes"},
	} {
		// With -n, make only prints what it would run.
		plan := run(t, "env", append(append([]string{"-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", "-u", "TRAY", "-u", "MAKEFLAGS"}, c.env...),
			"make", "-n", "-C", "../..", "setup", "PREFIX="+t.TempDir())...)
		if wantContains(t, plan, c.says); strings.Contains(plan, "./cmd/beam-tray") != c.builds {
			t.Errorf("with %q:\n%s", c.env, plan)
		}
	}
}
