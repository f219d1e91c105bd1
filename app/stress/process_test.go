//go:build stress && linux

package stress

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sys/unix"

	"github.com/beamguard/beam/app/e2e/rig"
	"github.com/beamguard/beam/app/service/client"
)

// process is one of Beam's programs, started under the trial's fault.
type process struct {
	*rig.Process
	line string
	// log has all that it has printed.
	log string
}

func (p *process) output() string {
	data, _ := os.ReadFile(p.log) // It was made before the program started.
	return string(data)
}

func (p *process) ended() bool {
	select {
	case <-p.Ended:
		return true
	default:
		return false
	}
}

func (p *process) signal(signal syscall.Signal) {
	if !p.ended() {
		_ = syscall.Kill(p.PID, signal) // It may just have ended.
	}
}

// streamPrefix starts the names of the files that stand for the programs' input and output.
const streamPrefix = "stream"

func (m *machine) scratch(content string) *os.File {
	file, err := os.CreateTemp("", streamPrefix)
	m.must(err)
	_, err = file.WriteAt([]byte(content), 0)
	m.must(err)
	return file
}

// launch starts a line of words in the project. Its first is a program of the machine's version, or a whole path.
func (m *machine) launch(line string, connect func(cmd *exec.Cmd, log *os.File)) *process {
	argv := strings.Fields(line)
	if !filepath.IsAbs(argv[0]) {
		argv[0] = filepath.Join(builds, m.version, argv[0])
	}
	log := m.scratch("")
	defer log.Close()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = project, log, log
	connect(cmd, log)
	var before func(bool) bool
	if step := m.beforeStep; step != nil {
		before = func(bool) bool { return step() }
	}
	p := &process{Process: rig.Trace(m.t, cmd, before), line: line, log: log.Name()}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.processes = append(m.processes, p)
	return p
}

func (m *machine) start(line, input string) *process {
	stdin := m.scratch(input)
	defer stdin.Close()
	return m.launch(line, func(cmd *exec.Cmd, _ *os.File) { cmd.Stdin = stdin })
}

// finish waits for a program, and reports whether it succeeded.
func (m *machine) finish(p *process) (output string, ok bool) {
	select {
	case <-p.Ended:
	case <-time.After(time.Minute):
		m.broke(explains, "`%s` hangs", p.line)
		p.signal(syscall.SIGKILL)
	}
	return p.output(), p.Wait() == 0
}

func (m *machine) feed(line, input string) (output string, ok bool) {
	output, ok = m.finish(m.start(line, input))
	return output, ok
}

// does runs beam, and reports whether it succeeded. shows returns what it printed.
func (m *machine) does(args string) bool { return second(m.feed("beam "+args, "")) }

func (m *machine) shows(args string) string { return first(m.feed("beam "+args, "")) }

func first(output string, _ bool) string { return output }

func second(_ string, ok bool) bool { return ok }

// need ends the test if a part could not be prepared.
func (m *machine) need(ok bool) {
	m.t.Helper()
	if !ok {
		m.t.Fatalf("%s failed:\n%s", m.name, m.transcript(0))
	}
}

// transcript returns what the trial's programs printed, from the nth on.
func (m *machine) transcript(n int) string {
	var all strings.Builder
	for _, p := range m.processes[n:] {
		all.WriteString(p.output())
	}
	return all.String()
}

// atTerminal runs a line as a person who says yes, and types back any code.
func (m *machine) atTerminal(line string) bool {
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	m.must(err)
	defer keyboard.Close()
	m.must(unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	m.must(err)
	terminal, err := os.OpenFile("/dev/pts/"+strconv.Itoa(number), os.O_RDWR|unix.O_NOCTTY, 0)
	m.must(err)
	m.must(unix.IoctlSetWinsize(int(terminal.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 50, Col: 1000}))
	p := m.launch(line, func(cmd *exec.Cmd, _ *os.File) {
		cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = terminal, terminal, terminal, &syscall.SysProcAttr{Setctty: true}
	})
	m.must(terminal.Close())
	var screen strings.Builder
	words := bufio.NewScanner(io.TeeReader(keyboard, &screen))
	words.Split(bufio.ScanWords)
	for last := ""; words.Scan(); last = words.Text() {
		if words.Text() == "[y/N]" {
			fmt.Fprintln(keyboard, "y")
		} else if last == "Type" {
			fmt.Fprintln(keyboard, words.Text())
		}
	}
	write(m.t, p.log, screen.String())
	return second(m.finish(p))
}

// await reports whether a condition came true while a server ran. Once a fault has struck, it may never.
func (m *machine) await(server *process, condition func() bool) bool {
	for deadline, struck := time.Now().Add(time.Minute), false; time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if ended := server.ended(); condition() {
			return true
		} else if ended {
			return false
		}
		if !struck && m.isStruck() {
			deadline, struck = time.Now().Add(5*time.Second), true
		}
	}
	return false
}

// stop asks a server to end, and reports whether it did so cleanly.
func (m *machine) stop(server *process) bool {
	server.signal(syscall.SIGTERM)
	return second(m.finish(server))
}

func serviceRuns() bool {
	_, err := client.Dial(stateDir)
	return err == nil
}

func (m *machine) startService() (service *process, ok bool) {
	service = m.start("beam service run", "")
	return service, m.await(service, serviceRuns) || serviceRuns()
}

// stopAll ends what the trial has left running, and checks that no program crashed.
func (m *machine) stopAll() {
	if serviceRuns() {
		m.does("service stop")
	}
	for _, p := range m.processes {
		p.signal(syscall.SIGKILL)
		if p.Wait(); stackTrace.MatchString(p.output()) {
			m.broke(explains, "`%s` crashed: %s", p.line, p.output())
		}
		m.must(os.Remove(p.log))
	}
	m.processes = nil
}

// hook tells the hook of an event of a shell command, which is only judged. An empty reply lets it run.
func (m *machine) hook(agent, event, command string) (reply string, ok bool) {
	payload, err := json.Marshal(map[string]any{"session_id": "stress", "cwd": project, "hook_event_name": event, "tool_name": "Bash",
		"tool_input": map[string]string{"command": command}, "tool_use_id": command})
	m.must(err)
	return m.feed("beam-hook "+agent+" --home "+stateDir, string(payload))
}

// passes reports whether the hook lets a command run, and has nothing to say.
func (m *machine) passes(command string) bool {
	reply, ok := m.hook("claude", "PreToolUse", command)
	return ok && reply == ""
}

func (m *machine) stops(command string) bool {
	reply, _ := m.hook("claude", "PreToolUse", command)
	return strings.Contains(reply, `"deny"`) || strings.Contains(reply, `"ask"`)
}

// agentRuns really runs a command on the sandbox's files, if the hook lets it, between the two events of an agent.
func (m *machine) agentRuns(command string) (ran bool) {
	m.turn.RLock()
	reply, ok := m.hook("claude", "PreToolUse", command)
	if m.turn.RUnlock(); !ok || strings.Contains(reply, "permissionDecision") {
		return false
	}
	m.turn.Lock()
	m.meanwhile(func() { run(m.t, "sh", "-c", "cd "+project+" && "+command) })
	m.turn.Unlock()
	m.hook("claude", "PostToolUse", command)
	return true
}
