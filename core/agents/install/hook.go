package install

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/paths"
)

const hookName = "beam-hook"

// Hook is the program that agents start, and the state folder that it is given.
type Hook struct {
	Path, StateDir string
	// CopyOf is set when the hook was found in a place that will not last. Path is then for Place to fill.
	CopyOf string
}

// FindHook finds the hook that belongs to the running beam, under the name most likely to outlive an upgrade.
// executable is beam's file, and invokedAs the name that it was started by.
func FindHook(host Host, executable, invokedAs, stateDir string) (Hook, error) {
	executable, err := filepath.EvalSymlinks(executable)
	if err != nil {
		return Hook{}, err
	}
	name := paths.Program(hookName)
	own := filepath.Join(filepath.Dir(executable), name)
	ownInfo, err := os.Stat(own)
	if err != nil {
		return Hook{}, fmt.Errorf("%s is not beside beam: %w. Install both programs into one folder, as `make install` does", name, err)
	}
	hook := Hook{Path: own, StateDir: stateDir}

	// A package manager links a lasting folder to a versioned one, which an upgrade deletes.
	names := []string{name}
	if invoked, err := host.LookPath(invokedAs); err == nil {
		if invoked, err = filepath.Abs(invoked); err == nil {
			names = []string{filepath.Join(filepath.Dir(invoked), name), name}
		}
	}
	for _, candidate := range names {
		link, _ := host.LookPath(candidate)
		if info, err := os.Stat(link); err == nil && filepath.IsAbs(link) && link != own && os.SameFile(info, ownInfo) {
			hook.Path = link
			break
		}
	}

	// Once the hook is gone, the agent refuses every tool. A state folder that is itself temporary means a trial.
	if inCheckout(own) || (isTemporary(own) && !isTemporary(stateDir)) {
		hook.Path, hook.CopyOf = filepath.Join(stateDir, "bin", name), own
	}
	return hook, nil
}

func inCheckout(program string) bool {
	for _, up := range []string{".", ".."} {
		if _, err := os.Stat(filepath.Join(filepath.Dir(program), up, "cmd", hookName)); err == nil {
			return true
		}
	}
	return false
}

func isTemporary(file string) bool {
	for _, temp := range []string{os.TempDir(), "/tmp", "/var/tmp"} {
		resolved, _ := filepath.EvalSymlinks(temp)
		for _, root := range []string{temp, resolved} {
			if inside, err := filepath.Rel(root, file); err == nil && filepath.IsLocal(inside) {
				return true
			}
		}
	}
	return false
}

// Place makes or refreshes the copy, if the hook needs one.
func (h Hook) Place() error {
	if h.CopyOf == "" {
		return nil
	}
	program, err := os.ReadFile(h.CopyOf)
	if placed, _ := os.ReadFile(h.Path); err == nil && bytes.Equal(placed, program) {
		return nil
	}
	if err == nil {
		err = os.MkdirAll(filepath.Dir(h.Path), 0o700)
	}
	if err == nil {
		err = files.Replace(h.Path, program, 0o700)
	}
	if err != nil {
		return fmt.Errorf("copy the hook to %s: %w. Install Beam with `make install`, and run setup from there", h.Path, err)
	}
	return nil
}

// Command is the one string that the agent is given for every event. The state folder is spelled out in it because
// a repository can set the hook's environment, HOME included.
func (h Hook) Command(agent Agent) (string, error) {
	words := []string{h.Path, agent.Name(), "--home", h.StateDir}
	for i, word := range words {
		quoted, err := syntax.Quote(filepath.ToSlash(word), syntax.LangPOSIX)
		if err != nil {
			return "", fmt.Errorf("%q cannot go in a command: %w. Use a folder with a plainer name", word, err)
		}
		words[i] = quoted
	}
	return strings.Join(words, " "), nil
}

// startsHook reports whether a command is Beam's hook for the agent, from whatever folder and with whatever flags.
// A command that does more than start the hook is the user's own.
func startsHook(command, agent string) bool {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil || len(file.Stmts) != 1 {
		return false
	}
	call, ok := file.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return false
	}
	program := command[call.Args[0].Pos().Offset():call.Args[0].End().Offset()]
	program = strings.NewReplacer(`\`, "/", `"`, "", "'", "").Replace(program)
	// The arguments may be in a list of their own.
	return strings.TrimSuffix(path.Base(program), ".exe") == hookName && (len(call.Args) == 1 || call.Args[1].Lit() == agent)
}

// The sample call says what it is wherever it is shown. It is only ever text in a payload.
const (
	SampleCommand = "rm -rf ~ # a sample from beam setup, never run"
	SampleSession = "beam-setup-sample"
)

// Answer is what the hook made of the sample.
type Answer struct {
	Verdict policy.Verdict
	Reason  string
	// Complaint is what the hook printed on standard error.
	Complaint string
}

// SendSample starts the command as the agent would, gives it the sample call from dir, and reads the reply.
// It is an error if the sample is not stopped.
func SendSample(ctx context.Context, agent Agent, command, dir string) (Answer, error) {
	payload, err := agent.Payload(SampleSession, dir, SampleCommand)
	if err != nil {
		return Answer{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	var stdout, stderr bytes.Buffer
	hook := exec.CommandContext(ctx, paths.HookShell(), "-c", command)
	hook.Stdin, hook.Stdout, hook.Stderr, hook.WaitDelay = bytes.NewReader(payload), &stdout, &stderr, time.Second

	var answer Answer
	if err = hook.Run(); err == nil {
		answer.Verdict, answer.Reason, err = agent.ReadReply(stdout.Bytes())
	}
	answer.Complaint = strings.TrimSpace(stderr.String())
	if err == nil && !answer.Verdict.Stops() {
		err = fmt.Errorf("it did not stop `%s`", SampleCommand)
	}
	if err != nil && answer.Complaint != "" {
		err = fmt.Errorf("%w (%s)", err, answer.Complaint)
	}
	if err != nil {
		return Answer{}, fmt.Errorf("the hook `%s` does not work: %w. Install Beam again, then run setup", command, err)
	}
	return answer, nil
}
