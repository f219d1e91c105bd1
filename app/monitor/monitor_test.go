package monitor

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/beamguard/beam/core/llm"
	"github.com/beamguard/beam/core/monitor/pause"
	"github.com/beamguard/beam/mdm"
)

// flood gives a throttle lines that cost 2 µs to examine and a twentieth of that to skip.
type flood struct {
	throttle
	clock         time.Time
	spent         time.Duration
	seen, skipped int
}

func newFlood(share float64) *flood {
	f := &flood{clock: time.Unix(1, 0)}
	f.throttle = throttle{share: share, now: func() time.Time { return f.clock }, cpu: func() time.Duration { return f.spent },
		sleep: func(d time.Duration) { f.clock = f.clock.Add(d) }}
	return f
}

func (f *flood) run(length, gap time.Duration) {
	for end := f.clock.Add(length); f.clock.Before(end); {
		cost := 100 * time.Nanosecond
		if f.admit(200) {
			f.seen, cost = f.seen+1, 2*time.Microsecond
		} else {
			f.skipped++
		}
		f.spent, f.clock = f.spent+cost, f.clock.Add(cost+gap)
	}
}

func TestThrottleHoldsItsShareAndSkipsOnlyWhenFarBehind(t *testing.T) {
	for _, share := range []float64{0.01, 0.25} {
		f := newFlood(share)
		f.run(30*time.Second, 0)
		if used := f.spent.Seconds() / 30; used < share*0.95 || used > share*1.1 || f.skipped > 0 {
			t.Errorf("at %v it used %v and skipped %d", share, used, f.skipped)
		}
		if f.run(32*time.Second, 0); f.skipped == 0 || f.spent.Seconds()/62 > share*1.1 {
			t.Errorf("at %v, a minute behind, it skipped %d and used %v", share, f.skipped, f.spent)
		}
		f.run(5*time.Second, time.Millisecond)
		f.skipped = 0
		if f.run(2*time.Minute, time.Millisecond); f.skipped > 0 {
			t.Errorf("at %v it skipped %d lines of ordinary traffic", share, f.skipped)
		}
	}
}

func TestPipePassesThroughWithNobodyDetecting(t *testing.T) {
	const lines = 100_000
	input := strings.Repeat(strings.Repeat("x", 99)+"\n", lines)
	var skipped atomic.Int64
	var out bytes.Buffer
	b := newBacklog(&skipped)
	if err := b.fill(strings.NewReader(input), &out); err != nil || out.String() != input {
		t.Fatalf("%d of %d bytes passed: %v", out.Len(), len(input), err)
	}
	var kept int64
	if b.drain(func([]byte) { kept++ }); kept == 0 || skipped.Load() == 0 || kept+skipped.Load() != lines {
		t.Errorf("kept %d and skipped %d", kept, skipped.Load())
	}
}

func TestPipePassesAnyBytes(t *testing.T) {
	b := newBacklog(new(atomic.Int64))
	rapid.Check(t, func(t *rapid.T) {
		start := rapid.SampledFrom([]string{"", "\x1f\x8b\x08", "\xff\xfe", "\ufeff", "a\r\n", strings.Repeat("y", 300_000)}).Draw(t, "start")
		input := append([]byte(start), rapid.SliceOf(rapid.Byte()).Draw(t, "rest")...)
		var out bytes.Buffer
		_ = b.fill(bytes.NewReader(input), &out) // What looks like gzip may not be.
		if b.drain(func([]byte) {}); !bytes.Equal(out.Bytes(), input) {
			t.Fatalf("%d bytes became %d", len(input), out.Len())
		}
	})
}

func TestAPromptWithNoNewlineIsPassedOnAtOnce(t *testing.T) {
	in, app := io.Pipe()
	terminal, echo := io.Pipe()
	ended := make(chan error)
	go func() { ended <- newBacklog(new(atomic.Int64)).fill(in, echo) }()
	_, writeErr := app.Write([]byte(">"))
	got := make([]byte, 8)
	n, readErr := terminal.Read(got)
	if err := errors.Join(writeErr, readErr, app.Close(), <-ended); err != nil || string(got[:n]) != ">" {
		t.Errorf("got %q, %v", got[:n], err)
	}
}

func TestSettingsKnowEveryProvider(t *testing.T) {
	if want := append(llm.Names(), "none", "beam"); !slices.Equal(mdm.Providers, want) {
		t.Errorf("the settings allow %v, want %v", mdm.Providers, want)
	}
}

func TestAGuesserIsInTheDenyFileUnlessSignInHasItsOwn(t *testing.T) {
	pauses := []pause.Pause{{Target: "203.0.113.1", Scope: pause.Auth}, {Target: "203.0.113.2", Scope: pause.LLM}}
	for want, keys := range map[string][]string{
		mdm.DenyFile:     {mdm.DenyFile},
		mdm.AuthDenyFile: {mdm.DenyFile, mdm.AuthDenyFile},
	} {
		dir := t.TempDir()
		in := mdm.Input{Folders: mdm.Folders{State: dir}}
		for _, key := range keys {
			in.Flags = append(in.Flags, key+"="+filepath.Join(dir, key))
		}
		c, err := Load(in)
		if err = errors.Join(err, (&denier{files: c.denyFiles}).write(pauses)); err != nil {
			t.Fatal(err)
		}
		for _, key := range keys {
			listed := ""
			if key == want {
				listed = "deny 203.0.113.1;\n"
			}
			if got, err := os.ReadFile(filepath.Join(dir, key)); err != nil || string(got) != listed {
				t.Errorf("with %v, %s holds %q, want %q: %v", keys, key, got, listed, err)
			}
		}
	}
}

func FuzzEnvFile(f *testing.F) {
	f.Add("\ufeffexport A=\"b c\" # d\r\nE='\n=\n")
	f.Fuzz(func(t *testing.T, text string) {
		path := filepath.Join(t.TempDir(), ".env")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		env, _ := withEnvFile([]string{"A=process"}, path) // It may be too long.
		if got := (&Config{env: env}).Variable("A"); got != "process" {
			t.Errorf("the file overrode the process with %q", got)
		}
	})
}
