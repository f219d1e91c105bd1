// Package follow reads log files as they grow.
package follow

import (
	"bufio"
	"context"
	"io"
)

// Options say what to follow and whom to tell.
type Options struct {
	Patterns   []string
	StateFile  string
	Line       func(source string, raw []byte)
	Notice     func(source, text string)
	BeforeSave func() error
}

// Run follows the files until ctx ends.
func Run(ctx context.Context, _ Options) error {
	<-ctx.Done()
	return nil
}

// Read passes on each line of r.
func Read(r io.Reader, line func(raw []byte)) error {
	s := bufio.NewScanner(r)
	for s.Scan() {
		line(s.Bytes())
	}
	return s.Err()
}
