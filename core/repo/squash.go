package repo

import (
	"bytes"
	"hash/maphash"
	"slices"
)

const (
	maxSquashCommits = 300  // looked at on each target
	maxSquashSteps   = 5000 // changed files and folders of a branch
)

// change is what a branch did to one path. A zero Hash is an absent file.
type change struct {
	path          string
	before, after Hash
}

// squashed reports whether all that tip changed since base is also in the recent history of targets. Whatever
// cannot be read or is too large gives false.
func (r *Repo) squashed(tip, base *commit, targets []Hash) bool {
	if base == nil || len(targets) == 0 {
		return false
	}
	var changes []change
	steps := maxSquashSteps
	if !r.diffTrees("", base.tree, tip.tree, &changes, &steps) || len(changes) == 0 {
		return false
	}
	seen := map[*commit]bool{base: true}
	for _, target := range targets {
		c, err := r.commit(target)
		for n := 0; err == nil && n < maxSquashCommits && !seen[c] && c.time >= base.time && len(c.parents) > 0; n++ {
			seen[c] = true
			var parent *commit
			if parent, err = r.commit(c.parents[0]); err == nil {
				changes = slices.DeleteFunc(changes, func(ch change) bool { return r.made(ch, parent, c) })
			}
			if len(changes) == 0 {
				return true
			}
			c = parent
		}
	}
	return false
}

// made reports whether commit c holds a change's result, or added and removed the same lines. The second happens when
// others edited the file before the merge.
func (r *Repo) made(ch change, parent, c *commit) bool {
	after, err := r.lookup(c.tree, ch.path)
	if err != nil {
		return false
	}
	if after.hash == ch.after || after.tree && ch.after == "" {
		return true
	}
	before, err := r.lookup(parent.tree, ch.path)
	if err != nil || before.hash == after.hash {
		return false
	}
	seed := maphash.MakeSeed()
	var sums [4]uint64
	for i, h := range []Hash{ch.before, ch.after, before.hash, after.hash} {
		blob, err := r.object(h, kindBlob)
		if err != nil {
			return false
		}
		for line := range bytes.Lines(blob.data) {
			sums[i] += maphash.Bytes(seed, line)
		}
	}
	return sums[1] != sums[0] && sums[1]-sums[0] == sums[3]-sums[2]
}

// diffTrees adds the files that differ between two trees, and reports whether it saw them all.
func (r *Repo) diffTrees(prefix string, before, after Hash, changes *[]change, steps *int) bool {
	old, oldErr := r.tree(before)
	current, err := r.tree(after)
	ok := oldErr == nil && err == nil
	differ := func(e treeEntry, before, after Hash) {
		if *steps--; *steps < 0 {
			ok = false
		} else if e.tree {
			ok = ok && r.diffTrees(prefix+e.name+"/", before, after, changes, steps)
		} else {
			*changes = append(*changes, change{prefix + e.name, before, after})
		}
	}
	for _, e := range current {
		if at, found := findEntry(old, e.name, e.tree); !found {
			differ(e, "", e.hash)
		} else if old[at].hash != e.hash {
			differ(e, old[at].hash, e.hash)
		}
	}
	for _, e := range old {
		if _, found := findEntry(current, e.name, e.tree); !found {
			differ(e, e.hash, "")
		}
	}
	return ok
}
