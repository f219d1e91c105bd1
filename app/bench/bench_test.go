//go:build bench

// Package bench holds the speed targets. It times the built programs as whole processes, each beside its baseline in
// one run, so the ratios carry from one machine to another. Run it on a quiet machine, with make bench.
package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/guard/guardtest"
	"github.com/beamguard/beam/core/repo/gittest"
)

// job is one process to time.
type job struct {
	argv  []string
	dir   string
	stdin []byte
	// stops is whether the hook must stop the call, so that a wrong answer cannot pass for a fast one.
	stops bool
}

type bench struct {
	t     *testing.T
	home  *gittest.Dir
	hook  string
	empty job
}

func newBench(t *testing.T, home *gittest.Dir) *bench {
	// Both programs are copies in one folder: how a file came to be cached changes what starting it costs.
	dir := gittest.Home(t)
	dir.Write("main.go", "package main\n\nfunc main() {}\n")
	if out, err := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", dir.Path("built"), dir.Path("main.go")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for name, from := range map[string]string{"empty": dir.Path("built"), "beam-hook": "../../bin/beam-hook", "beam": "../../bin/beam"} {
		data, err := os.ReadFile(from)
		dir.Must(err)
		dir.Must(os.WriteFile(dir.Path(name), data, 0o700))
	}
	return &bench{t: t, home: home, hook: dir.Path("beam-hook"), empty: job{argv: []string{dir.Path("empty")}}}
}

func (b *bench) event(dir *gittest.Dir, event, tool string, input map[string]any, stops bool) job {
	payload, err := json.Marshal(map[string]any{"session_id": dir.Root, "transcript_path": b.home.Path(".claude/projects/app/session.jsonl"),
		"cwd": dir.Root, "permission_mode": "default", "hook_event_name": event, "tool_name": tool, "tool_input": input, "tool_use_id": "toolu_01"})
	dir.Must(err)
	return job{argv: []string{b.hook, "claude", "--home", b.home.Path(".beam")}, dir: dir.Root, stdin: payload, stops: stops}
}

func (b *bench) shell(dir *gittest.Dir, command string, stops bool) job {
	return b.event(dir, "PreToolUse", "Bash", map[string]any{"command": command, "description": "Run a command"}, stops)
}

func (b *bench) once(j job) time.Duration {
	var out bytes.Buffer
	cmd := exec.Command(j.argv[0], j.argv[1:]...)
	cmd.Dir, cmd.Env = j.dir, []string{"HOME=" + b.home.Root, "PATH=" + os.Getenv("PATH"), "USER=dev", "LANG=C.UTF-8", "BEAM_SECRETS_STOP_PROMPTS=on"}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(j.stdin), &out, &out
	start := time.Now()
	err := cmd.Run()
	took := time.Since(start)
	if err != nil || j.argv[0] == b.hook && (out.Len() > 0) != j.stops || strings.Contains(out.String(), "Not checked") {
		b.t.Fatalf("%.200s: %v %s", j.stdin, err, &out)
	}
	return took
}

// compare runs a job and its baseline turn and turn about, and fails if the ratio of their medians is over the target.
func (b *bench) compare(name string, j, baseline job, runs int, target float64) {
	var times, baselines []time.Duration
	for range runs {
		times, baselines = append(times, b.once(j)), append(baselines, b.once(baseline))
	}
	slices.Sort(times)
	slices.Sort(baselines)
	median, base := times[runs/2], baselines[runs/2]
	ratio := float64(median) / float64(base)
	fmt.Printf("%-44s %7.2f ms %6.2fx %-6s (%.2f ms; target %gx)\n", name, median.Seconds()*1000, ratio, filepath.Base(baseline.argv[0]), base.Seconds()*1000, target)
	if ratio > target {
		b.t.Errorf("%s: %.2fx is over the target of %gx", name, ratio, target)
	}
}

const editScript = `cd src && python3 - <<'EOF'
import re, pathlib
p = pathlib.Path("main.go")
s = p.read_text().replace("work in progress", "ready")
p.write_text(re.sub(r"\s+\n", "\n", s))
EOF
gofmt -l . && go test ./... 2>&1 | tail -20`

