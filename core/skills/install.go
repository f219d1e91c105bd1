package skills

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/beamguard/beam/core/scan"
	"github.com/beamguard/beam/core/words"
	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/versioned"
)

// Content is the files of a folder, or one file whose path is ".".
type Content []scan.File

// Check refuses a path that would leave the folder, or mean another file, on any system.
func (c Content) Check() error {
	seen := map[string]bool{}
	for _, file := range c {
		lower := strings.ToLower(file.Path)
		if lower == "." && len(c) == 1 {
			return nil
		}
		if !fs.ValidPath(lower) || slices.ContainsFunc(strings.Split(lower, "/"), isUnsafeName) {
			return fmt.Errorf("%q is not a safe name for a file", file.Path)
		}
		if seen[lower] {
			return fmt.Errorf("two files are named %s, apart from letter case", file.Path)
		}
		seen[lower] = true
	}
	return nil
}

func isUnsafeName(name string) bool {
	stem, _, _ := strings.Cut(name, ".")
	isDevice := words.Has("con prn aux nul", stem) || len(stem) == 4 && words.Match("com* lpt*", stem) && unicode.IsDigit(rune(stem[3]))
	return isDevice || words.Has(".git git~1", name) || strings.ContainsAny(name, `\:`) || strings.TrimRight(name, ". ") != name ||
		strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsGraphic(r) })
}

