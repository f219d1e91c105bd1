package files

import "io/fs"

// Info is Stat with the type and permissions.
type Info struct {
	Stat
	Mode fs.FileMode
}
