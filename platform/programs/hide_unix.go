//go:build unix

package programs

import "os/exec"

// Hide keeps a command from opening a console window, which only Windows does.
func Hide(*exec.Cmd) {}
