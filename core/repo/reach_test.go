package repo

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/beamguard/beam/core/repo/gittest"
)

func orphaned(t *testing.T, d *gittest.Dir, want int, ref string, keep ...string) {
	t.Helper()
	r := open(t, d)
	var kept []Hash
	for _, rev := range keep {
		h, _ := r.Resolve(rev)
		kept = append(kept, h)
	}
	if got, err := r.Orphaned([]string{ref}, kept...); got != want || err != nil {
		t.Errorf("without %s: got %d, %v; want %d", ref, got, err, want)
	}
}

func unpushed(t *testing.T, d *gittest.Dir, want int) {
	t.Helper()
	if got, err := open(t, d).Unpushed(); got != want || err != nil {
		t.Errorf("unpushed: got %d, %v; want %d", got, err, want)
	}
}

// randomHistory makes branches b0 to b3, tags and remote branches over a random graph with many equal dates.
func randomHistory(d *gittest.Dir, random *rand.Rand) {
	d.Git("remote", "add", "origin", "nowhere")
	tree := d.Git("write-tree")
	var commits []string
	for i, date := 0, 1_700_000_000; i < 20; i, date = i+1, date+random.IntN(2) {
		args := []string{"commit-tree", tree, "-m", strconv.Itoa(i)}
		for range min(i, 1+random.IntN(4)/3) {
			args = append(args, "-p", commits[max(0, i-1-random.IntN(5))])
		}
		d.Env = []string{fmt.Sprintf("GIT_COMMITTER_DATE=%d +0000", date), "GIT_AUTHOR_DATE=1700000000 +0000"}
		commits = append(commits, d.Git(args...))
	}
	for _, ref := range []string{"heads/b0", "heads/b1", "heads/b2", "heads/b3", "remotes/origin/r"} {
		d.Git("update-ref", "refs/"+ref, commits[random.IntN(len(commits))])
	}
	d.Git("tag", "-am", "tag", "v", commits[random.IntN(len(commits))])
	d.Git("tag", "not-a-commit", tree)
	if random.IntN(2) == 0 {
		d.Git("gc", "-q")
	}
}

func TestCountsMatchRevList(t *testing.T) {
	for seed := range uint64(10) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			d := gittest.New(t)
			randomHistory(d, rand.New(rand.NewPCG(seed, 0)))
			count := func(args ...string) int {
				n, err := strconv.Atoi(d.Git(append([]string{"rev-list", "--count"}, args...)...))
				d.Must(err)
				return n
			}
			for _, branch := range []string{"b0", "b1", "b2", "b3"} {
				orphaned(t, d, count(branch, "--not", "--exclude="+branch, "--branches", "--tags", "--remotes"), "refs/heads/"+branch)
			}
			unpushed(t, d, count("--branches", "--not", "--remotes"))
		})
	}
}

func TestOrphaned(t *testing.T) {
	middle := strings.Repeat("same\n", 10)
	d := gittest.New(t)
	d.Commit("shared", "top\n"+middle+"bottom\n", "old/file", "old")
	branch := func(name string, pairs ...string) {
		d.Git("checkout", "-qb", name, "main")
		d.Commit(pairs...)
		d.Commit(name+"/second", "2")
		d.Git("checkout", "-q", "main")
	}
	squash := func(name string) {
		d.Git("merge", "-q", "--squash", name)
		d.Commit()
	}
	branch("open", "o", "o")
	branch("squashed", "s", "s")
	branch("rebased", "r", "r")
	branch("crossed", "shared", "TOP\n"+middle+"bottom\n")
	branch("continued", "c", "c")
	branch("deleting", "d", "d")
	d.Commit("shared", "top\n"+middle+"BOTTOM\n")
	for _, name := range []string{"squashed", "crossed", "continued", "deleting"} {
		squash(name)
	}
	d.Git("cherry-pick", "main..rebased")
	d.Commit("s", "changed since")
	d.Git("checkout", "-q", "continued")
	d.Commit("c", "work after the merge")
	d.Git("checkout", "-q", "deleting")
	d.Git("rm", "-qr", "old")
	d.Commit()
	d.Git("checkout", "-q", "main")
	for name, want := range map[string]int{"open": 2, "squashed": 0, "rebased": 0, "crossed": 0, "continued": 3, "deleting": 3, "missing": 0} {
		orphaned(t, d, want, "refs/heads/"+name)
	}
	orphaned(t, d, 2, "refs/heads/main", "HEAD~2")

	// Going back to an older content is work too.
	d.Git("checkout", "-q", "--detach")
	orphaned(t, d, 0, "HEAD")
	d.Commit("s", "s")
	orphaned(t, d, 1, "HEAD")
}

func TestUnpushed(t *testing.T) {
	d := gittest.New(t)
	unpushed(t, d, 0)
	d.Commit("a", "1")
	d.Commit("a", "2")
	unpushed(t, d, 2)
	d.Push()
	unpushed(t, d, 0)
	d.Commit("a", "3")
	d.Git("tag", "-am", "release", "v1")
	unpushed(t, d, 1)

	d.Git("reset", "-q", "--hard", "HEAD~")
	for i, options := range [][]string{{"--depth=1"}, {"--depth=1", "--branch=v1"}, {"--branch=v1"}} {
		name := fmt.Sprint("../clone", i)
		d.Git(append([]string{"clone", "-q", "file://" + d.Root, name}, options...)...)
		clone := d.Sub(name)
		unpushed(t, clone, 0)
		clone.Commit("b", "b")
		if n, err := open(t, clone).Unpushed(); n == 0 || err != nil {
			t.Errorf("clone %q with a new commit: got %d, %v", options, n, err)
		}
	}
}