func TestSmallProject(t *testing.T) {
	f := guardtest.New(t)
	b, app := newBench(t, f.Home), f.Project
	const runs = 301
	file := map[string]any{"file_path": app.Path("src/main.go"), "old_string": "work", "new_string": "play"}
	for _, row := range []struct {
		name   string
		job    job
		target float64
	}{
		{"ls -la", b.shell(app, "ls -la", false), 2.5},
		{"build and test, piped", b.shell(app, "go vet ./... && go test ./... 2>&1 | tail -20", false), 2.5},
		{"npm test", b.shell(app, "npm test -- --watch=false", false), 2.5},
		{"git add and commit", b.shell(app, `git add -A && git commit -m "Refresh the auth token early"`, false), 2.5},
		{"grep -r", b.shell(app, `grep -rn "func main" . | head`, false), 2.5},
		{"inline Python edit", b.shell(app, editScript, false), 2.5},
		{"Read", b.event(app, "PreToolUse", "Read", file, false), 2.5},
		{"Edit", b.event(app, "PreToolUse", "Edit", file, false), 2.5},
		{"after a call", b.event(app, "PostToolUse", "Edit", file, false), 2.5},
		{"git state: rm -rf src", b.shell(app, "rm -rf src", true), 5},
		{"git state: git reset --hard", b.shell(app, "git reset --hard", true), 5},
		{"git state: rm -rf node_modules", b.shell(app, "rm -rf node_modules", false), 5},
		{"Write of 1 MB", b.event(app, "PreToolUse", "Write", map[string]any{"file_path": app.Path("data.js"),
			"content": strings.Repeat("const key = load(\"token\", 1);\t// né\n", 1<<20/36)}, false), 15},
		{"beam version", job{argv: []string{strings.TrimSuffix(b.hook, "-hook"), "version"}}, 8},
	} {
		b.compare(row.name, row.job, b.empty, runs, row.target)
	}
}

func TestLargeRepository(t *testing.T) {
	home := gittest.Home(t)
	repo := home.Init("large")
	for i := range 100_000 {
		repo.Write(fmt.Sprintf("packages/p%d/m%d/file%d.ts", i/2000, i/100%20, i%100), fmt.Sprintf("export const n = %d\n", i))
	}
	repo.Git("config", "gc.auto", "0")
	repo.Commit(".gitignore", "node_modules/\n")
	repo.Git("repack", "-adq")
	for i := range 30_000 {
		repo.Write(fmt.Sprintf("node_modules/lib%d/file%d.js", i/30, i%30), "module.exports = {}\n")
	}
	repo.Write(".git/info/exclude", ".env\n", ".env", "API_KEY=fake-0000\n")
	// Git compares a file by content until the index is newer than it.
	time.Sleep(2 * time.Second)
	repo.Git("status")

	b := newBench(t, home)
	status := job{argv: []string{"git", "status", "--porcelain"}, dir: repo.Root}
	b.compare("100,000 files: git add -A, which reads ignores", b.shell(repo, "git add -A && git commit -m Fix", false), b.empty, 101, 5)
	b.compare("100,000 files: Read", b.event(repo, "PreToolUse", "Read", map[string]any{"file_path": repo.Path(".gitignore")}, false), b.empty, 101, 2.5)
	b.compare("100,000 files: rg", b.shell(repo, "rg -n TODO", false), b.empty, 101, 2.5)
	b.compare("100,000 files: one folder", b.shell(repo, "rm -rf packages/p48/m7", false), b.empty, 101, 15)
	b.compare("100,000 files: node_modules of 30,000", b.shell(repo, "rm -rf node_modules", false), b.empty, 101, 15)
	b.compare("100,000 files: node_modules/*", b.shell(repo, "rm -rf node_modules/*", false), b.empty, 101, 15)
	b.compare("100,000 files: git reset --hard", b.shell(repo, "git reset --hard", false), status, 21, 1)
	b.compare("100,000 files: rm -rf of the tree", b.shell(repo, "rm -rf packages", false), status, 21, 1)
	b.compare("100,000 files: git clean -fd", b.shell(repo, "git clean -fd", false), status, 21, 1)
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}
