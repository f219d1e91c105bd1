package repo

import (
	"container/heap"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// MaxCount is where counting commits may stop: a count this high is a lower bound.
	MaxCount = 1000

	maxWalk     = 200_000
	maxUnmerged = 8 // once this many branches hold work of their own, the rest are not checked for a squash merge
)

// Orphaned counts the commits that no branch, tag or remote branch would reach if the named full refs ("refs/heads/x",
// or "HEAD") went away, while the commits in keep stay reachable. A branch whose work reached a default branch or HEAD
// through a squash or rebase merge counts 0.
func (r *Repo) Orphaned(refs []string, keep ...Hash) (int, error) {
	all, err := r.allRefs.get(r.loadRefs)
	if err != nil {
		return 0, err
	}
	var tips []Hash
	gone := map[string]bool{}
	for _, name := range refs {
		h, err := r.ref(name)
		if err != nil {
			return 0, err
		}
		tips, gone[name] = append(tips, h), true
	}
	targets := slices.Clone(keep)
	for _, name := range r.mergeTargets() {
		if !gone[name] {
			targets = append(targets, all[name])
		}
	}
	kept := slices.Clone(keep)
	for name, h := range all {
		if !gone[name] {
			kept = append(kept, h)
		}
	}
	return r.countUnmerged(tips, kept, targets)
}

// Unpushed counts the commits that, as far as the repository knows, no remote has.
func (r *Repo) Unpushed() (int, error) {
	all, err := r.allRefs.get(r.loadRefs)
	if err != nil {
		return 0, err
	}
	var tips, tags, targets []Hash
	pushed := r.fetched()
	for name, h := range all {
		switch {
		case strings.HasPrefix(name, remotePrefix):
			pushed = append(pushed, h)
		case strings.HasPrefix(name, tagPrefix):
			tags = append(tags, h)
		default:
			tips = append(tips, h)
		}
	}
	for _, name := range r.mergeTargets() {
		if strings.HasPrefix(name, remotePrefix) {
			targets = append(targets, all[name])
		}
	}
	head, err := r.ref("HEAD")
	if err != nil {
		return 0, err
	}
	// Nothing records which tags a remote has. Most came from one, if there is one, and clones are often left on them.
	isHead := func(tag Hash) bool { c, err := r.commit(tag); return err == nil && c.hash == head }
	if len(r.remotes()) == 0 {
		tips = append(append(tips, head), r.onlyCommits(tags)...)
	} else if r.Branch() == "" && !slices.ContainsFunc(tags, isHead) {
		tips = append(tips, head)
	}
	return r.countUnmerged(tips, pushed, targets)
}

// fetched returns commits that came from another repository and may have no remote branch here: the last fetch, and
// the oldest commits of a shallow clone.
func (r *Repo) fetched() []Hash {
	var hashes []Hash
	text, _ := readText(filepath.Join(r.GitDir, "FETCH_HEAD")) // Without it more commits count as unpushed.
	for line := range strings.Lines(text) {
		digits, source, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if !strings.HasSuffix(source, " of .") && !strings.HasSuffix(source, "\t.") {
			hashes = append(hashes, parseHash(digits))
		}
	}
	shallow, _ := r.shallow.get(r.loadShallow)
	for h := range shallow {
		hashes = append(hashes, h)
	}
	return hashes
}

// mergeTargets returns the refs that finished work is merged into. They need not exist.
func (r *Repo) mergeTargets() []string {
	var refs []string
	for _, name := range append(r.DefaultBranches(), r.Branch(), "main", "master") {
		for _, remote := range r.remotes() {
			refs = append(refs, remotePrefix+remote+"/"+name)
		}
		refs = append(refs, branchPrefix+name)
	}
	return refs
}

// onlyCommits leaves out what is not a readable commit: a tag may name a tree or a blob.
func (r *Repo) onlyCommits(hashes []Hash) []Hash {
	return slices.DeleteFunc(hashes, func(h Hash) bool { _, err := r.commit(h); return err != nil })
}

