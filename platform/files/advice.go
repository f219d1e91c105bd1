package files

import (
	"fmt"
	"slices"
	"strings"
)

// Advise adds the next step to an error's message, if that ends in the system's bare words for a write that it refused.
// It goes by the text, which is all that is left of an error from another process.
func Advise(message string) string { return message + nextStep(message) }

// Advised is Advise for an error that will be joined to others, and so not end the message.
func Advised(err error) error {
	return fmt.Errorf("%w%s", err, nextStep(err.Error()))
}

func nextStep(message string) string {
	endsIn := func(causes ...error) bool {
		return slices.ContainsFunc(causes, func(cause error) bool { return strings.HasSuffix(message, ": "+cause.Error()) })
	}
	switch {
	case endsIn(errsFull...):
		return "; free some space on that disk"
	case endsIn(errReadOnly):
		return "; make that disk writable"
	case endsIn(errDenied) && strings.ContainsAny(message, `/\`):
		return "; check the owner and permissions of that file and its folder"
	}
	return ""
}
