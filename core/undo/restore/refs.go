package restore

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/beamguard/beam/core/loss"
	"github.com/beamguard/beam/core/repo"
	"github.com/beamguard/beam/core/undo"
)

// repository is the state in git to bring back.
type repository struct {
	root, gitDir string
	tree         bool
	refs         []ref
	// stashes is the whole stash from before, oldest first.
	stashes []undo.Stash
	// index has the entries that are wanted, by name.
	index map[string][]entry

	git *git
	// moves are the refs to set.
	moves []ref
}

type ref struct {
	undo.Ref
	// ended is true when After is known.
	ended bool
	// now is the value before the undo.
	now string
}

const reason = "beam undo"

func (j *job) repository(saved *undo.Repository) *repository {
	at := slices.IndexFunc(j.repos, func(r *repository) bool { return r.gitDir == saved.GitDir })
	if at < 0 {
		at, j.repos = len(j.repos), append(j.repos, &repository{root: saved.Root, gitDir: saved.GitDir, index: map[string][]entry{}})
	}
	return j.repos[at]
}

// take adds what a record holds. With trusted, what the call is known to have left alone is left out.
func (r *repository) take(record *undo.Record, saved *undo.Repository, trusted bool) {
	r.tree = r.tree || saved.Tree
	for _, each := range saved.Refs {
		switch at := slices.IndexFunc(r.refs, func(known ref) bool { return known.Name == each.Name }); {
		case trusted && each.After == each.Value:
		case at >= 0:
			r.refs[at].After, r.refs[at].ended = each.After, trusted
		default:
			r.refs = append(r.refs, ref{Ref: each, ended: trusted})
		}
	}
	for _, stash := range saved.Stashes {
		stash.Kept = trusted && stash.Kept
		if at := indexOf(r.stashes, stash); at >= 0 {
			r.stashes[at].Kept = r.stashes[at].Kept && stash.Kept
		} else {
			r.stashes = append(r.stashes, stash)
		}
	}
	for _, each := range saved.Index {
		if known := r.index[each.Name]; len(known) == 0 || known[0].record == record {
			r.index[each.Name] = append(known, entry{each, record})
		}
	}
}

func indexOf(stashes []undo.Stash, stash undo.Stash) int {
	return slices.IndexFunc(stashes, func(s undo.Stash) bool { return s.Hash == stash.Hash })
}

func short(name string) string {
	for _, prefix := range []string{"refs/heads/", "refs/tags/"} {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			return rest
		}
	}
	return name[:min(len(name), 10)]
}

// planRepository decides which refs go back, and adds the files and index entries that follow HEAD.
func (j *job) planRepository(r *repository) {
	g := j.git(r.gitDir, r.root)
	current, err := g.run("", "for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/tags")
	if err != nil {
		j.fail("the refs and index of "+r.root, err)
		return
	}
	r.git = g
	values := map[string]string{"HEAD": g.value("HEAD")}
	for line := range strings.Lines(current) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		values[name] = value
	}
	// When the git directory itself comes back, what is there now is another repository's.
	whole := j.wanted[filepath.Join(r.gitDir, "HEAD")] != nil
	for _, each := range r.refs {
		switch each.now = values[each.Name]; {
		case each.now == each.Value:
		case each.now == "" || whole || each.ended && each.now == each.After:
			r.moves = append(r.moves, each)
		case each.Name == "HEAD" && each.ended && strings.HasPrefix(each.Value, "refs/"):
			j.note("HEAD has moved again since, so it was not put back on %s.", short(each.Value))
		case r.keptElsewhere(each):
			r.moves = append(r.moves, each)
		default:
			aside := each
			aside.Name, aside.Remote = "refs/heads/"+short(each.Name)+"-before-"+j.Calls[0].ID, ""
			if aside.now = values[aside.Name]; aside.now == "" {
				r.moves = append(r.moves, aside)
			}
			j.note("%s has new commits, so it stays where it is; what it held before is on %s.", short(each.Name), short(aside.Name))
		}
	}
	if r.tree {
		j.followHead(r, values)
	}
	j.planIndex(r)
	j.noteExtras(r)
}

// keptElsewhere reports whether moving a ref back would leave its present commit reachable.
func (r *repository) keptElsewhere(each ref) bool {
	if strings.HasPrefix(each.now, "refs/") || r.git.succeeds("merge-base", "--is-ancestor", each.now, each.Value) {
		return true
	}
	holders, _ := r.git.run("", "for-each-ref", "--format=%(refname)", "--contains", each.now)
	return slices.ContainsFunc(strings.Fields(holders), func(name string) bool { return name != each.Name })
}

