package restore

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/beamguard/beam/core/repo"
	"github.com/beamguard/beam/core/undo"
	"github.com/beamguard/beam/platform/files"
)

// item is a file, link or folder to bring back.
type item struct {
	undo.File
	record *undo.Record
	// crlf asks for CRLF line ends in a blob whose size on disk is not known.
	crlf  bool
	state state
	done  bool
	// inexact is true when git could not give it back in the form that it had.
	inexact bool
}

// unknownSize is the size of a file that is known only from a commit.
const unknownSize = -1

// state is what stands where an item belongs.
type state uint8

const (
	vacant state = iota
	alreadySo
	// occupied is by another file or link, which is saved and replaced.
	occupied
	// byFolder is by a folder, which is set aside unless the item is that folder.
	byFolder
)

// standing is whether a folder is there.
type standing uint8

const (
	unseen standing = iota
	present
	// lacking may also be a file or link in its place, or above it.
	lacking
)

// stands looks at a folder without following a link at any level: saved paths had none, so one would lead elsewhere.
func (j *job) stands(dir string) standing {
	if j.folders[dir] == unseen {
		j.folders[dir] = lacking
		if parent := filepath.Dir(dir); parent == dir || j.stands(parent) == present {
			if info, err := files.Lstat(dir); err == nil && info.Dir {
				j.folders[dir] = present
			}
		}
	}
	return j.folders[dir]
}

// blocked reports whether a file or link stands where a folder, or one above it, belongs.
func (j *job) blocked(dir string) bool {
	return j.stands(dir) != present && filepath.Dir(dir) != dir && (j.blocked(filepath.Dir(dir)) || !absent(dir))
}

func (j *job) inspect(it *item) state {
	info, err := files.Lstat(it.Path)
	switch {
	case err != nil || j.stands(filepath.Dir(it.Path)) != present:
		it.state = vacant
	case info.Dir && (info.Mode == it.Mode || it.Mode.IsDir() && slices.Contains(j.made, it.Path)):
		it.state = alreadySo
	case info.Dir || info.Mode&fs.ModeIrregular != 0:
		it.state = byFolder
	case info.Mode == it.Mode && j.holds(it, info):
		it.state = alreadySo
	default:
		it.state = occupied
	}
	return it.state
}

// holds reports whether the file at an item's path has the item's content.
func (j *job) holds(it *item, info files.Stat) bool {
	if info.Regular && it.Size != unknownSize && it.Size != info.Size {
		return false
	}
	want := sha256.New()
	return j.content(it, want) == nil && bytes.Equal(want.Sum(nil), sumOf(it.Path))
}

// sumOf returns the hash of a file's content or a link's target, or nil.
func sumOf(path string) []byte {
	sum := sha256.New()
	if target, err := os.Readlink(path); err == nil {
		sum.Write([]byte(target))
		return sum.Sum(nil)
	}
	file, _, err := files.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	if _, err := io.Copy(sum, file); err != nil {
		return nil
	}
	return sum.Sum(nil)
}

func (j *job) content(it *item, w io.Writer) error {
	if it.Blob == "" {
		return it.record.Read(it.Copy, w)
	}
	return j.git(it.Objects, "").blob(it.Blob, func(content io.Reader, size int64) error {
		if size == it.Size || it.Size == unknownSize && size > maxText {
			_, err := io.Copy(w, content)
			return err
		}
		data, err := io.ReadAll(content)
		if err != nil {
			return err
		}
		return j.convert(it, data, w)
	})
}

// maxText is the size past which a file of a commit is taken to be on the disk as git keeps it.
const maxText = 16 << 20

// convert writes what git keeps of a file in the form that it had on the disk.
func (j *job) convert(it *item, data []byte, w io.Writer) (err error) {
	size := int64(len(data))
	if object := lfsObject(it.Objects, data); object != "" && it.Size != size {
		if file, _, err := files.Open(object); err == nil {
			defer file.Close()
			_, err = io.Copy(w, file)
			return err
		} else if it.Size != unknownSize {
			return errors.New("its content is in Git LFS and not on this machine; `git checkout` fetches it")
		}
	}
	if it.crlf || it.Size > size {
		data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\n"), []byte("\r\n"))
	}
	if it.Size != unknownSize && it.Size != int64(len(data)) {
		// Attributes such as ident or working-tree-encoding changed it. Of mixed line ends, git keeps no trace.
		r := repo.Find(filepath.Dir(it.Path), "")
		if r == nil {
			return errors.New("git keeps it in another form, and its repository has gone")
		}
		name := filepath.ToSlash(strings.TrimPrefix(it.Path, r.Root+string(filepath.Separator)))
		if data, err = j.git(r.GitDir, r.Root).command("cat-file", "--filters", "--path="+name, it.Blob).Output(); err != nil {
			return fmt.Errorf("git keeps it in another form, and could not convert it: %w", err)
		}
		it.inexact = it.Size != int64(len(data))
	}
	_, err = w.Write(data)
	return err
}

