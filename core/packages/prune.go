package packages

import (
	"path/filepath"
	"time"

	"github.com/beamguard/beam/platform/files"
)

// keptFor is how long a result stays in the cache. Projects are deleted and builds replaced without a word to it.
const keptFor = 30 * 24 * time.Hour

// prune removes the old results from one folder of the cache.
func (s *Scanner) prune(folder string) { files.RemoveOlder(filepath.Join(s.CacheDir, folder), keptFor) }
