package library

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/beamguard/beam/core/agents/install"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/skills"
	"github.com/beamguard/beam/platform/must"
)

const checklist = "---\nname: release-checklist\ndescription: Cut a release\n---\nRun the tests, then tag.\n"

// folder takes pairs of a path and its text.
func folder(t *testing.T, pairs ...string) string {
	dir := filepath.Join(t.TempDir(), "shop")
	for i := 0; i < len(pairs); i += 2 {
		path := filepath.Join(dir, pairs[i])
		must.Succeed(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must.Succeed(t, os.WriteFile(path, []byte(pairs[i+1]), 0o755))
	}
	return dir
}

func skill(more ...File) Draft {
	return Draft{Title: "Release checklist", Kind: Skill, Files: append([]File{{skillFile, checklist}}, more...)}
}

func TestThePathGivesTheKindAndTheName(t *testing.T) {
	for path, want := range map[string]string{
		".claude/skills/cut/SKILL.md":    "skill release-checklist",
		"CLAUDE.md":                      "instructions shop-claude-md",
		"agents.md":                      "instructions shop-agents-md",
		".claude/commands/git/review.md": "command review",
		".claude/agents/Test Runner.md":  "subagent test-runner",
		".cursor/rules/react.mdc":        "rule react",
	} {
		draft, _, err := Collect(filepath.Join(folder(t, path, "\ufeff"+strings.ReplaceAll(checklist, "\n", "\r\n")), path), "")
		if got := fmt.Sprint(draft.Kind, " ", NameOf(draft.Title)); err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", path, got, err, want)
		}
	}
	if _, _, err := Collect(filepath.Join(folder(t, "notes.md", "x"), "notes.md"), ""); err == nil || !strings.Contains(err.Error(), "--kind") {
		t.Errorf("an unknown file: got %v", err)
	}
}

func TestWhatIsLeftOutIsListed(t *testing.T) {
	dir := folder(t, skillFile, checklist, ".env", "A=1", ".git/config", "", "bin/run.sh", "make", "logo.png", "\x89PNG\x00"+strings.Repeat("x", MaxFile),
		"bin/node_modules/a/index.js", "", "old.txt", "caf\xe9")
	must.Succeed(t, os.Symlink(".env", filepath.Join(dir, "link.md")))
	draft, left, err := Collect(dir, "")
	must.Succeed(t, err)
	if want := []File{{skillFile, checklist}, {"bin/run.sh", "make"}}; !reflect.DeepEqual(draft.Files, want) {
		t.Errorf("got the files %v", draft.Files)
	}
	var paths []string
	for _, file := range left {
		paths = append(paths, file.Path)
	}
	if got := strings.Join(paths, " "); got != ".env .git bin/node_modules link.md logo.png old.txt" {
		t.Errorf("left out %s", got)
	}
	if _, _, err := Collect(folder(t, skillFile, strings.Repeat("é", MaxFile)), ""); err == nil || !strings.Contains(err.Error(), "larger than 128 KB") {
		t.Errorf("a large text: got %v", err)
	}
}

