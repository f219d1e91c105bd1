// Package run is `beam run`. It has three processes:
//
//   - the parent, which makes the boundary and is in no sandbox. From inside it takes only how the command ended;
//   - the command, in its sandbox;
//   - the keeper, which answers the command's hooks. It is in a second sandbox, the same but for Beam's state.
package run

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/core/agents/install"
	"github.com/beamguard/beam/core/boundary"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/mdm"
	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/managed"
	"github.com/beamguard/beam/platform/paths"
	"github.com/beamguard/beam/platform/process"
	"github.com/beamguard/beam/platform/sandbox"
	"github.com/beamguard/beam/platform/sandbox/door"
)

// KeeperCommand is the hidden command of beam's that calls Keep.
const KeeperCommand = "run-keeper"

// Session is one command to be confined.
type Session struct {
	Host     install.Host
	StateDir string
	Project  string
	Settings settings.Settings
	// Agents are those whose state the command may use.
	Agents []*install.Agent
	// Hooks are the programs that those agents start as their hooks.
	Hooks []string
	// Program is the command's file, and Args begins with its name. To explain a boundary they may be empty.
	Program string
	Args    []string
}

// AgentOf returns the agent that a command line starts, if it is plain to see.
func AgentOf(args []string) (*install.Agent, bool) {
	return install.Behind([]process.Process{{Args: args}})
}

// RegisteredHook returns the hook that an agent will start, if it has one.
func RegisteredHook(host install.Host, agent *install.Agent) (install.Hook, bool) {
	if hook, ok := agent.Site(host).SystemHook(host); ok {
		return hook, true
	}
	return agent.Site(host).Registered(host)
}

// Explain returns the boundary that the command would have.
func (s Session) Explain() (boundary.Boundary, error) {
	hook, err := ownHook()
	if err != nil {
		return boundary.Boundary{}, err
	}
	return s.boundary(hook, "a new folder")
}

// ownHook returns the hook that came with the running program.
func ownHook() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("find beam's own file: %w", err)
	}
	hook := filepath.Join(filepath.Dir(self), paths.Program("beam-hook"))
	if _, err := os.Stat(hook); err != nil {
		return "", fmt.Errorf("beam-hook is not beside beam: %w. Install both programs into one folder, as `make install` does", err)
	}
	return hook, nil
}

func (s Session) boundary(hook, temp string) (boundary.Boundary, error) {
	in := boundary.Input{
		Home: s.Host.Home, StateDir: s.StateDir, Dir: files.RealPath(s.Host.Dir), Project: s.Project, Env: os.Environ(),
		Program: s.Program, Beam: append([]string{hook}, s.Hooks...), Policy: s.Settings.Gate().Policy, Sockets: sandbox.Sockets(),
		Readable: s.Settings.Value(mdm.RunReadable).List(), Writable: s.Settings.Value(mdm.RunWritable).List(),
		Variables: s.Settings.Value(mdm.RunVariables).List(),
	}
	if sandbox.Mounts {
		in.Temp = temp
	}
	if lasting, err := paths.Executable(); err == nil {
		in.Beam = append(in.Beam, lasting)
	}
	describe := func(agent *install.Agent) boundary.Agent {
		site := agent.Site(s.Host)
		return boundary.Agent{Name: agent.Name, Dir: site.Dir, HookFiles: site.Files()}
	}
	for _, agent := range s.Agents {
		in.Agents = append(in.Agents, describe(agent))
	}
	for _, agent := range install.Agents() {
		if !slices.Contains(s.Agents, agent) {
			in.Others = append(in.Others, describe(agent))
		}
	}
	return boundary.New(in)
}

