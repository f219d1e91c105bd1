package terminal

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableEscapes is needed for the classic console, which otherwise prints the codes as text.
func enableEscapes(file *os.File) bool {
	var mode uint32
	console := windows.Handle(file.Fd())
	return windows.GetConsoleMode(console, &mode) == nil &&
		windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
