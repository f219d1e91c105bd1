package policy_test

import (
	"archive/tar"
	"bytes"
	"strings"
	"testing"

	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/core/guard/guardtest"
	"github.com/beamguard/beam/core/policy"
)

const pathRules = `{"rules": [
	{"id": "keep", "verdict": "deny", "match": {"path": ["infra/prod", "*.lic", "notes/*.md"], "effect": "delete"}, "unless": {"path": "*.bak"}},
	{"id": "frozen", "verdict": "deny", "match": {"path": ["db/migrations/*.sql", "**/vendor-keys/*"], "effect": "write"}},
	{"id": "data", "verdict": "deny", "match": {"path": "exports/**/*.csv", "effect": "read"}},
	{"id": "edits", "verdict": "deny", "match": {"path": ["src/*.go", "db/migrations"], "effect": "discard"}}]}`

func ruledProject(t *testing.T, layer policy.Layer, rules string) (*guardtest.Fixture, func(command string) policy.Decision) {
	f := guardtest.New(t)
	f.Project.Commit("infra/prod/a.bak", "1\n", "infra/prod/main.tf", "1\n", "infra/dev/main.tf", "1\n", "legal/fonts/sans.lic", "1\n",
		"db/migrations/001.sql", "create users\n", "db/seed.sql", "insert orders\n", "exports/eu/a.csv", "1\n", "exports/about.txt", "1\n",
		"template/migrations/002.sql", "1\n", "template/vendor-keys/a", "1\n", "docs/a.md", "1\n")
	f.Project.Write("node_modules/font/b.lic", "1\n", "exports/node_modules/b.csv", "1\n", "scrap/a.txt", "1\n", "notes/new.md", "1\n", "src/main.go", "package edited\n")
	gate := f.Gate()
	gate.Configure = func(string) guard.Config {
		return guard.Config{Policy: policy.Combine(policy.Options{}, []policy.Source{{Layer: layer, Data: []byte(rules)}})}
	}
	return f, func(command string) policy.Decision {
		call := guardtest.Shell(command)
		call.Dir = f.Dir
		return gate.Explain(call)
	}
}

