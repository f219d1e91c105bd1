package programs

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/packages/names"
	"github.com/beamguard/beam/core/packages/wanted"
	"github.com/beamguard/beam/core/secrets"
	"github.com/beamguard/beam/core/words"
)

// This file finds the packages that npm, pip and their kin would fetch from a registry by name.

// want passes a package on to the gate. One that the project declares is checked only for malware.
func (c *Call) want(p wanted.Package, declared bool) bool {
	p.Program, p.Declared, p.Manager = c.Program, declared, c.Program
	if c.Program == "uvx" || c.Program == "bunx" {
		p.Manager = strings.TrimSuffix(c.Program, "x")
	}
	if mark.In(p.Version) {
		p.Version = wanted.Unknown
	}
	if c.Machine != nil || !filepath.IsAbs(c.Dir) || mark.In(c.Dir+p.Registry) || c.Recall(registryMoved) != "" {
		p.Registry = wanted.Unknown
	} else {
		p.Dir = c.Dir
	}
	if c.Wanted != nil {
		c.Wanted(p)
	}
	return true
}

// The facts that one step of a call leaves for the next.
const (
	registryMoved = "package registry moved"
	nodeInstalled = "node packages installed"
)

// setsOwn and setsUsers change a package manager's settings, so those on disk no longer tell where a package comes from.
func setsOwn(c *Call) {
	key, value, _ := strings.Cut(operand(c.rest, 0), "=")
	c.setsVerification(key, cmp.Or(value, operand(c.rest, 1)))
	if words.AnyOf("registry index", operand(c.rest, 0)) {
		c.Remember(registryMoved, "yes")
	}
}

func setsUsers(c *Call) {
	setsOwn(c)
	configures(c)
}

// hasVerb reports whether one of the listed words is among the operands that the verb matched or passed over.
func (c *Call) hasVerb(list string) bool {
	return slices.ContainsFunc(c.Operands[:len(c.Operands)-len(c.rest)], func(word string) bool { return words.Has(list, word) })
}

// specs returns what follows the verb in o, a closer reading of the command line than the row's.
func (c *Call) specs(o Options) []string {
	// After a switch, as in "uv -q python install 3.13", the real verb is taken for its value.
	if c.hasVerb("run run-script exec x dlx python") {
		return nil
	}
	var specs []string
	for i := slices.Index(o.Operands, operand(c.Operands, len(c.Operands)-len(c.rest)-1)) + 1; i < len(o.Operands); i++ {
		// No list of flags is whole, but after one a number or a truth is its value.
		if word := o.Operands[i]; !o.afterFlag[i] || strings.Trim(word, "0123456789.") != "" && !words.Has("true false", word) {
			specs = append(specs, word)
		}
	}
	return specs
}

// firstSet returns the value of the first of the listed variables that has one.
func (c *Call) firstSet(variables string) string {
	for name := range strings.FieldsSeq(variables) {
		if value := c.Getenv(name); value != "" {
			return value
		}
	}
	return ""
}

// upwards reports whether test holds for the working folder or one above it, as far as the repository's root.
func (c *Call) upwards(test func(dir string) bool) bool {
	for dir := c.Dir; filepath.IsAbs(dir) && dir != filepath.Dir(dir) && c.Step(); dir = filepath.Dir(dir) {
		if test(dir) {
			return true
		}
		if c.Exists(filepath.Join(dir, ".git")) {
			break
		}
	}
	return false
}

func isPackageName(name string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
	return name != "" && len(name) <= 214 && strings.Trim(name, letters) == "" && !strings.ContainsAny(name[:1], "-_.") &&
		!words.Match("*.tgz *.tar *.tar.gz *.tar.bz2 *.whl *.zip *.egg", name)
}

// nodeInstallValued are the further flags that take a value when packages are installed or run.
const nodeInstallValued = " --omit --include --only --loglevel --reporter --cache --cache-folder --cache-dir --userconfig --globalconfig --before " +
	"--save-prefix --install-strategy --audit-level --cpu --os --libc --otp --scope --location --script-shell --shell --node-options --proxy " +
	"--https-proxy --cafile --maxsockets --fetch-timeout --fetch-retries --network-timeout --network-concurrency --store-dir --modules-dir " +
	"--modules-folder --virtual-store-dir --lockfile-dir --allow-build --allow-scripts --save-catalog-name --node-linker --linker --backend " +
	"--mode --mutex --config --min-release-age --minimum-release-age --lockfile-version --global-dir --global-folder"

