package repo

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const maxTagChain = 16

type commit struct {
	hash    Hash
	tree    Hash
	parents []Hash
	time    int64
}

type treeEntry struct {
	name string
	hash Hash
	tree bool
	mode string
}

// commit reads a commit, or the commit that a tag names. A shallow clone's oldest commits have no parents.
func (r *Repo) commit(h Hash) (*commit, error) {
	if c := r.commits[h]; c != nil {
		return c, nil
	}
	target, o, err := r.peel(h)
	if err != nil {
		return nil, err
	}
	if c := r.commits[target]; c != nil {
		return c, nil
	}
	c := parseCommit(string(o.data))
	if o.kind != kindCommit || c.tree == "" {
		return nil, fmt.Errorf("git object %s is not a commit", target)
	}
	shallow, err := r.shallow.get(r.loadShallow)
	if err != nil {
		return nil, err
	}
	if c.hash = target; shallow[target] {
		c.parents = nil
	}
	if r.commits == nil {
		r.commits = map[Hash]*commit{}
	}
	r.commits[h], r.commits[target] = c, c
	return c, nil
}

// peel follows tags to the object that they name.
func (r *Repo) peel(h Hash) (Hash, object, error) {
	for range maxTagChain {
		o, err := r.object(h, 0)
		if err != nil || o.kind != kindTag {
			return h, o, err
		}
		line, _, _ := strings.Cut(string(o.data), "\n")
		h = parseHash(strings.TrimPrefix(line, "object "))
	}
	return "", object{}, fmt.Errorf("too many tags lead to %s", h)
}

func parseCommit(text string) *commit {
	c := &commit{}
	for line := range strings.SplitSeq(text, "\n") {
		switch key, value, _ := strings.Cut(line, " "); key {
		case "tree":
			c.tree = parseHash(value)
		case "parent":
			c.parents = append(c.parents, parseHash(value))
		case "committer":
			c.time = signatureTime(value)
			return c
		case "":
			return c
		}
	}
	return c
}

// signatureTime reads the seconds in "Name <address> seconds zone", or gives 0.
func signatureTime(signature string) int64 {
	digits, _, _ := strings.Cut(strings.TrimSpace(signature[strings.LastIndexByte(signature, '>')+1:]), " ")
	seconds, _ := strconv.ParseInt(digits, 10, 64)
	return seconds
}

func (r *Repo) loadShallow() (map[Hash]bool, error) {
	text, err := readText(filepath.Join(r.CommonDir, "shallow"))
	shallow := map[Hash]bool{}
	for line := range strings.FieldsSeq(text) {
		shallow[parseHash(line)] = true
	}
	return shallow, err
}

// tree reads a tree. The zero Hash is an empty one.
func (r *Repo) tree(h Hash) ([]treeEntry, error) {
	if entries, ok := r.trees[h]; ok || h == "" {
		return entries, nil
	}
	o, err := r.object(h, kindTree)
	if err != nil {
		return nil, err
	}
	entries, err := parseTree(string(o.data), len(h))
	if err != nil {
		return nil, fmt.Errorf("read git object %s: %w", h, err)
	}
	if r.trees == nil {
		r.trees = map[Hash][]treeEntry{}
	}
	r.trees[h] = entries
	return entries, nil
}

func parseTree(data string, hashSize int) ([]treeEntry, error) {
	entries := make([]treeEntry, 0, len(data)/(hashSize+16))
	for data != "" {
		head, rest, _ := strings.Cut(data, "\x00")
		mode, name, _ := strings.Cut(head, " ")
		if name == "" || len(rest) < hashSize {
			return nil, errDamaged
		}
		entries = append(entries, treeEntry{name, Hash(rest[:hashSize]), mode == "40000" || mode == "040000", mode})
		data = rest[hashSize:]
	}
	return entries, nil
}

// findEntry searches a tree, in which a folder sorts as if its name ended in a slash.
func findEntry(entries []treeEntry, name string, tree bool) (int, bool) {
	key := func(e treeEntry) string {
		if e.tree {
			return e.name + "/"
		}
		return e.name
	}
	return slices.BinarySearchFunc(entries, key(treeEntry{name: name, tree: tree}), func(e treeEntry, wanted string) int {
		return strings.Compare(key(e), wanted)
	})
}

// lookup finds a slash-separated path below a tree. The entry is zero if there is none.
func (r *Repo) lookup(tree Hash, path string) (treeEntry, error) {
	for {
		name, rest, deeper := strings.Cut(path, "/")
		entries, err := r.tree(tree)
		at, ok := findEntry(entries, name, deeper)
		if !ok && !deeper {
			at, ok = findEntry(entries, name, true)
		}
		if !ok {
			return treeEntry{}, err
		}
		if !deeper {
			return entries[at], nil
		}
		tree, path = entries[at].hash, rest
	}
}
