package paths

import "runtime"

// Program returns the name of a program's file on this system.
func Program(name string) string {
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
}