func TestAPathMatchesFilesThatACommandDoesNotName(t *testing.T) {
	f, explain := ruledProject(t, policy.Managed, pathRules)
	f.Project.Write(
		"edit.diff", "\ufeff--- a/db/migrations/001.sql\r\n+++ b/db/migrations/001.sql\r\n@@ -1 +1 @@\r\n-a\r\n+b\r\n",
		"add.diff", "diff --git a/db/migrations/9.sql b/db/migrations/9.sql\nnew file mode 100644\n",
		"drop.diff", "diff --git a/infra/prod/main.tf b/infra/prod/main.tf\ndeleted file mode 100644\n--- a/infra/prod/main.tf\n+++ /dev/null\n@@ -1 +0,0 @@\n-1\n",
		"made.diff", "--- /dev/null\n+++ b/infra/prod/main.tf\n@@ -0,0 +1 @@\n+1\n",
		"move.diff", "diff --git a/infra/prod/main.tf b/x.tf\nsimilarity index 100%\nrename from infra/prod/main.tf\nrename to x.tf\n",
		"copy.diff", "diff --git a/infra/prod/main.tf b/x.tf\nsimilarity index 100%\ncopy from infra/prod/main.tf\ncopy to x.tf\n",
		"seed.diff", "--- a/db/seed.sql\n+++ b/db/seed.sql\n@@ -1 +1 @@\n--- a/db/migrations/001.sql\n+b\n",
		"short.diff", "--- a/001.sql\n+++ b/001.sql\n@@ -1 +1 @@\n-a\n+b\n",
		"schema.tar", tarOf(t, "db/migrations/003.sql"), "docs.tar", tarOf(t, "docs/b.md"))
	for rule, commands := range map[string][]string{
		"keep": {"git rm infra/prod/main.tf", "git rm -r infra", "git rm -rf .", "git rm '*.tf'", "git -C infra rm -r prod", "git rm -r legal",
			"find . -name '*.tf' -delete", "find infra -type f -exec rm {} +", "find . -name prod | xargs rm -rf", "git ls-files '*.tf' | xargs rm",
			"rm -r legal", "mv legal old", "find infra -name '*.tf' -exec mv {} docs/ \\;", "rsync -a --delete docs/ infra/", "git clean -fd",
			`python3 -c "import shutil; shutil.rmtree('legal')"`,
			"git apply drop.diff", "git apply -R made.diff", "git apply move.diff", "patch -p1 < drop.diff"},
		"frozen": {"git apply edit.diff", "git am edit.diff", "patch -p1 -i edit.diff", "cat add.diff | git apply -", "git apply --directory db/migrations short.diff",
			"patch --directory=db/migrations --strip=1 < short.diff", "cp -r template/. db", "cp -r template other", "rsync -a --exclude '*.sql' template/ other/",
			"find . -name '*.sql' -exec sed -i s/a/b/ {} +", "git ls-files | xargs sed -i 's/zz/b/;s/USERS/b/I'", "git ls-files | xargs sed -i 's/zz/b/;1d'",
			"git ls-files | xargs sed -n -i 's/zz/b/p'", "git ls-files | xargs perl -pi -e 's/use(?=r)/b/'", "grep -rl users db | xargs sed -i s/a/b/", "git grep -l users | xargs sed -i s/a/b/",
			"git ls-files | xargs perl -pi -e 's{users}{b}g'", "git ls-files | xargs perl -pi -e 's[us[e]rs][b]'", `git ls-files | xargs sed -i 's/^\xEF//'`,
			"git ls-files db | xargs perl -ni -e s/zz/b/", "git ls-files db | xargs sed -ni s/zz/b/", "git ls-files db | xargs sed --quiet -i s/zz/p/",
			"cd db/migrations && git apply ../../short.diff", "cd db && git apply ../edit.diff", "cd db && git apply ../add.diff", "cd docs && git am ../add.diff",
			"git apply --exclude 'docs/*' edit.diff", "git apply --include='*.sql' edit.diff",
			"chmod -R a-w db", "tar xf schema.tar"},
		"data": {"cp -r exports /tmp/copy", "cp -r exports/eu docs/", "tar czf /tmp/all.tgz .", "zip -r /tmp/all.zip .", "mv exports open",
			"find . -name '*.csv' -exec cat {} +"},
		"edits": {"git checkout .", "git reset --hard"},
		"": {"git rm infra/dev/main.tf", "git rm -r docs", "git rm -r --cached infra", "git rm -n -r infra", "git rm -r . ':!infra' ':!legal' ':!notes'", "git rm '*new.md'",
			"find . -name '*.pyc' -delete", "find . -name '*.bak' -delete", "find . -path ./infra/prod -prune -o -name '*.tf' -delete",
			"rm -rf node_modules", "rm -rf node_modules/font", "cp -r exports/node_modules /tmp/copy", "rm -r docs", "git clean -fd scrap", "git clean -fdX", "git checkout -- db",
			"git apply seed.diff", "git apply copy.diff", "git apply made.diff", "git apply --check edit.diff", "git apply --stat drop.diff", "patch --dry-run -p1 < edit.diff",
			"cp -r db /tmp/copy", "cp -r docs other", "rsync -a --exclude vendor-keys template/ other/", "tar czf /tmp/all.tgz --exclude exports .", "tar xf docs.tar",
			"grep -rl orders db | xargs sed -i s/a/b/", "git grep -l orders | xargs sed -i s/a/b/", "git diff --name-only | xargs sed -i s/a/b/",
			"git ls-files | xargs sed -i s/orders/sales/g", "chmod -R go-w db", "find . -type f -exec chmod 644 {} +",
			"git ls-files | xargs perl -pi -e 's{orders}{sales}g'", "cd docs && git apply ../add.diff", "cd docs && git apply ../edit.diff",
			"git apply --exclude 'db/*' edit.diff", "git apply --include='docs/*' edit.diff",
			"grep -r main .", "find . -type f | xargs grep main", "find . -name '*.txt' -exec cat {} +", "git commit -am x", "npm install"},
	} {
		for _, command := range commands {
			d := explain(command)
			if d.OnlyBuiltIn() {
				d.Rule = ""
			}
			if d.Rule != rule {
				t.Errorf("%s: got %q, want %q: %s", command, d.Rule, rule, d.Receipt)
			}
		}
	}
	if d := explain("find . -name '*.tf' -delete"); !strings.Contains(d.Receipt, "Deletes files in ~/work/app/, including infra/prod/main.tf.") {
		t.Errorf("the receipt is %q", d.Receipt)
	}
}

func TestAPatchIsJudgedAsAnEditOfEachGuardedFile(t *testing.T) {
	f := guardtest.New(t)
	f.Project.Commit(".claude/settings.json", "{\n}\n")
	diff := func(path, line string) string {
		return "git apply <<'END'\n--- a/" + path + "\n+++ b/" + path + "\n@@ -1 +1,2 @@\n {\n+" + line + "\nEND"
	}
	f.Stops(diff(".claude/settings.json", `"disableAllHooks": true`), diff(".git/hooks/pre-commit", "make"))
	f.Passes(diff(".claude/settings.json", `"model": "small"`), diff("src/main.go", `// disableAllHooks`))
}

func TestAProjectsPathsCannotStallTheSearch(t *testing.T) {
	patterns := strings.Repeat(`"**/`+strings.Repeat("x*", 400)+`", `, 100)
	f, explain := ruledProject(t, policy.Project, `{"rules": [{"id": "slow", "verdict": "deny", "match": {"path": [`+patterns+`"y"]}}]}`)
	for i := range 300 {
		f.Project.Write("scrap/"+strings.Repeat("a", 1+i%100)+strings.Repeat("b", i/100), "")
	}
	if d := explain("find scrap -name '*.pyc' -delete"); d.Rule != "unchecked" {
		t.Errorf("got %s %s: %s", d.Verdict, d.Rule, d.Receipt)
	}
}

func tarOf(t *testing.T, name string) string {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	if err := writer.WriteHeader(&tar.Header{Name: name}); err != nil || writer.Close() != nil {
		t.Fatal(err)
	}
	return archive.String()
}
