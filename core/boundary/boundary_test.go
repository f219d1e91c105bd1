//go:build unix

package boundary

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/repo/gittest"
	"github.com/beamguard/beam/platform/sandbox"
)

type fixture struct {
	Input
	t         *testing.T
	home, app *gittest.Dir
}

func newFixture(t *testing.T) *fixture {
	home := gittest.Home(t)
	app := home.Init("app")
	app.Commit("main.go", "package main\n")
	home.Write(".ssh/id_ed25519", "key", ".ssh/known_hosts", "", ".claude/settings.json", "{}", ".codex/auth.json", "{}",
		".beam/policy.json", "{}", ".beam/undo/1", "", ".beam/.credentials.json", "", "other/.env", "A=1")
	agent := func(name, file string) []Agent {
		return []Agent{{name, home.Path("." + name), []string{home.Path("." + name + "/" + file)}}}
	}
	return &fixture{t: t, home: home, app: app, Input: Input{
		Home: home.Root, StateDir: home.Path(".beam"), Dir: app.Root, Project: app.Root, Policy: policy.Builtins(), Temp: "/scratch",
		Agents: agent("claude", "settings.json"), Others: agent("codex", "hooks.json"),
	}}
}

func (f *fixture) link(name, target string) {
	f.home.Must(os.MkdirAll(filepath.Dir(f.home.Path(name)), 0o755))
	f.home.Must(os.Symlink(f.home.Path(target), f.home.Path(name)))
}

// want takes the paths below the home that are to be writable, only readable, and hidden.
func (f *fixture) want(write, read, hidden string) Boundary {
	f.t.Helper()
	b, err := New(f.Input)
	f.home.Must(err)
	f.wantIn(b.Plan, write, read, hidden)
	return b
}

func (f *fixture) wantIn(plan sandbox.Plan, write, read, hidden string) {
	f.t.Helper()
	for access, names := range map[sandbox.Access]string{sandbox.Write: write, sandbox.Read: read, sandbox.Hidden: hidden} {
		for name := range strings.FieldsSeq(names) {
			if got := plan.AccessTo(f.home.Path(name)); got != access {
				f.t.Errorf("%s is %s, want %s", name, got, access)
			}
		}
	}
}

func TestSecretVariablesStayOutside(t *testing.T) {
	f := newFixture(t)
	const key = "R7mQ2vLx9TzK4bNw8YcD3fHs6JpA1eUg5XoV"
	passed := []string{"ANTHROPIC_API_KEY=" + key, "SENTRY_AUTH_TOKEN=" + key, "https_proxy=http://ann:" + key + "@proxy:3128", "PWD=/home/ann",
		"SSH_AUTH_SOCK=/run/agent.1", "MAX_TOKENS=4096", "PASSWORD_STORE_DIR=/home/ann/.pass", "DATABASE_URL=postgres://localhost/app", "NPM_TOKEN=",
		"XDG_SESSION_ID=3", "STARSHIP_SHELL=bash", "LS_COLORS=rs=0:di=01;34:*.key=00;90", "GPG_TTY=/dev/pts/1", "TOKENIZERS_PARALLELISM=false"}
	f.Variables = []string{"SENTRY_*"}
	f.Env = append([]string{"OPENAI_API_KEY=" + key, "AWS_SECRET_ACCESS_KEY=" + key, "PGPASSWORD=hunter2", "MINE=ghp_" + key,
		"PROD=postgres://app:" + key + "@db/app", "BW_SESSION=" + key, "OP_SESSION_my=" + key}, passed...)
	b := f.want("", "", "")
	if want := []string{"AWS_SECRET_ACCESS_KEY", "BW_SESSION", "MINE", "OPENAI_API_KEY", "OP_SESSION_my", "PGPASSWORD", "PROD"}; !slices.Equal(b.Withheld, want) || !slices.Equal(b.Env, passed) {
		t.Errorf("withheld %q, and passed %q", b.Withheld, b.Env)
	}
}

