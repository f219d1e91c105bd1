package follow

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// candidate is a file that may hold lines that left a log.
type candidate struct {
	path string
	info fs.FileInfo
}

func (c candidate) same(other candidate) bool {
	return c.path == other.path && os.SameFile(c.info, other.info)
}

// filesIn lists the wanted regular files of the folders, oldest first.
func filesIn(dirs []string, wanted func(path string) bool) (found []candidate) {
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir) // A folder that cannot be listed leaves the old file unfound, which is reported.
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			if !wanted(path) {
				continue
			}
			if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
				found = append(found, candidate{path, info})
			}
		}
	}
	slices.SortFunc(found, func(a, b candidate) int {
		// Where the clock is too coarse to tell, log.2 is older than log.1.
		return cmp.Or(a.info.ModTime().Compare(b.info.ModTime()), len(b.path)-len(a.path), strings.Compare(b.path, a.path))
	})
	return found
}

// changedSince allows for compressors and disks that keep whole seconds only.
func changedSince(modified, since time.Time) bool {
	return !modified.Before(since.Truncate(time.Second))
}

func unpackedName(name string) string {
	switch ext := filepath.Ext(name); ext {
	case ".gz", ".zst", ".xz", ".bz2", ".zip":
		return strings.TrimSuffix(name, ext)
	}
	return name
}

// stampDigits counts the digits of a number or date that follows a separator, or returns 0 for other text.
func stampDigits(s string) (digits int) {
	if s == "" || !strings.ContainsRune(".-_", rune(s[0])) {
		return 0
	}
	for _, c := range s {
		if c >= '0' && c <= '9' {
			digits++
		} else if !strings.ContainsRune(".-_:TZ", c) {
			return 0
		}
	}
	return digits
}

// isCopyOf reports whether name is log with what rotation adds at the end: access.log.1, access.log-20270102.gz.
func isCopyOf(name, log string) bool {
	suffix, ok := strings.CutPrefix(unpackedName(name), log)
	return ok && name != log && (suffix == "" || suffix == ".old" || stampDigits(suffix) > 0)
}

// dateDigits is the fewest digits that are taken for a date. app-2.log may well be another worker's log.
const dateDigits = 6

// isEarlier is isCopyOf that also knows a date before the extension, as in access-2027-01-02.log.
func isEarlier(name, log string) bool {
	if isCopyOf(name, log) {
		return true
	}
	ext := filepath.Ext(log)
	middle, starts := strings.CutPrefix(unpackedName(name), strings.TrimSuffix(log, ext))
	middle, ends := strings.CutSuffix(middle, ext)
	return starts && ends && stampDigits(middle) >= dateDigits
}

// sameButForDate reports whether two names are those of a link's successive targets.
func sameButForDate(a, b string) bool {
	bare := func(name string) string {
		return strings.Map(func(c rune) rune {
			if c >= '0' && c <= '9' {
				return -1
			}
			return c
		}, name)
	}
	a = unpackedName(a)
	return len(a) == len(b) && bare(a) == bare(b) && len(a)-len(bare(a)) >= dateDigits
}

// names returns the paths that rotated copies would be named after.
func (s *source) names() []string {
	return slices.DeleteFunc([]string{s.Path, s.Target, s.target()}, func(name string) bool { return name == "" })
}

// folders returns where copies may be: beside the log, or just below, as with logrotate's olddir. A folder below that has
// a file of the log's name belongs to another log.
func (s *source) folders() (dirs []string) {
	for _, name := range s.names() {
		dir := filepath.Dir(name)
		dirs = append(dirs, dir)
		entries, _ := os.ReadDir(dir) // filesIn meets the same error.
		for _, entry := range entries {
			if !entry.IsDir() {
				continue
			}
			if _, err := os.Lstat(filepath.Join(dir, entry.Name(), filepath.Base(name))); err != nil {
				dirs = append(dirs, filepath.Join(dir, entry.Name()))
			}
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// namesakes returns a test for files that are, by their names, earlier parts of this log.
func (s *source) namesakes() func(path string) bool {
	names := s.names()
	return func(path string) bool {
		base := filepath.Base(path)
		return slices.ContainsFunc(names, func(name string) bool {
			return isEarlier(base, filepath.Base(name)) || name != s.Path && (path == name || sameButForDate(base, filepath.Base(name)))
		})
	}
}
