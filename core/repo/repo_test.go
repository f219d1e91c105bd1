package repo

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/beamguard/beam/core/repo/gittest"
)

func open(t testing.TB, d *gittest.Dir) *Repo {
	t.Helper()
	r := Find(d.Root, d.Home)
	if r == nil {
		t.Fatalf("no repository at %s", d.Root)
	}
	t.Cleanup(func() { d.Must(r.Close()) })
	return r
}

func TestFind(t *testing.T) {
	d := gittest.New(t)
	d.Commit("src/a", "a")
	d.Write("src/.git/stray", "not a repository", "broken/.git", "gitdir: /nowhere")
	d.Must(os.Symlink(d.Path("src"), d.Path("../link")))
	for _, dir := range []string{".", "src", "src/not/made/yet", ".git/refs", "broken", "../link", "../link/new"} {
		if r := open(t, d.Sub(dir)); r.Root != d.Root || r.GitDir != d.Path(".git") || r.CommonDir != r.GitDir {
			t.Errorf("from %s: found %s, %s, %s", dir, r.Root, r.GitDir, r.CommonDir)
		}
	}
	if r := At(d.Home, d.Home); r != nil {
		t.Errorf("found %s in a plain folder", r.Root)
	}
}

func TestWorktreesMustPointBack(t *testing.T) {
	d := gittest.New(t)
	d.Commit("a", "a")
	d.Git("worktree", "add", "-q", "../linked", "-b", "side")
	victim := d.Init("../victim")
	d.Write(".git/worktrees/forged/gitdir", victim.Path(".git")+"\n", "../claimant/.git", "gitdir: ../app/.git\n")
	linked := open(t, d.Sub("../linked"))
	if linked.CommonDir != d.Path(".git") || linked.Branch() != "side" {
		t.Errorf("linked worktree: common %s, branch %q", linked.CommonDir, linked.Branch())
	}
	for _, r := range []*Repo{open(t, d), linked} {
		if got, want := r.Worktrees(), []string{d.Root, linked.Root}; !slices.Equal(got, want) {
			t.Errorf("from %s: got %q, want %q", r.Root, got, want)
		}
	}
	if r := open(t, d.Sub("../claimant")); !slices.Equal(r.Worktrees(), []string{r.Root}) {
		t.Errorf("a forged .git file claims %q", r.Worktrees())
	}
}

func TestConfigMatchesGit(t *testing.T) {
	d := gittest.New(t)
	d.Write(
		"../.config/git/config", "[alias]\nst = weakest\nxdg = x\n",
		"../.gitconfig", "\uFEFF[Alias]\r\n\tST = status  -s ; comment\r\n\tq = \"a # b \" c\\\r\n d\\t\\\"\r\n"+
			"[includeIf \"gitdir:~/app/\"]\npath = here\n[includeIf \"gitdir:other/\"]\npath = elsewhere\n"+
			"[includeIf \"onbranch:main\"]\npath = ~/branch\n",
		"../here", "[alias] here = yes", "../elsewhere", "[alias]\nhere = no\n", "../branch", "[alias]\nbranch = b\n",
	)
	d.Write(".git/config", string(d.Read(".git/config"))+"[branch \"Fix.\\\"x\"]\nmerge = m\n[old.Style]\nkey = v\n[flag]\non\n")
	r := open(t, d)
	for _, key := range []string{"alias.st", "ALIAS.Q", "alias.xdg", "alias.here", "alias.branch", `branch.Fix."x.merge`, "old.style.key"} {
		if got, want := r.Config(key), d.Git("config", key); got != want {
			t.Errorf("%s: got %q, git has %q", key, got, want)
		}
	}
	if !r.enabled("flag.on") || r.Config(`branch.fix."x.merge`) != "" || r.Config("plain") != "" {
		t.Error("a bare name is true, and a subsection keeps its case")
	}
}

func TestResolveMatchesGit(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		d := gittest.New(t, "--object-format="+format)
		d.Commit("a", "1")
		d.Git("tag", "-am", "first", "v1")
		d.Git("clone", "-q", ".", "../clone")
		d = d.Sub("../clone")
		d.Commit("a", "2")
		d.Git("checkout", "-qb", "topic/x", "v1")
		d.Commit("b", "3")
		d.Git("checkout", "-q", "main")
		d.Git("merge", "-q", "--no-edit", "topic/x")
		d.Git("fetch", "-q")
		for _, content := range []string{"older", "newer"} {
			d.Write("a", content)
			d.Git("stash", "push", "-qm", content)
		}
		head := d.Git("rev-parse", "HEAD")
		for _, packed := range []bool{false, true} {
			if packed {
				d.Git("gc", "-q")
			}
			r := open(t, d)
			for _, rev := range []string{
				"HEAD", "@", "main", "heads/main", "refs/heads/main", "topic/x", "topic", "origin", "origin/main", "v1", "v1^{}",
				head, head[:7], strings.ToUpper(head[:8]) + "~", "HEAD~2", "HEAD~3", "@^", "HEAD^2", "HEAD^3", "HEAD^0", "HEAD^2~1",
				"HEAD^^", "@{u}", "main@{upstream}", "@{push}", "topic/x@{u}", "@{1}", "HEAD@{2}", "HEAD@{99}", "@{-1}", "stash@{1}",
				"ORIG_HEAD", "FETCH_HEAD", "MERGE_HEAD", "missing", "config", "../config", "HEAD~x", "",
			} {
				want, err := d.Try("rev-parse", "-q", "--verify", rev+"^{commit}")
				if got, ok := r.Resolve(rev); ok != (err == nil) || ok && got.String() != want {
					t.Errorf("%s, packed %v, %q: got %s, git has %s", format, packed, rev, got, want)
				}
			}
			if got := r.Branches(); !slices.Equal(got, []string{"main", "topic/x"}) || !slices.Equal(r.DefaultBranches(), got[:1]) {
				t.Errorf("branches %q, default %q", got, r.DefaultBranches())
			}
			stashes := r.Stashes()
			if len(stashes) != 2 || stashes[0].Message != "On main: newer" || stashes[0].Hash.String() != d.Git("rev-parse", "stash") ||
				time.Since(stashes[1].Time) > 24*time.Hour {
				t.Errorf("stashes: %v", stashes)
			}
		}
	}
}

