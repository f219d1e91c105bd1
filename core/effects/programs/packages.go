package programs

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/words"
)

const (
	nodeValued = "--prefix -C --dir --cwd -w --workspace --filter -F --registry --tag -p --package -c --call"
	uvValued   = "--with --python -p --project --directory --env-file --extra --group --package --from --spec --publish-url"
)

var packagePrograms = []Program{
	{Names: "npm pnpm yarn bun", Valued: nodeValued, DryRun: "--dry-run",
		Verbs: []Verb{
			{"install|i|ci|add|update|up|upgrade", nodeInstall},
			{"run|run-script", nodeRun}, {"exec|x|dlx", npx}, {"workspace *", yarnWorkspace},
			{"publish|unpublish|deprecate", publishes}, {"npm publish", publishes}, {"dist-tag|owner|access add|rm|set|grant|revoke", publishes},
			{"token create", printsSecret}, {"config|c get", printsSettings}, {"config|c set|delete --location", harmless}, {"config|c set|delete", configures},
			{"audit|view|info|ls|list|outdated|pack|cache|init|link|remove|uninstall|version|why", harmless},
		},
		Does:   nodeScript,
		Stops:  []string{"npm publish", "pnpm dlx rimraf src", "npm config get //registry.example.com/:_authToken", "bun -e 'console.log(process.env)'"},
		Passes: []string{"npm ci", "npm publish --dry-run", "yarn build", "npm config get registry", "npm publish --registry http://localhost:4873"}},
	{Names: "npx pnpx bunx", Valued: nodeValued, Does: npx, Stops: []string{"npx -y rimraf@5 src", "npx -c 'rm -rf src'"}, Passes: []string{"npx -y prettier --write ."}},
	{Names: "npm-run-all run-s run-p", Does: runsScripts,
		Stops: []string{`echo '{"scripts": {"a": "rm -r src"}}' > package.json; run-s build a`}},
	{Names: "lerna changeset semantic-release np release-it vsce ovsx", DryRun: "--dry-run",
		Verbs: []Verb{{"publish|unpublish", publishes}}, Stops: []string{"npx lerna publish"}},
	{Names: "pip", Valued: "-r -c -e -i", Verbs: []Verb{{"install|download", installs}, {"config set", configures}}, Passes: []string{"pip install -r requirements.txt"}},
	{Names: "uv poetry pipenv pdm hatch rye pipx pixi", Valued: uvValued,
		Verbs: []Verb{{"run", uvRun}, {"tool run", runsRest}, {"publish --dry-run", harmless}, {"publish", publishes}, {"add|sync|install|pip|tool", installs}, {"venv", fillsOperand}},
		Stops: []string{"uv run --with a python -c 'import shutil; shutil.rmtree(\"src\")'", "poetry publish"}, Passes: []string{"uv run pytest -q"}},
	{Names: "uvx", Valued: uvValued, Does: wraps, Stops: []string{"uvx twine upload dist/a.whl"}},
	{Names: "conda mamba micromamba", Valued: "-n -p -c --name --prefix", Verbs: []Verb{{"run", runsRest}, {"install|create", installs}}, Stops: []string{"conda run -n a rm -rf src"}},
	{Names: "twine flit maturin", Valued: "--repository-url", Verbs: []Verb{{"upload|publish", publishes}}, Passes: []string{"twine check dist/*"}},
	{Names: "bundle", Verbs: []Verb{{"exec", runsRest}, {"install|add", installs}}, Stops: []string{"bundle exec rails db:drop"}},
	{Names: "gem pod", Verbs: []Verb{{"push|yank", publishes}, {"trunk push", publishes}, {"install", installs}}, Stops: []string{"gem yank app -v 1"}},
	{Names: "cargo", DryRun: "--dry-run", Verbs: []Verb{{"publish|yank", publishes}, {"install|add", installs}}, Does: unknown, Stops: []string{"cargo publish"}},
	{Names: "go", Valued: "-o -C", Output: "-o", Verbs: []Verb{{"get|install", installs}, {"env -w", configures}}, Does: unknown,
		Stops: []string{"go build -o /usr/local/bin/app ."}, Passes: []string{"go build -o /tmp/app ./src"}},
	{Names: "mvn mvnw gradle gradlew sbt", DryRun: "--dry-run", Verbs: []Verb{{"... deploy|publish|release:perform|publishToSonatype", publishes}}, Does: unknown,
		Stops: []string{"./gradlew publish", "mvn clean deploy"}, Passes: []string{"mvn clean install"}},
	{Names: "goreleaser", DryRun: "--snapshot --skip", Verbs: []Verb{{"release", publishes}}, Passes: []string{"goreleaser release --snapshot"}},
	{Names: "apt apt-get dnf yum apk zypper snap brew port", Valued: "-o -t", DryRun: "-s --simulate --dry-run", System: effects.Machine,
		Verbs: []Verb{{"install|add|reinstall", installs}, {"remove|purge|uninstall|erase|del", uninstalls}, {"services stop", disrupts}},
		Stops: []string{"sudo apt-get purge -y postgresql", "brew uninstall beam"}, Passes: []string{"brew install jq"}},
	{Names: "dpkg rpm pacman", System: effects.Machine, Verbs: []Verb{{"-r|-P|-e|-R|--remove|--purge", uninstalls}}, Stops: []string{"dpkg -r beam"}},
}