func distinct(hashes []Hash) []Hash {
	slices.Sort(hashes)
	return slices.DeleteFunc(slices.Compact(hashes), func(h Hash) bool { return h == "" })
}

// countUnmerged counts the commits that only tips reach, leaving out the tips whose changes are in one of targets.
func (r *Repo) countUnmerged(tips, kept, targets []Hash) (int, error) {
	kept, targets = distinct(kept), distinct(targets)
	tips = slices.DeleteFunc(distinct(tips), func(h Hash) bool { _, found := slices.BinarySearch(kept, h); return found })
	if len(tips) == 0 {
		return 0, nil
	}
	kept = r.onlyCommits(kept)
	own, err := r.exclusive(tips, kept)
	if err != nil || len(own) >= MaxCount {
		return len(own), err
	}
	var unmerged []Hash
	for _, tip := range tips {
		c, err := r.commit(tip)
		if err != nil {
			return 0, err
		}
		if own[c] && (len(unmerged) >= maxUnmerged || !r.squashed(c, r.forkPoint(c, own), targets)) {
			unmerged = append(unmerged, tip)
		}
	}
	return len(r.within(own, unmerged)), nil
}

// within returns the commits of a set that tips reach without leaving it. The walk that made the set has read them.
func (r *Repo) within(set map[*commit]bool, tips []Hash) map[*commit]bool {
	reached := map[*commit]bool{}
	for len(tips) > 0 {
		c := r.commits[tips[0]]
		if tips = tips[1:]; set[c] && !reached[c] {
			reached[c], tips = true, append(tips, c.parents...)
		}
	}
	return reached
}

// forkPoint returns the newest commit outside own that the tip's own commits build on, or nil.
func (r *Repo) forkPoint(tip *commit, own map[*commit]bool) *commit {
	var base *commit
	for c := range r.within(own, []Hash{tip.hash}) {
		for _, h := range c.parents {
			parent := r.commits[h]
			if !own[parent] && (base == nil || parent.time > base.time || parent.time == base.time && parent.hash < base.hash) {
				base = parent
			}
		}
	}
	return base
}

// exclusive returns the commits that tips reach and kept do not. It goes from new to old and stops when all that is
// left is kept and older than what it found, so wrong clocks can only add commits.
func (r *Repo) exclusive(tips, kept []Hash) (map[*commit]bool, error) {
	var queue newestFirst
	isKept := map[*commit]bool{}  // has every commit met
	waiting := map[*commit]bool{} // queued and not kept
	own := map[*commit]bool{}
	meet := func(hashes []Hash, keep bool) error {
		for _, h := range hashes {
			c, err := r.commit(h)
			if err != nil {
				return err
			}
			if was, met := isKept[c]; met && (was || !keep) {
				continue
			}
			if isKept[c] = keep; keep {
				delete(waiting, c)
				delete(own, c)
			} else {
				waiting[c] = true
			}
			heap.Push(&queue, c)
		}
		return nil
	}
	err := meet(kept, true)
	if err == nil {
		err = meet(tips, false)
	}
	oldest := int64(math.MaxInt64)
	for err == nil && len(queue) > 0 && (len(waiting) > 0 || len(own) > 0 && queue[0].time >= oldest) {
		if len(own) >= MaxCount && len(waiting) == len(queue) {
			break // Nothing kept is left that could reach them.
		}
		if len(isKept) > maxWalk+len(kept) {
			return nil, fmt.Errorf("the history in %s is too long to compare", r.CommonDir)
		}
		c := queue[0]
		heap.Pop(&queue)
		if !isKept[c] {
			delete(waiting, c)
			own[c], oldest = true, min(oldest, c.time)
		}
		err = meet(c.parents, isKept[c])
	}
	if err != nil {
		return nil, err
	}
	return own, nil
}

type newestFirst []*commit

func (q newestFirst) Len() int           { return len(q) }
func (q newestFirst) Less(i, j int) bool { return q[i].time > q[j].time }
func (q newestFirst) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }

func (q *newestFirst) Push(item any) {
	if c, ok := item.(*commit); ok {
		*q = append(*q, c)
	}
}

func (q *newestFirst) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
