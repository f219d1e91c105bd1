package loss

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/beamguard/beam/core/repo/gittest"
)

// randomTree leaves a repository in a random state. No name is disposable and no two contents are alike, so the loss
// is exactly what git status lists.
func randomTree(t *testing.T, random *rand.Rand) (d *gittest.Dir, paths []string) {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	d = gittest.New(t, pick("--object-format=sha1", "--object-format=sha256"))
	d.Git("config", "index.version", pick("2", "4"))
	d.Git("config", "core.splitIndex", pick("true", "false"))
	d.Git("config", "splitIndex.maxPercentChange", "100")
	folder := func() string { return path.Join(pick("", "a", "a-b", "b"), pick("", "", "a", "é"), pick("", "", "b")) }
	write := func(path string) { d.Write(path, fmt.Sprintf("%020d", random.Uint64())) }
	for range 150 {
		paths = append(paths, path.Join(folder(), pick("a.x", "a0", "b.y", "c d", "B.x", "c", "d.y")))
	}
	for _, path := range paths[:100] {
		write(path)
	}
	d.Commit()
	for range 4 {
		rules := fmt.Sprintln("#", random.Uint64())
		for range 3 {
			rules += pick("", "", "!") + pick("", "", "/", "**/", "a/", "*/") + pick("*.x", "a", "b", "[a-c]*", "?.y", "é", "a/**", "*") + pick("", "", "/") + "\n"
		}
		paths = append(paths, path.Join(folder(), ".gitignore"))
		d.Write(paths[len(paths)-1], rules)
	}
	for range 30 {
		path := pick(paths[:150]...)
		write(path)
		switch random.IntN(8) {
		case 0, 1:
			d.Git("add", "-f", path)
		case 2:
			d.Git("add", "-fN", path)
		case 3:
			d.Git("rm", "-qf", "--cached", "--ignore-unmatch", path)
		case 4:
			d.Must(os.Remove(d.Path(path)))
		}
	}
	if random.IntN(2) == 0 {
		d.Git("gc", "-q")
	}
	return d, paths
}

func TestMatchesGitStatus(t *testing.T) {
	for seed := range uint64(16) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			d, paths := randomTree(t, rand.New(rand.NewPCG(seed, 0)))
			status := strings.Split(d.Git("--no-optional-locks", "status", "--porcelain", "-z", "--ignored", "-uall", "--no-renames"), "\x00")
			a := NewAssessor(d.Home)
			defer func() { d.Must(a.Close()) }()
			for _, target := range append(paths, ".", "a", "a/a", "b/é", "a-b") {
				var disk, index Loss
				for _, line := range status[:len(status)-1] {
					if name := line[3:]; target != "." && name != target && !strings.HasPrefix(name, target+"/") {
						continue
					}
					switch line[1] {
					case 'M', 'A':
						disk.Edited++
					case '?':
						disk.Untracked++
					case '!':
						disk.Ignored++
					}
					if line[0] == 'M' || line[0] == 'A' {
						index.Edited++
					}
				}
				for scope, want := range map[Scope]Loss{Edits | Untracked | Ignored: disk, Staged: index} {
					if got := a.Assess(Query{Path: d.Path(target), Scope: scope}); counts(got) != counts(want) {
						t.Errorf("%s, scope %b: got %q, git has %q (%+v)", target, scope, counts(got), counts(want), got)
					}
				}
			}
		})
	}
}

func TestRunsNoFilter(t *testing.T) {
	d := gittest.New(t)
	d.Commit(".gitattributes", "* filter=trap\n", "a", "1")
	d.Git("config", "filter.trap.clean", "touch ../ran; cat")
	d.Write("a", "2")
	expect(t, d, ".", Query{Scope: OnDisk | Staged}, "1 edited, 1 commits")
	if _, err := os.Stat(d.Path("../ran")); err == nil {
		t.Fatal("the filter ran")
	}
	d.Git("status")
	if _, err := os.Stat(d.Path("../ran")); err != nil {
		t.Fatal("the filter does not run even for git, so this test proves nothing")
	}
}

func TestContentDecides(t *testing.T) {
	d := gittest.New(t)
	large := strings.Repeat("x", 17<<20)
	pointer := fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize 5\n", sha256.Sum256([]byte("video")))
	d.Commit("touched", "1", "crlf", "a\nb\n", "binary", "\x00\n", "assumed", "1", "skipped", "1", "backdated", "1", "lfs", pointer, "large", large)
	d.Git("update-index", "--assume-unchanged", "assumed")
	d.Git("update-index", "--skip-worktree", "skipped")
	before, err := os.Stat(d.Path("backdated"))
	d.Must(err)
	d.Write("crlf", "a\r\nb\r\n", "binary", "\x00\r\n", "assumed", "2", "skipped", "2", "backdated", "2", "lfs", "video")
	d.Touch("backdated", before.ModTime())
	d.Touch("touched", time.Unix(1e9, 0))
	d.Touch("large", time.Unix(1e9, 0))
	removing(t, d, map[string]string{
		"touched": "", "crlf": "", "lfs": "", "large": "",
		"binary": "1 edited", "assumed": "1 edited", "skipped": "1 edited", "backdated": "1 edited",
	})
	d.Write("large", large[1:]+"y")
	removing(t, d, map[string]string{"large": "1 edited"})
}

