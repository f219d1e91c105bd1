// Package spelling translates between the ways in which one path is written by Windows, Git Bash, Cygwin and WSL.
//
// Every spelling has one native form, by which this system opens the file, and one portable form, which is the
// same on every system and is the name that WSL has for it:
//
//	written                               portable               native on Windows
//	C:\x  \\?\C:\x  /c/x  /cygdrive/c/x   /mnt/c/x               C:\x
//	\\server\share                        /mnt/unc/server/share  \\server\share
//	\\wsl$\Distro\home                    /home                  \\wsl.localhost\Distro\home
//	/etc/hosts                            /etc/hosts             \\.\posix\etc\hosts
//
// Elsewhere the native form is the portable one. Windows has no volume \\.\posix, so a path that only a POSIX shell
// knows is judged by its name and is never mistaken for one on the current drive.
package spelling

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

const (
	mounts      = "/mnt/"
	shares      = mounts + "unc/"
	posixVolume = "//./posix"
	wslServer   = "//wsl.localhost/"

	onWindows = runtime.GOOS == "windows"
)

// IsAbs reports whether a path is absolute in any spelling.
func IsAbs(path string) bool {
	return path != "" && os.IsPathSeparator(path[0]) || strings.HasPrefix(path, `\\`) || HasDrive(path) && len(path) > 2 && isSlash(path[2])
}

// HasDrive reports whether a path starts with a drive's letter and a colon.
func HasDrive(path string) bool { return len(path) > 1 && isLetter(path[0]) && path[1] == ':' }

// Temp returns the temp folder that Windows keeps in a home folder.
func Temp(home string) string { return filepath.Join(home, "AppData", "Local", "Temp") }

// Native returns an absolute path as this system writes it, and any other as it is. On Windows /tmp is the temp
// folder in home, as it is to Git Bash.
func Native(path, home string) string {
	switch {
	case !IsAbs(path):
		return path
	case onWindows:
		return forWindows(path, home)
	case path[0] != '/' || hasPrefixFold(path, "//wsl$/") || hasPrefixFold(path, wslServer) || strings.HasPrefix(path, "//?/"):
		return portable(windowsForm(path))
	}
	// Here /d may be a folder like any other. It is a drive only if it is not, and the drive is C or is mounted.
	if letter, rest, ok := cutDriveFolder(path); ok && !strings.HasPrefix(path, mounts) && !exists(path[:len(path)-len(rest)]) {
		if drive := mounts + strings.ToLower(letter); drive == mounts+"c" || exists(drive) {
			return drive + rest
		}
	}
	return path
}

// Portable returns the name that a native path has on every system.
func Portable(native string) string {
	if !onWindows {
		return native
	}
	return portable(filepath.ToSlash(native))
}

// Shown returns a native path for people to read, with forward slashes.
func Shown(native string) string { return strings.TrimPrefix(filepath.ToSlash(native), posixVolume) }

func forWindows(path, home string) string {
	path = windowsForm(path)
	letter, rest, onDrive := cutDriveFolder(path)
	switch rest = strings.TrimPrefix(rest, "/"); {
	case onDrive:
		path = strings.ToUpper(letter) + ":/" + rest
	case home != "" && strings.HasPrefix(path+"/", "/tmp/"):
		path = Temp(home) + path[len("/tmp"):]
	case path[0] == '/' && !strings.HasPrefix(path, "//"):
		path = posixVolume + path
	}
	return strings.ReplaceAll(path, "/", `\`)
}

// windowsForm returns the plainest of the spellings that Windows takes for one path, with forward slashes.
func windowsForm(path string) string {
	path = strings.ReplaceAll(path, `\`, "/")
	if strings.HasPrefix(path, "//?/") || strings.HasPrefix(path, "//./") {
		switch rest := path[len("//?/"):]; {
		case hasPrefixFold(rest, "UNC/"):
			path = "//" + rest[len("UNC/"):]
		case HasDrive(rest) && len(rest) > len("C:"):
			path = rest
		case strings.HasPrefix(path, posixVolume):
			return path
		case hasPrefixFold(rest, "pipe/") || strings.EqualFold(rest, "nul"):
			return "/dev/null"
		default:
			return "/dev/disk/" + rest
		}
	}
	if rest, ok := strings.CutPrefix(path, "//"); ok {
		server, share, _ := strings.Cut(rest, "/")
		switch server = strings.ToLower(server); {
		case server == "wsl$" || server == "wsl.localhost":
			return wslServer + share
		case (server == "localhost" || server == "127.0.0.1") && len(share) > 1 && isLetter(share[0]) && share[1] == '$':
			path = share[:1] + ":/" + strings.TrimPrefix(share[2:], "/")
		default:
			path = "//" + server + "/" + share
		}
	}
	if HasDrive(path) {
		path = strings.ToUpper(path[:1]) + path[1:]
	}
	return Plain(path)
}

// Plain drops from a path with forward slashes what Windows ignores: dots and spaces at the end of a name, and the
// name of a file's main stream. NUL is the null device in any folder.
func Plain(path string) string {
	if at := len(path) - len("::$DATA"); at > 0 && strings.EqualFold(path[at:], "::$DATA") {
		path = path[:at]
	}
	names := strings.Split(path, "/")
	for i, name := range names {
		if bare := strings.TrimRight(name, ". "); bare != "" {
			names[i] = bare
		}
	}
	if strings.EqualFold(strings.TrimSuffix(names[len(names)-1], ":"), "nul") {
		return "/dev/null"
	}
	return strings.Join(names, "/")
}

// portable takes a path in Windows' form.
func portable(path string) string {
	switch {
	case HasDrive(path):
		return mounts + strings.ToLower(path[:1]) + path[len("C:"):]
	case strings.HasPrefix(path, posixVolume):
		return "/" + strings.TrimPrefix(path[len(posixVolume):], "/")
	case strings.HasPrefix(path, wslServer):
		_, inDistro, _ := strings.Cut(path[len(wslServer):], "/")
		return "/" + inDistro
	case strings.HasPrefix(path, "//"):
		return shares + path[len("//"):]
	}
	return path
}

// OnDrive returns the part of a portable path below its drive or share, which is "" for the root.
func OnDrive(portable string) (rest string, ok bool) {
	if share, ok := strings.CutPrefix(portable, shares); ok {
		if names := strings.SplitN(share, "/", 3); len(names) == 3 && names[2] != "" {
			return "/" + names[2], true
		}
		return "", true
	}
	_, rest, ok = cutDriveFolder(portable)
	return strings.TrimSuffix(rest, "/"), ok && strings.HasPrefix(portable, mounts)
}

// NamesDrive reports whether a path is written as a POSIX shell writes one on a drive.
func NamesDrive(path string) bool {
	_, _, ok := cutDriveFolder(path)
	return ok
}

// cutDriveFolder splits /c/x, /c:/x, /mnt/c/x or /cygdrive/c/x into the drive's letter and /x.
func cutDriveFolder(path string) (letter, rest string, ok bool) {
	for _, parent := range [...]string{mounts, "/cygdrive/", "/"} {
		if below, ok := strings.CutPrefix(path, parent); ok && below != "" && isLetter(below[0]) {
			if rest = strings.TrimPrefix(below[1:], ":"); rest == "" || rest[0] == '/' {
				return below[:1], rest, true
			}
		}
	}
	return "", "", false
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isLetter(b byte) bool { return b|0x20 >= 'a' && b|0x20 <= 'z' }
func isSlash(b byte) bool  { return b == '/' || b == '\\' }

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}