func TestTheUsualBoundary(t *testing.T) {
	f := newFixture(t)
	f.home.Write(".cargo/bin/cargo", "", ".cargo/credentials.toml", "", ".gitconfig", "[user]\nname = A\n", ".cache/p10k-prompt.zsh", "",
		".npmrc", "//registry.example.com/:_authToken=npm_"+"R7mQ2vLx9TzK4bNw8YcD3fHs6JpA1eUg5XoV\n", ".ssh/config", "Host a\n",
		".ssh/odd.pub", "-----BEGIN OPENSSH PRIVATE KEY-----\n", "sdk/bin/tool", "", "sdk/lib/a", "", ".local/bin/a", "", ".local/lib/a", "", ".local/share/x", "")
	f.Env = []string{"PATH=" + f.home.Path("sdk/bin") + ":" + f.home.Path(".local/bin") + ":" + f.Home + ":.", "DISPLAY=:0", "TMPDIR=/x"}
	b := f.want("app/new app/.git/index app/.claude/worktrees/a .claude/projects/a .claude.json .cache/a .npm/a .cargo/registry/a",
		"app/.claude/settings.local.json app/.codex/config.toml app/.git/hooks/a app/.git/config app/.git/commondir .claude/settings.json "+
			".cargo/bin/cargo .gitconfig .ssh/known_hosts .ssh/config .beam/policy.json .cache/p10k-prompt.zsh sdk/lib/a .local/bin/a",
		"new other/.env .ssh/id_ed25519 .ssh/odd.pub .codex/auth.json .cargo/credentials.toml .npmrc .beam/undo/1 .local/share/x")
	if !slices.Equal(b.Env[1:], []string{"TMPDIR=/tmp"}) {
		t.Errorf("the environment is %q", b.Env)
	}
	f.wantIn(b.ForKeeper(f.StateDir), ".beam/undo/2 .beam/policy.json", "app/main.go .claude/projects/a",
		"other/.env .ssh/id_ed25519 .cargo/credentials.toml .beam/.credentials.json")
}

func TestWhatAnEarlierSessionLeftWidensNothing(t *testing.T) {
	f := newFixture(t)
	f.link("app/.claude", "other")
	f.link("app/.venv/bin", "other")
	f.link("app/.codex", ".ssh")
	f.Env = []string{"PATH=" + f.app.Path(".venv/bin"), "XDG_CACHE_HOME=" + f.app.Path(".venv/bin")}
	if b := f.want("", "", "other/.env other/worktrees .ssh/id_ed25519"); len(b.Plan.Held) != 2 {
		t.Errorf("the held links are %q", b.Plan.Held)
	}

	victim := f.home.Init("victim")
	victim.Commit("a", "")
	victim.Git("worktree", "add", f.home.Path("victims-own"))
	f.Dir, f.Project = f.home.Path("trap"), f.home.Path("trap")
	for _, gitDir := range []string{".git", ".git/worktrees/victims-own"} {
		f.home.Write("trap/.git", "gitdir: "+victim.Path(gitDir))
		f.want("trap/a", "trap/.git", "victim/.git/config victim/.git/objects")
	}
}

func TestWorktreesAndSubmodules(t *testing.T) {
	f := newFixture(t)
	lib := f.home.Init("lib")
	lib.Commit("a", "")
	f.app.Git("-c", "protocol.file.allow=always", "submodule", "add", lib.Root, "vendor/lib")
	f.app.Git("worktree", "add", f.home.Path("one"))
	f.app.Git("worktree", "add", f.home.Path("two"))
	f.app.Git("config", "core.hooksPath", ".husky/_")
	f.app.Write("scripts/check", "")
	f.link("app/.git/hooks/pre-push", "app/scripts/check")
	f.want("app/vendor/lib/a app/.git/modules/vendor/lib/index",
		"app/.git/modules/vendor/lib/config app/.git/modules/vendor/lib/hooks/a app/vendor/lib/.git app/.husky/_/a app/scripts/check", "lib/a")

	f.Dir, f.Project = f.home.Path("one"), f.home.Path("one")
	f.want("one/a app/.git/objects/a app/.git/worktrees/one/index", "one/.git two/.git app/.git/config app/.git/worktrees/one/commondir", "app/main.go two/main.go")
	f.Dir, f.Project = f.app.Path("vendor/lib"), f.app.Path("vendor/lib")
	f.want("app/.git/modules/vendor/lib/index", "app/.git/modules/vendor/lib/config", "app/.git/config")
}

func TestAProjectOfDotfiles(t *testing.T) {
	f := newFixture(t)
	f.app.Write("zshrc", "", "aws/credentials", "", "policy.json", "")
	f.home.Must(os.Remove(f.home.Path(".beam/policy.json")))
	f.link(".zshrc", "app/zshrc")
	f.link(".aws", "app/aws")
	f.link(".beam/policy.json", "app/policy.json")
	f.want("app/main.go", "app/zshrc app/policy.json", "app/aws/credentials")
}

func TestFoldersThatAreNoProject(t *testing.T) {
	f := newFixture(t)
	f.home.Write(".config/a", "")
	for _, dir := range []string{"", f.Home, "/", "/tmp", "/usr", f.home.Path(".ssh"), f.home.Path(".beam/undo"), f.home.Path(".config")} {
		f.Dir, f.Project = dir, dir
		if _, err := New(f.Input); !errors.Is(err, ErrNoProject) {
			t.Errorf("%q: %v", dir, err)
		}
	}
}

