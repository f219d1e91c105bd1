package follow

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/beamguard/beam/platform/files"
)

// noteGrowth learns how long a source can be silent, so that a quiet error log is not reported day after day.
func (f *follower) noteGrowth(s *source) {
	if s.saidQuiet && f.shouldGrow(s) {
		f.Notice(s.Path, "is growing again")
	}
	s.patience = max(s.patience, 2*time.Since(s.grew))
	s.grew, s.saidQuiet = time.Now(), false
}

// report says once what is wrong with a source, and once that it is over.
func (f *follower) report(s *source, err error) {
	if errors.Is(err, errRewritten) || errors.Is(err, errMoved) || f.ctx.Err() != nil {
		return
	}
	if !files.Missing(err) {
		s.missing = time.Time{}
	} else if s.missing.IsZero() {
		s.missing = time.Now()
	}
	problem := ""
	switch {
	case files.Missing(err) && len(s.Marks) > 0 && time.Since(s.missing) < f.pace.gap:
		return // A rotation leaves the name free for a moment.
	case files.Missing(err) && !slices.Contains(f.Patterns, s.Path):
		return // A glob's files come and go.
	case files.Missing(err):
		problem = "does not exist; it will be read when it appears"
	case errors.Is(err, fs.ErrPermission):
		problem = "cannot be read: permission denied; add Beam's user to the file's group"
	case err != nil:
		if inner := (*fs.PathError)(nil); errors.As(err, &inner) {
			err = inner.Err
		}
		problem = fmt.Sprintf("cannot be read: %v", err)
	}
	if problem != s.problem && problem != "" {
		f.Notice(s.Path, problem)
	} else if problem != s.problem {
		f.Notice(s.Path, "is being read now")
	}
	s.problem = problem
	if silence := time.Since(s.grew); s.live != nil && !s.saidQuiet && silence > max(s.patience, f.pace.quiet) {
		if s.saidQuiet = true; f.shouldGrow(s) {
			f.Notice(s.Path, fmt.Sprintf("has not grown for %s; check that the server still writes to it", silence.Round(time.Second)))
		}
	}
}

// shouldGrow leaves out the old files that a glob matches.
func (f *follower) shouldGrow(s *source) bool {
	return s.patience > 0 || slices.Contains(f.Patterns, s.Path) ||
		!slices.ContainsFunc(f.Sources, func(other *source) bool { return other.Since.After(s.Since) })
}
