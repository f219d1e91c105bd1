//go:build bench

package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/beamguard/beam/core/guard/guardtest"
)

func TestBeamRun(t *testing.T) {
	f := guardtest.New(t)
	b := newBench(t, f.Home)
	for _, name := range strings.Fields(".bashrc .profile .gitconfig .ssh/config .ssh/known_hosts .ssh/id_ed25519.pub .cache/x .npm/x " +
		".cargo/credentials.toml .nvm/x .claude.json .codex/config.toml") {
		f.Home.Write(name, "\n")
	}
	beam := strings.TrimSuffix(b.hook, "-hook")
	b.once(job{argv: []string{beam, "agent", "install", "claude"}})
	confined := func(argv ...string) job {
		return job{argv: append([]string{beam, "run", "--agent", "claude", "--"}, argv...), dir: f.Project.Root}
	}
	added := func(j, baseline job, runs int) time.Duration {
		var more []time.Duration
		for range runs {
			more = append(more, b.once(j)-b.once(baseline))
		}
		return median(more)
	}

	const target = 20 * time.Millisecond
	start := added(confined(b.empty.argv...), b.empty, 101)
	fmt.Printf("%-44s %7.2f ms more (target %v)\n", "beam run, from start to end", start.Seconds()*1000, target)
	if start > target {
		t.Errorf("beam run adds %v, which is over the target of %v", start, target)
	}

	const calls = 200
	call := b.shell(f.Project, "ls -la", false)
	loop := []string{"sh", "-c", fmt.Sprintf(`for i in $(seq %d); do printf %%s "$0" | "$@" 2>&1; done | grep . && exit 1; exit 0`, calls), string(call.stdin)}
	loop = append(loop, call.argv...)
	each := (added(confined(loop...), job{argv: loop, dir: f.Project.Root}, 5) - start) / calls
	fmt.Printf("%-44s %7.2f ms more\n", "a hook under beam run", each.Seconds()*1000)
}
