//go:build unix

package account

import (
	"os"
	"strconv"
)

func id() string { return strconv.Itoa(os.Getuid()) }
