package paths

import "runtime"

// HookShell returns the shell with which agents start a hook's command.
func HookShell() string {
	if runtime.GOOS == "windows" {
		return "bash" // From Git for Windows.
	}
	return "/bin/sh"
}

// Program returns the name of a program's file on this system.
func Program(name string) string {
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
}