// nodeSpec reads name, name@range and alias@npm:name@range. A path, an address or a workspace's package has no name.
func nodeSpec(spec string) (name, version string) {
	name, version = names.SplitVersion(spec)
	if aliased, ok := strings.CutPrefix(version, "npm:"); ok && !strings.Contains(aliased, ":") {
		return nodeSpec(aliased)
	}
	name = strings.TrimPrefix(name, "npm:")
	scope, bare, scoped := strings.Cut(name, "/")
	valid := isPackageName(name) || scoped && strings.HasPrefix(scope, "@") && isPackageName(scope[1:]) && isPackageName(bare)
	if !valid || strings.ContainsAny(version, `:/\`) || strings.HasPrefix(version, ".") {
		return "", ""
	}
	return name, version
}

// wantNode reports whether a spec would be fetched. o holds the package manager's own flags.
func (c *Call) wantNode(o Options, spec string, runs bool) bool {
	c.wantAddress(spec)
	name, version := nodeSpec(spec)
	if name == "" || runs && version == "" && c.hasNodeCommand(name) {
		return false
	}
	p := wanted.Package{Ecosystem: names.NPM, Name: name, Version: version}
	p.MayBeLocal = runs && c.Recall(nodeInstalled) != "" || c.hasVerb("link ln")
	p.Registry = cmp.Or(o.Value("--registry"),
		c.firstSet("npm_config_registry NPM_CONFIG_REGISTRY YARN_NPM_REGISTRY_SERVER YARN_REGISTRY BUN_CONFIG_REGISTRY"))
	scope, _, _ := strings.Cut(name, "/")
	if o.Has("--userconfig --"+scope+":registry") || c.Assigned("npm_config_userconfig") || c.firstSet("NPM_CONFIG_USERCONFIG") != "" {
		p.Registry = wanted.Unknown
	}
	if o.Has("-g --global") {
		return c.want(p, false)
	}
	if c.isWorkspacePackage(name) {
		return false
	}
	if p.Version == "" && o.Has("--tag") {
		p.Version = o.Value("--tag")
	}
	listed, declared := c.declaresNode(name)
	if declared && p.Version == "" {
		// The manifest says what is fetched, which may be no registry's package.
		if p.Name, p.Version = nodeSpec(name + "@" + listed); runs || p.Name == "" {
			return false
		}
	}
	return c.want(p, declared)
}

func (c *Call) hasNodeCommand(name string) bool {
	if c.Program == "pnpx" || c.hasVerb("dlx") {
		return false // These always fetch.
	}
	return c.upwards(func(dir string) bool {
		command := filepath.Join(dir, "node_modules", ".bin", name)
		bins, _ := c.nodeManifest(dir)["bin"].(map[string]any)
		return c.Exists(command) || c.Exists(command+".cmd") || c.Exists(filepath.Join(dir, "node_modules", name, "package.json")) || bins[name] != nil
	})
}

// nodeManifest returns the members of the package.json in exactly this folder.
func (c *Call) nodeManifest(dir string) map[string]any {
	if path := filepath.Join(dir, "package.json"); c.Exists(path) {
		return decodeManifest(c.Content(path))
	}
	return nil
}

// declaresNode returns what the nearest manifest that lists a package wants of it. Those that --filter picks come first.
func (c *Call) declaresNode(name string) (listed string, declared bool) {
	lists := func(dir string) bool {
		manifest := c.nodeManifest(dir)
		for group := range strings.FieldsSeq("dependencies devDependencies optionalDependencies peerDependencies") {
			if members, _ := manifest[group].(map[string]any); !declared {
				listed, declared = members[name].(string)
			}
		}
		return declared
	}
	if filters := c.Values("--filter -F -w --workspace"); len(filters) > 0 {
		c.inPackages(filters, func() { lists(c.Dir) })
	}
	if !declared {
		c.upwards(lists)
	}
	return listed, declared
}

// isWorkspacePackage spares a popular name the reading of every manifest in a monorepo.
func (c *Call) isWorkspacePackage(name string) (found bool) {
	start := c.Dir
	defer func() { c.Dir = start }()
	return !names.Popular(names.NPM, name) && c.upwards(func(dir string) bool {
		if c.Dir = dir; c.Exists("package.json") {
			found = c.nodeManifest(dir)["name"] == name
			c.inPackages(nil, func() { found = found || c.nodeManifest(c.Dir)["name"] == name })
		}
		return found
	})
}

// wantNodeOperands notes the packages after a verb such as add.
func (c *Call) wantNodeOperands() {
	o := parseFlags(c.Args, c.row.Valued+nodeInstallValued, -1, true)
	for _, spec := range c.specs(o) {
		c.wantNode(o, spec, false)
	}
	c.Remember(nodeInstalled, "yes")
}

// wantNodeCommand notes the packages that npx and its kin fetch in order to run one.
func (c *Call) wantNodeCommand(argv []string) {
	o := c.flagsBefore(argv)
	// The others' exec runs only what is there.
	if o.Has("--no --no-install --offline") || c.Program != "npm" && c.hasVerb("exec") {
		return
	}
	specs := o.Values("-p --package")
	if len(specs) == 0 {
		specs = argv[:min(1, len(argv))]
	}
	for _, spec := range specs {
		if c.wantNode(o, spec, true) {
			c.fetches(spec)
		}
	}
}

// flagsBefore returns the package manager's own flags, on either side of its verb, and not those of the command that it runs.
func (c *Call) flagsBefore(argv []string) Options {
	return parseFlags(c.Args[:len(c.Args)-len(argv)], c.row.Valued+nodeInstallValued, -1, true)
}

// fetches notes the install of a package that is fetched only to be run.
func (c *Call) fetches(spec string) {
	c.Note(effects.Effect{Kind: effects.Install, Target: spec, Text: "Fetches and runs the package " + spec})
}

// nodeCreate runs a starter: create-vite for vite, and @scope/create for @scope.
func nodeCreate(c *Call) {
	adds(c)
	argv := parse(c.after(), c.row.Valued+nodeInstallValued, 0).Operands
	spec := operand(argv, 0)
	if spec == "" || c.Program != "npm" && !c.hasVerb("create") {
		return
	}
	if scope, bare, ok := strings.Cut(spec, "/"); ok {
		spec = scope + "/create-" + bare
	} else if scope, version, _ := strings.Cut(spec[1:], "@"); spec[0] == '@' {
		spec = "@" + scope + "/create@" + version
	} else {
		spec = "create-" + spec
	}
	c.wantNode(c.flagsBefore(argv), spec, true)
}

// pythonValued are the flags that take a value in pip, uv, poetry and the like. None is a switch in another of them.
const pythonValued = "--with --python -p --project --directory --env-file --extra --group --package --from --spec --publish-url " +
	"-r --requirement --requirements -c --constraint --constraints --override --overrides -i --index-url --extra-index-url --index --default-index " +
	"--find-links -t --target --prefix --root --src --platform --python-version --python-platform --implementation --abi --dest " +
	"--no-binary --only-binary --no-binary-package --no-build-package --no-build-isolation-package --upgrade-strategy --upgrade-package -P " +
	"--reinstall-package --refresh-package --progress-bar --root-user-action --report --log --proxy --retries --timeout --trusted-host --cert " +
	"--client-cert --cache-dir --exists-action --use-feature --use-deprecated -C --config-settings --config-setting --global-option " +
	"--build-constraint --keyring-provider --index-strategy --resolution --prerelease --exclude-newer --link-mode --torch-backend --color " +
	"--config-file --optional --marker --markers --bounds --rev --tag --branch --git --url --path --features --script --with-requirements --with-editable " +
	"--with-executables-from --source -G -E --extras --categories --pip-args --suffix --preinstall --feature --venv --uploaded-prior-to " +
	"--no-group --only-group --no-extra --python-preference --fork-strategy --exclude-newer-package --allow-insecure-host --build-constraints --lockfile -L " +
	"--no-install-package --no-sources-package --config-settings-package --overrides-file --excludes --build-option"

// pythonSpec reads name[extras]>=1.0; marker, and name@1.0. A path or an address has no name.
func pythonSpec(spec string) (name, version string) {
	spec, _, _ = strings.Cut(strings.ReplaceAll(spec, " ", ""), ";")
	name = spec
	if at := strings.IndexAny(spec, "[=<>!~@("); at >= 0 {
		name, version = spec[:at], spec[at:]
	}
	if strings.HasPrefix(version, "[") {
		_, version, _ = strings.Cut(version, "]")
	}
	if !isPackageName(name) || strings.ContainsAny(version, `:/\`) || strings.HasPrefix(version, "@.") {
		return "", ""
	}
	// Once it is normalised, a key that stands for a name would no longer be known for one.
	return names.Normalize(names.PyPI, secrets.Redact(name)), strings.Trim(version, "@()")
}

// wantPython reports whether a spec would be fetched. o holds the package manager's own flags.
func (c *Call) wantPython(o Options, spec string) bool {
	c.wantAddress(spec)
	name, version := pythonSpec(spec)
	if name == "" || o.Has("--no-index --offline --git --url --path --workspace") {
		return false
	}
	c.wantFromEitherIndex(o, name, version)
	p := wanted.Package{Ecosystem: names.PyPI, Name: name, Version: version}
	variables, further := "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL PIP_FIND_LINKS PIP_CONFIG_FILE"
	if strings.HasPrefix(c.Program, "uv") {
		variables, further = "UV_DEFAULT_INDEX UV_INDEX_URL", "UV_INDEX UV_EXTRA_INDEX_URL UV_FIND_LINKS UV_CONFIG_FILE"
	}
	p.Registry = cmp.Or(o.Value("-i --index-url --default-index"), c.firstSet(variables))
	if o.Has("--extra-index-url --index --find-links --source --pip-args --config-file") || o.Value("-f") != "" || c.firstSet(further) != "" || c.hasOwnSources() {
		p.Registry = wanted.Unknown
	}
	if c.Program != "pipenv" && c.hasVerb("upgrade update reinstall") {
		return c.want(p, true) // The tool is installed, so only the version is new.
	}
	// Only pip is sure to ask the index: for the others the project may name a folder or a repository.
	declared := c.declaresPython(name)
	return (!declared || version != "" || c.Program == "pip" || c.hasVerb("pip")) && c.want(p, declared)
}

// hasOwnSources reports whether the project gives indexes to a tool whose settings the lookup does not read.
func (c *Call) hasOwnSources() bool {
	return words.Has("poetry pdm rye pipenv", c.Program) && c.upwards(func(dir string) bool {
		pipfile := c.contentIfAny(filepath.Join(dir, "Pipfile"))
		return strings.Contains(c.contentIfAny(filepath.Join(dir, "pyproject.toml")), "[[tool."+c.Program+".source") ||
			strings.Count(pipfile, "[[source]]") > strings.Count(pipfile, "//pypi.org/")
	})
}

func (c *Call) contentIfAny(path string) string {
	if !c.Exists(path) {
		return ""
	}
	return c.Content(path)
}

// declaresPython reports whether a name starts a line or a quoted string in one of the project's lists of requirements.
// That takes in the project's own name, and those of a uv workspace.
func (c *Call) declaresPython(name string) bool {
	return c.upwards(func(dir string) bool {
		for file := range strings.FieldsSeq("pyproject.toml Pipfile requirements.txt requirements-dev.txt requirements.in") {
			for item := range strings.FieldsFuncSeq(c.contentIfAny(filepath.Join(dir, file)), func(r rune) bool { return strings.ContainsRune("\ufeff\r\n\"'", r) }) {
				item, _, _ = strings.Cut(strings.TrimRight(item, ` \`), "#")
				if listed, _ := pythonSpec(item); listed == name {
					return true
				}
			}
		}
		return strings.Contains(c.contentIfAny(filepath.Join(dir, "uv.lock")), "\nname = \""+name+"\"")
	})
}

// wantPythonOperands notes the packages after a verb such as install.
func (c *Call) wantPythonOperands() {
	valued := pythonValued + " -e"
	switch c.Program {
	case "pip":
		valued += " -f -d -w --wheel-dir --editable"
	case "uv":
		valued += " -f -w -b --editable"
	}
	o := parse(c.Args, valued, -1)
	// Pixi's packages are conda's, and what these others install is the project.
	if c.Program == "pixi" && !o.Has("--pypi") || words.Has("poetry pdm hatch", c.Program) && !c.hasVerb("add") {
		return
	}
	specs := c.specs(o)
	if c.hasVerb("inject") {
		specs = from(specs, 1) // The first is the app that takes them.
	} else if o.Has("--from") {
		specs = o.Values("--from")
	}
	for _, spec := range slices.Concat(specs, c.withPackages(o), o.Values("--preinstall")) {
		c.wantPython(o, spec)
	}
}

// withPackages returns what uv is to add to an environment. A comma parts two packages, or two bounds of one.
func (c *Call) withPackages(o Options) (specs []string) {
	if !strings.HasPrefix(c.Program, "uv") {
		return nil
	}
	for _, list := range o.Values("--with -w") {
		for i, part := range strings.Split(list, ",") {
			if last := len(specs) - 1; i > 0 && (strings.IndexAny(part, "<>=!~") == 0 || strings.Count(specs[last], "[") > strings.Count(specs[last], "]")) {
				specs[last] += "," + part
			} else {
				specs = append(specs, part)
			}
		}
	}
	return specs
}

func pythonInstall(c *Call) {
	c.wantPythonOperands()
	installs(c)
}

func pythonAdd(c *Call) {
	c.wantPythonOperands()
	adds(c)
}

// pythonTool fetches a package to run its command, as uvx does.
func pythonTool(c *Call) {
	args := c.Args
	if c.row.Verbs != nil {
		args = c.after()
	}
	o := parse(args, pythonValued+" -w", 0)
	argv := slices.Clone(o.Operands)
	spec := cmp.Or(o.Value("--from --spec"), operand(argv, 0))
	if programName(strings.Split(spec, "@")[0]) == "python" || strings.HasSuffix(spec, ".py") {
		spec = ""
	}
	for _, spec := range append(c.withPackages(o), spec) {
		if c.wantPython(o, spec) {
			c.fetches(spec)
		}
	}
	if name, version := pythonSpec(operand(argv, 0)); version != "" {
		argv[0] = name
	}
	c.run(argv)
}
