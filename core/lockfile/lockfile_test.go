package lockfile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/beamguard/beam/core/advisory"
)

func writeFiles(t testing.TB, content map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range content {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// describe gives name@version for each dependency, with * if it is private, or name and why it has no version.
func describe(f File) string {
	marks := map[string]string{NotPinned: "?", NotARelease: "#commit", FromGit: "#git", FromFile: "#file", OnlyMinimum: "#minimum"}
	var all []string
	for _, d := range f.Dependencies {
		text := d.String() + marks[d.Unchecked]
		if (advisory.Privacy{}).Withholds(d.Package) {
			text += "*"
		}
		all = append(all, text)
	}
	if f.Err != nil {
		return "error: " + f.Err.Error()
	}
	return strings.Join(all, " ")
}

func readOne(t testing.TB, name, text string) File {
	t.Helper()
	project, err := new(Search).Read(filepath.Join(writeFiles(t, map[string]string{name: text}), name))
	if err != nil {
		t.Fatal(err)
	}
	return project.Files[0]
}

type sample struct{ name, text, want string }

// written returns the lockfiles that the package managers wrote for made-up packages on a loopback registry.
// Those of npm, Yarn, pnpm and Bun are written anew by the end-to-end tests.
func written(t testing.TB) []sample {
	const python = "sample-core@2.0.0.post1%[1]s sample-loose#file sample-test@0.3.0%[1]s sample-web@1.2.0%[1]s"
	all := []sample{
		{name: "uv.lock", want: fmt.Sprintf(python, "*")},
		{name: "poetry.lock", want: fmt.Sprintf(python, "*")},
		{name: "Pipfile.lock", want: fmt.Sprintf(python, "*")},
		{name: "pdm.lock", want: fmt.Sprintf(python, "")},
		{name: "requirements.txt", want: fmt.Sprintf(python, "")},
		{name: "Cargo.lock", want: "sample-core@1.0.0 sample-core@2.0.0 sample-git#git sample-web@1.2.0"},
		{name: "composer.lock", want: "sample/core@2.0.0* sample/edge#git sample/test@0.3.0* sample/web@1.2.0*"},
		{name: "Gemfile.lock", want: "sample-core@2.0.0* sample-fork#git sample-web@1.2.0*"},
		{name: "packages.lock.json", want: "Sample.Core@2.0.0 Sample.Web@1.2.0"},
		{name: "gradle.lockfile", want: "org.sample:core@2.0.0.Final org.sample:web@1.2.0"},
	}
	for i := range all {
		text, err := os.ReadFile(filepath.Join("testdata", "written", all[i].name))
		if err != nil {
			t.Fatal(err)
		}
		all[i].text = string(text)
	}
	return all
}

var samples = []sample{
	{"package-lock.json", `{"lockfileVersion": 3, "packages": {
		"": {"name": "app", "version": "1.0.0"}, "packages/member": {"version": "1.0.0"}, "node_modules/member": {"resolved": "packages/member", "link": true},
		"node_modules/bare": {"version": "1.0.0"},
		"node_modules/bare/node_modules/@s/deep": {"version": "2.0.0", "resolved": "https://registry.npmjs.org/@s/deep/-/deep-2.0.0.tgz"},
		"node_modules/alias": {"name": "target", "version": "3.0.0", "resolved": false},
		"node_modules/@acme/own": {"version": "1.0.0", "resolved": "https://npm.acme.example/@acme/own/-/own-1.0.0.tgz"},
		"node_modules/lookalike": {"version": "1.0.0", "resolved": "https://registry.npmjs.org.acme.example/lookalike.tgz"},
		"node_modules/fork": {"version": "1.0.0", "resolved": "git+ssh://git@github.com/a/fork.git#0123abc"},
		"node_modules/packed": {"version": "1.0.0", "resolved": "file:packed-1.0.0.tgz"}}}`,
		"@acme/own@1.0.0* @s/deep@2.0.0 bare@1.0.0 fork#git lookalike@1.0.0* packed#file target@3.0.0"},
	{"npm-shrinkwrap.json", `{"lockfileVersion": 1, "dependencies": {"a": {"version": "1.0.0", "dependencies": {"b": {"version": "npm:@s/c@2.0.0"}}},
		"fork": {"version": "github:a/fork#0123abc"}, "member": {"version": "file:member"}}}`, "@s/c@2.0.0 a@1.0.0 fork#git"},
	{"yarn.lock", `# yarn lockfile v1

"@s/a@^1.0.0", "@s/a@>= 1.1 < 2":
  version "1.2.0"
  resolved "https://registry.yarnpkg.com/@s/a/-/a-1.2.0.tgz#0123abc"
  dependencies:
    version "^9.0.0"

"quoted@^2.0.0":
  "resolved" "https://registry.npmjs.org/quoted/-/quoted-2.0.1.tgz"
  "version" "2.0.1"

"alias@npm:target":
  version "3.0.0"

"fork@github:a/fork":
  version "1.0.0"
  resolved "https://codeload.github.com/a/fork/tar.gz/0123abc"
`, "@s/a@1.2.0 fork#git quoted@2.0.1 target@3.0.0"},
	{"yarn.lock", `__metadata:
  version: 8

? "long@npm:^1.0.0, long@npm:^1.1.0"
: version: 1.1.0
  resolution: "long@npm:1.1.0"

"long@patch:long@npm%3A^1.0.0#optional!builtin<compat/long>":
  version: 1.1.0
  resolution: "long@patch:long@npm%3A1.1.0#optional!builtin<compat/long>::version=1.1.0&hash=c3c19d"

"@acme/own@npm:1.0.0":
  version: 1.0.0
  resolution: "@acme/own@npm:1.0.0::__archiveUrl=https%3A%2F%2Fnpm.acme.example%2Fown.tgz"

"fork@a/fork":
  version: 1.0.0
  resolution: "fork@https://github.com/a/fork.git#commit=0123abc"
`, "@acme/own@1.0.0* fork#git long@1.1.0"},
	{"pnpm-lock.yaml", `---
lockfileVersion: '9.0'
packages:
  plugin@1.0.0:
    resolution: {integrity: sha512-a}
---
lockfileVersion: '9.0'
packages:
  '@s/a@2.0.0-rc.1':
    resolution: {integrity: sha512-a}
  fork@https://codeload.github.com/a/fork/tar.gz/0123abc:
    resolution: {tarball: https://codeload.github.com/a/fork/tar.gz/0123abc}
    version: 1.0.0
  packed@file:packed.tgz:
    resolution: {tarball: file:packed.tgz}
    version: 1.0.0
  member@file:member:
    resolution: {directory: member, type: directory}
`, "@s/a@2.0.0-rc.1 fork#git packed#file plugin@1.0.0"},
	{"pnpm-lock.yaml", "lockfileVersion: '6.0'\npackages:\n  /@s/a@1.0.0(@s/peer@2.0.0):\n    dev: true\n", "@s/a@1.0.0"},
	{"pnpm-lock.yaml", "lockfileVersion: 5.4\npackages:\n  /@s/a_b/1.0.0_@s+peer@2.0.0: {}\n  npm.acme.example/own/1.0.0: {}\n", "@s/a_b@1.0.0 own@1.0.0*"},
	{"bun.lock", `{"lockfileVersion": 1, "packages": {"alias": ["@s/a@1.0.0", "", {}, "sha512-a"], "m": ["m@workspace:m"],
		"fork": ["fork@github:a/fork#0123abc", {}, "a-fork-0123abc"],},}`, "@s/a@1.0.0 fork#git"},
	{"requirements-dev.txt", `Flask>=1.0  # no pin
Sample_Web[a, b] == 1.2.0 ; python_version < "3.12"
exact===2.0
both>=1,==1.5
bracket (==3.0)
wild==1.*
variable==${VERSION}
bare
epoch==1!2.0+local --hash=sha256:0
-e .
./member
-e git+https://user:secret@example.com/a/fork.git@main#egg=fork
https://user:secret@example.com/packed.whl?token=secret
-c constraints.txt
`, "Flask? Sample_Web@1.2.0 bare? both@1.5 bracket@3.0 epoch@1!2.0+local exact@2.0 fork#git packed.whl#file variable? wild?"},
	{"poetry.lock", `[[package]]
name = "a"
version = "1"
[package.dependencies]
url = ">=1"
type = "*"

[[package]]
name = "own"
version = "2"
files = [
    {file = "own.whl"},
]
[package.source]
type = "legacy"
url = "https://pypi.acme.example/simple"
`, "a@1 own@2*"},
	{"uv.lock", `version = 1
[[package]]
name = "app"
source = { virtual = "." }
[[package]]
name = "torch"
version = "2.0.0"
source = { registry = "https://pypi.org/simple" }
resolution-markers = ["` + strings.Repeat("x", 1<<16) + `"]
[[package]]
name = "torch"
version = "2.0.0+own"
source={registry='https://pypi.acme.example'}
`, "torch@2.0.0 torch@2.0.0+own*"},
	{"dependency-locks/compile.lockfile", "# Gradle 6\norg.a:b:1.0\n\norg.a:c:2.0", "org.a:b@1.0 org.a:c@2.0"},
	{"requirements.txt", "--find-links https://wheels.acme.example\na==1\n", "a@1*"},
	{"requirements.txt", "a==1\n--extra-index-url https://pypi.acme.example/simple\n", "a@1*"},
	{"requirements.txt", "-i https://pypi.org/simple\n--extra-index-url=https://download.pytorch.org/whl/cpu\na==1\n", "a@1"},
	{"Pipfile.lock", `{"_meta": {"sources": [{"name": "pypi", "url": "https://pypi.org/simple"}, {"name": "own", "url": "https://pypi.acme.example"}]},
		"default": {"a": {"version": "==1"}, "app": {"path": ".", "editable": true}}, "develop": {"b": {"version": "==2", "index": "own"}}, "docs": {"c": {"git": "x"}}}`,
		"a@1 b@2* c#git"},
	{"go.mod", `module example.com/app
go 1.22
toolchain go1.23rc1
require (
	example.com/a v1.0.0
	example.com/b v2.0.0+incompatible // indirect
	example.com/c v1.0.0
	example.com/d v0.0.0-20240101000000-0123456789ab
)
replace example.com/a => example.com/fork v1.5.0
replace example.com/c => ../c
replace example.com/d v1.0.0 => example.com/other v1.0.0
`, "example.com/b@2.0.0+incompatible example.com/c#file example.com/d@0.0.0-20240101000000-0123456789ab example.com/fork@1.5.0 stdlib@1.23.0-rc.1"},
	{"composer.lock", `{"packages": [{"name": "a/b", "version": "v1.0.0", "dist": {"url": "https://api.github.com/b"}, "notification-url": "https://packagist.org/downloads/"}]}`, "a/b@1.0.0"},
	{"mix.lock", `%{
  "plug": {:hex, :plug, "1.15.0", "0a", [:mix], [{:mime, "~> 2.0", [hex: :mime, repo: "hexpm", optional: false]}], "hexpm", "0b"},
  "alias": {:hex, :target, "2.0.0", "0a", [:rebar3], [], "hexpm", "0b"},
  "own": {:hex, :own, "0.1.0", "0a", [:mix], [], "hexpm:acme", "0b"},
  "fork": {:git, "https://example.com/fork.git", "0123abc", [branch: "main"]},
}
`, "fork#git own@0.1.0* plug@1.15.0 target@2.0.0"},
	{"Package.resolved", `{"version": 3, "pins": [{"identity": "a", "location": "https://github.com/s/A.git", "state": {"version": "1.0.0"}},
		{"identity": "own", "location": "git@github.com:acme/own.git", "state": {"version": "2.0.0"}},
		{"identity": "edge", "location": "https://github.com/s/edge", "state": {"branch": "main"}}]}`, "github.com/acme/own@2.0.0* github.com/s/A@1.0.0 github.com/s/edge#git"},
	{"Package.resolved", `{"version": 1, "object": {"pins": [{"repositoryURL": "https://github.com/s/a", "state": {"branch": null, "version": "1.0.0"}}]}}`, "github.com/s/a@1.0.0"},
	{".github/workflows/ci.yml", `on: push
jobs:
  build:
    steps:
      - &first {uses: s/major@v4}
      - uses: s/part/below@4.1.2
      - uses: s/commit@1234567890123456789012345678901234567890 # v1
      - uses: s/branch@main
      - uses: ./own
      - uses: docker://alpine:3
      - run: 'echo uses: s/text@v1'
  again:
    steps: [*first]
  shared:
    uses: s/flows/.github/workflows/x.yml@v1.0
`, "alpine#file s/branch#commit s/commit#commit s/flows@1.0 s/major@4 s/part@4.1.2"},
}

func TestFormats(t *testing.T) {
	for _, s := range append(written(t), samples...) {
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s.text)
		forms := map[string]string{"plain": s.text, "BOM and CRLF": "\ufeff" + strings.ReplaceAll(s.text, "\n", "\r\n"), "UTF-16": wide, "blank lines": "\n" + s.text + "\n\n"}
		if !strings.Contains(s.text, "\\\n") { // A blank after it ends what a backslash would join.
			forms["blanks at the ends of lines"] = strings.ReplaceAll(s.text, "\n", "  \n")
		}
		if strings.Contains(s.text, "[[package]]") {
			forms["comments"] = strings.ReplaceAll(s.text, "\"\n", "\" # checked\n")
		}
		for form, text := range forms {
			if got := describe(readOne(t, s.name, text)); got != s.want {
				t.Errorf("%s, %s:\n got %s\nwant %s", s.name, form, got, s.want)
			}
		}
	}
}

func TestWhatIsNotUnderstoodIsAnError(t *testing.T) {
	for _, s := range append(written(t), samples...) {
		broken := []string{"<html>\n502 Bad Gateway\n</html>\n", s.text + "\n<<<<<<< HEAD\n"}
		if f, _ := formatOf(s.name); f.manager != "pip" && f.ecosystem != advisory.Actions { // These two may be empty.
			broken = append(broken, "", "{}")
		}
		if strings.HasPrefix(s.text, "{") {
			broken = append(broken, s.text[:len(s.text)/2])
		}
		for _, text := range broken {
			if f := readOne(t, s.name, text); f.Err == nil || f.Dependencies != nil {
				t.Errorf("%s with %.30q gives %s", s.name, text, describe(f))
			}
		}
	}
}

// scalibr passes over these lines, or stops at them, with no error.
func TestNoEntryIsLostInSilence(t *testing.T) {
	long := strings.Repeat("x", 1<<16)
	for _, s := range []sample{
		{"gradle.lockfile", "org.a:b:1.0=compile\norg.a:c=compile\n", "line 2"},
		{"Gemfile.lock", "GEM\n  specs:\n    a (1.0)\n    b (2.\n", "line 4"},
		{"Gemfile.lock", "GEM\n  remote: " + long + "\n  specs:\n    a (1.0)\n", "line 4"},
		{"yarn.lock", "a@1:\n  version \"1.0.0\"\nb@1:\n  resolved \"x\"\n", "line 3"},
		{"yarn.lock", "a@1:\n  version \"1.0.0\"\n  integrity " + long + "\nb@1:\n  version \"1.0.0\"\n", "line 4"},
	} {
		if got := describe(readOne(t, s.name, s.text)); got != "error: "+s.want+" is not understood" {
			t.Errorf("%s with %.60q gives %s", s.name, s.text, got)
		}
	}
}

func TestLineIsWhereTheVersionIsPinned(t *testing.T) {
	f := readOne(t, "package-lock.json", `{"packages": {"": {"dependencies": {"a": "^1.0.0"}},
		"node_modules/a-b": {"version": "1.0.0"},
		"node_modules/a": {"version": "2.0.0"},
		"node_modules/a-b/node_modules/a": {
			"version": "1.0.0"}}}`)
	for pkg, want := range map[advisory.Package]int{{Name: "a", Version: "1.0.0"}: 4, {Name: "a", Version: "2.0.0"}: 3, {Name: "absent"}: 1} {
		if got := f.Line(pkg); got != want {
			t.Errorf("%s is at line %d, not %d", pkg, want, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	all := append(written(f), samples...)
	for i, s := range all {
		f.Add(uint8(i), s.text)
	}
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		file := readOne(t, all[int(which)%len(all)].name, text)
		for _, d := range file.Dependencies {
			if (d.Version == "") == (d.Unchecked == "") || file.Line(d.Package) < 1 {
				t.Errorf("%+v has a version or a reason, and not both", d)
			}
		}
	})
}
