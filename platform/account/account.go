// Package account names the user that this process runs as. It asks the system, never the environment.
package account

// ID returns the user's number, or on Windows their SID. It is "" if the system will not say.
func ID() string { return id() }

// Home returns the home folder that the system has on record for the user.
func Home() (string, error) { return home() }
