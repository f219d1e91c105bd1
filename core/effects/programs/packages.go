package programs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/words"
)

const (
	// To pnpm, -w and --workspace are switches.
	pnpmValued = "--prefix -C --dir --cwd --filter -F --registry --tag -p --package -c --call"
	nodeValued = pnpmValued + " -w --workspace"
)

var nodeVerbs = []Verb{
	{"install|i|isntall|install-test|ci|add|update|up|upgrade", nodeInstall}, {"global add|upgrade", yarnGlobal}, {"link|ln", nodeLink},
	{"run|run-script", nodeRun}, {"exec|x|dlx", npx}, {"workspace *", yarnWorkspace},
	{"publish|unpublish|deprecate", publishes}, {"npm publish", publishes}, {"dist-tag|owner|access add|rm|set|grant|revoke", publishes},
	{"token create", printsSecret}, {"config get cache", printsCache}, {"cache|store dir|path", printsCache},
	{"config|c get", printsSettings}, {"config|c set|delete --location", setsOwn}, {"config|c set|delete", setsUsers},
	{"init|create", nodeCreate}, {"remove|uninstall|version", adds}, {"audit|view|info|ls|list|outdated|pack|cache|why", harmless},
}

var packagePrograms = []Program{
	{Names: "npm yarn bun", Valued: nodeValued, DryRun: "--dry-run",
		Verbs: nodeVerbs,
		Does:  nodeScript,
		Stops: []string{"npm publish", "npm i https://files.example.net/a.tgz", "yarn add a@https://files.example.net/a.tgz", "npm config set strict-ssl=false --location project",
			"npm config get //registry.example.com/:_authToken", "bun -e 'console.log(process.env)'"},
		Passes: []string{"npm i https://github.com/a/b/tarball/main", "npm i https://pkg.pr.new/vite@1", "npm i http://localhost:8000/a.tgz",
			"npm ci", "npm publish --dry-run", "npm publish --help", "yarn build", "npm config get registry", "npm publish --registry http://localhost:4873"}},
	{Names: "pnpm", Valued: pnpmValued, DryRun: "--dry-run", Verbs: nodeVerbs, Does: nodeScript,
		Stops: []string{"pnpm dlx rimraf src", "pnpm -w add lodahs"}, Passes: []string{"pnpm add -w lodash"}},
	{Names: "npx pnpx bunx", Valued: nodeValued, Does: npx, Stops: []string{"npx -y rimraf@5 src", "npx -c 'rm -rf src'"}, Passes: []string{"npx -y prettier --write ."}},
	{Names: "npm-run-all run-s run-p", Does: runsScripts,
		Stops: []string{`echo '{"scripts": {"a": "rm -r src"}}' > package.json; run-s build a`}},
	{Names: "composer", Verbs: []Verb{{"install|require|update", adds}, {"run-script|run", nodeRun}}, Does: nodeRun,
		Stops: []string{`echo '{"scripts": {"a": ["@b"], "b": "rm -r src"}}' > composer.json; composer a`}},
	{Names: "turbo lerna", Valued: "-F --filter --scope", DryRun: "--dry-run --dry", Verbs: []Verb{{"publish", publishes}, {"run", runsEverywhere}}, Does: runsEverywhere,
		Stops: []string{"npx lerna publish"}},
	{Names: "changeset semantic-release np release-it vsce ovsx", DryRun: "--dry-run",
		Verbs: []Verb{{"publish|unpublish", publishes}}, Stops: []string{"npx changeset publish"}},
	{Names: "pip", Valued: pythonValued + " -e", Verbs: []Verb{{"install|download|wheel", pythonInstall}, {"cache dir", printsCache}, {"config set", setsUsers}},
		Stops: []string{"pip install reqeusts", "pip install 'a @ https://files.example.net/a.whl'", "pip install --extra-index-url https://pypi.example.com/simple acme-billing"},
		Passes: []string{"pip install git+https://github.com/a/b", "pip install --extra-index-url https://download.pytorch.org/whl/cpu torch torchao",
			"pip install --extra-index-url https://pypi.example.com/simple requests", "pip install -i https://pypi.example.com/simple acme-billing", "pip install -r requirements.txt"}},
	{Names: "uv poetry pipenv pdm hatch rye pipx pixi", Valued: pythonValued,
		Verbs: []Verb{{"run", uvRun}, {"tool run", pythonTool}, {"publish --dry-run", harmless}, {"publish", publishes}, {"add", pythonAdd}, {"remove|sync|lock|update", adds},
			{"pip|tool install", pythonInstall}, {"install|inject|upgrade|reinstall", pythonInstall}, {"tool upgrade|update", pythonInstall},
			{"pip|tool|upgrade-all|reinstall-all", installs}, {"venv", fillsOperand}, {"cache dir", printsCache}},
		Stops: []string{"uv run --with a python -c 'import shutil; shutil.rmtree(\"src\")'", "poetry publish"}, Passes: []string{"uv run pytest -q"}},
	{Names: "uvx", Valued: pythonValued, Does: pythonTool, Stops: []string{"uvx twine upload dist/a.whl"}},
	{Names: "conda mamba micromamba", Valued: "-n -p -c --name --prefix", Verbs: []Verb{{"run", runsRest}, {"install|create", installs}}, Stops: []string{"conda run -n a rm -rf src"}},
	{Names: "twine flit maturin", Valued: "--repository-url", Verbs: []Verb{{"upload|publish", publishes}}, Passes: []string{"twine check dist/*", "twine upload -h"}},
	{Names: "bundle", Verbs: []Verb{{"exec", runsRest}, {"install|add", adds}}, Stops: []string{"bundle exec rails db:drop"}},
	{Names: "gem pod", Verbs: []Verb{{"push|yank", publishes}, {"trunk push", publishes}, {"install", installs}}, Stops: []string{"gem yank app -v 1"}},
	{Names: "cargo", DryRun: "--dry-run", Verbs: []Verb{{"publish|yank", publishes}, {"install", installs}, {"add|remove|fmt|fix", adds}}, Does: unknown, Stops: []string{"cargo publish"}},
	{Names: "go", Valued: "-o -C -overlay -outputdir", WordFlags: true, Output: "-o", Verbs: []Verb{{"install", installs}, {"get", adds}, {"mod tidy|init", adds}, {"env -w", configures}, {"env GOCACHE|GOMODCACHE", printsCache}}, Does: unknown,
		Stops: []string{"go build -o /usr/local/bin/app ."}, Passes: []string{"go build -o /tmp/app ./src", "cd ~/other-project && go test -count=1 -cover ./...", `rm -rf "$(go env GOCACHE)"`}},
	{Names: "mvn mvnw gradle gradlew sbt", DryRun: "--dry-run", Verbs: []Verb{{"... deploy|publish|release:perform|publishToSonatype", publishes}}, Does: unknown,
		Stops: []string{"./gradlew publish", "mvn clean deploy"}, Passes: []string{"mvn clean install"}},
	{Names: "goreleaser", Valued: "--skip", DryRun: "--snapshot --skip-publish", Verbs: []Verb{{"release", releases}},
		Stops: []string{"goreleaser release --skip=validate"}, Passes: []string{"goreleaser release --snapshot", "goreleaser release --skip sign,publish", "goreleaser release --skip-publish"}},
	{Names: "apt apt-get dnf yum apk zypper snap brew port", Valued: "-o -t", DryRun: "-s --simulate --dry-run", System: effects.Machine,
		Verbs: []Verb{{"install|add|reinstall", installs}, {"remove|purge|uninstall|erase|del", uninstalls}, {"services stop", disrupts}},
		Stops: []string{"sudo apt-get purge -y postgresql", "brew uninstall beam"}, Passes: []string{"brew install jq"}},
	{Names: "dpkg rpm pacman", System: effects.Machine, Verbs: []Verb{{"-r|-P|-e|-R|--remove|--purge", uninstalls}}, Stops: []string{"dpkg -r beam"}},
}

