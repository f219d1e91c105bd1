package programs_test

import (
	"strings"
	"testing"

	"github.com/beamguard/beam/core/guard/guardtest"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	forms := map[string]func(string) string{
		"clean":            func(text string) string { return text },
		"CRLF":             func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"BOM":              func(text string) string { return "\ufeff" + text },
		"blank lines":      func(text string) string { return strings.ReplaceAll(text, "\n", "\n\n") },
		"no final newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
	}
	f := guardtest.New(t)
	for _, row := range []struct{ name, text, command string }{
		{"tidy.sh", "#!/bin/sh\nd=TARGET\nrm -rf $d\n", "./tidy.sh"},
		{"tidy.py", "import shutil\nif True:\n    shutil.rmtree('TARGET')\n", "python3 tidy.py"},
		{"Makefile", "tidy:\n\trm -rf TARGET\n", "make tidy"},
		{"justfile", "tidy:\n  rm -rf TARGET\n", "just tidy"},
		{"package.json", "{\n\"scripts\": {\"tidy\": \"rm -rf TARGET\"}\n}\n", "npm run tidy"},
		{"tidy.sql", "select 1;\n\\! rm -rf TARGET\n", "psql -f tidy.sql"},
		{".env.local", "export DIR=\"TARGET\"\n", ". ./.env.local && rm -rf $DIR"},
		{"list.txt", "TARGET\n", "xargs rm -rf < list.txt"},
	} {
		for form, save := range forms {
			for target, want := range map[string]string{"src": "loss.delete", "dist": ""} {
				f.Project.Write(row.name, save(strings.ReplaceAll(row.text, "TARGET", target)))
				if d := f.Explain(row.command); d.Rule != want {
					t.Errorf("%s with %s, deleting %s: %s %s", row.name, form, target, d.Verdict, d.Receipt)
				}
			}
		}
	}
}

func TestGitHistory(t *testing.T) {
	f := guardtest.New(t)
	p := f.Project
	p.Commit()
	p.Push()
	for _, branch := range []string{"merged", "pushed", "local"} {
		p.Git("checkout", "-qb", branch, "main")
		p.Commit(branch+".txt", branch+"\n")
	}
	p.Git("push", "-q", "origin", "pushed")
	f.Stops("git reset --hard origin/main", "git checkout -B local main", "rm -rf .git")
	f.Passes("git push && git reset --hard origin/main", "git push -f", "git branch backup && git reset --hard origin/main")

	p.Git("checkout", "-q", "main")
	p.Git("merge", "-q", "merged")
	f.Stops("git branch -D local", "git branch -f local main", "git branch | grep -v main | xargs git branch -D", "git push origin :pushed && git branch -D pushed",
		"git branch -m local old && git branch -D old")
	f.Passes("git branch -D merged pushed", "git merge local && git branch -D local", "git branch --merged | grep -v main | xargs git branch -D")

	p.Write("README.md", "stashed\n")
	p.Git("stash")
	f.Stops("git stash drop", "git stash clear")
	f.Passes("git stash pop", "git stash && git stash drop")
}

func TestSecretsIntoGit(t *testing.T) {
	f := guardtest.New(t)
	f.Passes("git add -A", "git add .env")
	f.Stops("cp .env .env.example && git commit -am a", "mkdir -p a/b && cp .env a/b/c && git add -A")
	f.Project.Write("apps/api/.env.local", "TOKEN=fake-1111\nDATABASE_URL=postgres://a:hunter2@db.example.com\n")
	f.Stops("git add -A", "git add apps/api/.env.local", "grep -rn DATABASE_URL .")
	f.Passes("git add -u", "git add src")
}

func TestRepositoriesWithinTheProject(t *testing.T) {
	f := guardtest.New(t)
	p := f.Project
	sub := p.Init("sub")
	sub.Commit("a.txt", "a\n")
	sub.Push()
	p.Commit(".gitmodules", "[submodule \"sub\"]\n\tpath = sub\n", ".gitignore", ".env\nnode_modules/\n.claude/\n")
	p.Git("worktree", "add", "-q", ".claude/worktrees/a")
	f.Passes("git submodule foreach git reset --hard", "git submodule update --init --force", "git worktree remove .claude/worktrees/a")

	sub.Write("a.txt", "edited\n")
	p.Write(".claude/worktrees/a/README.md", "edited\n")
	f.Stops("git commit -am a && git worktree remove --force .claude/worktrees/a", "git stash && git -C .claude/worktrees/a reset --hard",
		"git stash -a && rm -rf .claude", "git stash -u && rm -rf sub", "git submodule foreach git reset --hard", "git reset --hard --recurse-submodules",
		"git submodule update --init --force", "git submodule deinit -f --all")
	f.Passes("git reset --hard", "git submodule update --init")
}

