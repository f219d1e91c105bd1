// Package must holds the checks that the tests of every package share. Only tests import it.
package must

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// Test is what a check needs of a test, a benchmark or a property.
type Test interface {
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// Succeed ends the test if there is any error.
func Succeed(t Test, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatalf("%v", err)
	}
}

// Get returns the value of a call that must not fail.
func Get[T any](value T, err error) T {
	if err != nil {
		panic(err) //nolint:forbidigo // A call's two results leave no room for the test.
	}
	return value
}

// PrintAlike ends the test unless two values are printed the same, so that want may be a number of any type, or text.
func PrintAlike(t Test, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

// Contain fails the test for each part that text lacks. A part that starts with ! must not be there.
func Contain(t Test, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if bare, negated := strings.CutPrefix(part, "!"); strings.Contains(text, bare) == negated {
			t.Errorf("want %q in:\n%.4000s", part, text)
		}
	}
}

// WaitUntil ends the test if a condition does not come to hold within a minute.
func WaitUntil(t Test, what string, condition func() bool) {
	t.Helper()
	// The pauses grow, as some conditions start a program.
	for start, pause := time.Now(), time.Millisecond; !condition(); pause = min(2*pause, 50*time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatalf("gave up waiting until %s", what)
		}
		time.Sleep(pause)
	}
}
