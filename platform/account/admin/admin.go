// Package admin lets an administrator's process reach every user's files, with no more rights than each user has.
// A user decides where the links in their home lead, so nothing there may be opened with the administrator's own.
package admin

// Is reports whether this process runs as root, or on Windows with an administrator's full rights.
func Is() bool { return is() }

// User is an account that has a home folder on this machine.
type User struct {
	Name, Home string
	identity
}

// Users lists them. An account of a directory service is found by its home folder, if that is mounted.
func Users() ([]User, error) { return users() }

// Anyone has only the rights that every user has.
func Anyone() User { return User{Name: "any user", identity: anyone()} }

// Do runs work with the user's rights to files. Nothing else may use files meanwhile, and work must start neither a
// goroutine nor a program.
func (u User) Do(work func() error) error { return u.do(work) }
