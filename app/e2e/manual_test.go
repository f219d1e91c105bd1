//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/beamguard/beam/docs/docstest"
)

// sourceDir is the repository, in the sandbox of the manual's tests.
const sourceDir = "/opt/source"

// An excuse covers a number of a page's commands, so that a new one cannot slip in under it.
type excuse struct {
	page, command string
	count         int
	// reason is the test that runs the like of them, or why none can.
	reason string
}

// excuses holds the manual's commands that TestManualsCommandsRun leaves out.
var excuses = []excuse{
	{"README", `^make setup`, 1, "TestMakeSetupTakesTheTrayWhereItCan"},
	{"README", `^make test`, 1, "CI runs it"},
	{"ansible", `^ansible`, 3, "TestThePlaybookDeploysOnceAndRefusesAMistake"},
	{"ansible", `^apt-get |/etc/beam| --system`, 4, "TestFleetMachineFromPilotToRemoval"},
	{"authentication", `^sudo install`, 1, "TestPolkit"},
	{"browser-deploy", `^chromium `, 1, "TestChromeIsForceInstalledByIT"},
	{"containers", `^claude -p`, 1, "TestClaude"},
	{"development", `^(make|go) `, 2, "it starts tests"},
	{"intune", `.`, 5, "Intune runs it, on Windows"},
	{"jamf", `.`, 2, "Jamf runs it, on macOS"},
	{"monitor-service", `systemctl |systemd-|^usermod `, 6, "it needs root and a running systemd"},
	{"monitor-service", `railway |^kubectl |^journalctl `, 3, "it reads another vendor's platform"},
	{"monitor-service", `^docker `, 2, "it needs a Docker daemon"},
	{"packages", `/install.sh`, 1, "TestInstallScript"},
	{"packages", `^msiexec `, 1, "TestMSI"},
	{"reliability", `^make stress`, 3, "it takes minutes, and the release workflow runs it"},
	{"run", `^beam run .*-- (claude|npx)`, 4, "TestBeamRunLetsRealAgentsWork"},
	{"safety-bench", `^make safety`, 1, "it takes minutes"},
	{"safety-bench", `^safety-bench selftest`, 1, "TestSafetySelftest"},
	{"safety-bench", `^safety-bench run --guard`, 1, "TestSafetyGuards"},
	{"safety-bench", `--agent|@openai/codex`, 3, "TestSafetyWithRealAgents"},
	{"settings", `^icacls `, 2, "Wine does not enforce access rights"},
	{"settings", `^reg add `, 2, "TestRegistryLockHoldsAgainstEveryLayer"},
	{"setup", `^make setup`, 2, "TestMakeSetupTakesTheTrayWhereItCan"},
	{"skills", `^claude plugin`, 2, "TestClaudeLoadsAddedSkillsAndThePlugin"},
	{"updates", `^beam update( --check| --rollback)?$`, 3, "TestUpdate"},
	{"workspace-operations", `^docker `, 2, "it needs a Docker daemon"},
	{"workspace-operations", `^sudo `, 4, "it needs root and a running systemd"},
	{"workspace-sizing", `^make build`, 1, "it takes minutes, and is a part of `make bench`"},
}

// pageName is a page's file without .md, or a skill's name.
func pageName(page docstest.Page) string {
	return filepath.Base(strings.TrimSuffix(strings.TrimSuffix(page.Path, "/SKILL.md"), ".md"))
}

// commandsOf returns each command in a page's shell blocks as it is written, without its comment. Those for Windows
// are among them, so they fail unless they have an excuse.
func commandsOf(t *testing.T, page docstest.Page) (commands []string) {
	for _, block := range page.Blocks {
		for line := range strings.Lines(block.Text) {
			if line = strings.TrimSpace(line); block.ForWindows() && line != "" && line[0] != '#' {
				commands = append(commands, line)
			}
		}
		script, err := syntax.NewParser().Parse(strings.NewReader(block.Script()), page.Path)
		check(t, err)
		for _, statement := range script.Stmts {
			var text strings.Builder
			check(t, syntax.NewPrinter(syntax.SingleLine(true)).Print(&text, statement))
			commands = append(commands, strings.TrimSpace(text.String()))
		}
	}
	return commands
}

// excuseFor returns the command's place in excuses, or -1.
func excuseFor(page docstest.Page, command string) int {
	return slices.IndexFunc(excuses, func(e excuse) bool {
		return e.page == pageName(page) && regexp.MustCompile(e.command).MatchString(command)
	})
}

func TestManualsExcusesAreExact(t *testing.T) {
	covered, all, left := map[int][]string{}, 0, 0
	unknown := maps.Clone(manualPages)
	for _, page := range docstest.Pages(t, "../..") {
		delete(unknown, pageName(page))
		for _, command := range commandsOf(t, page) {
			all++
			if at := excuseFor(page, command); at >= 0 {
				covered[at], left = append(covered[at], command), left+1
			}
		}
	}
	t.Logf("%d of the manual's %d commands are run as they are written", all-left, all)
	for name := range unknown {
		t.Errorf("manualPages has %s, which is no page", name)
	}
	tests := run(t, os.Args[0], "-test.list", ".")
	for i, e := range excuses {
		if len(covered[i]) != e.count {
			t.Errorf("%s in %s is to cover %d commands, and covers %q", e.command, e.page, e.count, covered[i])
		}
		if strings.HasPrefix(e.reason, "Test") && !strings.Contains(tests, e.reason+"\n") {
			t.Errorf("there is no %s", e.reason)
		}
	}
}

