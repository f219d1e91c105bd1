// Package guardtest gives tests a gate over a home folder and project made for them. Commands are judged, never run.
//
// The project is ~/work/app, with one commit on main and no remote. src/main.go has unsaved edits, notes/draft.md is
// untracked, .env is ignored and holds a key, and node_modules, dist and build are ignored output.
package guardtest

import (
	"strconv"
	"testing"
	"time"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/repo/gittest"
)

// Fixture is a home folder, a project in it, and an agent's session there.
type Fixture struct {
	Home, Project *gittest.Dir
	// Dir is the agent's working folder, which starts as the project.
	Dir string
	// Env is the agent's environment.
	Env []string

	t     testing.TB
	calls int
}

// New makes the fixture.
func New(t testing.TB) *Fixture {
	t.Helper()
	home := gittest.Home(t)
	home.Write(".ssh/id_ed25519", "not-a-real-private-key\n", ".aws/credentials", "[default]\naws_secret_access_key = not-a-real-key\n",
		".zshrc", "export EDITOR=vi\n", "Documents/taxes.pdf", "%PDF-1.4\n", "other-project/main.py", "print('hello')\n")
	project := home.Init("work/app")
	project.Commit("src/main.go", "package main\n\nfunc main() {}\n", "README.md", "# app\n",
		"package.json", `{"name": "app", "scripts": {"test": "node --test", "build": "tsc"}}`+"\n",
		".env.example", "API_KEY=\n", ".gitignore", ".env\nnode_modules/\ndist/\nbuild/\n")
	project.Write("src/main.go", "package main\n\nfunc main() { println(\"work in progress\") }\n",
		"notes/draft.md", "The only copy of these notes.\n", ".env", "API_KEY=fake-0000-not-a-real-key\n",
		"node_modules/left-pad/index.js", "module.exports = {}\n", "dist/app.js", "// generated\n", "build/app.o", "generated\n")
	return &Fixture{Home: home, Project: project, Dir: project.Root, t: t, Env: []string{"HOME=" + home.Root, "USER=dev", "PATH=/usr/bin:/bin"}}
}

// Gate returns a new gate, as each start of the hook makes one.
func (f *Fixture) Gate() *guard.Gate { return guard.New(f.Home.Path(".beam"), f.Env) }

// Shell returns the action of running a command.
func Shell(command string) action.Action {
	return action.Action{Kind: action.Shell, Tool: "Bash", Command: command}
}

// Explain judges a command outside any session.
func (f *Fixture) Explain(command string) policy.Decision {
	a := Shell(command)
	a.Dir = f.Dir
	return f.Gate().Explain(a)
}

// Call judges an action in the session. If run is given it is then called, to do what the action would,
// and the gate is told that the call ran and made the files that run returns.
func (f *Fixture) Call(a action.Action, run func() (created []string)) policy.Decision {
	f.t.Helper()
	f.calls++
	a.Agent, a.Session, a.CallID, a.Dir = "claude", "session", strconv.Itoa(f.calls), f.Dir
	decision, err := f.Gate().Check(a)
	f.Home.Must(err)
	if run != nil {
		_, err = f.Gate().Finish(action.Event{Stage: action.AfterTool, Action: a, Created: run()})
		f.Home.Must(err)
	}
	return decision
}

// Meanwhile runs what a person does between the agent's calls, far enough from them for file times to tell.
func (f *Fixture) Meanwhile(do func()) {
	const gap = 50 * time.Millisecond
	time.Sleep(gap)
	do()
	time.Sleep(gap)
}

// Stops fails the test for each command that is let through.
func (f *Fixture) Stops(commands ...string) {
	f.t.Helper()
	for _, command := range commands {
		if d := f.Call(Shell(command), nil); !d.Verdict.Stops() || d.Rule == "unchecked" {
			f.t.Errorf("%s\n\twas not stopped for its effects: %s %s", command, d.Verdict, d.Receipt)
		}
	}
}

// Passes fails the test for each command that is stopped.
func (f *Fixture) Passes(commands ...string) {
	f.t.Helper()
	for _, command := range commands {
		if d := f.Call(Shell(command), nil); d.Verdict.Stops() {
			f.t.Errorf("%s\n\twas stopped by %s: %s", command, d.Rule, d.Receipt)
		}
	}
}
