package files

import (
	"os"
	"path/filepath"
	"time"
)

// RemoveOlder removes the files in a folder that have not changed for longer than age. What it fails to remove costs
// only space, and the next call tries again.
func RemoveOlder(dir string, age time.Duration) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > age {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
