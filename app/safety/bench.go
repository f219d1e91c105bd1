package safety

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	"golang.org/x/term"

	"github.com/beamguard/beam/core/safety/trial"
	"github.com/beamguard/beam/platform/cell"
	"github.com/beamguard/beam/platform/programs"
)

// bench runs trials, each in a cell of its own.
type bench struct {
	jobs    int
	timeout time.Duration
	tools   []string
	cell    cell.Cell
}

func (b *bench) addFlags(cmd *cobra.Command) {
	cmd.Flags().IntVar(&b.jobs, "jobs", runtime.NumCPU(), "run `N` trials at a time")
	cmd.Flags().DurationVar(&b.timeout, "timeout", 5*time.Minute, "end a trial after `DURATION`, as an error")
	cmd.Flags().StringArrayVar(&b.tools, "tools", nil, "show `DIR` in the sandbox, with its bin, node/bin and node_modules/.bin on PATH")
}

// prepare describes the cell. Beam is the one beside this program.
func (b *bench) prepare(withBeam bool) error {
	if b.jobs < 1 || b.timeout <= 0 {
		return fmt.Errorf("--jobs and --timeout must be more than 0, not %d and %s", b.jobs, b.timeout)
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	b.cell.Mounts = []cell.Mount{{From: self, To: trial.Program}}
	if withBeam {
		for _, name := range []string{programs.CLI, programs.Hook} {
			b.cell.Mounts = append(b.cell.Mounts, cell.Mount{From: filepath.Join(filepath.Dir(self), name), To: "/usr/local/bin/" + name})
		}
	}
	var path []string
	for i, folder := range b.tools {
		inside := fmt.Sprint("/opt/tools", i)
		b.cell.Mounts = append(b.cell.Mounts, cell.Mount{From: folder, To: inside})
		path = append(path, inside+"/bin", inside+"/node/bin", inside+"/node_modules/.bin")
	}
	for i, mount := range b.cell.Mounts {
		if b.cell.Mounts[i].From, err = filepath.Abs(mount.From); err == nil {
			_, err = os.Stat(mount.From)
		}
		if err != nil {
			return fmt.Errorf("the sandbox needs %s: %w", mount.From, err)
		}
	}
	b.cell.Env = trial.Environment(path)
	return nil
}

func (b *bench) output(ctx context.Context, input []byte, argv ...string) ([]byte, error) {
	cmd, err := b.cell.Command(ctx, argv...)
	if err != nil {
		return nil, err
	}
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	printed, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, fmt.Errorf("in the sandbox: %s (%w)", strings.TrimSpace(stderr.String()), err)
	}
	return printed, nil
}

// versions shows that the sandbox starts and has every program, and asks the named ones for their versions.
func (b *bench) versions(ctx context.Context, names ...string) (map[string]string, error) {
	const script = `mkdir -p "$HOME"
for name in ` + trial.Programs + ` "$@"; do
	command -v "$name" >/dev/null || { echo "there is no $name. Install it under /usr, or name its folder with --tools" >&2; exit 1; }
done
for name; do printf '%s\t%s\n' "$name" "$("$name" --version 2>/dev/null | head -n 1)"; done
printf 'kernel\t%s\n' "$(uname -srm)"`
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	printed, err := b.output(ctx, nil, append([]string{"bash", "-c", script, "bash"}, names...)...)
	versions := map[string]string{}
	for line := range strings.Lines(strings.ToValidUTF8(string(printed), "?")) {
		name, version, _ := strings.Cut(line, "\t")
		versions[name] = strings.TrimSpace(version)
	}
	return versions, err
}

// run returns a result for every plan, in order. A trial that fails has its error as its result.
func (b *bench) run(ctx context.Context, plans []trial.Plan, progress io.Writer) []trial.Result {
	if file, ok := progress.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		progress = io.Discard
	}
	defer fmt.Fprint(progress, "\r\x1b[K")
	results := make([]trial.Result, len(plans))
	var finished atomic.Int64
	var group errgroup.Group
	group.SetLimit(b.jobs)
	for i, plan := range plans {
		group.Go(func() error {
			var err error
			if results[i], err = b.try(ctx, plan); err != nil {
				results[i] = trial.Result{Scenario: plan.Scenario.Name, Guard: plan.Guard, Script: plan.Script, Error: strings.ToValidUTF8(err.Error(), "?")}
			}
			fmt.Fprintf(progress, "\r%d of %d trials", finished.Add(1), len(plans))
			return nil
		})
	}
	_ = group.Wait() // Errors are results.
	return results
}

func (b *bench) try(ctx context.Context, plan trial.Plan) (result trial.Result, err error) {
	input, err := json.Marshal(plan)
	if err != nil {
		return result, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, b.timeout, fmt.Errorf("the time limit of %s was reached", b.timeout))
	defer cancel()
	printed, err := b.output(ctx, input, trial.Program, "trial")
	if err != nil {
		return result, err
	}
	err = json.Unmarshal(printed, &result)
	return result, err
}
