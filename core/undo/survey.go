package undo

import (
	"cmp"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"github.com/beamguard/beam/core/loss"
	"github.com/beamguard/beam/core/repo"
)

// Survey is what one call would destroy, as the disk is now.
type Survey struct {
	// Precious is true when some of it exists nowhere else. It may then fill the whole of the limit.
	Precious bool
	// Beyond is true when the call also destroys something that is not local data.
	Beyond bool

	shelves []loss.Shelf
	repos   []*Repository
	gap     string
	// deletes is true when more goes than the content of single files.
	deletes bool
	// staged holds the content of the index entries that no commit has.
	staged map[string][]byte

	// content is the bytes to copy, and table about how many more the record takes.
	content, table int64
	// files counts the files and links.
	files int
}

// maxStaged bounds the staged content that is copied out of git. Past it, git's own copy has to do.
const maxStaged = 64 << 20

// Look surveys what a call takes.
func Look(assessor *loss.Assessor, takes loss.Takings) *Survey {
	s := &Survey{gap: takes.Gap}
	for _, q := range takes.Files {
		stock := assessor.List(q)
		s.shelves, s.deletes = append(s.shelves, stock.Shelves...), s.deletes || !q.Verbatim
		if stock.Gap != "" {
			s.miss("what could not be read (" + stock.Gap + ")")
		}
		for _, index := range stock.Indexes {
			s.noteIndex(assessor, index)
		}
		for _, gitDir := range stock.GitDirs {
			if r := assessor.Repo(filepath.Dir(gitDir)); r != nil && r.CommonDir == gitDir && r.Check() == nil {
				s.noteRefs(r, []string{loss.AllRefs})
			}
		}
	}
	for _, refs := range takes.Refs {
		if r := assessor.Repo(refs.Root); r != nil {
			s.repository(r).Tree = refs.Tree
			s.noteRefs(r, refs.Names)
		}
	}
	s.repos = slices.DeleteFunc(s.repos, func(r *Repository) bool { return len(r.Refs)+len(r.Stashes)+len(r.Index) == 0 })
	s.mergeShelves()
	s.measure()
	return s
}

func (s *Survey) miss(what string) { s.gap = cmp.Or(s.gap, what) }

func (s *Survey) repository(r *repo.Repo) *Repository {
	at := slices.IndexFunc(s.repos, func(known *Repository) bool { return known.GitDir == r.GitDir })
	if at < 0 {
		at, s.repos = len(s.repos), append(s.repos, &Repository{Root: r.Root, GitDir: r.GitDir})
	}
	return s.repos[at]
}

func (s *Survey) noteRefs(r *repo.Repo, names []string) {
	if err := r.Check(); err != nil {
		s.miss("refs that could not be read (" + err.Error() + ")")
		return
	}
	saved := s.repository(r)
	if slices.Contains(names, loss.AllRefs) {
		names = append(r.LocalRefs(), names...)
	}
	known := map[string]bool{loss.AllRefs: true}
	for _, ref := range saved.Refs {
		known[ref.Name] = true
	}
	for _, name := range names {
		if known[name] {
			continue
		}
		if known[name] = true; name == loss.StashRef {
			saved.Stashes = StashesOf(r)
		} else if value, _ := r.Value(name); value != "" {
			ref := Ref{Name: name, Value: value}
			if branch, ok := strings.CutPrefix(name, "refs/heads/"); ok {
				ref.Remote, ref.Merge = r.Config("branch."+branch+".remote"), r.Config("branch."+branch+".merge")
			}
			saved.Refs = append(saved.Refs, ref)
		}
	}
}

// StashesOf returns a repository's stash, oldest first.
func StashesOf(r *repo.Repo) (stashes []Stash) {
	for _, stash := range slices.Backward(r.Stashes()) {
		stashes = append(stashes, Stash{Hash: stash.Hash.String(), Message: stash.Message, Time: stash.Time.Unix()})
	}
	return stashes
}

// mergeState is what git keeps of a merge that is under way, and drops when it resets the index.
const mergeState = "MERGE_HEAD MERGE_MODE MERGE_MSG CHERRY_PICK_HEAD REVERT_HEAD"

