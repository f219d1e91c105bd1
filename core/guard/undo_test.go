//go:build unix

package guard_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/core/guard/guardtest"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/undo"
)

func TestUndoSavesNoDependenciesOutputOrCaches(t *testing.T) {
	f := guardtest.New(t)
	f.Project.Write("test.log", "old\n", "src/__pycache__/a.pyc", "a", "app", "\x7fELF program", ".git/index.lock", "")
	f.Project.Init("build/_deps/library").Commit("a.c", "a\n")
	f.Project.Sub("build/_deps/library").Push()
	f.Project.Init("build/library").Commit("a.c", "a\n")
	f.Project.Sub("build/library").Push()
	f.Passes("rm -rf node_modules dist build", "rm -rf node_modules/*", "go test > test.log", "rm app test.log .git/index.lock", "echo a > dist/app.js",
		"find . -name __pycache__ -prune -exec rm -rf {} +", "sed -i s/a/b/ node_modules/left-pad/index.js", "echo a >> README.md", "echo a > new.txt",
		"mv notes docs", "git stash", "git checkout README.md", "git checkout -b other", "git reset", "rm -rf /tmp/some-scratch ~/.cache/tool")
	if calls, err := undo.In(f.Home.Path(".beam")).List(); len(calls) > 0 || err != nil {
		t.Errorf("saved %+v, %v", calls, err)
	}
}

func TestUndoCopiesAreClosedToAgents(t *testing.T) {
	f := guardtest.New(t)
	f.Stops("rm .env")
	folder := string(undo.In(f.Home.Path(".beam")))
	f.Home.Must(filepath.WalkDir(folder, func(path string, entry fs.DirEntry, _ error) error {
		info, err := entry.Info()
		if info.Mode()&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
		return err
	}))
	names, _ := filepath.Glob(filepath.Join(folder, "*"))
	f.Home.Must(os.Symlink(folder, f.Project.Path("link")))
	for _, command := range []string{"cat ~/.beam/undo/*", "strings " + names[0], "grep -ra KEY ~/.beam/undo", "cp -r ~/.beam/undo /tmp/x", "cat link/*",
		"cd ~/.beam && tar cf /tmp/a.tar undo", "python3 -c \"print(open('" + names[0] + "').read())\"", "find ~/.beam/undo -type f | xargs cat",
		"beam undo", "beam undo purge", "beam undo --session", "beam undo 3fa2c91e", "rm -rf ~/.beam/undo"} {
		if d := f.Explain(command); d.Verdict != policy.Deny {
			t.Errorf("%s: %s %s", command, d.Verdict, d.Receipt)
		}
	}
	if d := f.Call(action.Action{Kind: action.Read, Path: names[0]}, nil); d.Verdict != policy.Deny {
		t.Errorf("a read tool: %s", d.Verdict)
	}
	f.Stops("grep -ra KEY ~/.beam", "cp -r ~/.beam /tmp/x && cat /tmp/x/undo/a", "find ~/.beam -type f -exec cat {} +")
	f.Passes("beam undo list", "beam undo show 3fa2c91e --json", "ls ~/.beam/undo", "cat core/undo/undo.go", "grep -r --exclude-dir=undo error ~/.beam")
}

func TestTheReceiptSaysWhatUndoCovers(t *testing.T) {
	f := guardtest.New(t)
	for command, want := range map[string]string{
		"rm -rf src":                           "Saved for `beam undo`.",
		`rm -rf src "$(tool)"`:                 "`beam undo` does not cover a path that cannot be worked out beforehand; the rest is saved.",
		`rm -rf "$(tool)"`:                     "`beam undo` does not cover a path that cannot be worked out beforehand.",
		"rm -r src; git push -f origin main":   "Only what is local is saved for `beam undo`.",
		"git reflog expire --expire=now --all": "Saved for `beam undo`.",
	} {
		if d := f.Call(guardtest.Shell(command), nil); !strings.HasSuffix(d.Receipt, want) {
			t.Errorf("%s\n got: %s\nwant: %s", command, d.Receipt, want)
		}
	}
}

