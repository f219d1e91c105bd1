//go:build e2e && unix

package e2e

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/app/service/client"
	"github.com/beamguard/beam/app/service/wire"
	"github.com/beamguard/beam/core/approval"
)

// serviceRig is a machine with Beam's programs and testdata/presenter. Its hooks only judge their calls.
type serviceRig struct {
	t *testing.T
	// bin is set on Linux only.
	bin                        string
	scratch, stateDir, project string
	// command prepares one of the programs, with the state folder as its last argument.
	command func(program string, args ...string) *exec.Cmd
}

func linuxRig(t *testing.T) *serviceRig {
	root := t.TempDir()
	// The socket's name is longer than the system takes.
	r := &serviceRig{t: t, scratch: root, bin: root + "/bin", stateDir: filepath.Join(root, strings.Repeat("long ", 30), ".beam"), project: root + "/app"}
	run(t, "make", "-C", "../..", "-o", "build", "install", "PREFIX="+root)
	run(t, "env", "CGO_ENABLED=0", "go", "build", "-trimpath", "-ldflags=-s -w", "-o", r.bin, "./testdata/presenter")
	r.command = func(program string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(r.patience(), filepath.Join(r.bin, program), append(args, "--home", r.stateDir)...)
		cmd.Dir, cmd.Env = root, []string{"HOME=" + root}
		return cmd
	}
	t.Cleanup(func() { r.beam("service", "stop") })
	return r
}

func wineRig(t *testing.T) (*serviceRig, *wine) {
	w := newWine(t)
	r := &serviceRig{t: t, scratch: t.TempDir(), stateDir: wineHome + `\.beam`, project: wineHome + `\app`}
	run(t, "env", "GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=0", "go", "build", "-o", w.hostPath(winePrograms), "./testdata/presenter")
	r.command = func(program string, args ...string) *exec.Cmd {
		return w.command(r.patience(), slices.Concat([]string{"wine", winePrograms + `\` + program + ".exe"}, args, []string{"--home", r.stateDir})...)
	}
	return r, w
}

// patience ends long before a request's own time is up, so a hook that hangs is killed and fails its test.
func (r *serviceRig) patience() context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), 90*time.Second)
	r.t.Cleanup(cancel)
	return ctx
}

func (r *serviceRig) beam(args ...string) string {
	r.t.Helper()
	return r.startBeam(args...)()
}

// startBeam returns the function that waits for the command to succeed, and gives what it printed. That goes to a file,
// as Wine hands a pipe on to the service.
func (r *serviceRig) startBeam(args ...string) (wait func() string) {
	r.t.Helper()
	printed, err := os.CreateTemp(r.scratch, "")
	check(r.t, err)
	defer printed.Close()
	cmd := r.command("beam", args...)
	cmd.Stdout, cmd.Stderr = printed, printed
	check(r.t, cmd.Start())
	return func() string {
		r.t.Helper()
		if err := cmd.Wait(); err != nil {
			r.t.Fatalf("beam %q: %v\n%s", args, err, read(r.t, printed.Name()))
		}
		return read(r.t, printed.Name())
	}
}

// status has no PID if there is no service.
func (r *serviceRig) status() (status client.Status) {
	r.t.Helper()
	printed, _ := r.command("beam", "service", "status", "--json").Output()
	check(r.t, json.Unmarshal(printed, &status))
	return status
}

// dropCall is the payload of a call that needs approval, in a session of its own. Codex has no prompt to fall back on.
func (r *serviceRig) dropCall(table string) string {
	return encode(object{"session_id": table, "cwd": r.project, "hook_event_name": "PreToolUse", "tool_name": "Bash",
		"tool_input": object{"command": "psql -h db.example.com -c 'DROP TABLE " + table + "'"}})
}

// startHook returns the function that waits for the hook's reply, which is empty if the call may run.
func (r *serviceRig) startHook(table string) (reply func() string) {
	var out, problems bytes.Buffer
	cmd := r.command("beam-hook", "codex")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(r.dropCall(table)), &out, &problems
	check(r.t, cmd.Start())
	return func() string {
		r.t.Helper()
		if err := cmd.Wait(); err != nil {
			r.t.Fatalf("the hook for %s: %v\n%s", table, err, &problems)
		}
		return out.String()
	}
}

type presenter struct {
	t       *testing.T
	cmd     *exec.Cmd
	answers io.WriteCloser
	next    func(any) error
}

func (r *serviceRig) startPresenter() *presenter {
	r.t.Helper()
	cmd := r.command("presenter", "--driven")
	answers, inErr := cmd.StdinPipe()
	shown, outErr := cmd.StdoutPipe()
	cmd.Stderr = os.Stderr
	check(r.t, errors.Join(inErr, outErr, cmd.Start()))
	p := &presenter{r.t, cmd, answers, wire.Receiver(shown)}
	r.t.Cleanup(p.kill)
	check(r.t, p.next(new([]approval.Pending)))
	return p
}

// showing waits until just so many requests are on show.
func (p *presenter) showing(count int) (live []approval.Pending) {
	p.t.Helper()
	for live = nil; live == nil || len(live) != count; {
		check(p.t, p.next(&live))
	}
	return live
}

func (p *presenter) answer(request approval.Pending, choice approval.Choice, note string) {
	reply := approval.Reply{Answer: approval.Answer{Choice: choice, Note: note}, Code: request.Code}
	check(p.t, wire.Send(p.answers, wire.Request{ID: request.ID, Reply: reply}))
}

func (p *presenter) kill() {
	_ = p.answers.Close()
	_ = p.cmd.Wait() // It was killed.
}
