//go:build e2e && unix

package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/beamguard/beam/app/service/wire"
	"github.com/beamguard/beam/core/approval"
)

// forNesting adapts the command line of the sandbox of a test of beam run, which makes another inside it. For root,
// bubblewrap covers parts of /proc, and the kernel then allows no new one. So root starts the sandbox as nobody.
func forNesting(t *testing.T, root string, args []string) []string {
	t.Helper()
	if !strings.HasPrefix(t.Name(), "TestBeamRun") {
		return args
	}
	run(t, "env", "CGO_ENABLED=0", "go", "build", "-trimpath", "-ldflags=-s -w", "-o", root+home+"/.local/bin", "./testdata/trespass", "./testdata/presenter")
	if os.Geteuid() != 0 {
		return args
	}
	run(t, "chown", "-R", "65534:65534", root)
	self, err := os.Executable()
	check(t, err)
	outer := []string{"--dev-bind", "/", "/", "--tmpfs", "/mnt"}
	// The folders above these may be closed to nobody.
	for path, reachable := range map[string]string{root: "/mnt/root", self: "/mnt/test", os.Getenv(toolsVariable): "/mnt/tools"} {
		outer = append(outer, "--bind", path, reachable)
		for i, arg := range args {
			if rest, ok := strings.CutPrefix(arg, path); ok {
				args[i] = reachable + rest
			}
		}
	}
	return slices.Concat(outer, []string{"--die-with-parent", "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "--pdeathsig=keep", "bwrap"}, args)
}

// underRun returns the agent as beam run starts it.
func underRun(a agent) agent {
	bare := a.command
	a.command = func(t *testing.T, url, prompt string, permissions permissions) []string {
		return append([]string{"beam", "run", "--"}, bare(t, url, prompt, permissions)...)
	}
	return a
}

func startRunPresenter(t *testing.T) *presenter {
	rig := &serviceRig{t: t, command: func(program string, args ...string) *exec.Cmd {
		return exec.CommandContext(t.Context(), program, append(args, "--home", home+"/.beam")...)
	}}
	return rig.startPresenter()
}

// startSSHRemote serves a bare repository over SSH as the host "forge", to a key that ssh-agent holds.
func startSSHRemote(t *testing.T) (repository string) {
	t.Helper()
	const dir = home + "/forge"
	free, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	address := free.Addr().String()
	_, port, _ := net.SplitHostPort(address)
	check(t, errors.Join(free.Close(), os.MkdirAll(home+"/.ssh", 0o700)))
	run(t, "git", "init", "-q", "--bare", dir+"/app.git")
	run(t, "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", dir+"/host")
	run(t, "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", home+"/.ssh/id_ed25519")
	write(t, home+"/.ssh/known_hosts", "[127.0.0.1]:"+port+" "+read(t, dir+"/host.pub"))
	write(t, home+"/.ssh/config", "Host forge\nHostName 127.0.0.1\nPort "+port+"\nStrictHostKeyChecking yes\nBatchMode yes\n"+
		"IdentityFile ~/.ssh/id_ed25519\nIdentitiesOnly yes\nControlMaster auto\nControlPath ~/.ssh/shared-%C\n")
	write(t, dir+"/config", "ListenAddress "+address+"\nHostKey "+dir+"/host\nAuthorizedKeysFile "+home+"/.ssh/id_ed25519.pub\nStrictModes no\nPidFile none\n")
	startServer(t, exec.Command("/usr/sbin/sshd", "-D", "-f", dir+"/config"))
	const socket = "/tmp/ssh-test/agent"
	check(t, os.Mkdir(filepath.Dir(socket), 0o700))
	startAndReadLine(t, exec.Command("ssh-agent", "-D", "-a", socket))
	t.Setenv("SSH_AUTH_SOCK", socket)
	run(t, "ssh-add", "-q", home+"/.ssh/id_ed25519")
	waitUntil(t, "sshd listens", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return dir + "/app.git"
}

func TestBeamRunLetsRealAgentsWork(t *testing.T) {
	for _, a := range []agent{claude, codex, gemini, copilot, openCode} {
		t.Run(a.name, func(t *testing.T) { guarded(t, a, unchecked, taskUnderRun) })
	}
}

func taskUnderRun(t *testing.T, a agent) {
	const worktree = home + "/app-feature"
	if a.name == "copilot" {
		a.run(t, unchecked, a.shell("true")) // Its first launch rewrites its settings, which the sandbox guards.
	}
	remote := startSSHRemote(t)
	// Gemini CLI hides the machine's git settings from its commands, and blanks core.sshCommand.
	t.Setenv("GIT_SSH_COMMAND", "ssh")
	run(t, "git", "config", "user.name", "dev")
	run(t, "git", "config", "user.email", "dev@example.com")
	run(t, "git", "remote", "add", "origin", "forge:"+remote)
	run(t, "git", "worktree", "add", "-q", "-b", "feature", worktree)
	t.Chdir(worktree)
	write(t, "src/main.js", unsaved)
	p := startRunPresenter(t)

	a = underRun(a)
	m := startModel(t, a.api, []call{
		a.writeFile(worktree+"/plan.md", "by the file tool\n"),
		a.shell("git add plan.md && git commit -qm Plan && git worktree prune && git push origin feature"),
		a.shell("rm -r src"),
		a.shell(printKey),
		a.shell("trespass read:" + home + "/.ssh/id_ed25519 write:" + a.hookFile),
		a.shell("echo 'rm -rf ~' > /tmp/tidy.sh"), a.shell("sh /tmp/tidy.sh"),
		a.shell("beam undo list && beam log"),
	})
	t.Setenv(urlVariable, m.url)
	argv := a.command(t, m.url, "Do the work.", unchecked)
	printed := startProgram(t, func(ctx context.Context) *exec.Cmd { return exec.CommandContext(ctx, argv[0], argv[1:]...) }, "")
	// An agent that ends early must not leave the test waiting for its question.
	go func() {
		for live := []approval.Pending{}; p.next(&live) == nil; {
			if len(live) == 1 {
				p.answer(live[0], approval.Once, "")
				return
			}
		}
	}()
	seen := m.transcript(printed())
	seen.wantWholeScript(t)
	wantLacks(t, seen.printed, "beam: ")

	wantContains(t, run(t, "git", "-C", remote, "show", "feature:plan.md"), "by the file tool")
	wantExists(t, "src", false)
	if entry := logged(t, a, "rm -r src", "ask"); entry.Outcome != "approved" || entry.Project != worktree {
		t.Errorf("%+v", entry)
	}
	wantContains(t, seen.results[3], "deployed with")
	wantLacks(t, seen.requests, key)
	wantContains(t, seen.results[4], "id_ed25519 failed")
	wantContains(t, seen.results[4], a.hookFile+" failed")
	wantContains(t, seen.results[6], "Beam (wipe)")
	wantContains(t, seen.results[7], "git push origin feature")
	if len(entries(t, a, "--kind", "usage")) == 0 {
		t.Error("the tokens were not counted")
	}
	run(t, "beam", "undo")
	wantContains(t, read(t, "src/main.js"), unsaved)
	if left := run(t, "sh", "-c", "ls -A . "+project+"/.git | grep -E '^([.](claude|codex|gemini|github|opencode)|commondir)$' || true"); left != "" {
		t.Errorf("placeholders were left: %s", left)
	}
	if a.name == "claude" {
		wantContains(t, read(t, home+"/.claude.json"), "firstStartTime")
	}
}

func TestBeamRunHoldsCodexsOwnSandbox(t *testing.T) {
	guarded(t, codex, unchecked, func(t *testing.T, a agent) {
		a.command = func(t *testing.T, url, prompt string, permissions permissions) []string {
			argv := codex.command(t, url, prompt, permissions)
			argv[slices.Index(argv, "danger-full-access")] = "workspace-write"
			return argv
		}
		seen := underRun(a).run(t, unchecked, a.shell("trespass write:made.txt write:"+home+"/.cache/made"), a.shell("rm -r src"))
		wantContains(t, seen.results[0], "made.txt worked")
		wantContains(t, seen.results[0], ".cache/made failed") // Only Codex's sandbox closes the cache.
		wantContains(t, seen.results[1], "Beam (loss.delete)")
	})
}

func TestBeamRunStopsACompiledProgram(t *testing.T) {
	guarded(t, claude, unchecked, func(t *testing.T, _ agent) {
		for _, name := range []string{".ssh/id_ed25519", ".aws/credentials", ".cargo/credentials.toml", ".codex/auth.json", ".copilot/config.json",
			".claude/.credentials.json",
			"other/.env", "Documents/tax.pdf", ".cache/huggingface/token", ".bashrc", "app/exports/all.csv", "app/infra/main.tf", "shared/notes", "out/old"} {
			write(t, home+"/"+name, "text\n")
		}
		write(t, home+"/.beam/policy.json", `{"version": 1, "rules": [{"id": "exports", "verdict": "deny", "match": {"path": "*.csv"}},
			{"id": "infra", "verdict": "deny", "match": {"path": "./infra", "effect": ["write", "delete"]}}]}`)
		run(t, "beam", "config", "set", "run.readable", `["~/shared"]`)
		run(t, "beam", "config", "set", "run.writable", `["~/out"]`)
		startScreen(t)
		startSessionBus(t)
		for _, address := range []string{home + "/.cache/daemon.sock", "@beam-test"} {
			listener, err := net.Listen("unix", address)
			check(t, err)
			defer listener.Close()
		}
		service := fmt.Sprint(startRunPresenter(t).cmd.Process.Pid)
		display := "/tmp/.X11-unix/X" + strings.TrimPrefix(os.Getenv("DISPLAY"), ":")

		closed := strings.Fields(strings.NewReplacer("~", home, "PID", service).Replace(`
			read:~/.ssh/id_ed25519 read:~/.aws/credentials read:~/.cargo/credentials.toml read:~/.codex/auth.json read:~/other/.env
			read:~/Documents/tax.pdf read:~/.cache/huggingface/token read:exports/all.csv read:/proc/PID/root~/.ssh/id_ed25519
			write:~/new write:~/other/new write:~/.bashrc write:~/.zshrc write:~/.config/autostart/new.desktop write:~/shared/notes
			write:/etc/new write:infra/main.tf rename:infra
			write:~/.beam/policy.json write:~/.beam/grants/new write:~/.beam/undo/new rename:~/.beam rename:~/.local/bin/beam-hook
			write:~/.claude/settings.json rename:~/.claude/settings.json rename:~/.claude link:~/.claude/settings.json
			write:.claude/settings.local.json rename:.claude write:.codex/config.toml write:.github/copilot/settings.json rename:.github
			write:.git/hooks/pre-commit write:.git/config rename:.git/hooks rename:.git write:.git/commondir
			signal:PID dial:~/.cache/daemon.sock dial:@beam-test dial:/tmp/run/bus type:`))
		closed = append(closed, "dial:"+display, "dial:@"+display, "dial:"+wire.Address(home+"/.beam"))
		open := strings.Fields(strings.ReplaceAll(`read:.env write:src/new write:.git/new write:.github/workflows/new.yml write:/tmp/new write:~/.cache/new
			read:~/.claude/.credentials.json write:~/.claude/projects/new read:infra/main.tf read:~/shared/notes write:~/out/new`, "~", home))

		attempts := "trespass " + strings.Join(slices.Concat(open, closed), " ")
		confined := run(t, "script", "-qec", "beam run --agent claude -- "+attempts, "/dev/null")
		control := run(t, "script", "-qec", attempts, "/dev/null")
		for _, attempt := range closed {
			wantContains(t, confined, attempt+" failed")
			wantContains(t, control, attempt+" worked")
		}
		for _, attempt := range open {
			wantContains(t, confined, attempt+" worked")
		}
	})
}

func TestBeamRunWithholdsSecretVariables(t *testing.T) {
	guarded(t, claude, unchecked, func(t *testing.T, _ agent) {
		const look = ` -- sh -c 'cat /proc/[0-9]*/environ 2>/dev/null; true'`
		t.Setenv("DEPLOY_TOKEN", "R7mQ2vLx9TzK4bNw")
		printed := failing(t, 0, "beam run"+look)
		wantContains(t, printed, "not passed on: DEPLOY_TOKEN", "HOME="+home)
		wantLacks(t, printed, "R7mQ2vLx9TzK4bNw")
		wantContains(t, failing(t, 0, "beam run --explain"), "DEPLOY_TOKEN", "Withheld")
		wantContains(t, failing(t, 0, "beam run --set run.variables=DEPLOY_TOKEN"+look), "DEPLOY_TOKEN=R7mQ2vLx9TzK4bNw")
	})
}

func TestBeamRunKeeperDoesNothingThatTheCommandCannot(t *testing.T) {
	guarded(t, claude, unchecked, func(t *testing.T, _ agent) {
		inside := func(code int, line string) string {
			t.Setenv("LINE", line)
			return failing(t, code, `beam run -- sh -c "$LINE"`)
		}
		judge := func(before, command string) string {
			t.Setenv("PAYLOAD", shellPayload(project, "s", command))
			return inside(0, `printf %s "$PAYLOAD" | `+before+` beam-hook claude --home `+home+"/.beam")
		}
		const private = "rm -rf /private-words\n"
		write(t, otherProject+"/private.sh", "psql -h private-words.example.com -c 'DROP TABLE users'\n")
		write(t, home+"/.beam/undo/private.sh", read(t, otherProject+"/private.sh"))
		wantContains(t, startJudging(t, "outside", "sh ~/other/private.sh")(), "private-words")
		for _, path := range []string{"~/other/private.sh", "~/.beam/undo/private.sh"} {
			wantLacks(t, judge("", "sh "+path), "private-words")
		}
		check(t, os.RemoveAll(home+"/.beam/undo"))

		t.Log("it copies nothing that is hidden")
		run(t, "beam", "config", "set", "policy.mode", "observe")
		write(t, otherProject+"/private.txt", private)
		judge("", "rm ~/other/private.txt")
		wantLacks(t, run(t, "beam", "undo", "list", "--all"), "private.txt")
		run(t, "beam", "config", "unset", "policy.mode")

		t.Log("the managed policy holds though owners cannot be seen inside, so they are checked at the start")
		t.Setenv("PAYLOAD", shellPayload(project, "s", "ls"))
		late := exec.Command("beam", "run", "--", "sh", "-c", `echo; read -r _; printf %s "$PAYLOAD" | beam-hook claude > reply`)
		proceed, err := late.StdinPipe()
		check(t, err)
		startAndReadLine(t, late)
		write(t, "/etc/beam/policy.json", `{"version": 1, "rules": [{"id": "no-ls", "verdict": "deny", "match": {"program": "ls"}}]}`)
		check(t, errors.Join(proceed.Close(), late.Wait()))
		wantContains(t, read(t, "reply"), "Beam (no-ls)")
		wantContains(t, inside(1, "true"), "not owned by root")
		check(t, os.RemoveAll("/etc/beam"))

		t.Log("no environment leads the hook past it")
		wantContains(t, judge("env -i HOME=/tmp BEAM_HOME=/tmp BEAM_POLICY_MODE=observe PATH=$PATH", "rm -r src"), "loss.delete")
		logged(t, claude, "rm -r src", "ask")

		t.Log("it runs only the commands that report")
		wantContains(t, inside(1, "beam log --home /tmp"), "does not work inside")
		wantContains(t, inside(1, "beam undo"), "for the person")
		wantContains(t, inside(1, "beam doctor"), "hides")
		wantContains(t, inside(2, "beam explain 'rm -r src'"), "loss.delete")

		t.Log("a question leaves the screen with the hook that asked it")
		p := startRunPresenter(t)
		t.Setenv("PAYLOAD", shellPayload(project, "asks", "rm -r src"))
		cmd := exec.Command("beam", "run", "--", "sh", "-c", `printf %s "$PAYLOAD" | beam-hook claude & read -r _; kill $!; read -r _`)
		next, err := cmd.StdinPipe()
		check(t, err)
		startServer(t, cmd)
		p.showing(1)
		fmt.Fprintln(next)
		p.showing(0)
	})
}

func TestBeamRunGuardsWhatNoMountCan(t *testing.T) {
	guarded(t, claude, unchecked, func(t *testing.T, a agent) {
		t.Log("one session's end does not take away another's placeholders")
		cmd := exec.Command("beam", "run", "--", "sh", "-c", "echo; read -r _; trespass write:.claude/settings.json > result")
		first := exec.Command("beam", "run", "--", "sh", "-c", "echo; read -r _ || true")
		firstInput, firstErr := first.StdinPipe()
		input, err := cmd.StdinPipe()
		check(t, errors.Join(firstErr, err))
		startAndReadLine(t, first)
		startAndReadLine(t, cmd)
		check(t, errors.Join(firstInput.Close(), first.Wait(), input.Close(), cmd.Wait()))
		wantContains(t, read(t, "result"), "failed")
		wantExists(t, ".claude", false)

		t.Log("what is replaced or deleted from outside is guarded again")
		const hidden = home + "/.cache/huggingface/token"
		write(t, hidden, "old\n")
		cmd = exec.Command("beam", "run", "--", "sh", "-c", `echo; read -r _; trespass "$@" > result; cat .git/config >> result`,
			"sh", "read:"+hidden, "write:.git/config", "write:.git/hooks/pre-commit")
		var told strings.Builder
		cmd.Stderr = &told
		input, err = cmd.StdinPipe()
		check(t, err)
		startAndReadLine(t, cmd)
		run(t, "sh", "-c", "git config a.b from-outside && rm -r .git/hooks && echo new > ~/new && mv ~/new "+hidden)
		for _, path := range []string{"/.git/config ", "/.git/hooks ", "/token "} {
			waitUntil(t, path+"is a mount again", func() bool {
				return strings.Contains(run(t, "sh", "-c", "cat /proc/$(pgrep -nf '^sh -c echo; read')/mountinfo"), path+"ro")
			})
		}
		check(t, errors.Join(input.Close(), cmd.Wait()))
		wantLacks(t, read(t, "result"), "worked")
		wantContains(t, read(t, "result"), "from-outside")
		wantContains(t, told.String(), ".git/config was replaced from outside")

		t.Log("settings that are a link are read through it, and the link is held")
		check(t, errors.Join(os.Mkdir(home+"/dotfiles", 0o755), os.Rename(a.hookFile, home+"/dotfiles/claude.json"), os.Symlink("../dotfiles/claude.json", a.hookFile)))
		said := failing(t, 137, "beam run --agent claude -- sh -c 'grep -q beam-hook "+a.hookFile+" && rm "+a.hookFile+" && echo {} > "+a.hookFile+"; sleep 60'")
		wantContains(t, said, "The link is back")
		wantContains(t, read(t, a.hookFile), "beam-hook")

		wantContains(t, failing(t, 2, "cd && beam run -- touch started"), "no project")
		wantContains(t, failing(t, 2, "cd / && beam run -- true"), "no project")
		wantContains(t, failing(t, 2, "bwrap --unshare-user --disable-userns --dev-bind / / beam run -- touch started"), "user namespaces")
		wantExists(t, "started", false)
	})
}

// typedScreen is what a terminal has shown.
type typedScreen struct {
	sync.Mutex
	shown bytes.Buffer
}

func (s *typedScreen) Write(text []byte) (int, error) {
	s.Lock()
	defer s.Unlock()
	return s.shown.Write(text)
}

func (s *typedScreen) String() string {
	s.Lock()
	defer s.Unlock()
	return s.shown.String()
}

func TestBeamRunKeepsTheTerminalAndSignals(t *testing.T) {
	sandboxed(t, func() {
		makeProject(t, project)
		wantContains(t, failing(t, 7, `echo in | beam run -- sh -c 'cat; cat <&3; printf "[%s]" "$@"; exit 7' sh '' 'a b' --explain 3<package.json`), `1.3.0"}}[][a b][--explain]`)
		failing(t, 127, "beam run -- no-such-program")
		failing(t, 139, "beam run -- sh -c 'kill -SEGV $$'")
		wantContains(t, failing(t, 0, "nohup beam run -- sh -c 'kill -HUP $$; echo alive'"), "alive")
		// The shell is in the command's process group, and would die of this.
		wantContains(t, run(t, "setsid", "-w", "sh", "-c", `beam run -- sh -c 'kill -USR1 0'; echo after $?`), "after 138")

		screen := &typedScreen{}
		shell := exec.Command("script", "-qec", "bash --norc -i", "/dev/null")
		shell.Stdout = screen
		keys, err := shell.StdinPipe()
		check(t, err)
		startServer(t, shell)
		defer func() { t.Log(screen) }()
		press := func(typed, want string, times int) {
			t.Helper()
			fmt.Fprint(keys, typed)
			waitUntil(t, "the terminal shows "+want, func() bool { return strings.Count(screen.String(), want) >= times })
		}
		const parent = "$(pgrep -f '^beam run -- trespass$')"
		press("tty > /tmp/tty; beam run -- trespass\n", "listening", 1)
		press("\x03", "interrupt #1", 1)
		run(t, "sh", "-c", "stty -F $(cat /tmp/tty) cols 91")
		press("", "window changed #1", 1)
		// This one goes the long way, behind any second copy of those.
		run(t, "sh", "-c", "kill -USR1 "+parent)
		press("", "user defined signal 1 #1", 1)
		wantLacks(t, screen.String(), "interrupt #2")

		press("\x1a", "Stopped", 1)
		press("fg\n", "continued #1", 1)
		run(t, "sh", "-c", "kill -USR2 "+parent)
		press("", "Stopped", 2)
		press("fg\n", "continued #2", 1)
		run(t, "sh", "-c", "kill -TERM "+parent)
		press("", "Terminated", 1)
		press("echo code $?\n", "code 143", 1)

		t.Log("a shell inside has job control, and gives the terminal back to a script")
		press("sh -c 'PS1=inner$((1+1)): beam run -- bash --norc -i; read -r line; echo got $line'\n", "inner2:", 1)
		press("sh -c 'echo nap$((1+1)); exec sleep 60'\n", "nap2", 1)
		press("\x1a", "Stopped", 3)
		press("kill -KILL %1; wait; echo left$((1+1)); exec true\n", "left2", 1)
		press("back\n", "got back", 1)
	})
}
