package lockfile

import (
	"strings"

	"github.com/beamguard/beam/core/lazy"
)

// mixEntry matches an entry, which Mix writes on one line: its key, its kind, and for Hex the package, its version and,
// after the list of its needs, its repository.
var mixEntry = lazy.Regexp(`^"?([\w.-]+)"?(?::| =>) \{:(\w+), (?::"?([\w.-]+)"?, "([^"]+)"(?:.*\], "([^"]+)")?)?.*\}`)

// readMix is not scalibr's, which gives an alias for the package's name, drops its repository and skips older entries.
func readMix(r *reading) error {
	text := strings.TrimSpace(string(r.text))
	if !strings.Contains(text, "%{") || !strings.HasSuffix(text, "}") {
		return errOtherFormat
	}
	for i, line := range strings.Split(string(r.text), "\n") {
		line = strings.TrimPrefix(strings.TrimSpace(line), "%{")
		switch match := mixEntry().FindStringSubmatch(line); {
		case line == "" || line == "}" || line[0] == '#':
		case match == nil || match[2] == "hex" && match[3] == "":
			return lineError(i + 1)
		case match[2] != "hex":
			r.skip(match[1], FromGit)
		case match[5] == "" || match[5] == "hexpm":
			r.add(match[3], match[4], "")
		default:
			r.add(match[3], match[4], match[5])
		}
	}
	return nil
}