// replaces adds the refs and index entries that are about to change.
func (r *repository) replaces(takes *loss.Takings) {
	if r.git == nil {
		return
	}
	refs := loss.Refs{Root: r.root, Tree: r.tree}
	for _, move := range r.moves {
		refs.Names = append(refs.Names, move.Name)
	}
	takes.Refs = append(takes.Refs, refs)
	if len(r.index) == 0 {
		return
	}
	choices := map[string]loss.Choice{}
	for name := range r.index {
		path := filepath.Join(r.root, name)
		for choice := loss.Take; len(path) >= len(r.root) && choices[path] == loss.Skip; path, choice = filepath.Dir(path), loss.Look {
			choices[path] = choice
		}
	}
	takes.Files = append(takes.Files, loss.Query{Path: r.root, Scope: loss.Staged, Tracked: true, SkipNested: true,
		Select: func(path string, _ bool) loss.Choice { return choices[path] }})
}

func (j *job) applyRepository(r *repository) {
	if r.git == nil {
		return
	}
	for _, move := range r.moves {
		if r.git.value(move.Name) == move.Value {
			continue // It came back with git's own files.
		}
		if err := r.set(move); err != nil {
			j.fail(short(move.Name), err)
		} else if strings.HasPrefix(move.Value, "refs/") {
			j.Git = append(j.Git, fmt.Sprintf("%s is checked out again.", short(move.Value)))
		} else {
			j.Git = append(j.Git, fmt.Sprintf("%s is at %s.", short(move.Name), short(move.Value)))
		}
	}
	j.applyIndex(r)
	j.applyStashes(r)
}

var errReadBack = errors.New("it does not read back as it was written")

func (r *repository) set(move ref) (err error) {
	g := r.git
	switch {
	case strings.HasPrefix(move.Value, "refs/"):
		_, err = g.run("", "symbolic-ref", "-m", reason, move.Name, move.Value)
	case !g.succeeds("cat-file", "-e", move.Value):
		return errGone
	default:
		_, err = g.run("", "update-ref", "--no-deref", "-m", reason, move.Name, move.Value)
	}
	if err == nil && g.value(move.Name) != move.Value {
		err = errReadBack
	}
	if section := "branch." + short(move.Name); err == nil && move.now == "" && move.Remote != "" && !g.succeeds("config", section+".remote") {
		_, err = g.run("", "config", "--", section+".remote", move.Remote)
		if err == nil && move.Merge != "" {
			_, err = g.run("", "config", "--", section+".merge", move.Merge)
		}
	}
	return err
}

// listStashes returns the stash, oldest first.
func (r *repository) listStashes() []undo.Stash {
	now := repo.Open(r.gitDir, "")
	if now == nil {
		return nil
	}
	defer now.Close()
	return undo.StashesOf(now)
}

// applyStashes puts dropped stashes back in their places. Git only adds to the top, so those above are added again, and
// their first entries are dropped after that.
func (j *job) applyStashes(r *repository) {
	now := r.listStashes()
	var want, back []undo.Stash
	for _, stash := range r.stashes {
		switch {
		case indexOf(now, stash) >= 0:
			want = append(want, stash)
		case stash.Kept:
		case !r.git.succeeds("cat-file", "-e", stash.Hash):
			j.fail("the stash "+strconv.Quote(stash.Title()), errGone)
		default:
			want, back = append(want, stash), append(back, stash)
		}
	}
	if len(back) == 0 {
		return
	}
	want = append(want, slices.DeleteFunc(slices.Clone(now), func(s undo.Stash) bool { return indexOf(want, s) >= 0 })...)
	settled := 0
	for settled < len(now) && now[settled].Hash == want[settled].Hash {
		settled++
	}
	var err error
	for _, stash := range want[settled:] {
		cmd := r.git.command("update-ref", "--create-reflog", "-m", cmp.Or(stash.Message, reason), loss.StashRef, stash.Hash)
		cmd.Env = append(slices.Clip(cmd.Env), fmt.Sprintf("GIT_COMMITTER_DATE=@%d +0000", max(stash.Time, 0)))
		if _, err = output(cmd, ""); err != nil {
			break
		}
	}
	for left := len(now) - settled; left > 0 && err == nil; left-- {
		_, err = r.git.run("", "reflog", "delete", "--rewrite", fmt.Sprintf("%s@{%d}", loss.StashRef, len(want)-settled))
	}
	now = r.listStashes()
	for _, stash := range back {
		if at := indexOf(now, stash); at >= 0 {
			j.Git = append(j.Git, fmt.Sprintf("stash@{%d} is back: %s", len(now)-1-at, stash.Title()))
		} else {
			j.fail("the stash "+strconv.Quote(stash.Title()), cmp.Or(err, errReadBack))
		}
	}
}
