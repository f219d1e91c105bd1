package files

import (
	"slices"
	"strings"
)

// Advise adds the next step to an error's message, if that ends in the system's bare words for a write that it refused.
// It goes by the text, which is all that is left of an error from another process.
func Advise(message string) string {
	endsIn := func(causes ...error) bool {
		return slices.ContainsFunc(causes, func(cause error) bool { return strings.HasSuffix(message, ": "+cause.Error()) })
	}
	var step string
	switch {
	case endsIn(errsFull...):
		step = "free some space on that disk"
	case endsIn(errReadOnly):
		step = "make that disk writable"
	case endsIn(errDenied) && strings.ContainsAny(message, `/\`):
		step = "check the owner and permissions of that file and its folder"
	default:
		return message
	}
	return strings.TrimSuffix(message, ".") + "; " + step
}
