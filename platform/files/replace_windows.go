package files

import (
	"io/fs"
	"os"
)

// keepOwner has nothing to do: a new file takes its access rights from its folder.
func keepOwner(*os.File, fs.FileInfo) error { return nil }
