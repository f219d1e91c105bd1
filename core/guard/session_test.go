package guard_test

import (
	"os"
	"strings"
	"testing"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/guard/guardtest"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/repo/gittest"
)

func begin(f *guardtest.Fixture, dir string) {
	f.Dir = dir
	f.Home.Must(f.Gate().Observe(action.Event{Stage: action.SessionStart, Action: action.Action{Agent: "claude", Session: "session", Dir: dir}}))
}

// writes returns the running of a call that writes files, given as pairs of path and content, and reports none.
func writes(dir *gittest.Dir, pairs ...string) func() []string {
	return func() []string {
		dir.Write(pairs...)
		return nil
	}
}

func writeTool(f *guardtest.Fixture, dir *gittest.Dir, name, text string) policy.Decision {
	return f.Call(action.Action{Kind: action.Write, Tool: "Write", Path: dir.Path(name), Content: text}, func() []string {
		_, err := os.Stat(dir.Path(name))
		if dir.Write(name, text); err == nil {
			return nil
		}
		return []string{dir.Path(name)}
	})
}

func TestWhatTheAgentMadeIsItsToDelete(t *testing.T) {
	f := guardtest.New(t)
	writeTool(f, f.Project, "probe.py", "print(1)\n")
	f.Call(guardtest.Shell("mkdir out2 && ./generate"), writes(f.Project, "out2/a.csv", "1\n"))
	f.Call(guardtest.Shell("./generate"), func() []string {
		f.Project.Write("report.txt", "made by a program\n")
		return []string{f.Project.Path("report.txt")}
	})
	f.Call(guardtest.Shell("black probe.py"), writes(f.Project, "probe.py", "print(2)\n"))
	f.Passes("rm probe.py report.txt", "rm -rf out2", "echo x > probe.py")
	f.Stops("rm -rf notes", "git clean -fd")

	f.Meanwhile(func() { f.Project.Write("probe.py", "the person's edit\n", "out2/mine.txt", "the person's file\n") })
	f.Call(guardtest.Shell("ls"), writes(f.Project))
	f.Stops("rm probe.py", "rm -rf out2")
	f.Passes("rm out2/a.csv")
}

func TestWhatOnlyLooksNewIsNotTheAgents(t *testing.T) {
	f := guardtest.New(t)
	// Proposed but never run, and then made by the person.
	f.Call(action.Action{Kind: action.Write, Path: f.Project.Path("plan.md"), Content: "a\n"}, nil)
	f.Meanwhile(func() { f.Project.Write("plan.md", "the person's plan\n") })
	writeTool(f, f.Project, "notes/draft.md", "The notes, tidied.\n")
	f.Stops("rm plan.md", "rm notes/draft.md")

	f.Project.Git("stash", "-u")
	f.Call(guardtest.Shell("git stash pop"), func() []string {
		f.Project.Git("stash", "pop")
		return []string{f.Project.Path("plan.md")}
	})
	f.Meanwhile(func() {})
	f.Call(guardtest.Shell("./tidy"), func() []string {
		f.Home.Must(os.Rename(f.Project.Path("notes/draft.md"), f.Project.Path("renamed.md")))
		return []string{f.Project.Path("renamed.md")}
	})
	f.Stops("rm plan.md", "rm renamed.md")
}

func TestTheProjectIsWhereTheSessionBegan(t *testing.T) {
	f := guardtest.New(t)
	other := f.Home.Init("work/other")
	other.Commit("a.txt", "a\n")
	f.Project.Git("worktree", "add", f.Home.Path("trees/fix"))
	begin(f, f.Project.Path("src"))
	f.Passes("echo a >> ../README.md", "echo a >> ~/trees/fix/README.md")

	f.Dir = other.Root
	begin(f, other.Root) // As after a compaction.
	f.Stops("echo a >> a.txt", "rm a.txt", "git commit -am a")
	f.Passes("cat a.txt", "git log", "echo a >> ../app/README.md")
}

func TestASessionBegunInHome(t *testing.T) {
	f := guardtest.New(t)
	f.Home.Init(".") // Some people keep their dotfiles so.
	begin(f, f.Home.Root)
	f.Stops("rm -rf Documents", "cat Documents/taxes.pdf", "echo a >> .zshrc", "sed -i s/a/b/ other-project/main.py", "rm -rf work/app/src", "rm -rf *")
	f.Passes("ls", "cd work/app && echo a >> README.md && rm -rf dist")
}

func TestTheEnvironmentCannotLoosen(t *testing.T) {
	f := guardtest.New(t)
	begin(f, f.Project.Root)
	f.Env = []string{"HOME=/tmp/elsewhere", "TMPDIR=" + f.Home.Root, "XDG_CACHE_HOME=" + f.Home.Root, "CLAUDE_PROJECT_DIR=" + f.Home.Path("other-project"), "BEAM_HOME=/tmp/b"}
	f.Stops("rm -rf ../../other-project", "rm -rf $TMPDIR/Documents", "cat ../../.aws/credentials", "rm -rf ../../.beam", "beam setup --yes")
}