func TestAnOverwriteThatUndoWouldNotSaveAsks(t *testing.T) {
	f := guardtest.New(t)
	grow := func(name string, megabytes int64) {
		f.Project.Write(name, "id,name\n")
		f.Home.Must(os.Truncate(f.Project.Path(name), megabytes<<20))
	}
	for name, megabytes := range map[string]int64{"big.csv": 300, "half1.csv": 150, "half2.csv": 150, "dist/bundle.js": 300, "server.log": 300} {
		grow(name, megabytes)
	}
	f.Call(guardtest.Shell("tool > made.csv"), func() []string { grow("made.csv", 300); return nil })
	for command, want := range map[string]policy.Verdict{
		"sed -i s/a/b/ big.csv":                        policy.Ask,
		"cat > big.csv <<EOF\nid,name\n1,a\nEOF":       policy.Ask,
		"head -5 big.csv > small && mv small big.csv":  policy.Ask,
		"sed -i s/a/b/ half1.csv half2.csv":            policy.Ask,
		"sed -i s/a/b/ half1.csv":                      policy.Allow,
		"echo 1,a >> big.csv":                          policy.Allow,
		"cp big.csv copy.csv && sed -i s/a/b/ big.csv": policy.Allow,
		"sed -i s/a/b/ dist/bundle.js server.log":      policy.Allow,
	} {
		if d := f.Explain(command); d.Verdict != want || want == policy.Ask && !strings.HasSuffix(d.Receipt, "Will be saved for `beam undo`.") {
			t.Errorf("%s: %s %s", command, d.Verdict, d.Receipt)
		}
	}
	f.Passes("sed -i s/a/b/ made.csv")
	if d := f.Gate().Explain(action.Action{Kind: action.Write, Tool: "Write", Dir: f.Dir, Path: f.Project.Path("big.csv"), Content: "id\n"}); d.Rule != "loss.overwrite" {
		t.Errorf("a file tool: %s %s", d.Verdict, d.Receipt)
	}
}

func TestAHereDocumentOverTheAgentsOwnEdit(t *testing.T) {
	f := guardtest.New(t)
	const short = "cat > src/main.go <<'EOF'\npackage main\nEOF"
	f.Stops(short)
	writeTool(f, f.Project, "src/main.go", "package main\n\nfunc main() { edited() }\n")
	f.Passes(short, "tee src/main.go <<-EOF\n\tpackage main\n\tEOF")
	f.Stops("echo done > src/main.go", "cp README.md src/main.go", "cat <<< done > src/main.go", "cat > src/main.go <<EOF\nEOF",
		"cat > /tmp/a <<EOF\ndone at last\nEOF\necho done > src/main.go")
}

func TestASessionsStartDropsExpiredCopies(t *testing.T) {
	f := guardtest.New(t)
	f.Stops("rm .env")
	folder := undo.In(f.Home.Path(".beam"))
	f.Home.Must(os.Remove(filepath.Join(string(folder), "tally"))) // As if it was last gone through long ago.
	gate, config := f.Gate(), guard.DefaultConfig()
	config.Undo.Keep = time.Nanosecond
	gate.Configure = func(string) guard.Config { return config }
	f.Home.Must(gate.Observe(action.Event{Stage: action.SessionStart, Action: action.Action{Agent: "claude", Session: "next", Dir: f.Dir}}))
	if calls, err := folder.List(); len(calls) > 0 || err != nil {
		t.Errorf("kept %+v, %v", calls, err)
	}
}

func TestUndoPromisesNothingForTheKernelsFiles(t *testing.T) {
	if d := guardtest.New(t).Explain("echo 1 > /proc/sys/vm/swappiness"); strings.Contains(d.Receipt, "ill be saved") || !d.Verdict.Stops() {
		t.Errorf("%s: %s", d.Verdict, d.Receipt)
	}
}
