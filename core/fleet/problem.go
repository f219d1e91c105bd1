package fleet

import "fmt"

// Problem is an error that whoever asked can put right, in words for them. The workspace shows it as it is.
type Problem string

func (p Problem) Error() string { return string(p) }

// Problemf formats a Problem.
func Problemf(format string, args ...any) error { return Problem(fmt.Sprintf(format, args...)) }
