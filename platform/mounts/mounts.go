// Package mounts reads the table of what is mounted where. Only Linux has one that Beam reads; elsewhere it is an error.
package mounts

import (
	"os"
	"strings"
)

// Mount is one file system, or a part of one, and where it is seen.
type Mount struct {
	// Point is the path at which it is seen.
	Point string
	// Root is the path within its own file system that is seen there.
	Root string
}

// List returns this process's mounts.
func List() ([]Mount, error) {
	table, err := os.ReadFile("/proc/self/mountinfo")
	return parse(string(table)), err
}

// parse reads the format of proc_pid_mountinfo(5).
func parse(table string) []Mount {
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`).Replace
	var list []Mount
	for line := range strings.Lines(table) {
		if fields := strings.SplitN(line, " ", 6); len(fields) == 6 {
			list = append(list, Mount{Point: unescape(fields[4]), Root: unescape(fields[3])})
		}
	}
	return list
}