func TestSettingsOpenWhatTheyName(t *testing.T) {
	f := newFixture(t)
	f.home.Write(".config/gh/hosts.yml", "", ".config/tool/a", "", ".aws/credentials", "")
	f.Readable, f.Writable = []string{"~/.config", "~/.aws", "~/absent"}, []string{f.home.Path("other") + "/", "~/.codex"}
	f.want("other/.env", ".config/tool/a .aws/credentials .codex/hooks.json", ".config/gh/hosts.yml .codex/auth.json")

	f.link("app/out", ".ssh")
	for entry, why := range map[string]string{"other": "must begin", "~": "undo", "/": "undo", "~/.beam/undo": "undo", "~/.config": "undo", "~/app/out": "link"} {
		f.Writable = []string{entry}
		if _, err := New(f.Input); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("%s: %v", entry, err)
		}
	}
}

func TestRulesThatDenyAreHeldByTheKernel(t *testing.T) {
	f := newFixture(t)
	f.app.Write("a/b/Dump.SQL", "", "exports/x/1.csv", "", "exports/x/1.md", "", "infra/a", "", "asks/a", "", "but/a", "", "excused/a", "", "theirs", "")
	f.home.Write("bin/terraform", "", "bin/sh", "", ".cache/private/a", "")
	f.Env = []string{"PATH=" + f.home.Path("bin")}
	sources := []policy.Source{{Layer: policy.User, Data: []byte(`{"version": 1, "rules": [
		{"id": "a", "verdict": "deny", "match": {"path": ["*.sql", "exports/**/*.csv", "~/.cache/private", "./excused"]}},
		{"id": "b", "verdict": "deny", "match": {"path": "./infra", "effect": "write"}},
		{"id": "c", "verdict": "ask", "match": {"path": "./asks"}},
		{"id": "d", "verdict": "deny", "match": {"path": "./but"}, "unless": {"program": "make"}},
		{"id": "e", "verdict": "deny", "match": {"program": "terraform"}},
		{"id": "f", "verdict": "deny", "match": {"path": "./main.go", "agent": "codex"}}],
		"exceptions": [{"match": {"rule": "a", "path": "./excused"}, "reason": "r", "expires": "2999-01-01"}]}`)},
		{Layer: policy.Project, Data: []byte(`{"version": 1, "rules": [
		{"id": "a", "verdict": "deny", "match": {"path": ["~/.claude", "./theirs"]}}, {"id": "b", "verdict": "deny", "match": {"program": "sh"}}]}`)}}
	f.Policy = policy.Combine(policy.Options{Mode: policy.Enforce, UserMayRelax: true}, sources)
	f.want("app/exports/x/1.md app/asks/a app/but/a app/excused/a app/main.go", "app/infra/a bin/sh .claude/settings.json",
		"app/a/b/Dump.SQL app/exports/x/1.csv .cache/private/a bin/terraform app/theirs")
	f.Policy = policy.Combine(policy.Options{Mode: policy.Observe, UserMayRelax: true}, sources)
	f.want("app/a/b/Dump.SQL app/infra/a", "bin/terraform", "")
}

func TestNoLinkInTheProjectOpensAnything(t *testing.T) {
	f := newFixture(t)
	names := strings.Fields(".claude .codex .github .mcp.json beam.policy.json bin .git/commondir .git/modules .git/worktrees")
	f.Env = []string{"PATH=" + f.app.Path("bin")}
	rapid.Check(t, func(r *rapid.T) {
		for _, name := range names {
			f.home.Must(os.RemoveAll(f.app.Path(name)))
			if target := rapid.SampledFrom([]string{"", ".", "other", "other/.env", ".ssh", ".beam", "app", "app/bin", "absent"}).Draw(r, name); target != "" {
				f.link("app/"+name, target)
			}
		}
		b, err := New(f.Input)
		if err != nil {
			r.Fatal(err)
		}
		for _, name := range strings.Fields("other/.env other/worktrees .ssh/id_ed25519 .beam/undo/1 absent worktrees") {
			if b.Plan.AccessTo(f.home.Path(name)) != sandbox.Hidden {
				r.Fatalf("%s is open", name)
			}
		}
	})
}

func TestLogsCanBeRead(t *testing.T) {
	plan := newFixture(t).want("", "", "").Plan
	logs, err := filepath.EvalSymlinks("/var/log")
	if got := plan.AccessTo(logs + "/app/error.log"); err != nil || got != sandbox.Read {
		t.Errorf("an app's log is %s: %v", got, err)
	}
	for _, path := range find("", sharedLogs) {
		if got := plan.AccessTo(logs + "/" + filepath.Base(path)); got != sandbox.Hidden {
			t.Errorf("%s is %s", path, got)
		}
	}
}
