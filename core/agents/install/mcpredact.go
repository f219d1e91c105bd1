package install

import (
	"net/url"
	"strings"

	"github.com/beamguard/beam/core/secrets"
)

func spellsKey(name, value string) bool {
	return !strings.Contains(value, "{env:") && !strings.Contains(value, "{file:") && len(secrets.Find(name+`: "`+value+`"`)) > 0
}

// redactWords takes a value that follows a flag such as --api-key for a key.
func redactWords(argv []string) []string {
	shown := make([]string, len(argv))
	for i, word := range argv {
		switch {
		case i > 0 && strings.HasPrefix(argv[i-1], "-") && !strings.Contains(argv[i-1], "=") && !strings.HasPrefix(word, "-") && spellsKey(strings.TrimLeft(argv[i-1], "-"), word):
			shown[i] = "[redacted:argument]"
		case strings.HasPrefix(word, "http://") || strings.HasPrefix(word, "https://"):
			shown[i] = redactAddress(word)
		default:
			shown[i] = secrets.Redact(word)
		}
	}
	return shown
}

// redactAddress also takes a long, mixed part of a path for a key, which is how several hosted servers give one.
func redactAddress(address string) string {
	address = secrets.Redact(address)
	if parsed, err := url.Parse(address); err == nil {
		for part := range strings.SplitSeq(parsed.EscapedPath(), "/") {
			if len(part) >= 32 && strings.ContainsAny(part, "0123456789") && !strings.Contains(part, "redacted") {
				address = strings.Replace(address, part, "[redacted:path]", 1)
			}
		}
	}
	return address
}
