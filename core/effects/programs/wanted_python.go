package programs

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/packages/names"
	"github.com/beamguard/beam/core/packages/wanted"
	"github.com/beamguard/beam/core/secrets"
	"github.com/beamguard/beam/core/words"
)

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
