package world

import (
	"cmp"
	"encoding/binary"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/platform/spelling"
)

// This file reads paths, wildcards and variables as Windows shells and programs do, on whichever system Beam runs.

// WindowsPath returns a path that was written for Windows as a POSIX program would be given it: with forward
// slashes, and with its names in the case that the disk has.
func (p *Process) WindowsPath(written string) string {
	name := strings.ReplaceAll(written, `\`, "/")
	switch {
	case strings.HasPrefix(written, `\\`):
		name = filepath.ToSlash(spelling.Native(written, p.Home()))
	case len(name) == len("C:") && spelling.HasDrive(name):
		name += "/"
	case spelling.HasDrive(name) && !spelling.IsAbs(name):
		name = name[len("C:"):] // C:x is x in the drive's working folder.
	case name == "~" || strings.HasPrefix(name, "~/"):
		name = filepath.ToSlash(p.Home()) + name[1:]
	case strings.HasPrefix(name, "/") && !strings.HasPrefix(name, "//") && !spelling.NamesDrive(name) && name != "/dev/null":
		name = filepath.ToSlash(filepath.VolumeName(p.Dir)) + name
	}
	return p.inTrueCase(p.withoutListedFolder(spelling.Plain(name)))
}

// withoutListedFolder reads dir/name, where the name is one from a listing of that folder. The mark for it stands
// for the whole path already.
func (p *Process) withoutListedFolder(name string) string {
	if dir, listed := path.Split(name); dir != "" && mark.In(listed) && !mark.In(dir) {
		if sets := p.selections(listed); len(sets) == 1 && sets[0].Root == p.Resolve(dir) {
			return listed
		}
	}
	return name
}

// inTrueCase finds a path in another letter case on a disk that would not do so itself.
func (p *Process) inTrueCase(name string) string {
	const longest = 1024
	dir, base := path.Split(name)
	if name == "" || len(name) > longest || mark.In(name) || p.Exists(name) {
		return name
	}
	if above := strings.TrimSuffix(dir, "/"); above != "" && !strings.HasSuffix(above, ":") {
		dir = p.inTrueCase(above) + "/"
	}
	if base == "" {
		return dir
	}
	entries, _ := p.ReadDir(p.Absolute(dir))
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), base) {
			return dir + entry.Name()
		}
	}
	return dir + base
}

// WindowsPaths is WindowsPath for a path that may have wildcards. One that matches nothing stays as it is.
func (p *Process) WindowsPaths(written string) []string {
	pattern := p.WindowsPath(written)
	if found := p.expandWildcards(pattern); len(found) > 0 {
		return found
	}
	return []string{pattern}
}

func (p *Process) expandWildcards(pattern string) []string {
	if !HasWildcard(pattern) || mark.In(pattern) || !p.Spend(len(pattern)) {
		return []string{pattern}
	}
	above, name := path.Split(strings.TrimRight(pattern, "/"))
	var found []string
	for _, dir := range p.expandWildcards(above) {
		entries, _ := p.ReadDir(p.Absolute(dir))
		for _, entry := range entries {
			if MatchesWindows(name, entry.Name()) {
				found = append(found, strings.TrimSuffix(dir, "/")+above[max(0, len(above)-1):]+entry.Name())
			}
		}
	}
	return found
}

// IsSwitch reports whether an argument of a Windows program is one or more switches, such as /MIR, /log:x or /s/q,
// and not a path. In Git Bash they are written with two slashes.
func (p *Process) IsSwitch(arg string) bool {
	names, _, valued := strings.Cut(arg, ":")
	if len(names) < 2 || names[0] != '/' || mark.In(names) || strings.ContainsAny(names, `\.*`) {
		return false
	}
	all := strings.Split(strings.TrimLeft(names, "/"), "/")
	if len(all) > 1 {
		return !slices.ContainsFunc(all, func(name string) bool { return len(name) != 1 })
	}
	return valued || len(all[0]) == 1 || !p.Exists(arg)
}

// HasWildcard reports whether a path is a pattern to a Windows program.
func HasWildcard(path string) bool { return strings.ContainsAny(path, "*?") }

// MatchesWindows is Matches in any letter case. The pattern *.* takes in names with no dot too.
func MatchesWindows(pattern, name string) bool {
	fold := func(text string) string { return strings.ToLower(strings.ReplaceAll(text, `\`, "/")) }
	return pattern == "*.*" || Matches(fold(pattern), fold(name))
}

// Listing returns what is in a folder, or with deep all below it, whose name matches a pattern and that keep accepts.
func (p *Process) Listing(dir, pattern string, deep bool, keep func(path string, dir bool) bool) Selection {
	dir = p.Absolute(cmp.Or(dir, "."))
	root, _ := p.Local(dir)
	return Selection{Root: dir, Match: func(path string, isDir bool) (bool, bool) {
		if path == root {
			return false, true
		}
		name := filepath.Base(path)
		// Git hides its folder, and so listings leave it out.
		return MatchesWindows(mark.Replace(pattern, "*"), name) && keep(path, isDir), deep && name != ".git"
	}}
}

// WindowsName returns a variable's name in the letter case in which it is set, or else in capitals.
func (p *Process) WindowsName(name string) string {
	p.SpendOnVars()
	names := slices.Collect(maps.Keys(p.Vars.set))
	for _, entry := range p.Env {
		names = append(names, entry[:max(0, strings.IndexByte(entry, '='))])
	}
	if names = slices.DeleteFunc(names, func(set string) bool { return !strings.EqualFold(set, name) }); len(names) > 0 {
		return slices.Min(names)
	}
	return strings.ToUpper(name)
}

// WindowsVar is Lookup in any letter case. The folders that Windows always sets have their usual values where the
// hook's environment lacks them, as it does in WSL.
func (p *Process) WindowsVar(name string) (Var, bool) {
	if variable, ok := p.Lookup(p.WindowsName(name)); ok {
		return variable, true
	}
	var value string
	switch home := p.Home(); strings.ToUpper(name) {
	case "USERPROFILE":
		value = home
	case "HOMEDRIVE":
		value = filepath.VolumeName(home)
	case "HOMEPATH":
		value = home[len(filepath.VolumeName(home)):]
	case "PUBLIC":
		value = `C:\Users\Public`
	case "USERNAME":
		value = filepath.Base(home)
	case "TEMP", "TMP":
		value = spelling.Temp(home)
	case "APPDATA":
		value = home + `\AppData\Roaming`
	case "LOCALAPPDATA":
		value = home + `\AppData\Local`
	case "SYSTEMDRIVE":
		value = "C:"
	case "SYSTEMROOT", "WINDIR":
		value = `C:\Windows`
	case "PROGRAMFILES":
		value = `C:\Program Files`
	case "PROGRAMFILES(X86)":
		value = `C:\Program Files (x86)`
	case "PROGRAMDATA", "ALLUSERSPROFILE":
		value = `C:\ProgramData`
	case "COMSPEC":
		value = "cmd"
	default:
		return Var{Value: p.Unset(name)}, false
	}
	return Var{Value: value}, true
}

// utf16Mark starts a file that Windows PowerShell has written.
const utf16Mark = "\xff\xfe"

// FromUTF16 decodes text in the form that Windows calls Unicode.
func FromUTF16(data []byte) string {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units))
}