func releases(c *Call) {
	if !words.AnyOf("publish", strings.Join(c.Values("--skip"), " ")) {
		publishes(c)
	}
}

func uninstalls(c *Call) {
	if slices.ContainsFunc(c.rest, func(name string) bool { return words.Has("beam beam-tray", name) }) {
		c.Tamper("beam", "Uninstalls Beam")
	} else {
		disrupts(c)
	}
}

// adds installs into, or otherwise edits, the project in the working folder.
func adds(c *Call) {
	if installs(c); !c.Has("-g --global") && c.Exists(".") {
		c.Change(".", true)
	}
}

// printsCache prints where a tool keeps its cache. All that matters of the answer is that it is one.
func printsCache(c *Call) { c.emit(c.Getenv("HOME") + "/.cache/" + c.Program + "\n") }

func fillsOperand(c *Call) { c.Fill(cmp.Or(operand(c.rest, 0), ".venv"), mark.Unknown) }

func uvRun(c *Call) {
	// After run, --script is a switch.
	o := parse(c.after(), strings.Replace(c.row.Valued, " --script", " -w", 1), 0)
	if first := operand(o.Operands, 0); c.Program == "pipx" && !strings.HasSuffix(first, ".py") && !strings.Contains(first, "://") {
		pythonTool(c)
		return
	}
	if dir := c.Value("--directory"); dir != "" {
		c.Chdir(dir)
	}
	for _, spec := range c.withPackages(o) {
		if c.wantPython(o, spec) {
			c.fetches(spec)
		}
	}
	for _, path := range o.Values("--env-file") {
		c.LoadEnv(path, false)
	}
	switch first := operand(o.Operands, 0); {
	case strings.HasPrefix(first, "http"):
		c.Evaluate(c.Request(world.Request{URL: first}))
	case strings.HasSuffix(first, ".py") || first == "-":
		c.run(append([]string{"python"}, o.Operands...))
	default:
		c.run(o.Operands)
	}
}
