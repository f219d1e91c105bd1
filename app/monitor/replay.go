package monitor

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/beamguard/beam/core/finding"
	engine "github.com/beamguard/beam/core/monitor"
	"github.com/beamguard/beam/core/monitor/follow"
	"github.com/beamguard/beam/core/monitor/pause"
	"github.com/beamguard/beam/mdm"
)

func (c *Config) engine(report func(finding.Finding, bool), ask func(pause.Request), notice func(source, text string)) (*engine.Monitor, error) {
	return engine.New(engine.Config{
		Level: c.text(mdm.MonitorLevel), Stack: c.Stack, TrustedProxies: c.proxies, Allow: c.Pauses.Allow,
		TokensPerUserHour: c.Value(mdm.MonitorTokens).Int(), Redact: c.Detector().Redact, Report: report, Pause: ask, Notice: notice,
	})
}

// Replayed is what old logs held.
type Replayed struct {
	Lines, Requests int64
	// Findings have their final counts, and are in the order in which they began.
	Findings []finding.Finding
	// WouldPause lists the senders that were caught. None is paused.
	WouldPause []string
}

// Replay reads old logs at full speed, by their own times. It stores and sends nothing. The path "-" is stdin.
func Replay(c *Config, paths []string, stdin io.Reader, notice func(source, text string)) (r Replayed, err error) {
	caught := map[string]bool{}
	// Each log is judged alone: rotated logs are listed newest first, and time that runs backwards looks like a burst.
	for _, path := range paths {
		found := map[string]finding.Finding{}
		m, err := c.engine(func(f finding.Finding, _ bool) { found[f.ID] = f }, func(p pause.Request) { caught[p.Target] = true }, notice)
		if err != nil {
			return r, err
		}
		if err := readLog(path, stdin, func(raw []byte) { m.Line(path, raw, time.Time{}) }); err != nil {
			return Replayed{}, fmt.Errorf("replay %s: %w", path, err)
		}
		m.Flush(time.Time{})
		r.Lines, r.Requests = r.Lines+m.Stats().Lines, r.Requests+m.Stats().Requests
		r.Findings = slices.AppendSeq(r.Findings, maps.Values(found))
	}
	r.WouldPause = slices.Sorted(maps.Keys(caught))
	slices.SortFunc(r.Findings, func(a, b finding.Finding) int {
		return cmp.Or(a.First.Compare(b.First), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Sender, b.Sender))
	})
	return r, nil
}

func readLog(path string, stdin io.Reader, line func([]byte)) error {
	if path == "-" {
		return follow.Read(stdin, line)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return follow.Read(file, line)
}
