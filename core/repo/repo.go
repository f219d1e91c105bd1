// Package repo reads a git repository in-process. It writes nothing and starts no program, so a repository's hooks,
// filters and monitors never run.
//
// Every byte of a repository is untrusted: sizes, depths and walks are bounded by counts. What cannot be read, such as
// a damaged index or refs kept in a reftable, is an error. Methods with no error result then give the answer that
// assumes least (not tracked, not resolved), and Check tells an empty list of refs from an unreadable one.
//
// A Repo keeps what it has read, so it serves one decision. Only its Folders may be used from several goroutines.
package repo

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/beamguard/beam/platform/files"
)

const (
	maxPointerFile = 64 << 10 // HEAD, a loose ref, a .git file
	maxTextFile    = 64 << 20 // config, ignore rules, a reflog
)

// Repo is one working tree and the git directory behind it. The paths are real and absolute.
type Repo struct {
	Root      string
	GitDir    string // holds HEAD and the index
	CommonDir string // holds objects and refs; differs from GitDir in a linked worktree

	home      string
	mappings  []*files.Mapping
	config    lazy[map[string]string]
	index     lazy[*index]
	staged    lazy[*stagedDiff]
	filtered  lazy[bool]
	packed    lazy[[]byte]
	allRefs   lazy[map[string]Hash]
	store     lazy[*store]
	shallow   lazy[map[Hash]bool]
	folders   map[string]*Folder
	unindexed map[string]*Folder // for ignore rules alone
	commits   map[Hash]*commit
	trees     map[Hash][]treeEntry
	objects   sync.Mutex // held by a Folder while it reads refs or objects
}

// lazy holds a value that is loaded on first need.
type lazy[T any] struct {
	once  sync.Once
	value T
	err   error
}

func (l *lazy[T]) get(load func() (T, error)) (T, error) {
	l.once.Do(func() { l.value, l.err = load() })
	return l.value, l.err
}

// Find returns the nearest repository at or above dir, which need not exist, or nil. The user's own git
// configuration is read from home.
func Find(dir, home string) *Repo {
	for resolved := false; ; dir = filepath.Dir(dir) {
		if !resolved {
			if target, err := filepath.EvalSymlinks(dir); err == nil {
				dir, resolved = target, true
			}
		}
		if r := At(dir, home); r != nil {
			return r
		}
		if filepath.Dir(dir) == dir {
			return nil
		}
	}
}

// At returns the repository whose working tree starts exactly at the real path root, or nil.
func At(root, home string) *Repo {
	gitDir := filepath.Join(root, ".git")
	stat, err := files.Lstat(gitDir)
	if err != nil {
		return nil
	}
	if !stat.Dir {
		if target := follow(gitDir, "gitdir:"); target != "" {
			gitDir = target
		} else if gitDir, err = filepath.EvalSymlinks(gitDir); err != nil {
			return nil
		}
	}
	r := Open(gitDir, home)
	if r != nil {
		r.Root = root
	}
	return r
}

// Open returns the repository whose git directory is the real path gitDir, or nil. It is for a git directory met apart
// from its working tree, such as a bare one, so Root is gitDir too.
func Open(gitDir, home string) *Repo {
	if !exists(filepath.Join(gitDir, "HEAD")) {
		return nil
	}
	common := gitDir
	if !exists(filepath.Join(gitDir, "objects")) {
		if common = follow(filepath.Join(gitDir, "commondir"), ""); common == "" {
			return nil
		}
	}
	if !exists(filepath.Join(common, "refs")) {
		return nil
	}
	return &Repo{Root: gitDir, GitDir: gitDir, CommonDir: common, home: home}
}

// Close releases the mapped index and packs. A process that is about to exit need not call it.
func (r *Repo) Close() error {
	var err error
	for _, m := range r.mappings {
		err = errors.Join(err, m.Close())
	}
	*r = Repo{Root: r.Root, GitDir: r.GitDir, CommonDir: r.CommonDir, home: r.home}
	return err
}

// Worktrees returns the roots of this, the main and all linked worktrees. A link counts only if both ends agree, so
// a file in one repository cannot claim an unrelated folder.
func (r *Repo) Worktrees() []string {
	var roots []string
	if filepath.Base(r.CommonDir) == ".git" {
		roots = append(roots, filepath.Dir(r.CommonDir))
	} else if r.GitDir == r.CommonDir {
		roots = append(roots, r.Root)
	}
	for _, gitDir := range r.linkedGitDirs() {
		pointer := follow(filepath.Join(gitDir, "gitdir"), "")
		if filepath.Base(pointer) == ".git" && follow(pointer, "gitdir:") == gitDir {
			roots = append(roots, filepath.Dir(pointer))
		}
	}
	if !slices.Contains(roots, r.Root) {
		return []string{r.Root}
	}
	return roots
}

func (r *Repo) linkedGitDirs() []string {
	parent := filepath.Join(r.CommonDir, "worktrees")
	entries, _ := readDir(parent) // Most repositories have none.
	dirs := make([]string, len(entries))
	for i, entry := range entries {
		dirs[i] = filepath.Join(parent, entry.Name())
	}
	return dirs
}

// follow returns the real path named by a one-line file, or "".
func follow(file, prefix string) string {
	data, err := files.ReadLimited(file, maxPointerFile)
	target, ok := strings.CutPrefix(string(data), prefix)
	if target = strings.TrimSpace(target); err != nil || !ok || target == "" {
		return ""
	}
	target, err = filepath.EvalSymlinks(absolute(filepath.Dir(file), target))
	if err != nil {
		return ""
	}
	return target
}

func absolute(base, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(base, path)
}

func exists(path string) bool {
	_, err := files.Lstat(path)
	return err == nil
}

// readText reads a file that may be absent, without its byte order mark.
func readText(path string) (string, error) {
	data, err := files.ReadLimited(path, maxTextFile)
	if files.Missing(err) {
		return "", nil
	}
	return strings.TrimPrefix(string(data), "\uFEFF"), err
}

// readDir lists a folder that may be absent.
func readDir(path string) ([]os.DirEntry, error) {
	entries, err := os.ReadDir(path)
	if files.Missing(err) {
		return nil, nil
	}
	return entries, err
}

func (r *Repo) mapFile(path string) (*files.Mapping, error) {
	m, err := files.Map(path)
	if err == nil {
		r.mappings = append(r.mappings, m)
	}
	return m, err
}