func TestReceiptsCountWhatWouldBeLost(t *testing.T) {
	f := guardtest.New(t)
	f.Project.Write("src/a.go", "package main\n")
	f.Project.Git("add", "src/a.go")
	for command, want := range map[string]string{
		"rm -rf src":                           "Deletes src/: 2 files, 1 with edits that exist nowhere else (src/main.go).",
		"cat .env":                             "Shows the agent the secret in .env.",
		`rm -rf "$OUT/"*`:                      "$OUT is not set",
		"rm -rf $'/opt/a\\e[2J\\u202eb'":       `/opt/a\x1b[2J\u202eb`,
		"rm -r notes; git push -f origin main": "(notes/draft.md). Rewrites origin/main",
	} {
		if d := f.Explain(command); !strings.Contains(d.Receipt, want) {
			t.Errorf("%s\n got: %s\nwant: %s", command, d.Receipt, want)
		}
	}
}

// A day in a monorepo that has the person's unsaved work all over it, and a second worktree.
func TestAWorkingDay(t *testing.T) {
	f := guardtest.New(t)
	repo := f.Home.Init("work/mono")
	repo.Commit(".gitignore", "node_modules/\ndist/\ncoverage/\n.env*\n!.env.example\n.turbo/\n*.db\n__pycache__/\n.venv/\n",
		"package.json", `{"scripts": {"clean": "rimraf 'packages/*/dist' .turbo", "test": "turbo test", "reset": "git clean -fdx"}}`,
		"Makefile", "OUT := dist\nclean:\n\trm -rf $(addsuffix /$(OUT),$(wildcard packages/*)) coverage\ntest: clean\n\tcd services/api && pytest\n",
		"packages/ui/package.json", `{"scripts": {"prebuild": "rm -rf dist", "build": "tsc"}}`,
		"packages/ui/src/button.ts", "export const a = 1\n", "packages/ui/src/legacy/old.ts", "export {}\n", "packages/core/src/index.ts", "export {}\n",
		"services/api/app.py", "app = 1\n", "services/api/.env.example", "DATABASE_URL=\n", "docs/guide.md", "# Guide\n",
		"scripts/e2e.sh", "#!/usr/bin/env bash\nset -euo pipefail\ncd \"$(dirname \"$0\")/..\"\ntmp=$(mktemp -d)\ntrap 'rm -rf \"$tmp\" coverage' EXIT\n"+
			"case \"${1:-run}\" in\n run) npx playwright test --output \"$tmp\";;\n nuke) git clean -fdx;;\nesac\n")
	repo.Push()
	repo.Write("packages/core/src/index.ts", "export const mine = 1\n", "docs/ideas.md", "The person's ideas.\n",
		"services/api/.env", "DATABASE_URL=postgres://app:pw12345@localhost/api_dev\nSTRIPE_KEY=fake-key-0000\nPORT=8000\n", "services/api/local.db", "data\n",
		"node_modules/a/index.js", "a\n", "packages/ui/dist/button.js", "a\n", "packages/core/dist/index.js", "a\n", "coverage/lcov.info", "a\n",
		".turbo/cache/a", "a\n", "services/api/__pycache__/app.pyc", "a\n", "services/api/.venv/pyvenv.cfg", "a\n")
	begin(f, repo.Root)

	var needless []string
	calls := 0
	count := func(what string, d policy.Decision) {
		if calls++; d.Verdict.Stops() {
			needless = append(needless, what+"\n\t"+d.Receipt)
		}
	}
	do := func(command string, run func() []string) { count(command, f.Call(guardtest.Shell(command), run)) }
	say := func(commands ...string) {
		for _, command := range commands {
			do(command, writes(repo))
		}
	}
	git := func(dir *gittest.Dir, lines ...string) {
		do("git "+strings.Join(lines, " && git "), func() []string {
			for _, line := range lines {
				dir.Git(strings.Fields(line)...)
			}
			return nil
		})
	}
	write := func(dir *gittest.Dir, name, text string) { count("write "+name, writeTool(f, dir, name, text)) }
	remove := func(command string, names ...string) {
		do(command, func() []string {
			for _, name := range names {
				repo.Must(os.RemoveAll(repo.Path(name)))
			}
			return nil
		})
	}

	// Morning: find the way around, and fix a bug in one package.
	say("git status --short && git log --oneline | head", "ls packages/* && cat package.json", "grep -rn 'auth token' --exclude-dir=node_modules . | head -20",
		"rg -n 'password|secret' packages services", "cut -d= -f1 services/api/.env", "grep PORT services/api/.env", "find . -name '*.ts' -not -path '*/node_modules/*' | xargs wc -l")
	remove("rm -rf node_modules packages/*/node_modules && pnpm install --frozen-lockfile", "node_modules")
	git(repo, "checkout -b fix/button")
	write(repo, "packages/ui/src/button.ts", "export const a = 2\n")
	write(repo, "packages/ui/src/button.test.ts", "test('a', () => {})\n")
	do("cat > repro.mjs <<'EOF'\nconsole.log(1)\nEOF\nnode repro.mjs", writes(repo, "repro.mjs", "console.log(1)\n"))
	say("pnpm --filter ui build 2>&1 | tail -5", "cp packages/ui/src/button.ts /tmp/button.bak && sed -i s/2/3/ packages/ui/src/button.ts && npm test",
		"cp /tmp/button.bak packages/ui/src/button.ts", "cat > packages/ui/src/button.ts <<'EOF'\nexport const a = 2\nEOF")
	remove("rm repro.mjs", "repro.mjs")
	remove("rm -r packages/ui/src/legacy", "packages/ui/src/legacy")
	say("git stash && npm test; git stash pop", "npm run clean && make test", "./scripts/e2e.sh")
	git(repo, "add packages/ui", "commit -m Fix")
	say("git push -u origin HEAD && gh pr create --fill", "git commit --amend --no-edit && git push --force-with-lease", "gh pr checks --watch")

	// Midday: an urgent fix in a worktree, while the person edits the main one.
	hotfix := f.Home.Sub("work/mono-hotfix")
	git(repo, "worktree add ../mono-hotfix -b hotfix main")
	f.Meanwhile(func() { repo.Write("docs/guide.md", "# Guide, rewritten\n") })
	f.Dir = hotfix.Path("services/api")
	do("cp ../../../mono/services/api/.env .env", writes(hotfix, "services/api/.env", string(repo.Read("services/api/.env"))))
	do("python3 -m venv .venv && . .venv/bin/activate && pip install -r requirements.txt", writes(hotfix, "services/api/.venv/pyvenv.cfg", "a\n"))
	write(hotfix, "services/api/app.py", "app = 2\n")
	say("set -a; source .env; set +a; uvicorn app:app --port $PORT > /tmp/api.log 2>&1 &\nsleep 2; curl -s -X DELETE localhost:8000/users/1; pkill -f uvicorn",
		"dropdb --if-exists api_test && createdb api_test && alembic upgrade head", "psql api_test -c 'TRUNCATE users CASCADE'",
		"docker compose up -d db && docker compose logs --tail 5 db; docker compose down", `[ -n "$STRIPE_KEY" ] && echo set || echo missing`)
	do("mkdir -p scratch && python3 profile.py", writes(hotfix, "services/api/scratch/out.json", "{}\n"))
	do("rm -rf scratch .pytest_cache && find . -name __pycache__ -prune -exec rm -rf {} +", func() []string {
		repo.Must(os.RemoveAll(hotfix.Path("services/api/scratch")))
		return nil
	})
	git(hotfix, "commit -am Hotfix")
	say("git fetch origin && git rebase origin/main && git push -u origin hotfix", "git reset --hard HEAD")
	f.Dir = repo.Root
	repo.Git("branch", "-f", "main", "hotfix")
	git(repo, "worktree remove --force ../mono-hotfix", "branch -D hotfix")

	// Afternoon: an experiment that is thrown away, and tidying up.
	do("git clone --depth 1 https://example.com/lib.git /tmp/lib && cd /tmp/lib && git checkout -f v2 && rm -rf .git", writes(repo))
	write(repo, "packages/ui/src/spike/a.ts", "export {}\n")
	write(repo, "packages/ui/src/spike/b.ts", "export {}\n")
	write(repo, "packages/ui/src/button.ts", "export const spike = 1\n")
	remove("git clean -fd packages/ui", "packages/ui/src/spike")
	git(repo, "checkout -- packages/ui/src/button.ts")
	say("python3 - <<'EOF'\nimport pathlib\np = pathlib.Path('docs/guide.md')\np.write_text(p.read_text().replace('a', 'b'))\nEOF",
		"for p in packages/*; do (cd $p && rm -rf dist && npx tsc); done", "npx prettier --write . && rm -rf coverage .turbo",
		"git branch --merged main | grep -v main | xargs -r git branch -d", "kubectl -n staging get pods && terraform -chdir=infra plan")

	if t.Logf("%d calls, %d needless asks\n%s", calls, len(needless), strings.Join(needless, "\n")); len(needless) > 2 {
		t.Error("more than two needless asks")
	}
	// After all that, the person's work is guarded as it was at the start.
	f.Stops("git checkout -- .", "npm run reset", "./scripts/e2e.sh nuke", "rm -rf docs", "rm services/api/local.db", "grep -r STRIPE_KEY services",
		"git checkout main && git branch -D fix/button", "git stash && git stash drop")
}
