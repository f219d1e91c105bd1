package lockfile

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func wantFiles(t *testing.T, project Project, want ...string) {
	t.Helper()
	var got []string
	for _, f := range project.Files {
		got = append(got, f.Path+": "+describe(f))
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestSearch(t *testing.T) {
	const manifest = `{"dependencies": {"a": "^1"}}`
	content := map[string]string{
		"env/pyvenv.cfg": "", "web/package-lock.json": `{"packages": {}}`, "web/member/package.json": manifest, "loose/package.json": manifest,
		"bare/package.json": "{}", "java/pom.xml": "<dependency>", "1/2/3/4/.github/workflows/ci.yaml": "jobs: {}",
		"ios/A.xcodeproj/project.xcworkspace/xcshareddata/swiftpm/Package.resolved": `{"pins": []}`,
	}
	for _, dir := range []string{"1/2/3/4", "1/2/3/4/5", "node_modules/a", "vendor", "env/lib"} {
		content[dir+"/requirements.txt"] = "a==1"
	}
	project, err := (&Search{Depth: DefaultDepth}).Read(writeFiles(t, content))
	if want := []string{"java/pom.xml", "loose/package.json"}; err != nil || !slices.Equal(project.Unlocked, want) {
		t.Errorf("unlocked: %v, %v", project.Unlocked, err)
	}
	wantFiles(t, project, "1/2/3/4/requirements.txt: a@1", "1/2/3/4/.github/workflows/ci.yaml: ", "web/package-lock.json: ",
		"ios/A.xcodeproj/project.xcworkspace/xcshareddata/swiftpm/Package.resolved: ")
}

func TestALockfileAboveDoesNotHideOtherProjects(t *testing.T) {
	project, _ := (&Search{Depth: DefaultDepth}).Read(writeFiles(t, map[string]string{
		"requirements.txt": "a==1", "pyproject.toml": "dependencies", "worker/pyproject.toml": "dependencies",
		"package-lock.json": `{"packages": {}}`, "site/bun.lockb": "", "mobile/pubspec.lock": "",
	}))
	if want := []string{"mobile/pubspec.lock", "site/bun.lockb", "worker/pyproject.toml"}; !slices.Equal(project.Unlocked, want) {
		t.Errorf("unlocked: %v", project.Unlocked)
	}
}

func TestProjectsSayWhatIsPrivate(t *testing.T) {
	dir := writeFiles(t, map[string]string{
		"build.gradle.kts": `group = "com.acme.shop"`, "api/gradle.lockfile": "com.acme:a:1=x\ncom.acme.pay:b:1=x\ncom.acmeish:c:1=x\n",
		"pyproject.toml": "[[tool.pdm.source]]\nurl = 'https://pypi.acme.example'", "pdm.lock": "[[package]]\nname = 'a'\nversion = '1'",
		"requirements.txt": "--extra-index-url https://download.pytorch.org/whl/cpu\na==1",
	})
	search := Search{Depth: 1, Env: []string{"PIP_EXTRA_INDEX_URL=https://pypi.acme.example"}}
	const gradle = "api/gradle.lockfile: com.acme.pay:b@1* com.acme:a@1* com.acmeish:c@1"
	project, _ := search.Read(dir)
	wantFiles(t, project, gradle, "pdm.lock: a@1*", "requirements.txt: a@1*")
	search.Privacy.Mirrors = []string{"pypi.acme.example"}
	project, _ = search.Read(dir)
	wantFiles(t, project, gradle, "pdm.lock: a@1", "requirements.txt: a@1")
}

func TestIncludesDoNotReachSecrets(t *testing.T) {
	dir := writeFiles(t, map[string]string{
		"token": "hunter2", "requirements.txt": "above==1", "app/requirements.txt": "-r base.in\n-r ../requirements.txt",
		"app/base.in": "base==1\n-rrequirements.txt", "app/requirements-odd.txt": "--requirement=../token",
	})
	project, _ := new(Search).Read(filepath.Join(dir, "app"))
	wantFiles(t, project, "requirements.txt: above@1 base@1",
		"requirements-odd.txt: error: ../token, which line 1 includes: it is outside the folder, and not named as a file of requirements")
}

func TestSettingsSayWhatIsPrivate(t *testing.T) {
	home := writeFiles(t, map[string]string{".npmrc": "@home:registry=https://npm.acme.example\n", ".config/go/env": "GOPRIVATE=*.acme.example\n"})
	dir := writeFiles(t, map[string]string{
		".npmrc":           "@project:registry=https://npm.acme.example\n",
		"pnpm-lock.yaml":   "lockfileVersion: '9.0'\npackages:\n  '@home/a@1.0.0': {}\n  '@project/a@1.0.0': {}\n  '@public/a@1.0.0': {}\n",
		"requirements.txt": "a==1", "go.mod": "module app\ngo 1.16\nrequire git.acme.example/a v1.0.0\n",
		"go.sum":             "example.com/b v1.0.0 h1:a\nexample.com/b v1.10.0 h1:a\nexample.com/b v1.11.0/go.mod h1:a\nexample.com/c v1.0.0/go.mod h1:a\n",
		"packages.lock.json": `{"dependencies": {"net8.0": {"Acme.Own": {"resolved": "1.0.0"}, "Public": {"resolved": "1.0.0"}}}}`,
		"nuget.config": `<configuration><packageSources><add key="org" value="https://api.nuget.org/v3/index.json"/><add key="own" value="https://nuget.acme.example"/></packageSources>
			<packageSourceMapping><packageSource key="org"><package pattern="*"/></packageSource><packageSource key="own"><package pattern="acme.*"/></packageSource></packageSourceMapping></configuration>`,
	})
	project, _ := (&Search{Home: home, Env: []string{"PIP_EXTRA_INDEX_URL=https://pypi.acme.example", "GONOSUMDB=*"}}).Read(dir)
	wantFiles(t, project, "pnpm-lock.yaml: @home/a@1.0.0* @project/a@1.0.0* @public/a@1.0.0", "requirements.txt: a@1*",
		"go.mod: example.com/b@1.10.0 git.acme.example/a@1.0.0* stdlib#minimum", "packages.lock.json: Acme.Own@1.0.0* Public@1.0.0")
}
