//go:build unix

package cli_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/beamguard/beam/app/cli"
	"github.com/beamguard/beam/app/hook"
	"github.com/beamguard/beam/core/journal"
)

func TestMain(m *testing.M) {
	beam := func(streams cli.Streams) { os.Exit(cli.Main(context.Background(), "1.2.3", os.Args[1:], streams)) }
	testscript.Main(m, map[string]func(){
		"beam":      func() { beam(cli.SystemStreams()) },
		"beam-hook": func() { os.Exit(hook.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) },
		"beam-in-terminal": func() {
			beam(cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Interactive: true, Width: 72, Colour: os.Getenv("COLOUR") != ""})
		},
	})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			// PATH holds the programs above and the script's own, so that an agent on this machine is never found.
			programs, _, _ := strings.Cut(env.Getenv("PATH"), ":")
			home := filepath.Join(env.WorkDir, "home")
			env.Setenv("PATH", programs+":"+filepath.Join(env.WorkDir, "bin"))
			env.Setenv("BIN", programs)
			env.Setenv("HOME", home)
			env.Setenv("TZ", "UTC")
			env.Setenv("DAY", time.Now().UTC().AddDate(0, 0, -3).Format(time.DateOnly))
			env.Setenv("HEADING", time.Now().UTC().AddDate(0, 0, -3).Format("Mon 2 Jan 2006"))
			return os.MkdirAll(home, 0o700)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "record": record, "await": await, "mode": mode},
	})
}

// exits CODE PROGRAM ARG... runs a program that must end with that code. After an error it must have printed no data.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
	if args[0] == "1" && ts.ReadFile("stdout") != "" {
		ts.Fatalf("an error came with standard output")
	}
}

// record FILE appends the entries in a file to the journal.
func record(ts *testscript.TestScript, _ bool, args []string) {
	for line := range strings.Lines(os.Expand(ts.ReadFile(args[0]), ts.Getenv)) {
		var entry journal.Entry
		ts.Check(json.Unmarshal([]byte(line), &entry))
		ts.Check(journal.Append(filepath.Join(ts.Getenv("HOME"), ".beam"), entry))
	}
}

// await FILE TEXT waits for a program in the background to write the text.
func await(ts *testscript.TestScript, _ bool, args []string) {
	for range 3000 {
		if data, _ := os.ReadFile(ts.MkAbs(args[0])); strings.Contains(string(data), args[1]) {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	ts.Fatalf("%q never came", args[1])
}

// mode FILE MODE checks a file's type and permissions.
func mode(ts *testscript.TestScript, _ bool, args []string) {
	info, err := os.Lstat(ts.MkAbs(args[0]))
	ts.Check(err)
	if !strings.HasPrefix(info.Mode().String(), args[1]) {
		ts.Fatalf("the mode is %v", info.Mode())
	}
}
