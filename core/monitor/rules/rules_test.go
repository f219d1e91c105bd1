package rules

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/monitor/logline"
)

const browser = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0.0.0 Safari/537.36"

func load(t testing.TB, stack string) *Set {
	t.Helper()
	set, err := Load(stack)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// lineOf reads an example: a request's target, one of its headers, or else a line of an application's log.
func lineOf(example string, status int) *logline.Line {
	line := &logline.Line{Text: []byte(example), IsRequest: true, Method: []byte("GET"), Target: []byte("/a"), UserAgent: []byte(browser), Status: status, Bytes: 512}
	if agent, ok := strings.CutPrefix(example, "agent: "); ok {
		line.UserAgent = []byte(agent)
	} else if referer, ok := strings.CutPrefix(example, "referer: "); ok {
		line.Referer = []byte(referer)
	} else if strings.HasPrefix(example, "/") {
		line.Target = []byte(example)
	} else {
		return &logline.Line{Text: line.Text}
	}
	return line
}

func ids(hits []Hit) []string {
	var ids []string
	for _, hit := range hits {
		ids = append(ids, hit.Rule.ID)
	}
	return ids
}

func TestExamples(t *testing.T) {
	set := load(t, "")
	if len(set.byID) != len(set.rules) {
		t.Error("two rules share an id")
	}
	for _, rule := range set.rules {
		if len(rule.Quiet) == 0 || len(rule.Match) == 0 && rule.ID != "evasion.padding" || rule.Title == "" || rule.Family == "" ||
			!slices.Contains(finding.Severities, rule.Severity) || rule.Served != "" && set.byID[rule.Served] == nil {
			t.Errorf("%s is incomplete", rule.ID)
		}
		for _, stack := range rule.Stacks {
			if !slices.Contains(Stacks(), stack) {
				t.Errorf("%s names the stack %q", rule.ID, stack)
			}
		}
		status := 404
		if rule.ID == "keys.file_served" {
			status = 200
		}
		for _, example := range rule.Match {
			if found := ids(set.Match(lineOf(example, status), nil)); !slices.Contains(found, rule.ID) {
				t.Errorf("%s misses %q, which gives %v", rule.ID, example, found)
			}
		}
		for _, example := range rule.Quiet {
			for _, hit := range set.Match(lineOf(example, status), nil) {
				if hit.Rule == rule || hit.Rule.Severity != finding.Low {
					t.Errorf("%s: %q gives %s", rule.ID, example, hit.Rule.ID)
				}
			}
		}
	}
}

func eachLine(t testing.TB, name string) []string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(strings.ReplaceAll(string(data), "\r", "")), "\n")
}

func TestOrdinaryLinesAreQuiet(t *testing.T) {
	set := load(t, "")
	for _, example := range eachLine(t, "ordinary.txt") {
		if found := ids(set.Match(lineOf(example, 200), nil)); len(found) > 0 {
			t.Errorf("%q gives %v", example, found)
		}
	}
}

func TestAttacksAreHighOrCritical(t *testing.T) {
	set := load(t, "")
	for _, example := range eachLine(t, "attacks.txt") {
		hits := set.Match(lineOf(example, 200), nil)
		if !slices.ContainsFunc(hits, func(h Hit) bool { return h.Rule.Severity.AtLeast(finding.High) }) {
			t.Errorf("%q gives %v", example, ids(hits))
		}
	}
}

func TestAFileIsServedOnlyWithContentOfItsOwn(t *testing.T) {
	set := load(t, "static")
	home := lineOf("/", 200)
	home.Bytes = 1234
	set.Match(home, nil)
	for _, c := range []struct {
		method string
		status int
		size   int64
		want   string
	}{
		{"GET", 200, 80, "keys.file_served"}, {"GET", 206, 80, "keys.file_served"}, {"GET", 200, -1, "keys.file_served"},
		{"GET", 200, 1234, "recon.secret_file"}, {"GET", 200, 0, "recon.secret_file"}, {"HEAD", 200, 80, "recon.secret_file"},
		{"GET", 404, 80, "recon.secret_file"}, {"GET", 301, 80, "recon.secret_file"}, {"GET", 0, -1, "recon.secret_file"},
	} {
		line := lineOf("/.env", c.status)
		line.Method, line.Bytes = []byte(c.method), c.size
		if hits := set.Match(line, nil); len(hits) != 1 || hits[0].Rule.ID != c.want || hits[0].Foreign {
			t.Errorf("%+v gives %v", c, ids(hits))
		}
	}
}