func TestTheLimits(t *testing.T) {
	many := func(count, size int) (files []File) {
		for i := range count {
			files = append(files, File{fmt.Sprint(i, ".md"), strings.Repeat("a\n", size/2)})
		}
		return files
	}
	for _, c := range []struct {
		draft Draft
		want  string
	}{
		{skill(many(MaxFiles-1, 2)...), ""},
		{skill(many(3, MaxFile)...), ""},
		{skill(many(MaxFiles, 2)...), "at most 100 files"},
		{skill(many(1, MaxFile+2)...), "larger than 128 KB"},
		{skill(many(4, MaxFile)...), "more than 512 KB"},
		{skill(File{"../x.md", ""}), "not a safe name"},
		{skill(File{"/x.md", ""}), "not a safe name"},
		{skill(File{"skill.md", ""}), "apart from letter case"},
		{skill(File{".claude/settings.json", ""}), "hidden"},
		{skill(File{"a", ""}, File{"A/b", ""}), "both a file and a folder"},
		{skill(File{"x.md", "\x00"}), "not text"},
		{Draft{Title: "x", Kind: Skill}, "needs a SKILL.md"},
		{Draft{Title: "x", Kind: Command, Files: many(2, 2)}, "one Markdown file"},
		{Draft{Title: "x", Kind: "hook", Files: many(1, 2)}, "the kind is one of"},
		{Draft{Title: "…", Kind: Command, Files: many(1, 2)}, "a name is one line"},
		{Draft{Title: "nul", Kind: Command, Files: many(1, 2)}, "Windows"},
		{Draft{Title: "Beam setup", Kind: Command, Files: many(1, 2)}, "Beam's own"},
		{Draft{Title: "x", Note: "a\nb", Kind: Command, Files: many(1, 2)}, "a note is one line"},
	} {
		_, err := c.draft.Inspect(policy.Builtins())
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestACredentialIsRefusedWithItsPlaceAndNotItsValue(t *testing.T) {
	const value = "k3Jq8Zr1Vx7Lm2Np9Ts4Wd6Yb0Hc5Fg8Ua1E"
	for _, line := range []string{
		"token: ghp_" + value,
		"psql postgres://deploy:" + value + "@db.internal/shop",
		"git clone https://deploy:correcthorsebattery@git.internal/shop",
		"export STRIPE_SECRET_KEY=" + value,
		"-----BEGIN RSA PRIVATE KEY-----\n" + value + value + "\n-----END RSA PRIVATE KEY-----",
	} {
		_, err := skill(File{"notes/setup.md", "First.\n" + line + "\n"}).Inspect(policy.Builtins())
		if err == nil || !strings.Contains(err.Error(), "notes/setup.md line ") || strings.Contains(err.Error(), value) {
			t.Errorf("%s: got %v", line, err)
		}
	}
	noted := skill()
	noted.Note = "use ghp_" + value
	if _, err := noted.Inspect(policy.Builtins()); err == nil {
		t.Error("a credential in the note was let through")
	}
	_, err := skill(File{"setup.md", "export API_KEY=<your key>\npsql postgres://user:$PASSWORD@localhost/shop\n"}).Inspect(policy.Builtins())
	must.Succeed(t, err)
}

func TestADownloadIsNotTakenOnTrust(t *testing.T) {
	published := func(d Draft) Version {
		return Version{Name: NameOf(d.Title), Draft: d, Digest: d.content().Digest()}
	}
	changed := published(skill())
	changed.Files[0].Text += "And more.\n"
	for want, v := range map[string]Version{
		"do not match":    changed,
		"not a safe name": published(skill(File{"../../.bashrc", "x"})),
		"another share":   published(Draft{Title: "other", Kind: Skill, Files: skill().Files}),
	} {
		if _, _, err := v.Verify("release-checklist", policy.Builtins()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestEachKindGoesWhereItsAgentsLook(t *testing.T) {
	for _, c := range []struct {
		kind             Kind
		file, usual, all string
	}{
		{Instructions, "gemini.md", "gemini", "CLAUDE.md AGENTS.md GEMINI.md"},
		{Instructions, "AGENTS.md", "codex", "CLAUDE.md AGENTS.md GEMINI.md"},
		{Command, "r.md", "claude", ".claude/commands/x.md .cursor/commands/x.md .opencode/commands/x.md"},
		{Subagent, "r.md", "claude", ".claude/agents/x.md .cursor/agents/x.md"},
		{Rule, "r.mdc", "cursor", ".cursor/rules/x.mdc"},
	} {
		v := Version{Name: "x", Draft: Draft{Kind: c.kind, Files: []File{{Path: c.file}}}}
		places, _ := v.Places(install.Host{Dir: t.TempDir()}, install.Agents(), false)
		var names []string
		for _, place := range places {
			names = append(names, filepath.ToSlash(place.Name))
		}
		if got := strings.Join(names, " "); got != c.all || v.UsualAgent() != c.usual {
			t.Errorf("%s: got %s, usually for %s", c.kind, got, v.UsualAgent())
		}
	}
}

func TestANameIsOneSafeWordAndItsOwnName(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := NameOf(rapid.String().Draw(t, "title"))
		if NameOf(name) != name || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
			t.Fatalf("got %q", name)
		}
	})
}

func TestOnlyWhatIsStillThereCountsAsInstalled(t *testing.T) {
	stateDir, project := t.TempDir(), folder(t, "kept.md", "", "other.md", "")
	for name, workspace := range map[string]string{"kept": "a", "deleted": "a", "other": "b"} {
		must.Succeed(t, Installed{Workspace: workspace, Name: name, Place: skills.Place{Root: project, Name: name + ".md"}}.Save(stateDir))
	}
	if all, err := InstalledFrom(stateDir, "a"); err != nil || len(all) != 1 || all[0].Name != "kept" {
		t.Errorf("got %v, %v", all, err)
	}
}