// lfsObject returns the file that a Git LFS pointer stands for, or "" for any other content.
func lfsObject(gitDir string, content []byte) string {
	rest, ok := bytes.CutPrefix(content, []byte("version https://git-lfs.github.com/spec/v1\noid sha256:"))
	if id := string(rest[:min(len(rest), 2*sha256.Size)]); ok && len(id) == 2*sha256.Size && strings.Trim(id, "0123456789abcdef") == "" {
		return filepath.Join(gitDir, "lfs", "objects", id[:2], id[2:4], id)
	}
	return ""
}

// put brings an item back, and counts it once the disk shows it.
func (j *job) put(it *item) {
	var err error
	if it.Mode.IsDir() {
		if err = j.makeFolder(it.Path); err == nil && it.state == byFolder {
			j.made = append(j.made, it.Path) // Only its mode differs.
		}
	} else {
		err = j.write(it)
	}
	switch it.done = true; {
	case err != nil:
		j.fail(j.name(it.Path), err)
	case it.Mode.IsDir():
	case it.InGit:
		j.GitFiles++
	default:
		if j.Restored = append(j.Restored, it.Path); it.inexact {
			j.note("%s is as git checks it out, which does not keep mixed line ends.", j.name(it.Path))
		}
	}
}

func (j *job) makeFolder(dir string) error {
	if j.stands(dir) == present {
		return nil
	}
	if filepath.Dir(dir) == dir {
		return fmt.Errorf("%s is not there", dir)
	}
	if err := j.makeFolder(filepath.Dir(dir)); err != nil {
		return err
	}
	saved := j.wanted[dir]
	if !absent(dir) {
		if saved == nil || !saved.Mode.IsDir() || saved.state != occupied || j.Replaced == "" {
			return fmt.Errorf("%s is no longer a folder", j.name(dir))
		}
		if err := os.Remove(dir); err != nil {
			return err
		}
	}
	mode := fs.ModePerm
	if saved != nil {
		mode = 0o700 // Its own mode may not let it be filled.
	}
	if err := os.Mkdir(dir, mode); err != nil {
		return err
	}
	j.folders[dir], j.made = present, append(j.made, dir)
	return nil
}

func (j *job) finishFolders() {
	slices.Sort(j.made)
	for _, dir := range slices.Backward(j.made) {
		if saved := j.wanted[dir]; saved != nil && saved.Mode.IsDir() {
			if err := os.Chmod(dir, saved.Mode); err != nil {
				j.fail(j.name(dir), err)
			}
		}
	}
}

// write makes the file beside its place and renames it there, so that a failure leaves what was there.
func (j *job) write(it *item) error {
	dir := filepath.Dir(it.Path)
	if err := j.makeFolder(dir); err != nil {
		return err
	}
	if !j.swept[dir] {
		j.swept[dir] = true
		files.RemoveAbandoned(dir)
	}
	temp := filepath.Join(dir, files.TempName())
	sum, err := j.create(it, temp)
	if err == nil && it.state == byFolder {
		err = j.setAside(it.Path)
	}
	if err == nil && it.state != occupied && !absent(it.Path) {
		err = errors.New("something was put there meanwhile")
	}
	if err == nil {
		err = os.Rename(temp, it.Path)
	}
	if err != nil {
		_ = os.Remove(temp) // It may never have been made.
		return files.WriteError(it.Path, err)
	}
	if !bytes.Equal(sum, sumOf(it.Path)) && it.Mode&0o400 != 0 {
		return errReadBack
	}
	return nil
}

func (j *job) create(it *item, path string) (sum []byte, err error) {
	hash := sha256.New()
	if it.Mode&fs.ModeSymlink != 0 {
		var target strings.Builder
		if err := j.content(it, io.MultiWriter(&target, hash)); err != nil {
			return nil, err
		}
		return hash.Sum(nil), os.Symlink(target.String(), path)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	if err = errors.Join(j.content(it, io.MultiWriter(file, hash)), file.Close()); err != nil {
		return nil, err
	}
	// A file that takes another's place must look new, or a build would not notice it.
	if it.state == vacant && it.Modified != 0 {
		err = os.Chtimes(path, time.Time{}, time.Unix(0, it.Modified))
	}
	return hash.Sum(nil), errors.Join(err, os.Chmod(path, it.Mode))
}

// setAside makes way for a file where there is now a folder.
func (j *job) setAside(path string) error {
	if entries, err := os.ReadDir(path); err == nil && len(entries) == 0 {
		return os.Remove(path)
	}
	aside := path + ".before-undo"
	for n := 2; !absent(aside); n++ {
		aside = path + ".before-undo-" + strconv.Itoa(n)
	}
	if err := os.Rename(path, aside); err != nil {
		return err
	}
	j.note("What stood at %s is now %s.", j.name(path), j.name(aside))
	return nil
}