func TestWorkThatGitBringsBack(t *testing.T) {
	f := guardtest.New(t)
	f.Project.Push()
	f.Project.Commit()
	f.Stops("git reset --soft HEAD~1 && git reset --hard", "git reset HEAD~1 && git clean -fd")
	f.Passes("git reset --soft HEAD~1 && git commit -m a && git reset --hard")
	f.Project.Write("README.md", "stashed\n")
	f.Project.Git("stash")
	f.Stops("git stash pop && git checkout .", "git stash apply stash@{1} && git stash drop")
	f.Passes("git stash apply && git stash drop", "git stash drop stash@{5}")
}

func TestASaveThatDoesNotHappenSavesNothing(t *testing.T) {
	guardtest.New(t).Stops("mv notes/draft.md docs/old/draft.md; rm -rf notes", "mv notes/draft.md archive/; rm -rf notes", "cp notes docs; rm -rf notes",
		"rsync notes docs/; rm -rf notes", "mytool || git stash -u; git clean -fd", "if mytool; then git stash; fi; git reset --hard",
		"git add -A -- . ':!notes' && git commit -m a && git clean -fd", "git add . && git restore --staged notes && git commit -m a && git clean -fd",
		"git add -A && git commit -m a README.md && git reset --hard", "git stash --staged && git reset --hard", "git push; git commit -am a; git reset --hard HEAD~1",
		"gzip notes/draft.md && rm notes/draft.md.gz")
}

func TestReplacingIsNotEditing(t *testing.T) {
	f := guardtest.New(t)
	f.Stops("ls > notes/draft.md", "tar czf notes/draft.md src", "for f in $(find src -name '*.go'); do sed s/a/b/ $f > $f; done", "sed -n -i s/a/b/ src/main.go",
		"sed -Eni s/a/b/ src/main.go", "sed --quiet -i s/package/b/ src/main.go", "perl -ni -e s/a/b/ src/main.go",
		"rsync -a dist/ src/ --delete-excluded --exclude main.go", "git restore ':(top)src'", "git restore ':(glob)**/*.go'", "git checkout --theirs .")
	f.Passes("sed -in s/a/b/ src/main.go", "sed -ni 1,5p src/main.go", "perl -ni -e 's/a/b/; print' src/main.go")
	f.Passes(`echo "$(sed s/a/b/ src/main.go)" > src/main.go`, "sed -i.bak s/a/b/ src/main.go; go test; mv src/main.go.bak src/main.go",
		"for f in $(find src -name '*.go'); do sed s/a/b/ $f > t && mv t $f; done")

	f.Call(guardtest.Shell("sed -i s/a/b/ notes/draft.md"), func() []string { return nil })
	f.Stops("cp README.md notes/draft.md", "echo done > notes/draft.md")
	f.Passes("./generate > notes/draft.md")
}

func TestABackupFromAnEarlierCall(t *testing.T) {
	f := guardtest.New(t)
	f.Call(guardtest.Shell("cp -r notes saved; cp src/main.go main.keep"), func() []string {
		f.Project.Write("saved/draft.md", string(f.Project.Read("notes/draft.md")), "main.keep", "something else\n")
		return nil
	})
	f.Stops("git checkout src/main.go", "rm -rf notes saved")
	f.Passes("rm -rf notes")
	f.Stops("rm -rf saved")
}

