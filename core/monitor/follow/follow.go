// Package follow reads log files as they grow, through rotation and across restarts.
//
// A position belongs to content, not to a name or an inode, so it is found again in a file that was renamed, copied or
// compressed. Where it cannot be found, lines are repeated rather than lost. Files are polled, which works the same on
// every disk, container volumes and NFS included.
package follow

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/beamguard/beam/core/monitor/logline"
)

// Options say what to follow and whom to tell. The functions are called on Run's goroutine.
type Options struct {
	// Patterns are paths or globs. Files that a pattern matches when it is first used are read from their end.
	Patterns []string
	// StateFile keeps the positions between runs. With none, every run is a first one.
	StateFile string
	// Line is given each line, as by Read. source is the absolute path that was followed, also for its rotated copies.
	Line func(source string, raw []byte)
	// Notice, if set, is told of trouble. text reads on from source: "does not exist".
	Notice func(source, text string)
	// BeforeSave, if set, is called once a second, more often in a backlog, and at the end.
	// Positions are saved only if it succeeds.
	BeforeSave func() error
}

// pace holds the intervals, which tests shorten.
type pace struct {
	poll, glob, save time.Duration
	// gap is how long a name may be missing unremarked, and forget how long until a glob's match is given up.
	gap, forget time.Duration
	// linger is how long a rotated file stays open after its last line, and quiet the least silence that is reported.
	linger, quiet time.Duration
}

func usualPace() pace {
	return pace{
		poll: 100 * time.Millisecond, glob: time.Second, save: time.Second,
		gap: 10 * time.Second, forget: time.Hour, linger: time.Minute, quiet: 15 * time.Minute,
	}
}

type follower struct {
	Options
	state
	ctx    context.Context
	pace   pace
	buffer []byte
	byPath map[string]*source
	// empty holds the globs that were said to match nothing.
	empty map[string]bool

	globbedAt, savedAt time.Time
	saveTook           time.Duration
	// pending is how many bytes have been passed on since the last save.
	pending int
	saved   []byte
	unsaved bool
}

// Run follows the files until ctx ends, and then saves the positions. A file that cannot be read is a notice, not an error.
func Run(ctx context.Context, options Options) error {
	f, err := newFollower(ctx, options, usualPace())
	if err != nil {
		return err
	}
	defer f.close()
	ticker := time.NewTicker(f.pace.poll)
	defer ticker.Stop()
	for f.round() == nil {
		select {
		case <-ctx.Done():
		case <-ticker.C:
		}
	}
	if err := f.save(); err != nil {
		return fmt.Errorf("save log positions: %w", err)
	}
	return nil
}

func newFollower(ctx context.Context, options Options, pace pace) (*follower, error) {
	f := &follower{
		Options: options, state: state{Began: time.Now()}, ctx: ctx, pace: pace, buffer: make([]byte, window+logline.MaxLength),
		byPath: map[string]*source{}, empty: map[string]bool{},
	}
	if f.Notice == nil {
		f.Notice = func(string, string) {}
	}
	if f.BeforeSave == nil {
		f.BeforeSave = func() error { return nil }
	}
	if f.Patterns = slices.Clone(f.Patterns); len(f.Patterns) == 0 {
		return nil, errors.New("no log file to follow")
	}
	for i, pattern := range f.Patterns {
		var err error
		if f.Patterns[i], err = filepath.Abs(pattern); err == nil {
			_, err = filepath.Glob(f.Patterns[i])
		}
		if err != nil {
			return nil, fmt.Errorf("follow %q: %w", pattern, err)
		}
	}
	if err := f.load(); err != nil {
		return nil, err
	}
	f.Sources = slices.DeleteFunc(f.Sources, func(s *source) bool {
		return !slices.ContainsFunc(f.Patterns, func(pattern string) bool {
			matches, _ := filepath.Match(pattern, s.Path)
			return matches || pattern == s.Path
		})
	})
	for _, s := range f.Sources {
		f.byPath[s.Path], s.grew = s, time.Now()
	}
	return f, nil
}

func (f *follower) close() {
	for _, s := range f.Sources {
		for _, r := range s.readers() {
			r.close()
		}
	}
}

// round looks at every source once. It fails only when ctx has ended.
func (f *follower) round() error {
	if time.Since(f.globbedAt) >= f.pace.glob {
		f.discover()
	}
	// New sources come last, so that a renamed file is claimed by its old name first.
	for _, s := range f.Sources {
		f.report(s, f.poll(s))
		if f.ctx.Err() != nil {
			break
		}
	}
	if f.saved == nil && !f.unsaved && f.StateFile != "" {
		f.savedAt = time.Time{} // Where reading began is saved at once.
	}
	return f.between()
}

// discover makes a source of each new match, but not of a log's rotated copies, which are read as part of it.
func (f *follower) discover() {
	f.globbedAt = time.Now()
	wanted := map[string]bool{}
	for _, pattern := range f.Patterns {
		matches := f.matches(pattern)
		for _, path := range matches {
			if log := f.logOf(path); log != "" && path != pattern && f.byPath[path] == nil {
				wanted[log] = true
				continue
			}
			if wanted[path] = true; f.byPath[path] == nil {
				s := &source{Path: path, Fresh: !slices.Contains(f.Known, pattern), Since: f.Began, grew: time.Now()}
				if s.Fresh {
					s.Since = time.Now()
				}
				f.Sources, f.byPath[path] = append(f.Sources, s), s
			}
		}
	}
	f.Known = f.Patterns
	f.Sources = slices.DeleteFunc(f.Sources, func(s *source) bool {
		gone := !wanted[s.Path] && len(s.readers()) == 0 && !s.missing.IsZero() && time.Since(s.missing) > f.pace.forget
		if gone {
			delete(f.byPath, s.Path)
			f.Began = time.Now()
		}
		return gone
	})
}

// matches returns the files of a pattern in order, which puts a log before its copies. A plain path is always one.
func (f *follower) matches(pattern string) []string {
	if _, err := os.Lstat(pattern); err == nil || !strings.ContainsAny(pattern, "*?[") {
		return []string{pattern}
	}
	matches, _ := filepath.Glob(pattern) // The pattern was checked at the start.
	matches = slices.DeleteFunc(matches, func(path string) bool {
		if f.byPath[path] != nil {
			return false
		}
		info, err := os.Stat(path)
		return err == nil && !info.Mode().IsRegular()
	})
	if len(matches) == 0 && !f.empty[pattern] {
		f.Notice(pattern, "matches no file that Beam can see; any that appears will be read")
	}
	f.empty[pattern] = len(matches) == 0
	return matches
}

// logOf returns the source of which path is a rotated copy, or "".
func (f *follower) logOf(path string) string {
	for end := len(path) - 1; end > len(filepath.Dir(path)); end-- {
		if f.byPath[path[:end]] != nil && isCopyOf(path, path[:end]) {
			return path[:end]
		}
	}
	return ""
}

func (f *follower) isOpen(info fs.FileInfo) bool {
	return slices.ContainsFunc(f.Sources, func(s *source) bool {
		return slices.ContainsFunc(s.readers(), func(r *reader) bool { return os.SameFile(r.info, info) })
	})
}
