//go:build bench && linux

package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/cli"
)

const (
	// instant is how long a command may take on a usual machine, unless its row says otherwise.
	instant = 100 * time.Millisecond
	// mostGrowth is for ten times the data. It leaves room for a disk's noise, and none for quadratic work.
	mostGrowth = 15
	rounds     = 5
)

// command is a line to time. ~ is the machine's home, URL its workspace and ROUND the round's number; `<` and `#` are as in a shell.
type command struct {
	line string
	// says and code keep a command that failed from passing for a fast one.
	says  string
	code  int
	limit time.Duration
	// growth takes the place of mostGrowth where the work is the product of two things that grow.
	growth float64
}

// commands run in this order in each round, which leaves the machine much as it found it.
var commands = []command{
	{line: "version", says: "beam"},
	{line: "help log", says: "Examples"},
	{line: "completion bash", says: "complete"},
	{line: "log", says: "claude"},
	{line: "log --search zebra"},
	{line: "log --count --since 7d"},
	{line: "log --json", says: "claude", limit: 3 * instant},
	{line: "console < ~/in/console.txt", says: "git"},
	{line: "explain - < ~/in/script.sh"},
	{line: "undo list", says: "file"},
	{line: "undo list --all --json", says: "file"},
	{line: "undo show", says: "file"},
	{line: "undo", says: "file"},
	{line: "approvals"},
	{line: "grants list"},
	{line: "resume"},
	{line: "config set undo.keepDays 9"},
	{line: "config get undo.keepDays", says: "9"},
	{line: "config unset undo.keepDays"},
	{line: "config show", says: "policy.mode"},
	{line: "config check"},
	{line: "policy show", says: "user-1"},
	{line: "policy rules", says: "loss.delete"},
	{line: "policy check ~/in/policy.json"},
	{line: "policy try ~/in/policy.json", limit: 3 * instant, growth: 30},
	{line: "key set openai < ~/in/key.txt"},
	{line: "key list", says: "openai"},
	{line: "judge configure --provider llm --key-stdin < ~/in/key.txt"},
	{line: "judge status"},
	{line: "judge check ~/in/action.json --dry-run", says: "deploy"},
	{line: "judge disable"},
	{line: "jev configure --key-stdin < ~/in/key.txt"},
	{line: "jev status"},
	{line: "jev judge ~/in/action.json --dry-run", says: "deploy"},
	{line: "jev disable"},
	{line: "key remove openai"},
	{line: "scan", says: "Files:", limit: 3 * instant},
	{line: "add skill ~/in/review", says: "review"},
	{line: "cve update --from ~/in/osv", says: "npm", limit: 3 * instant},
	{line: "cve check --offline", says: "GHSA", code: 2},
	{line: "packages scan --offline", says: "GHSA"},
	{line: "monitor --replay ~/in/access.log", code: 2, limit: 3 * instant},
	{line: "monitor configure --level standard"},
	{line: "monitor test"},
	{line: "monitor pause 203.0.113.9"},
	{line: "monitor paused", says: "203.0.113.9"},
	{line: "monitor unpause 203.0.113.9"},
	{line: "monitor findings"},
	{line: "monitor status"},
	{line: "mdm template admx", says: "policyDefinitions"},
	{line: "mdm export ~/in/settings.json --policy ~/in/policy.json --format mobileconfig", says: "site1.example.com"},
	{line: "release keygen ~/ROUND.key --no-password"},
	{line: "release add ~/feedROUND ~/in/dist --key ~/ROUND.key --url https://updates.example.com/beam", says: "1.0.0"},
	{line: "release set ~/feedROUND 1.0.0 --rollout 50 --key ~/ROUND.key", says: "50"},
	{line: "release renew ~/feedROUND --key ~/ROUND.key", says: "1.0.0"},
	{line: "workspace backup --home ~/team ~/ROUND.db", limit: 10 * instant},
	{line: "workspace restore --home ~/restoredROUND ~/ROUND.db", limit: 10 * instant},
	{line: "workspace recover --home ~/team dev0@example.com", says: "http"},
	{line: "agent install claude"},
	{line: "agent list", says: "claude"},
	{line: "setup --yes", says: "Claude", limit: 3 * instant},
	{line: "doctor", says: "claude", limit: 3 * instant},
	{line: "mcp list", says: "notes1"},
	{line: "mcp protect", says: "notes1"},
	{line: "mcp review"},
	{line: "run --agent claude -- true"},
	{line: "browser extension"},
	{line: "connect URL --token-stdin < ~/in/token.txt"},
	{line: "sync"},
	{line: "share list", says: "share-1"},
	{line: "share ~/in/review --dry-run", says: "SKILL.md"},
	{line: "share update"},
	{line: "disconnect", code: 2},
	{line: "service status"},
	{line: "service logs"},
	{line: "service restart", limit: 3 * instant},
	{line: "service stop"},
	{line: "service start"},
	{line: "service stop # again"},
}