func (s *Survey) noteIndex(assessor *loss.Assessor, index loss.Index) {
	saved := s.repository(index.Repo)
	type key struct {
		name  string
		stage int64
	}
	known, copied := map[key]bool{}, 0
	for _, entry := range saved.Index {
		known[key{entry.Name, entry.Stage}] = true
	}
	if s.staged == nil {
		s.staged = map[string][]byte{}
	}
	for _, e := range index.Entries {
		if known[key{e.Name, int64(e.Stage)}] {
			continue
		}
		entry := entryOf(e)
		// Once the index lets go of it, git may collect it at any time.
		if e.Changed && e.IsFile() && copied < maxStaged {
			if data, err := index.Repo.ReadBlob(e.Hash); err == nil {
				s.staged[entry.Hash], copied = data, copied+len(data)
			}
		}
		saved.Index = append(saved.Index, entry)
	}
	for name := range strings.FieldsSeq(mergeState) {
		for _, shelf := range assessor.List(loss.Query{Path: filepath.Join(index.Repo.GitDir, name), Verbatim: true}).Shelves {
			shelf.InGit = true
			s.shelves = append(s.shelves, shelf)
		}
	}
}

// mergeShelves sorts the shelves and leaves one for each folder, with each item once.
func (s *Survey) mergeShelves() {
	// Package slices would add 15 KB to the hook for each type that it sorts.
	sort.SliceStable(s.shelves, func(a, b int) bool { return s.shelves[a].Dir < s.shelves[b].Dir })
	var merged []loss.Shelf
	var known map[string]int
	for _, shelf := range s.shelves {
		if len(merged) == 0 || merged[len(merged)-1].Dir != shelf.Dir {
			merged, known = append(merged, shelf), nil
			continue
		}
		last := &merged[len(merged)-1]
		if known == nil {
			known = map[string]int{}
			for i, item := range last.Items {
				known[item.Name] = i
			}
		}
		last.Objects = cmp.Or(last.Objects, shelf.Objects)
		for _, item := range shelf.Items {
			if at, ok := known[item.Name]; ok {
				last.Items[at].Lost = last.Items[at].Lost || item.Lost
			} else {
				known[item.Name], last.Items = len(last.Items), append(last.Items, item)
			}
		}
	}
	s.shelves = merged
}

// Empty reports whether there is nothing to save.
func (s *Survey) Empty() bool { return len(s.shelves)+len(s.repos) == 0 }

// Complete reports whether all that the call takes could be listed.
func (s *Survey) Complete() bool { return s.gap == "" }

// Where returns the first folder in which something goes, or "".
func (s *Survey) Where() string {
	if len(s.repos) > 0 {
		return s.repos[0].Root
	}
	if len(s.shelves) > 0 {
		return s.shelves[0].Dir
	}
	return ""
}

// measure works out the sizes. Folders with nothing in them are not worth a record.
func (s *Survey) measure() {
	const perItem = 48
	for _, shelf := range s.shelves {
		for i := range shelf.Items {
			item := &shelf.Items[i]
			if s.table += perItem + int64(len(item.Name)); copied(item) {
				s.content += item.Size
			}
			if !item.Dir {
				s.files++
			}
		}
		s.table += int64(len(shelf.Dir) + len(shelf.Objects))
	}
	if s.files == 0 {
		s.shelves = nil
	}
	for _, r := range s.repos {
		for _, entry := range r.Index {
			s.table += perItem + int64(len(entry.Name)+len(s.staged[entry.Hash]))
		}
	}
}

// copied reports whether an item's content has to be copied.
func copied(item *loss.Item) bool { return item.Blob == "" && !item.Dir }

// leaveOut picks the files that must go unsaved for the rest to fit. Unsaved work is kept first, then the smaller files.
func (s *Survey) leaveOut(room int64) (out map[*loss.Item]bool, bytes int64, largest string) {
	var all []*loss.Item
	for _, shelf := range s.shelves {
		for i := range shelf.Items {
			if copied(&shelf.Items[i]) {
				all = append(all, &shelf.Items[i])
			}
		}
	}
	slices.SortStableFunc(all, func(a, b *loss.Item) int {
		if a.Lost && !b.Lost {
			return -1
		} else if b.Lost && !a.Lost {
			return 1
		}
		return cmp.Compare(a.Size, b.Size)
	})
	out = map[*loss.Item]bool{}
	var most int64
	for _, c := range all {
		if c.Size <= room {
			room -= c.Size
			continue
		}
		if out[c], bytes = true, bytes+c.Size; c.Size >= most {
			most, largest = c.Size, c.Name
		}
	}
	return out, bytes, largest
}
