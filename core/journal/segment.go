package journal

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/beamguard/beam/platform/files"
)

// limits bound the journal whether or not anything reads it.
type limits struct {
	days         int
	segmentBytes int64
	totalBytes   int64
}

var standard = limits{days: 30, segmentBytes: 8 << 20, totalBytes: 64 << 20}

// Dir returns the journal's folder.
func Dir(stateDir string) string { return filepath.Join(stateDir, "journal") }

// A segment is named for its day in UTC and its place in that day, as in 2030-01-31.0.jsonl.
type segment struct {
	day  string
	part int
}

func dayOf(t time.Time) string { return t.UTC().Format(time.DateOnly) }

func (s segment) name() string { return s.day + "." + strconv.Itoa(s.part) + ".jsonl" }

// listSegments returns the segments in dir, oldest first. Other files are not the journal's business.
func listSegments(dir string) ([]segment, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var list []segment
	for _, entry := range entries {
		day, part, _ := strings.Cut(strings.TrimSuffix(entry.Name(), ".jsonl"), ".")
		_, dayErr := time.Parse(time.DateOnly, day)
		number, _ := strconv.Atoi(part)
		if found := (segment{day, number}); dayErr == nil && found.name() == entry.Name() {
			list = append(list, found)
		}
	}
	sort.SliceStable(list, func(a, b int) bool {
		return list[a].day < list[b].day || list[a].day == list[b].day && list[a].part < list[b].part
	})
	return list, err
}

// openSegment opens the segment that takes the next entry, and reports whether it is still empty.
// Nearly always that is the day's first, which is found without listing the folder.
func (l limits) openSegment(dir string, now time.Time) (file *os.File, fresh bool, err error) {
	next := segment{day: dayOf(now)}
	for {
		file, info, err := openForAppend(filepath.Join(dir, next.name()))
		if err != nil {
			return nil, false, err
		}
		if info.Size() < l.segmentBytes {
			return file, info.Size() == 0, nil
		}
		list, err := listSegments(dir)
		if err = errors.Join(err, file.Close()); err != nil {
			return nil, false, err
		}
		next.part++
		for _, s := range list {
			if s.day == next.day {
				next.part = max(next.part, s.part)
			}
		}
	}
}

func openForAppend(path string) (*os.File, fs.FileInfo, error) {
	const flags = os.O_WRONLY | os.O_APPEND | os.O_CREATE
	file, info, err := files.OpenFile(path, flags, 0o600)
	if !errors.Is(err, fs.ErrNotExist) {
		return file, info, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, nil, err
	}
	return files.OpenFile(path, flags, 0o600)
}

// prune deletes the segments that are too old, and the oldest of the rest until a full new one would fit.
func (l limits) prune(dir string, now time.Time) error {
	list, err := listSegments(dir)
	today, oldest := dayOf(now), dayOf(now.UTC().AddDate(0, 0, -l.days))
	// Today's first segment stays, because its being full is what sends writers on to the later ones.
	room := l.totalBytes - 2*l.segmentBytes
	for _, s := range slices.Backward(list) {
		path := filepath.Join(dir, s.name())
		info, statErr := os.Lstat(path)
		if statErr != nil || s == (segment{day: today}) {
			continue
		}
		room -= info.Size()
		inUse := s.day == today && info.Size() < l.segmentBytes
		if !inUse && (room < 0 || s.day < oldest) {
			if removeErr := os.Remove(path); !errors.Is(removeErr, fs.ErrNotExist) {
				err = errors.Join(err, removeErr)
			}
		}
	}
	return err
}