func TestAFrameworksPathAnsweredWithTheHomePageIsForeign(t *testing.T) {
	set := load(t, "")
	set.Match(lineOf("/", 200), nil)
	for target, want := range map[string]bool{"/actuator/env": true, "/?class.module.classLoader.x=1": false, "/?id=1'+or+1=1--": false} {
		if hits := set.Match(lineOf(target, 200), nil); len(hits) != 1 || hits[0].Foreign != want {
			t.Errorf("%s gives %+v", target, hits)
		}
	}
}

func TestStacksDecideWhatIsForeign(t *testing.T) {
	for _, c := range []struct{ stack, target, want string }{
		{"spring", "/actuator/env", "own"}, {"java", "/actuator/env", "own"}, {"", "/actuator/env", "own"}, {"Django", "/actuator/env", "foreign"},
		{"laravel", "/a/eval-stdin.php", "own"}, {"wordpress", "/_ignition/execute-solution", "foreign"}, {"static", "/debug/pprof/", "foreign"},
		{"wordpress", "/wp-admin/", "none"}, {"", "/wp-admin/", "none"}, {"php", "/wp-admin/", "none"}, {"nextjs", "/wp-admin/", "foreign"},
		{"go", "/?id=1'+or+1=1--", "own"}, {"go", "/administrator/", "none"},
	} {
		got := "none"
		if hits := load(t, c.stack).Match(lineOf(c.target, 200), nil); len(hits) > 0 {
			got = map[bool]string{false: "own", true: "foreign"}[hits[0].Foreign]
		}
		if got != c.want {
			t.Errorf("%+v is %s", c, got)
		}
	}
	if _, err := Load("cobol"); err == nil || !strings.Contains(err.Error(), "django") {
		t.Errorf("an unknown stack gives %v", err)
	}
}

func TestDetectStack(t *testing.T) {
	apps := map[string]map[string]string{
		"nextjs":    {"package.json": `{"dependencies": {"next": "15", "express": "4"}}`},
		"nestjs":    {"package.json": `{"dependencies": {"@nestjs/core": "10", "express": "4"}}`},
		"express":   {"package.json": `{"dependencies": {"express": "4", "vite": "6", "next-tick": "1"}}`},
		"vite":      {"package.json": "{}", "vite.config.ts": "", "index.html": ""},
		"node":      {"package.json": "{}"},
		"django":    {"requirements.txt": "\ufeffDjango==5.1\r\n", "package.json": "{}"},
		"flask":     {"requirements-prod.txt": "django-environ==1\nFlask>=3\n"},
		"fastapi":   {"pyproject.toml": `dependencies = ["fastapi[standard]"]`},
		"rails":     {"Gemfile": `gem "rails"`, "package.json": "{}"},
		"laravel":   {"artisan": "", "composer.json": "{}", "vite.config.js": ""},
		"php":       {"index.php": ""},
		"wordpress": {"wp-config.php": "", "index.php": ""},
		"spring":    {"pom.xml": "<groupId>org.springframework.boot</groupId>"},
		"java":      {"build.gradle": ""},
		"go":        {"go.mod": "", "package.json": "{}"},
		"dotnet":    {"Shop.csproj": ""},
		"static":    {"index.html": ""},
		"":          {"notes.txt": ""},
	}
	if len(Stacks()) != len(apps)-1 {
		t.Errorf("the stacks are %v", Stacks())
	}
	for want, files := range apps {
		dir := t.TempDir()
		for name, text := range files {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if got := DetectStack(dir); got != want {
			t.Errorf("%v is %q, not %q", files, got, want)
		}
	}
}

func TestAnExcerptHoldsNoPartOfASecret(t *testing.T) {
	set, secret := load(t, ""), strings.Repeat("Zq7mK2", 6)
	for gap := range 200 {
		filler := strings.Repeat(".", gap)
		for _, hit := range set.Match(lineOf("DB_PASSWORD="+secret+" "+filler+" ${jndi:ldap://a/b} "+filler+" ghp_"+secret, 0), nil) {
			if text := string(hit.Excerpt); strings.Contains(text, "Zq7") || strings.Contains(text, "mK2") {
				t.Fatalf("%s shows %q", hit.Rule.ID, text)
			}
		}
	}
}

func TestDecodingExposesNoSecret(t *testing.T) {
	set := load(t, "")
	for _, example := range []string{
		"/a?password=Lp4x9w%26Zq7mK2&id=1'+or+1=1--", "/a?id=${jndi:ldap://a/b}&password=Lp4x9w+Zq7mK2", "retry? 5% DB_PASSWORD=Lp4x9w+Zq7mK2",
	} {
		hits := set.Match(lineOf(example, 200), nil)
		if len(hits) == 0 || slices.ContainsFunc(hits, func(h Hit) bool { return strings.Contains(string(h.Excerpt), "Zq7") }) {
			t.Errorf("%s gives %v, or shows the password", example, ids(hits))
		}
	}
}
