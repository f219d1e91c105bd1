//go:build unix

package account

import (
	"os"
	"strconv"
)

func id() string { return strconv.Itoa(os.Getuid()) }

func home() (string, error) {
	user, err := Lookup(os.Getuid())
	return user.Home, err
}

// Record is what the system knows of an account.
type Record struct {
	Name, Home string
	UID, GID   int
}