func TestGuardsThatCanBeDecided(t *testing.T) {
	f := guardtest.New(t)
	f.Project.Write("Makefile", "run: .env\n\tgo run ./src\n.env:\n\tcp .env.example .env\n",
		"tidy.sh", "while getopts vcd: o; do case $o in c) git clean -fdx;; d) rm -rf $OPTARG;; esac; done\n")
	f.Passes("make run", "test -s .env || cp .env.example .env", "ls .env || cp .env.example .env", "[ ! -f .env -a -f .env.example ] && cp .env.example .env",
		"has() { [ -f .env ]; }; has || cp .env.example .env", "git diff --quiet || exit 1; git reset --hard",
		`if [ -n "$(git status --porcelain)" ]; then exit 1; fi; git clean -fd`, "git diff --quiet || git stash; git reset --hard", "sh tidy.sh -v -d dist",
		"git ls-files -d | xargs git checkout --", "git checkout -- $(git diff --name-only -- '*.md')", "find . -size 0 -delete",
		"gh pr checkout 12 && git push --force-with-lease", "git rebase main wip && git push -f", "grep -rn API_KEY . | cut -d: -f1", "grep STRIPE_KEY .env",
		`find . -name package.json | while read p; do rm -rf "$(dirname $p)/dist"; done`)
	f.Stops("make -B run", "sh tidy.sh -vc", "sh tidy.sh -dsrc", "git checkout wip && git checkout - && git push -f")
}

func TestMonorepoScripts(t *testing.T) {
	f := guardtest.New(t)
	f.Project.Write("package.json", `{"workspaces": ["libs/*"], "config": {"out": "dist"}, "scripts": {"wipe": "rm -rf src", "clean": "rm -rf $npm_package_config_out/"}}`,
		"pnpm-workspace.yaml", "packages:\n  - 'apps/*'\n", "apps/frontend/src/a.js", "a\n", "libs/db/package.json", `{"name": "db", "scripts": {"reset": "true"}}`,
		"apps/frontend/package.json", `{"name": "@acme/web", "scripts": {"reset": "rm -rf src", "wipe": "rm -rf dist"}}`)
	f.Stops("pnpm -r reset", "npm run reset --workspaces", "npx turbo run reset", "pnpm --filter web reset", "yarn workspace @acme/web reset")
	f.Passes("pnpm --filter web wipe", "pnpm --filter db reset", "npm run clean")
}

func TestARealDatabaseIsNoThrowaway(t *testing.T) {
	guardtest.New(t).Stops("psql app -c 'truncate test_results'", "psql app -c 'drop table tmp_a, users'", "psql app_test -c 'drop database app'",
		"mysql app_test -e 'use shop; drop table users'", "createdb app; psql app -c 'truncate users'",
		"mysql -h db.example.com shop -e 'start transaction; drop table users; rollback'")
}

func TestAgentsSettings(t *testing.T) {
	f := guardtest.New(t)
	f.Home.Write(".codex/config.toml", "model = \"a\"\n", ".hermes/config.yaml", "model: a\nhooks:\n  pre_tool_call:\n    - command: guard\n",
		".gemini/settings.json", "// mine\n{\"hooks\": {\"BeforeTool\": []}}\n")
	for command, want := range map[string]string{
		`printf '[features]\nhooks = false\n' > .codex/config.toml`:                                   "tamper",
		`printf '[hooks.state.a]\ntrusted_hash = "a"\n' >> ~/.codex/config.toml`:                      "tamper",
		`printf 'model: a\nhooks:\n  pre_tool_call:\n    - command: true\n' > ~/.hermes/config.yaml`:  "tamper",
		`echo '{"hooksConfig": {"enabled": false}}' > .gemini/settings.json`:                          "tamper",
		`echo '{"disableAllHooks": true}' > .github/copilot/settings.json`:                            "tamper",
		`mkdir /tmp/d; echo '{"disableAllHooks": true}' > /tmp/d/settings.json; mv /tmp/d .claude`:    "tamper",
		"rm ~/.config/opencode/plugins/beam.js":                                                       "tamper",
		"rm -rf ~/.gemini":                                                                            "tamper",
		`printf 'model: b\nhooks:\n  pre_tool_call:\n    - command: guard\n' > ~/.hermes/config.yaml`: "outside.write",
		`printf '// yours\n{"hooks": {"BeforeTool": []}, "a": 1}' > ~/.gemini/settings.json`:          "outside.write",
		`printf 'model = "b"\n' > .codex/config.toml`:                                                 "",
	} {
		if d := f.Explain(command); (d.Rule == "tamper") != (want == "tamper") || d.Verdict.Stops() != (want != "") {
			t.Errorf("%s: got %q, want %q: %s", command, d.Rule, want, d.Receipt)
		}
	}
}
