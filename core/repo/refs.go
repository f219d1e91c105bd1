package repo

import (
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	maxSymbolicRefs = 5
	branchPrefix    = "refs/heads/"
	remotePrefix    = "refs/remotes/"
	tagPrefix       = "refs/tags/"
)

// Stash is one entry of the stash.
type Stash struct {
	Hash    Hash
	Time    time.Time
	Message string
}

// Check returns why the repository's configuration, refs or stash cannot be read, or nil.
func (r *Repo) Check() error {
	_, err := r.allRefs.get(r.loadRefs)
	if err == nil {
		_, err = r.reflog("refs/stash")
	}
	return err
}

// Branch returns the name of the current branch, or "" when HEAD is detached.
func (r *Repo) Branch() string {
	name, ok := strings.CutPrefix(r.symbolic("HEAD"), branchPrefix)
	if !ok || name == ".invalid" { // the placeholder of a reftable repository
		return ""
	}
	return name
}

// Branches returns the names of the local branches, sorted.
func (r *Repo) Branches() []string { return r.namesBelow(branchPrefix) }

// RemoteBranches returns the names of the remotes' branches, such as "origin/main", sorted.
func (r *Repo) RemoteBranches() []string {
	return slices.DeleteFunc(r.namesBelow(remotePrefix), func(name string) bool { return strings.HasSuffix(name, "/HEAD") })
}

func (r *Repo) namesBelow(prefix string) []string {
	refs, _ := r.allRefs.get(r.loadRefs)
	var names []string
	for ref := range refs {
		if name, ok := strings.CutPrefix(ref, prefix); ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// DefaultBranches returns the branch that each remote's HEAD names, such as "main".
func (r *Repo) DefaultBranches() []string {
	var names []string
	for _, remote := range r.remotes() {
		prefix := remotePrefix + remote + "/"
		if name, ok := strings.CutPrefix(r.symbolic(prefix+"HEAD"), prefix); ok && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (r *Repo) remotes() []string {
	values, _ := r.config.get(r.loadConfig)
	var names []string
	for key := range values {
		if rest, ok := strings.CutPrefix(key, "remote."); ok && strings.HasSuffix(rest, ".url") {
			names = append(names, strings.TrimSuffix(rest, ".url"))
		}
	}
	slices.Sort(names)
	return names
}

// Stashes returns the stash, newest first.
func (r *Repo) Stashes() []Stash {
	stashes, _ := r.reflog("refs/stash")
	if len(stashes) == 0 {
		if h, _ := r.ref("refs/stash"); h != "" {
			return []Stash{{Hash: h}}
		}
	}
	return stashes
}

// reflog returns the values that a ref has had, newest first. The stash is one such log.
func (r *Repo) reflog(name string) ([]Stash, error) {
	text, err := readText(filepath.Join(r.refDir(name), "logs", name))
	var entries []Stash
	for line := range strings.Lines(text) {
		head, message, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "\t")
		if fields := strings.SplitN(head, " ", 3); len(fields) == 3 {
			entries = append(entries, Stash{parseHash(fields[1]), time.Unix(signatureTime(fields[2]), 0), message})
		}
	}
	slices.Reverse(entries)
	return entries, err
}
