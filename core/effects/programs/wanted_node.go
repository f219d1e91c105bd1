package programs

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/packages/names"
	"github.com/beamguard/beam/core/packages/wanted"
)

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