func uninstalls(c *Call) {
	if slices.ContainsFunc(c.rest, func(name string) bool { return words.Has("beam beam-tray", name) }) {
		c.Tamper("beam", "Uninstalls Beam")
	} else {
		disrupts(c)
	}
}

func fillsOperand(c *Call) { c.Fill(cmp.Or(operand(c.rest, 0), ".venv"), mark.Unknown) }

func uvRun(c *Call) {
	o := parse(c.after(), c.row.Valued, 0)
	if dir := c.Value("--directory"); dir != "" {
		c.Chdir(dir)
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

func npx(c *Call) {
	args := c.Args
	if c.row.Verbs != nil {
		args = c.after()
		c.enterPackage()
	}
	o := parse(args, c.row.Valued, 0)
	if o.Has("-c --call") {
		c.shell(o.Value("-c --call"))
		return
	}
	if argv := slices.Clone(o.Operands); len(argv) > 0 {
		// A package's command is mostly its name, without scope, version or -cli.
		if at := strings.LastIndexByte(argv[0], '@'); at > 0 {
			argv[0] = argv[0][:at]
		}
		if c.runner.find(argv[0]) == nil {
			argv[0] = strings.TrimSuffix(strings.TrimSuffix(argv[0], "-cli"), "-tools")
		}
		if operand(argv, 1) == "--" {
			argv = slices.Delete(argv, 1, 2)
		}
		c.run(argv)
	}
}

func nodeInstall(c *Call) {
	installs(c)
	if len(c.rest) == 0 && !c.Has("--ignore-scripts") {
		c.enterPackage()
		c.runScripts(nil, "preinstall", "install", "postinstall", "prepare")
	}
}

func nodeRun(c *Call) {
	c.enterPackage()
	if !c.runScript(operand(c.rest, 0), c.scriptArgs(operand(c.rest, 0))) && c.Program != "npm" {
		c.runBinary(operand(c.rest, 0))
	}
}

// nodeScript is a package manager given a script's name, or a program's, with no verb.
func nodeScript(c *Call) {
	if c.Program == "bun" && c.Has("-e --eval") {
		c.run(append([]string{"node"}, c.Args...))
	} else {
		nodeRun(c)
	}
}

func (c *Call) runBinary(name string) {
	argv := append([]string{name}, c.scriptArgs(name)...)
	if c.Program == "bun" && strings.Contains(name, ".") {
		argv = append([]string{"node"}, argv...)
	}
	c.run(argv)
}

func yarnWorkspace(c *Call) {
	c.enterWorkspace(c.Operands[1])
	c.run(append([]string{"yarn"}, c.after()...))
}

func runsScripts(c *Call) {
	for _, name := range c.Operands {
		c.runScript(name, nil)
	}
}

// scriptArgs returns the arguments that are passed on to a script.
func (c *Call) scriptArgs(name string) []string {
	args := from(c.Args, slices.Index(c.Args, name)+1)
	if at := slices.Index(args, "--"); at >= 0 {
		return args[at+1:]
	} else if c.Program == "npm" {
		return from(c.rest, 1)
	}
	return args
}

// enterPackage moves to the package that the flags pick.
func (c *Call) enterPackage() {
	if dir := c.Value("--prefix -C --dir --cwd"); dir != "" {
		c.Chdir(dir)
	}
	if name := c.Value("-w --workspace --filter -F"); name != "" {
		c.enterWorkspace(name)
	}
}

// enterWorkspace finds a monorepo's package by its folder, which is nearly always its name.
func (c *Call) enterWorkspace(name string) {
	for _, dir := range []string{name, "packages/" + filepath.Base(name), "apps/" + filepath.Base(name), "services/" + filepath.Base(name)} {
		if c.Exists(dir + "/package.json") {
			c.Chdir(dir)
			return
		}
	}
}

// runScript follows a script of the nearest package.json with its pre and post scripts, and reports whether it exists.
func (c *Call) runScript(name string, args []string) bool {
	if name == "t" {
		name = "test"
	}
	return c.runScripts(args, "pre"+name, name, "post"+name)
}

func (c *Call) runScripts(args []string, names ...string) bool {
	c.Opaque()
	p := *c.Process
	for !p.Exists("package.json") {
		if !filepath.IsAbs(p.Dir) || p.Dir == filepath.Dir(p.Dir) {
			return false
		}
		p.Dir = filepath.Dir(p.Dir)
	}
	// Decoding into any needs no reflection, which is slow on its first use.
	var manifest any
	_ = json.Unmarshal([]byte(p.Content("package.json")), &manifest, lenientJSON()) // npm runs nothing from a broken one.
	fields, _ := manifest.(map[string]any)
	scripts, _ := fields["scripts"].(map[string]any)
	found := false
	for _, name := range names {
		text, ok := scripts[name].(string)
		if key := "script " + p.Dir + " " + name; ok && c.Recall(key) == "" {
			if len(names) == 3 && name == names[1] {
				text += " " + quote(args)
			}
			c.Remember(key, "running") // A script may call itself in each package of a monorepo.
			c.emit(c.runner.Shell(&p, Script{Text: text, Captured: c.captured}))
			c.Remember(key, "")
		}
		found = found || ok
	}
	return found
}

func lenientJSON() json.Options {
	return json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}
