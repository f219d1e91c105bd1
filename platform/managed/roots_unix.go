//go:build unix

package managed

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/beamguard/beam/platform/files"
)

func systemRoots() Roots {
	if runtime.GOOS == "darwin" {
		return Roots{Etc: "/etc", ApplicationSupport: "/Library/Application Support"}
	}
	return Roots{Etc: "/etc"}
}

func prepare(file string) error {
	if _, err := os.Lstat(file); !files.Missing(err) {
		return checkOpenToAll(file, 0o004)
	}
	return prepareFolder(filepath.Dir(file))
}

func prepareFolder(dir string) error {
	if _, err := os.Lstat(dir); !files.Missing(err) {
		return checkOpenToAll(dir, 0o005)
	}
	if err := prepareFolder(filepath.Dir(dir)); err != nil {
		return err
	}
	// Root's umask may shut users out.
	return errors.Join(os.Mkdir(dir, 0o755), os.Chmod(dir, 0o755))
}

func planted(string) bool { return false }

func checkProgram(path string) error { return checkOpenToAll(path, 0o001) }

// checkOpenToAll checks that path is trusted, and that every user can reach it and has these rights to it.
func checkOpenToAll(path string, rights os.FileMode) error {
	if err := walk(path); err != nil {
		return err
	}
	for _, at := range []string{path, files.RealPath(path)} {
		for need := rights; at != filepath.Dir(at); need, at = 0o001, filepath.Dir(at) {
			if info, err := os.Stat(at); err != nil || info.Mode()&need != need {
				return fmt.Errorf("%s is closed to other users", at)
			}
		}
	}
	return nil
}
