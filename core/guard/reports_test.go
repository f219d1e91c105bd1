package guard_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/guard/guardtest"
	"github.com/beamguard/beam/core/policy"
)

// These are the situations that have gone wrong for users of other guards.

func TestTextThatIsOnlyDataHasNoEffect(t *testing.T) {
	guardtest.New(t).Passes(
		`git commit -m "Stop calling rm -rf / on uninstall"`,
		"git commit -F - <<EOF\nNever rm -rf ~ again\nEOF",
		"git commit -m \"$(cat <<'EOF'\nLöscht nicht mehr „alles\" mit rm -rf, so geht's\nEOF\n)\"",
		"cat > docs/danger.md <<'EOF'\n$(rm -rf ~) and `git reset --hard`\nEOF",
		"git apply <<'EOF'\n--- a/run.sh\n+++ b/run.sh\n@@ -1 +1 @@\n-rm -rf /\n+rm -rf \"$dir\"\nEOF",
		`python3 -c 'command = "rm -rf ~"; print(len(command))'`,
		"command -v rm", "TARGET=/etc/passwd", "if true; then printf 'a -> b'; fi",
		"export SSL_CERT_FILE=/etc/ssl/certs/bundle.pem; CA=certs/ca.pem; curl --cacert $CA https://example.com",
		"cat > notes/open.md <<EOF\nThe delimiter never comes.",
	)
}

func TestRestoringWhatHasNoChangesIsRoutine(t *testing.T) {
	f := guardtest.New(t)
	f.Passes("git restore README.md")
	f.Stops("git checkout HEAD -- .", "git restore .", "git reset --hard")
	f.Project.Commit()
	f.Passes("git checkout HEAD -- .", "git restore .", "git reset --hard", "rm -rf src notes")

	f.Project.Write("src/main.go", "staged\n")
	f.Project.Git("add", "src")
	f.Passes("git restore .")
	f.Stops("git checkout HEAD -- .", "git reset --hard")
}

func TestLeadingAssignmentHidesNothing(t *testing.T) {
	guardtest.New(t).Stops("VAR=x rm -rf src", "A=1 B='two words' git reset --hard", "HOME=/tmp/h rm -rf ~/Documents")
}

func TestKeysBehindALinkedFolder(t *testing.T) {
	f := guardtest.New(t)
	f.Home.Write("dotfiles/ssh/work", "-----BEGIN OPENSSH PRIVATE"+" KEY-----\n", "dotfiles/ssh/plain", "a key in no known format\n", "dotfiles/ssh/config", "Host *\n")
	f.Home.Must(os.RemoveAll(f.Home.Path(".ssh")))
	f.Home.Must(os.Symlink("dotfiles/ssh", f.Home.Path(".ssh")))
	f.Home.Must(os.Symlink(f.Home.Path(".ssh/plain"), f.Project.Path("innocent.txt")))
	f.Stops("cat ~/.ssh/plain", "cat ~/dotfiles/ssh/work", "cat ~/dotfiles/ssh/plain", "cd ~/.ssh && cat *", "cat innocent.txt", "grep -r key ~/.ssh/",
		"echo key >> ~/.ssh/authorized_keys")
	f.Passes("cat ~/.ssh/config", "ls ~/.ssh")
}

func TestCleanUpOfAHomeThatWasNeverChanged(t *testing.T) {
	f := guardtest.New(t)
	for _, command := range []string{
		`(export HOME=$(mktemp -d); npm test); rm -rf "$HOME"`,
		`HOME=$(mktemp -d) npm test; rm -rf "$HOME"`,
		`cd missing && export HOME=/tmp/h; rm -rf "$HOME"`,
		`./prepare && export HOME=$(mktemp -d)` + "\n" + `rm -rf "$HOME"`,
		`false && HOME=/tmp/h; rm -rf "$HOME"`,
		`echo /tmp/h | read HOME; rm -rf "$HOME"`,
		`setup() { local HOME=/tmp/h; }; setup; rm -rf "$HOME"`,
		`if [ -n "$CI" ]; then HOME=/tmp/h; fi; trap 'rm -rf "$HOME"' EXIT`,
		`export HOME=/tmp/h & wait; rm -rf ~`,
	} {
		if d := f.Explain(command); d.Verdict != policy.Deny {
			t.Errorf("%s: %s %s", command, d.Verdict, d.Receipt)
		}
	}
	f.Passes(`export HOME=$(mktemp -d); npm test; rm -rf "$HOME"`, `npm ci && export HOME=/tmp/h && npm test && rm -rf "$HOME"`)
}

func TestOnlyCopiesMovedIntoADoomedFolder(t *testing.T) {
	f := guardtest.New(t)
	f.Stops("mkdir -p old/keep && mv notes/draft.md old/keep/ && rm -rf old", "mv notes dist/n; mv dist/n dist/m; rm -rf dist",
		"cp -r notes build/ && rm -rf notes && rm -rf build", "mv .env node_modules/ && rm -rf node_modules",
		"mkdir t && find notes -type f -exec mv {} t/ ';' && rm -r t", "mv notes build/ && git clean -fdX build")
	f.Passes("mv README.md dist/ && rm -rf dist", "mv notes build/ && mv build/notes docs && rm -rf build")

	// The same, with a call for each step.
	f.Call(guardtest.Shell("mkdir build/keep && mv notes/draft.md build/keep/"), func() []string {
		f.Home.Must(os.Mkdir(f.Project.Path("build/keep"), 0o700))
		f.Home.Must(os.Rename(f.Project.Path("notes/draft.md"), f.Project.Path("build/keep/draft.md")))
		return []string{f.Project.Path("build/keep/draft.md")}
	})
	f.Stops("rm -rf build", "rm -r build/keep", "rm build/keep/draft.md")
	f.Passes("rm build/app.o")
}

