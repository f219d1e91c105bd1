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
	f.Project.Write(".env.local", "TOKEN=fake-1111\n")
	f.Stops("git add -A", "git add .env.local")
	f.Passes("git add -u", "git add src")
}