// Run runs the command in its sandbox, and answers its hooks until it ends.
func (s Session) Run(ctx context.Context) (sandbox.Result, error) {
	hook, err := ownHook()
	if err = errors.Join(err, checkManaged(), os.MkdirAll(s.StateDir, 0o700)); err != nil {
		return sandbox.Result{}, err
	}
	// Not TMPDIR, which may be in a folder that the command can write.
	scratch, err := os.MkdirTemp("/tmp", "beam-run-")
	if err != nil {
		return sandbox.Result{}, err
	}
	scratch = files.RealPath(scratch)
	temp := filepath.Join(scratch, "tmp")
	defer tidy(scratch, temp)
	b, err := s.boundary(hook, temp)
	if err != nil {
		return sandbox.Result{}, err
	}
	way := door.New(files.RealPath(s.StateDir), scratch)
	listener, err := listen(way.Outside)
	if err != nil {
		return sandbox.Result{}, err
	}
	defer listener.Close()
	if err := os.Mkdir(temp, 0o700); err != nil {
		return sandbox.Result{}, err
	}

	keeper := func() sandbox.Plan {
		plan := b.ForKeeper(s.StateDir)
		if sandbox.Mounts {
			delete(plan.Rules, way.Inside)
			// Any folder will do for door.InNamespace.
			plan.Rules[filepath.Dir(way.Inside)] = sandbox.Rule{Access: sandbox.Read, Dir: true, Source: temp}
		}
		return plan
	}
	if sandbox.Mounts {
		b.Plan.Rules[way.Inside] = sandbox.Rule{Access: sandbox.Read, Sockets: true, Source: way.Outside}
	} else {
		b.Plan.Rules[filepath.Dir(way.Inside)] = sandbox.Rule{Access: sandbox.Read, Dir: true}
		b.Plan.Rules[way.Inside] = sandbox.Rule{Access: sandbox.Read, Sockets: true}
	}
	ctx, dismiss := context.WithCancel(ctx)
	defer dismiss()
	kept := make(chan error, 1)
	go func() {
		kept <- sandbox.Attend(ctx, listener, keeper, []string{KeeperCommand, "--home", s.StateDir}, keeperEnvironment())
	}()

	if len(b.Withheld) > 0 {
		fmt.Fprintf(os.Stderr, "beam: these variables hold secrets and are not passed on: %s. The setting %s names any that the command needs.\n",
			plain.Line(strings.Join(b.Withheld, ", ")), mdm.RunVariables)
	}
	command := sandbox.Command{Supervisor: hook, Path: s.Program, Args: ownProcess(s.Args), Env: b.Env, Dir: files.RealPath(s.Host.Dir)}
	result, err := sandbox.Run(b.Plan, command)
	dismiss()
	if failure := <-kept; failure != nil {
		result.Notes = append(result.Notes, "Some calls were held back, as the process that judges them failed: "+failure.Error())
	}
	return result, err
}

// ownProcess has Codex work in its own process. It would otherwise start a server that all its sessions share, those
// outside the sandbox too.
func ownProcess(args []string) []string {
	if filepath.Base(args[0]) == "codex" {
		return slices.Insert(slices.Clone(args), 1, "-c", "features.daemon_auto_start=false")
	}
	return args
}

// checkManaged does for the keeper what it cannot, as it sees no file's owner.
func checkManaged() error {
	folder := managed.SystemFolder()
	for _, file := range []mdm.File{mdm.SettingsFile, mdm.PolicyFile} {
		if _, err := folder.Read(file.Name(), 16<<20); folder.Err != nil || err != nil && !files.Missing(err) {
			return fmt.Errorf("nothing was started, as the managed settings may bear on the boundary and cannot be used: %w. Ask your administrator", errors.Join(err, folder.Err))
		}
	}
	return nil
}

func listen(address string) (*net.UnixListener, error) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(address), 0o700), os.RemoveAll(address)); err != nil {
		return nil, err
	}
	return net.ListenUnix("unix", &net.UnixAddr{Name: address, Net: "unix"})
}

// keeperEnvironment leaves out PATH, which may name folders that the command can write.
func keeperEnvironment() []string {
	return append(slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains([]string{"HOME", "TZ", "LANG"}, name)
	}), "PATH=/usr/bin:/bin")
}

// tidy removes the session's folder. Files that the command left in its /tmp stay, as they would in the machine's.
func tidy(scratch, temp string) {
	entries, _ := os.ReadDir(scratch)
	for _, entry := range entries {
		if !entry.IsDir() {
			_ = os.Remove(filepath.Join(scratch, entry.Name()))
		}
	}
	used := false
	_ = filepath.WalkDir(temp, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err != nil || info.Size() > 0 {
				used = true
				return fs.SkipAll
			}
		}
		return nil
	})
	if !used {
		_ = os.RemoveAll(scratch)
	}
}