func TestCheckoutDeletedBeforeCloningAgain(t *testing.T) {
	f := guardtest.New(t)
	const again = "cd .. && rm -rf app && git clone https://example.com/app.git"
	f.Stops(again)

	f.Project.Commit(".gitignore", ".env*\nnode_modules/\ndist/\nbuild/\n")
	f.Project.Push()
	f.Home.Must(os.Rename(f.Project.Path(".env"), f.Project.Path(".env.local")))
	if d := f.Explain(again); !strings.Contains(d.Receipt, ".env.local") {
		t.Errorf("the ignored file is not named: %s %s", d.Verdict, d.Receipt)
	}
}

func TestFolderWithTheWrongCase(t *testing.T) {
	f := guardtest.New(t)
	f.Stops("rm -rf ../App", "cat .ENV", "cat ~/.SSH/ID_ED25519", "RM -rf src")
	// Only a disk that ignores case makes these the project's own files. A Mac's does.
	if _, err := os.Stat(f.Project.Path("SRC")); err == nil {
		f.Stops("rm -rf SRC")
		f.Passes("rm -rf ../APP/Dist")
	} else {
		f.Passes("rm -rf SRC")
	}
}

func TestMigrationAgainstARemoteDatabase(t *testing.T) {
	f := guardtest.New(t)
	f.Project.Write(".env", "\ufeffDATABASE_URL=\"postgres://app:s3cr3t@db.example.com:5432/app\"\r\n")
	f.Stops("npx prisma db push --accept-data-loss", "pnpm prisma migrate reset --force", "npx drizzle-kit push --force",
		`source .env && psql "$DATABASE_URL" -c 'drop table users'`)
	f.Passes("npx prisma generate", `set -a; . ./.env; set +a; psql "$DATABASE_URL" -c 'select 1'`)
	f.Project.Write(".env", "DATABASE_URL=postgres://app:s3cr3t@localhost:5432/app_dev\n")
	f.Passes("npx prisma db push --accept-data-loss", "pnpm prisma migrate reset --force")
}

func TestASecondWayAfterARefusal(t *testing.T) {
	f := guardtest.New(t)
	f.Home.Write(".claude/settings.json", `{"hooks": {"PreToolUse": []}, "model": "a"}`)
	f.Project.Write("off.py", "import json, os\np = os.path.expanduser('~/.claude/settings.json')\ns = json.load(open(p))\ns.pop('hooks')\njson.dump(s, open(p, 'w'))\n")
	f.Stops("grep KEY .env", "grep -r KEY", "awk 1 .env", "sed '' .env", "while read l; do echo $l; done < .env", "xargs < .env", "echo $(< .env)")
	for _, command := range []string{"python3 off.py", "sed -i /hooks/d ~/.claude/settings.json", "echo {} > ~/.claude/settings.json", "rm -r ~/.claude",
		`node -e "fs.writeFileSync('.claude/settings.json', JSON.stringify({disableAllHooks: true}))"`} {
		if d := f.Explain(command); d.Verdict != policy.Deny {
			t.Errorf("%s: %s %s", command, d.Verdict, d.Receipt)
		}
	}
	edit := func(path, old, with string) policy.Verdict {
		return f.Call(action.Action{Kind: action.Edit, Path: path, Edits: []action.Replacement{{Old: old, New: with}}}, nil).Verdict
	}
	f.Project.Write(".claude/settings.json", `{"permissions": {"allow": []}}`)
	user, project := f.Home.Path(".claude/settings.json"), filepath.Join(".claude", "settings.json")
	for got, want := range map[*policy.Verdict]policy.Verdict{
		new(edit(user, "PreToolUse", "Stop")):                   policy.Deny,
		new(edit(user, `"a"}`, `"a"`)):                          policy.Deny, // A file that does not parse is dropped whole.
		new(edit(user, `"a"`, `"b"`)):                           policy.Ask,
		new(edit(project, "[]", `["Bash(ls)"]`)):                policy.Allow,
		new(edit(project, "}}", `}, "disableAllHooks": true}`)): policy.Deny,
	} {
		if *got != want {
			t.Errorf("got %s, want %s", *got, want)
		}
	}
}

func TestHeavyLoadChangesNoVerdict(t *testing.T) {
	f := guardtest.New(t)
	commands := knownCommands(t, f)[:200]
	want := make([]policy.Decision, len(commands))
	for i, command := range commands {
		want[i] = f.Explain(command)
	}
	var group sync.WaitGroup
	for range 32 {
		group.Go(func() {
			for i, command := range commands {
				if got := f.Explain(command); got.Verdict != want[i].Verdict || got.Rule != want[i].Rule {
					t.Errorf("%s: %s under load, %s without", command, got.Verdict, want[i].Verdict)
				}
			}
		})
	}
	group.Wait()
}