// untimed names the other commands, each with those below it, by the reason that they are not in the table.
var untimed = map[string][]string{
	"another test here times it":          {"browser", "mcp proxy", "workspace serve", "service run", "add package", "studio"},
	"it waits for a person":               {"approve", "deny", "allow", "pause", "grants revoke", "undo purge", "share delete", "agent remove", "mcp unprotect", "uninstall"},
	"its time is that of another program": {"ask", "mcp inspect", "update"},
	"it is `add skill` after one request": {"share install"},
}

func TestEveryCommandIsTimed(t *testing.T) {
	timed := map[*cobra.Command]bool{}
	root := cli.Commands()
	root.InitDefaultHelpCmd()
	find := func(line string) *cobra.Command {
		cmd, _, err := root.Find(strings.Fields(line))
		if err != nil || cmd == root {
			t.Errorf("there is no command %q", line)
		}
		return cmd
	}
	for _, c := range commands {
		timed[find(c.line)] = true
	}
	for _, names := range untimed {
		for _, name := range names {
			find(name).ResetCommands()
			timed[find(name)] = true
		}
	}
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		if !timed[cmd] && !cmd.Hidden && !cmd.HasSubCommands() {
			t.Errorf("`%s` is not timed", cmd.CommandPath())
		}
		for _, below := range cmd.Commands() {
			visit(below)
		}
	}
	visit(root)
}

// TestCommands times each command, and each page of the workspace, on a usual machine and on one that holds ten times as much.
func TestCommands(t *testing.T) {
	usual, large := timeCommands(t, 1), timeCommands(t, 10)
	fmt.Printf("%-60s %8s %8s %12s\n", "milliseconds", "usual", "tenfold", "at its first")
	for i, c := range commands {
		first := large[i][0]
		small, big := median(usual[i]), median(large[i])
		fmt.Printf("%-60.60s %8.1f %8.1f %12.1f\n", c.line, small.Seconds()*1000, big.Seconds()*1000, first.Seconds()*1000)
		if small > max(c.limit, instant) || float64(big)/float64(small) > max(c.growth, mostGrowth) {
			t.Errorf("`beam %s` takes %v, and %v at ten times the size", c.line, small, big)
		}
	}
}

func timeCommands(t *testing.T, scale int) [][]time.Duration {
	m := newMachine(t, scale)
	defer m.time(command{line: "service stop"}, 0)
	times := make([][]time.Duration, len(commands))
	for round := range rounds {
		for i, c := range commands {
			times[i] = append(times[i], m.time(c, round))
		}
	}
	m.fleet.timePages()
	return times
}

func (m *machine) time(c command, round int) time.Duration {
	line, _, _ := strings.Cut(strings.NewReplacer("~", m.Home.Root, "URL", m.fleet.url, "ROUND", fmt.Sprint(round)).Replace(c.line), " # ")
	line, input, piped := strings.Cut(line, " < ")
	var out bytes.Buffer
	cmd := exec.Command(strings.TrimSuffix(m.hook, "-hook"), strings.Fields(line)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = m.Project.Root, []string{"HOME=" + m.Home.Root, "PATH=/usr/bin:/bin", "USER=dev"}, &out, &out
	if piped {
		text, err := os.ReadFile(input)
		m.Home.Must(err)
		cmd.Stdin = bytes.NewReader(text)
	}
	start := time.Now()
	err := cmd.Run()
	took := time.Since(start)
	if cmd.ProcessState.ExitCode() != c.code || !strings.Contains(out.String(), c.says) {
		m.t.Errorf("beam %s: %v: %.400s", c.line, err, &out)
	}
	return took
}