// Digest is the SHA-256 of the names and contents.
func (c Content) Digest() string {
	sum := sha256.New()
	for _, file := range slices.SortedFunc(slices.Values(c), func(a, b scan.File) int { return cmp.Compare(a.Path, b.Path) }) {
		fmt.Fprintf(sum, "%q %x\n", file.Path, sha256.Sum256(file.Data))
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// State is what is at a place, beside what would be installed there.
type State string

// The states.
const (
	Missing State = "missing"
	Same    State = "same"
	// Outdated is another version, just as Beam installed it.
	Outdated State = "outdated"
	// Edited has changed since Beam installed it, and Foreign was never installed by Beam.
	Edited  State = "edited"
	Foreign State = "foreign"
)

// IsThePersons reports whether replacing it would lose something.
func (s State) IsThePersons() bool { return s == Edited || s == Foreign }

// Installer writes files, and remembers what it wrote. Its records are in Beam's folder, where no project can forge one.
type Installer struct{ StateDir string }

// A record is its version, a blank, and the digest of what was installed.
const recordVersion = 1

func (i Installer) record(place Place) string {
	return filepath.Join(i.StateDir, "installed", fmt.Sprintf("%x", sha256.Sum256([]byte(files.RealPath(place.Path())))))
}

// Look returns the state of a place.
func (i Installer) Look(place Place, content Content) (State, error) {
	root, err := os.OpenRoot(place.Root)
	var info fs.FileInfo
	if err == nil {
		defer root.Close()
		info, err = root.Lstat(place.Name)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return Missing, nil
	} else if err != nil {
		return "", fmt.Errorf("look at %s: %w", place.Path(), err)
	}
	digest := digestAt(root, place.Name, info)
	recorded, err := os.ReadFile(i.record(place))
	number, installed, _ := strings.Cut(string(recorded), " ")
	switch version, _ := strconv.Atoi(number); {
	case version > recordVersion:
		return "", versioned.Check(i.record(place), version, recordVersion)
	case digest == content.Digest():
		return Same, nil
	case err != nil:
		return Foreign, nil
	case installed == digest:
		return Outdated, nil
	}
	return Edited, nil
}

// digestAt is "" for what Beam cannot have written.
func digestAt(root *os.Root, name string, info fs.FileInfo) string {
	if info.Mode().IsRegular() && info.Size() <= scan.MaxFile {
		if data, err := root.ReadFile(name); err == nil {
			return Content{{Path: ".", Data: data}}.Digest()
		}
	}
	inside, err := root.OpenRoot(name)
	if err != nil {
		return ""
	}
	defer inside.Close()
	set, err := scan.Load(inside)
	if err != nil || !info.IsDir() || len(set.Gaps)+len(set.Links) > 0 || set.HasRepository {
		return ""
	}
	// Python leaves these behind when a skill's script is run, and they are nobody's edits.
	return Content(slices.DeleteFunc(set.Files, func(file scan.File) bool { return path.Base(path.Dir(file.Path)) == "__pycache__" })).Digest()
}

// ErrThePersons is the error for replacing, without force, what Beam did not install or what was edited since.
var ErrThePersons = errors.New("it would replace your own files")

// Install puts content at a place, whole or not at all. With force it moves the person's files there to a backup,
// and returns that path.
func (i Installer) Install(place Place, content Content, force bool) (backup string, err error) {
	if err := content.Check(); err != nil {
		return "", err
	}
	state, err := i.Look(place, content)
	if err != nil {
		return "", err
	}
	if state.IsThePersons() && !force {
		return "", ErrThePersons
	}
	if err := os.MkdirAll(filepath.Dir(i.record(place)), 0o700); err != nil {
		return "", err
	}
	if state != Same {
		if backup, err = replace(place, content, state); err != nil {
			return backup, fmt.Errorf("write %s: %w", place.Path(), err)
		}
	}
	return backup, files.Replace(i.record(place), fmt.Appendf(nil, "%d %s", recordVersion, content.Digest()), 0o600)
}

func replace(place Place, content Content, state State) (backup string, err error) {
	if err := os.MkdirAll(place.Root, 0o755); err != nil {
		return "", err
	}
	root, err := os.OpenRoot(place.Root)
	if err != nil {
		return "", err
	}
	defer root.Close()
	files.RemoveAbandoned(filepath.Dir(place.Path()))
	work := filepath.Join(filepath.Dir(place.Name), files.TempName())
	defer func() { err = cmp.Or(err, root.RemoveAll(work)) }()
	fresh, old := filepath.Join(work, "new"), filepath.Join(work, "old")
	for _, file := range content {
		name, mode := filepath.Join(fresh, file.Path), fs.FileMode(0o644)
		if file.Executable {
			mode = 0o755
		}
		if err := cmp.Or(root.MkdirAll(filepath.Dir(name), 0o755), root.WriteFile(name, file.Data, mode)); err != nil {
			return "", err
		}
	}
	if state.IsThePersons() {
		old = filepath.Join(place.Backups, filepath.Base(place.Name)+time.Now().Format(".20060102-150405.000"))
		backup, err = filepath.Join(place.Root, old), root.MkdirAll(filepath.Dir(old), 0o755)
	}
	if err != nil {
		return "", err
	} else if state == Missing {
		return "", root.Rename(fresh, place.Name)
	}
	if err = swap(root, fresh, place.Name, old); err != nil {
		return "", err
	}
	return backup, nil
}

// swap moves what has a name to old, and fresh to that name. Where the disk can, the name is never without either.
func swap(root *os.Root, fresh, name, old string) error {
	if err := root.Rename(fresh, old); err != nil {
		return err
	}
	if exchange(root, old, name) == nil {
		return nil
	}
	if err := root.Rename(old, fresh); err != nil {
		return err
	}
	if err := root.Rename(name, old); err != nil {
		return err
	}
	if err := root.Rename(fresh, name); err != nil {
		return errors.Join(err, root.Rename(old, name))
	}
	return nil
}

func exchange(root *os.Root, name, other string) error {
	dir, err := root.Open(filepath.Dir(name))
	if err != nil {
		return err
	}
	defer dir.Close()
	otherDir, err := root.Open(filepath.Dir(other))
	if err != nil {
		return err
	}
	defer otherDir.Close()
	return files.Exchange(dir, filepath.Base(name), otherDir, filepath.Base(other))
}