// An edit in the same clock tick as git add leaves size and times as recorded. The test gets there from the other
// side, by changing the recorded content.
func TestRacyTimestamp(t *testing.T) {
	d := gittest.New(t)
	d.Write("a", "1")
	written := time.Unix(1e9, 5)
	d.Touch("a", written)
	d.Git("add", "a")
	index := d.Read(".git/index")
	index[12+40]++
	d.Write(".git/index", string(index))
	removing(t, d, map[string]string{"a": ""})
	d.Touch(".git/index", written)
	removing(t, d, map[string]string{"a": "1 edited"})
}

func TestStagedLeavesOutWhatHeadHas(t *testing.T) {
	d := gittest.New(t)
	d.Write("old/a", "1", "b", "2", "c", "3")
	d.Git("add", ".")
	expect(t, d, ".", Query{Scope: Staged}, "3 edited")
	d.Commit()
	d.Git("mv", "old", "new")
	d.Git("rm", "-q", "b")
	d.Git("update-index", "--chmod=+x", "c")
	expect(t, d, ".", Query{Scope: Edits | Staged}, "")
}

func TestMergeInProgress(t *testing.T) {
	d := gittest.New(t)
	d.Commit("both", "base\n", "theirs", "base\n")
	d.Git("checkout", "-qb", "side")
	d.Commit("both", "side\n", "theirs", "side\n")
	d.Git("checkout", "-q", "main")
	d.Commit("both", "main\n")
	if _, err := d.Try("merge", "side"); err == nil {
		t.Fatal("no conflict")
	}
	reset := Query{Scope: Edits | Staged}
	expect(t, d, ".", reset, "")
	d.Git("checkout", "--theirs", "both")
	expect(t, d, ".", reset, "")
	d.Write("both", "resolved with care\n")
	expect(t, d, ".", reset, "1 edited")
	d.Git("add", "both")
	expect(t, d, ".", reset, "1 edited")
}

func TestSparseIndex(t *testing.T) {
	d := gittest.New(t)
	d.Commit("in/a", "1", "away/same", "2", "away/deep/changed", "3")
	d.Git("sparse-checkout", "set", "--cone", "--sparse-index", "in")
	d.Write("in/a", "staged")
	d.Git("add", "in")
	if !strings.Contains(d.Git("ls-files", "--sparse"), "away/\n") {
		t.Fatal("the index is not sparse")
	}
	d.Write("away/same", "2", "away/deep/changed", "4", "away/new", "5")
	removing(t, d, map[string]string{"in": "", "away": "1 edited, 1 untracked", "away/same": ""})
	expect(t, d, ".", Query{Scope: Staged}, "1 edited")
}

func TestIgnoreCase(t *testing.T) {
	d := gittest.New(t)
	d.Commit(".gitignore", "*.Key\n", "Src/Same", "1", "Src/Changed", "2")
	d.Git("update-index", "--add", "--cacheinfo", "100644,"+d.Git("rev-parse", ":Src/Same")+",src/other")
	d.Git("config", "core.ignoreCase", "true")
	d.Must(os.Rename(d.Path("Src"), d.Path("SRC")))
	d.Must(os.Rename(d.Path("SRC/Same"), d.Path("SRC/same")))
	d.Write("SRC/Changed", "3", "SRC/other", "1", "SRC/a.KEY", "k")
	removing(t, d, map[string]string{"SRC": "1 edited, 1 ignored", "SRC/same": "", "SRC/other": ""})
}

func TestUnreadableIsNeverClean(t *testing.T) {
	d := gittest.New(t)
	d.Commit("a", "1")
	index := string(d.Read(".git/index"))
	for _, damaged := range []string{"", "junk", index[:len(index)-1], index[:70], "DIRC\x00\x00\x00\x09" + index[8:]} {
		d.Write(".git/index", damaged)
		removing(t, d, map[string]string{"a": "unchecked", "..": "unchecked"})
	}
	d.Write(".git/index", index)
	d.Git("update-index", "--split-index")
	d.Must(os.Remove(d.Path(d.Git("rev-parse", "--shared-index-path"))))
	removing(t, d, map[string]string{"a": "unchecked", strings.Repeat("n", 300): ""})
	d.Write(".git/index", index, ".git/config", "[extensions]\nrefStorage = reftable\n")
	removing(t, d, map[string]string{"a": "", ".git": "unchecked"})
	expect(t, d, ".", Query{Scope: Staged}, "unchecked")
}
