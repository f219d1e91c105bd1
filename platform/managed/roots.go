package managed

// Roots are the folders under which programs keep an administrator's settings. Those that a system lacks are empty.
type Roots struct{ Etc, ApplicationSupport, ProgramFiles, ProgramData string }

// SystemRoots returns this system's.
func SystemRoots() Roots { return systemRoots() }

// Prepare makes the folders of a file that every user is to read and only an administrator to change. It is an error if
// the file or a folder is there already, and belongs to someone else.
func Prepare(file string) error { return prepare(file) }

// CheckProgram returns an error unless every user can run the program, and only an administrator replace it.
func CheckProgram(path string) error { return checkProgram(path) }

// Planted reports whether a user may have made a folder above the file, and so decides where its path leads. Only
// Windows lets them, in ProgramData.
func Planted(file string) bool { return planted(file) }
