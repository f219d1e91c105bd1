package monitor

import (
	"bytes"
	"io"
	"sync"
	"sync/atomic"

	"github.com/beamguard/beam/core/monitor/follow"
)

// backlogSize bounds each of the backlog's two buffers.
const backlogSize = 2 << 20

// backlog holds a pipe's lines until detection takes them. Filling it never waits: a line with no room is skipped.
type backlog struct {
	mu      sync.Mutex
	lines   []byte
	spare   []byte
	skipped *atomic.Int64
	ready   chan struct{}
}

func newBacklog(skipped *atomic.Int64) *backlog {
	return &backlog{lines: make([]byte, 0, backlogSize), spare: make([]byte, 0, backlogSize), skipped: skipped, ready: make(chan struct{}, 1)}
}

// fill reads in to its end. Each byte goes to echo as soon as it is read, whatever becomes of its line.
func (b *backlog) fill(in io.Reader, echo io.Writer) error {
	in = io.TeeReader(in, echo)
	err := follow.Read(in, b.add)
	// What could not be read as a log is still the app's output.
	if _, rest := io.Copy(io.Discard, in); err == nil {
		err = rest
	}
	return err
}

func (b *backlog) add(line []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.lines)+len(line) >= backlogSize {
		b.skipped.Add(1)
		return
	}
	if len(b.lines) == 0 {
		select {
		case b.ready <- struct{}{}:
		default:
		}
	}
	b.lines = append(append(b.lines, line...), '\n')
}

// drain passes on the lines that wait. Only one goroutine may call it.
func (b *backlog) drain(each func(line []byte)) {
	b.mu.Lock()
	b.lines, b.spare = b.spare[:0], b.lines
	b.mu.Unlock()
	for line := range bytes.Lines(b.spare) {
		each(line[:len(line)-1])
	}
}
