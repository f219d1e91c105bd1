package files

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const (
	tempPrefix, tempSuffix = ".beam-", ".tmp"
	// abandonedAfter is far longer than any writer pauses.
	abandonedAfter = time.Hour
)

// TempName returns a new name for a file or folder that is to be renamed into place. If the program is killed first,
// RemoveAbandoned knows it by that name.
func TempName() string { return tempPrefix + strconv.FormatUint(rand.Uint64(), 36) + tempSuffix }

func isTemp(name string) bool {
	return strings.HasPrefix(name, tempPrefix) && strings.HasSuffix(name, tempSuffix)
}

// RemoveAbandoned removes what killed programs left in a folder under a TempName. It may hold a copy of a secret, or
// be as large as a store. What cannot be removed is tried again at the next call.
func RemoveAbandoned(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if isTemp(entry.Name()) && isAbandoned(filepath.Join(dir, entry.Name())) {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}

// isAbandoned reports whether nothing at or below a path has changed lately. A time far ahead is from before the clock was set back.
func isAbandoned(path string) bool {
	return filepath.Walk(path, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && time.Since(info.ModTime()).Abs() < abandonedAfter {
			return fs.ErrExist
		}
		return err
	}) == nil
}