func TestReadsEveryObject(t *testing.T) {
	for _, offsets := range []string{"true", "false"} {
		d := gittest.New(t)
		text := strings.Repeat("a line that stays, long enough to copy\n", 4000)
		for i := range 8 {
			text = text[:i*9000] + "changed\n" + text[i*9000:]
			d.Commit("big", text)
		}
		d.Git("-c", "repack.useDeltaBaseOffset="+offsets, "repack", "-adfq")
		d.Commit("loose", "x")
		d.Git("clone", "-q", "--shared", ".", "../borrower")
		r := open(t, d.Sub("../borrower"))
		for line := range strings.Lines(d.Git("cat-file", "--batch-all-objects", "--batch-check")) {
			fields := strings.Fields(line)
			o, err := r.object(parseHash(fields[0]), 0)
			d.Must(err)
			if kindNames[o.kind] != fields[1] || strings.TrimSuffix(string(o.data), "\n") != d.Git("cat-file", fields[1], fields[0]) {
				t.Errorf("%s differs", line)
			}
		}
		if s, _ := r.store.get(r.loadStore); len(s.bases) == 0 {
			t.Error("the fixture has no delta")
		}
	}
}

func TestUnreadableIsAnError(t *testing.T) {
	for name, spoil := range map[string][]string{
		"reftable":    {".git/config", "[extensions]\nrefStorage = reftable\n"},
		"hash":        {".git/config", "[extensions]\nobjectFormat = blake3\n"},
		"config":      {".git/config", "[core\n"},
		"config loop": {".git/config", "[include]\npath = config\n"},
		"ref":         {".git/refs/heads/main", ""},
		"packed refs": {".git/packed-refs", "0123 refs/heads/x"},
		"no object":   {".git/refs/heads/main", strings.Repeat("1", 40)},
		"bad object":  {".git/refs/heads/main", strings.Repeat("1", 40), ".git/objects/11/" + strings.Repeat("1", 38), "junk"},
	} {
		d := gittest.New(t)
		d.Commit("a", "a")
		d.Write(spoil...)
		if n, err := open(t, d).Orphaned([]string{"refs/heads/main"}); err == nil {
			t.Errorf("%s: counted %d commits with no error", name, n)
		}
	}
}

func TestIgnoredMatchesGit(t *testing.T) {
	d := gittest.New(t)
	d.Write(
		"../.gitconfig", "[core]\nexcludesFile = ~/global\n", "../global", "*.g\n*.h\n", ".git/info/exclude", "!keep.g\nlocal\n",
		".gitignore", "\uFEFFfirst\r\n# note\r\n\\#hash\r\n\\!bang\r\nspace\\ \r\ntrail  \r\n/top\r\nonly/\r\n!only/back\r\n"+
			"a/**/z\r\n**/deep/x\r\nall/**\r\n!all/kept\r\n[[:digit:]x-z]?.n\r\n[!a]set\r\n[]]b\r\n[open\r\n!keep.h",
		"sub/.gitignore", "!first\n/here\n", "only/f", "",
	)
	r := open(t, d)
	for _, path := range []string{
		"first", "sub/first", "b/first", "# note", "#hash", "!bang", "space ", "space", "trail", "top", "sub/top", "only", "sub/only",
		"only/back", "a/z", "a/b/c/z", "b/a/z", "deep/x", "q/deep/x", "all", "all/x/y", "all/kept", "1a.n", "yb.n", "ab.n", "bset", "aset",
		"]b", "[open", "x.g", "keep.g", "x.h", "keep.h", "local/f", "sub/here", "sub/b/here", "here",
	} {
		_, err := d.Try("check-ignore", "-q", path)
		if got := r.Ignored(d.Path(path), path == "only"); got != (err == nil) {
			t.Errorf("%q: ignored %v, git says otherwise", path, got)
		}
	}
}

func TestTracked(t *testing.T) {
	d := gittest.New(t)
	d.Commit("a-b", "1", "a.b", "2", "a/b", "3", "a0", "4")
	d.Write("a/new", "5")
	r := open(t, d)
	for path, want := range map[string]bool{".": true, "a": true, "a/b": true, "a0": true, "a/new": false, "a-": false, "A": false, "..": false} {
		if r.Tracked(d.Path(path)) != want {
			t.Errorf("%s: want tracked %v", path, want)
		}
	}
}
