package restore

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/beamguard/beam/core/amount"
	"github.com/beamguard/beam/core/repo"
	"github.com/beamguard/beam/core/undo"
	"github.com/beamguard/beam/platform/files"
)

// entry is a line of the index to bring back. One that comes from a commit has no record.
type entry struct {
	undo.Entry
	record *undo.Record
}

// Git's modes.
const (
	gitProgram   = 0o100755
	gitLink      = 0o120000
	gitSubmodule = 0o160000
)

// followHead adds the files and index entries that differ between the commit at HEAD and the one that it goes back to.
func (j *job) followHead(r *repository, values map[string]string) {
	head := func() string { return cmp.Or(values[values["HEAD"]], values["HEAD"]) }
	from := head()
	for _, move := range r.moves {
		values[move.Name] = move.Value
	}
	to := head()
	opened := repo.Open(r.gitDir, "")
	if from == to || strings.HasPrefix(from, "refs/") || strings.HasPrefix(to, "refs/") || opened == nil {
		return
	}
	// If the commit is gone, setting the ref says so.
	diff, _ := r.git.run("", "diff-tree", "-r", "-z", "--no-renames", "--no-ext-diff", from, to)
	var edited []string
	for parts := strings.Split(diff, "\x00"); len(parts) > 1; parts = parts[2:] {
		fields, name := strings.Fields(strings.TrimPrefix(parts[0], ":")), parts[1]
		path := filepath.Join(r.root, name)
		if len(fields) < 4 || !filepath.IsLocal(name) || slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git") {
			continue
		}
		mode, _ := strconv.ParseInt(fields[1], 8, 64)
		if len(r.index[name]) == 0 {
			r.index[name] = []entry{{Entry: undo.Entry{Name: name, Mode: mode, Hash: fields[3]}}}
		}
		info, err := files.Lstat(path)
		it := &item{File: undo.File{Path: path, Size: unknownSize, Blob: fields[2], Objects: opened.CommonDir, Mode: 0o644}}
		switch {
		case j.wanted[path] != nil || mode == gitSubmodule || mode == 0:
			continue
		case err == nil && !info.Dir && !j.holds(it, info):
			if it.crlf = true; !j.holds(it, info) {
				if it.Blob, it.crlf = fields[3], false; !j.holds(it, info) {
					edited = append(edited, name)
				}
				continue
			}
		}
		if it.Blob = fields[3]; err == nil && info.Regular {
			it.Mode = info.Mode &^ 0o111
		}
		switch mode {
		case gitProgram:
			it.Mode |= it.Mode & 0o444 >> 2
		case gitLink:
			it.Mode = fs.ModeSymlink | fs.ModePerm
		}
		j.wanted[path] = it
	}
	if len(edited) > 0 {
		j.note("Left as they are, since they have edits that the call did not make: %s.", some(edited))
	}
}

// noteExtras names the files that leave the index and were not on the disk before the call. Undo deletes nothing.
func (j *job) noteExtras(r *repository) {
	var extra []string
	for name, entries := range r.index {
		path := filepath.Join(r.root, name)
		if info, err := files.Lstat(path); entries[0].Mode == 0 && err == nil && !info.Dir && j.wanted[path] == nil && !j.spared[path] {
			extra = append(extra, name)
		}
	}
	if slices.Sort(extra); len(extra) > 0 {
		j.note("Left in place, though the call put them there: %s.", some(extra))
	}
}

func some(names []string) string {
	const shown = 5
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

// lines returns entries as git ls-files prints them.
func lines(entries []entry) (text string) {
	for _, e := range entries {
		if e.Mode != 0 {
			text += fmt.Sprintf("%06o %s %d\t%s\x00", e.Mode, e.Hash, e.Stage, e.Name)
		}
	}
	return text
}

// readIndex returns the present lines of the entries that are wanted.
func (r *repository) readIndex() (map[string]string, error) {
	listing, err := r.git.run("", "ls-files", "--stage", "-z")
	now := map[string]string{}
	for line := range strings.SplitAfterSeq(listing, "\x00") {
		if _, name, _ := strings.Cut(strings.TrimSuffix(line, "\x00"), "\t"); r.index[name] != nil {
			now[name] += line
		}
	}
	return now, err
}

// planIndex leaves only the entries that differ from the index.
func (j *job) planIndex(r *repository) {
	if len(r.index) > 0 {
		now, _ := r.readIndex() // Writing it fails in the same way, and says so.
		maps.DeleteFunc(r.index, func(name string, entries []entry) bool { return now[name] == lines(entries) })
	}
}

func (j *job) applyIndex(r *repository) {
	if len(r.index) == 0 {
		return
	}
	now, err := r.readIndex()
	var removals, additions, intended strings.Builder
	for _, name := range slices.Sorted(maps.Keys(r.index)) {
		entries := r.index[name]
		if err := r.haveBlobs(entries); err != nil {
			j.fail("what was staged of "+name, err)
			delete(r.index, name)
			continue
		}
		if fields := strings.Fields(now[name]); len(fields) > 1 {
			fmt.Fprintf(&removals, "0 %s\t%s\x00", strings.Repeat("0", len(fields[1])), name)
		}
		if entries[0].Intended {
			intended.WriteString(name + "\x00")
		} else {
			additions.WriteString(lines(entries))
		}
	}
	if err == nil {
		_, err = r.git.run(removals.String()+additions.String(), "update-index", "-z", "--index-info")
	}
	if err == nil && intended.Len() > 0 {
		_, err = r.git.run(intended.String(), "add", "--force", "--intent-to-add", "--pathspec-from-file=-", "--pathspec-file-nul")
	}
	changed := len(r.index)
	if j.planIndex(r); len(r.index) > 0 {
		j.fail("the index entries of "+some(slices.Sorted(maps.Keys(r.index))), cmp.Or(err, errReadBack))
	}
	if changed -= len(r.index); changed > 0 {
		j.Git = append(j.Git, "The index has "+amount.Count(changed, "entry", "entries")+" back.")
	}
}

// haveBlobs gives git again any staged content that it has collected since.
func (r *repository) haveBlobs(entries []entry) error {
	for _, e := range entries {
		if !e.Changed || e.Intended || e.Mode == 0 || e.Mode == gitSubmodule {
			continue
		}
		if err := r.git.blob(e.Hash, func(io.Reader, int64) error { return nil }); err == nil {
			continue
		} else if !e.Copy.Exists() {
			return err
		}
		var content bytes.Buffer
		if err := e.record.Read(e.Copy, &content); err != nil {
			return err
		}
		if _, err := r.git.run(content.String(), "hash-object", "-w", "--no-filters", "--stdin"); err != nil {
			return err
		}
	}
	return nil
}
