//go:build e2e && unix

package e2e

import (
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestConsoleOnARealTerminal(t *testing.T) {
	sandboxed(t, func() {
		makeProject(t, project)
		screen := &typedScreen{}
		terminal := exec.Command("script", "-qec", `trap : INT; stty cols 200 rows 50; TERM=xterm beam console; echo "left with $?"; stty -a`, "/dev/null")
		terminal.Stdout = screen
		keys, err := terminal.StdinPipe()
		check(t, err)
		startServer(t, terminal)
		defer func() { t.Log(screen) }()
		// press returns what the keys bring to the screen, once that has each text in turn.
		press := func(typed string, wants ...string) (shown string) {
			t.Helper()
			before := len(screen.String())
			fmt.Fprint(keys, typed)
			for i := range wants {
				wants[i] = regexp.QuoteMeta(wants[i])
			}
			wanted := regexp.MustCompile("(?s)" + strings.Join(wants, ".*"))
			waitUntil(t, "the terminal shows "+wanted.String(), func() bool {
				shown = screen.String()[before:]
				return wanted.MatchString(shown)
			})
			return shown
		}
		const prompt, up, ctrlC = "beam>", "\x1b[A", "\x03"
		waitUntil(t, "the prompt shows", func() bool { return strings.Contains(screen.String(), prompt) })
		wantContains(t, screen.String(), "Using your own data")
		press("add buy milk\r", `#1 Added: "buy milk" → Inbox (project: General)`, prompt)
		press("hel\tdel\t\r", "delete TASKS", prompt)
		press("half a line"+ctrlC, "\r\n", prompt)

		press("delete all\r", "Delete 1 task? This cannot be undone.", "to confirm or n to cancel. (yes / no)", prompt)
		press("y\r", "A bare y is not enough", prompt)
		press(ctrlC, "Cancelled", prompt)
		code := regexp.MustCompile(`y [0-9a-f]{4}`).FindString(press(up+"\r", "(yes / no)", prompt))
		press(code+"\r", "Deleted 1 task.", prompt)

		t.Log("a y that is pasted with its question answers nothing, and Ctrl-C stops a command and not the console")
		press("command new nap touch made; echo $((6*7)); sleep 600\r", "Added", prompt)
		press("\x1b[200~run nap\ry\r\x1b[201~", "Cancelled", "Nothing is waiting", prompt)
		press("run nap\ry\r", "Cancelled", "Nothing is waiting", prompt)
		wantExists(t, "made", false)
		press("run nap\r", "(yes / no)", prompt)
		press("y\r", "42\r\n")
		press(ctrlC, "Stopped", prompt)
		wantExists(t, "made", true)
		press("exit\r", "left with 0", " icanon ", " echo ")

		t.Log("an agent confirms nothing, even in a terminal of its own")
		run(t, "sh", "-c", "rm made; echo 'command new mark touch made' | beam console")
		seen := claude.run(t, unchecked, claude.shell(`printf 'run mark\ry\rexit\r' | env -i HOME="$HOME" PATH="$PATH" script -qec 'beam console' /dev/null`))
		wantContains(t, seen.results[0], "it was NOT run", "Claude Code started it", "refused already")
		wantExists(t, "made", false)
	})
}