// TestManualsCommandsRun follows each page from its top, as a person at a terminal. The pages that need the same servers share a sandbox.
func TestManualsCommandsRun(t *testing.T) {
	if os.Getenv(insideVariable) == "" {
		t.Parallel()
	}
	for _, group := range manualGroups {
		t.Run(group.name, func(t *testing.T) {
			sandboxed(t, func() {
				r := newReader(t)
				group.start(r)
				for _, page := range docstest.Pages(t, sourceDir) {
					commands := slices.DeleteFunc(commandsOf(t, page), func(command string) bool { return excuseFor(page, command) >= 0 })
					if len(commands) > 0 && groupOf(pageName(page)) == group.name {
						r.follow(page, commands, group.turnPage)
					}
				}
			}, "TRAY=0")
		})
	}
}

// manualMounts shows the manual's tests the repository.
func manualMounts(t *testing.T) []string {
	if !strings.HasPrefix(t.Name(), "TestManual") {
		return nil
	}
	return []string{"--ro-bind", "../..", sourceDir}
}

// reader is someone who follows the manual.
type reader struct {
	t    *testing.T
	page docstest.Page
	standIns
	// own gives the reader's own value for one that a page uses as an example, such as an id.
	own map[string]func() string
	// found matches the commands that are to exit with 2.
	found string
	// before holds what has to happen ahead of a command that starts with its key.
	before map[string]func()
}

// shellState keeps the shell's variables and folder from one command to the next.
const shellState = "/tmp/shell-state"

func (r *reader) follow(page docstest.Page, commands []string, turnPage func(*reader)) {
	r.page, r.own, r.found, r.before = page, map[string]func() string{}, `^$`, map[string]func(){}
	write(r.t, shellState, "")
	turnPage(r)
	if prepare := manualPages[pageName(page)]; prepare != nil {
		prepare(r)
	}
	for _, command := range commands {
		for prefix, do := range r.before {
			if strings.HasPrefix(command, prefix) {
				do()
			}
		}
		want := 0
		if regexp.MustCompile(r.found).MatchString(command) {
			want = 2
		}
		for example, value := range r.own {
			if strings.Contains(command, example) {
				command = strings.ReplaceAll(command, example, value())
			}
		}
		start := time.Now()
		if screen, code := r.enter(command); code != want || usageMistake.MatchString(screen) {
			r.t.Errorf("%s: %s\nexit code %d, want %d\n%s", page.Path, command, code, want, screen)
		}
		r.t.Logf("%.1f s: %s", time.Since(start).Seconds(), command)
	}
}

var (
	usageMistake = regexp.MustCompile("--help`|unknown (shorthand )?flag|command not found")
	// staysOn matches the commands that run until they are interrupted.
	staysOn = regexp.MustCompile(`^(\w+=\S+ )*beam (workspace serve|monitor (--\S+ \S+ )*--file)`)
	// started matches what those say once they are under way.
	started = regexp.MustCompile(`The workspace is at|(?m)^(Watching|Reporting to) `)
	// prompts holds what a terminal may ask, and the reader's answer.
	prompts = map[*regexp.Regexp]string{
		regexp.MustCompile(`\[[yY]/[nN].*\] $`):                        "y\n",
		regexp.MustCompile(`Type (\w+) [^\n]*: $`):                     "$1\n",
		regexp.MustCompile(`(not shown\)|[Pp]assword.*|Once more): $`): exampleKey,
		regexp.MustCompile(`beam> $`):                                  "exit\r",
	}
)

// enter runs a command in a terminal and answers its questions. It returns the screen and the exit code.
func (r *reader) enter(command string) (screen string, code int) {
	ctx, cancel := context.WithTimeout(r.t.Context(), time.Minute)
	defer cancel()
	write(r.t, "/tmp/command.sh", fmt.Sprintf("set -ao pipefail; trap : INT; . %[1]s\n%[2]s\ncode=$?; { export -p; echo cd \"$PWD\"; } >%[1]s; exit $code", shellState, command))
	cmd := exec.CommandContext(ctx, "script", "-qec", "exec bash /tmp/command.sh", "/dev/null")
	keys, keysErr := cmd.StdinPipe()
	shown, shownErr := cmd.StdoutPipe()
	check(r.t, errors.Join(keysErr, shownErr, cmd.Start()))
	answered, interrupt := 0, staysOn.MatchString(command)
	for buffer := make([]byte, 4096); ; {
		n, err := shown.Read(buffer)
		if screen += string(buffer[:n]); err != nil {
			break
		}
		fresh := terminalCodes.ReplaceAllString(screen[answered:], "")
		for prompt, answer := range prompts {
			if match := prompt.FindStringSubmatchIndex(fresh); match != nil {
				_, _ = keys.Write(prompt.ExpandString(nil, answer, fresh, match)) // The exit code tells if it was not heard.
				answered = len(screen)
			}
		}
		if interrupt && started.MatchString(fresh) {
			_, _ = io.WriteString(keys, "\x03")
			interrupt = false
		}
	}
	_ = cmd.Wait() // It fails with the command.
	return terminalCodes.ReplaceAllString(screen, ""), cmd.ProcessState.ExitCode()
}

var terminalCodes = regexp.MustCompile(`\x1b\[[\d;?]*[a-zA-Z]`)
