package programs

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/words"
)

// This file follows npm and its kin into the scripts and programs that they run.

func npx(c *Call) {
	args := c.Args
	if c.row.Verbs != nil {
		args = c.after()
		c.enterPackage()
	}
	o := parse(args, c.row.Valued+nodeInstallValued, 0)
	if c.wantNodeCommand(o.Operands); o.Has("-c --call") {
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

func yarnGlobal(c *Call) {
	c.wantNodeOperands()
	installs(c)
}

// nodeLink is an install to npm, which fetches a package that has not been linked before. The others refuse that.
func nodeLink(c *Call) {
	if c.enterPackage(); c.Program == "npm" {
		c.wantNodeOperands()
	}
	installs(c)
}

func nodeInstall(c *Call) {
	c.enterPackage()
	if c.wantNodeOperands(); c.Has("--prefix") {
		installs(c) // The folder is often one for tools, such as ~/.local.
	} else {
		adds(c)
	}
	if len(c.rest) == 0 && !c.Has("--ignore-scripts") {
		c.runScripts(nil, "preinstall", "install", "postinstall", "prepare")
	}
}

func nodeRun(c *Call) {
	c.enterPackage()
	name, filters := operand(c.rest, 0), c.Values("--filter -F")
	if c.Program != "pnpm" {
		filters = append(filters, c.Values("-w --workspace")...)
	}
	if len(filters) > 0 || c.Has("-r --recursive --workspaces -ws") {
		c.inPackages(filters, func() { c.runScript(name, c.scriptArgs(name)) })
	} else if !c.runScript(name, c.scriptArgs(name)) && c.Program != "npm" {
		c.runBinary(name)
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
	c.inPackages(c.Operands[1:2], func() { c.run(append([]string{"yarn"}, c.after()...)) })
}

func runsScripts(c *Call) {
	_, scripts := c.scripts("package.json")
	for _, name := range slices.Sorted(maps.Keys(scripts)) {
		if words.Match(strings.Join(c.Operands, " "), name) {
			c.runScript(name, nil)
		}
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

// enterPackage moves to the folder that the flags name.
func (c *Call) enterPackage() {
	if dir := c.Value("--prefix -C --dir --cwd"); dir != "" {
		c.Chdir(dir)
	}
}

// inPackages calls run in each package of a monorepo that the filters pick, or in all when there are none.
func (c *Call) inPackages(filters []string, run func()) {
	start := c.Dir
	root, manifest := c.manifest("package.json")
	patterns, _ := manifest["workspaces"].([]any)
	if nested, ok := manifest["workspaces"].(map[string]any); ok {
		patterns, _ = nested["packages"].([]any)
	}
	for line := range strings.Lines(root.Content("pnpm-workspace.yaml")) {
		if item, ok := strings.CutPrefix(strings.TrimSpace(line), "- "); ok {
			patterns = append(patterns, strings.Trim(item, `'"`))
		}
	}
	for _, pattern := range patterns {
		pattern, _ := pattern.(string)
		for _, path := range root.Glob(strings.ReplaceAll(pattern, "**", "*") + "/package.json") {
			c.Dir = root.Resolve(filepath.Dir(path))
			_, own := c.manifest("package.json")
			name, _ := own["name"].(string)
			if len(filters) == 0 || slices.ContainsFunc(filters, func(filter string) bool {
				filter = strings.Trim(filter, ".^/{}")
				return words.Like(filter, name) || filter == filepath.Base(name) || words.Like(filter, filepath.Dir(path))
			}) {
				run()
			}
		}
	}
	c.Dir = start
}

// runsEverywhere is a monorepo tool that runs the scripts that it is given in each package.
func runsEverywhere(c *Call) {
	c.inPackages(c.Values("-F --filter --scope"), func() {
		for _, name := range c.rest {
			c.runScript(name, nil)
		}
	})
}

// runScript follows a script of the nearest package.json with its pre and post scripts, and reports whether it exists.
func (c *Call) runScript(name string, args []string) bool {
	if name == "t" {
		name = "test"
	}
	return c.runScripts(args, "pre"+name, name, "post"+name)
}

// manifest returns the members of the nearest file of that name, and the process in its folder.
func (c *Call) manifest(name string) (*world.Process, map[string]any) {
	p := *c.Process
	for !p.Exists(name) {
		if !filepath.IsAbs(p.Dir) || p.Dir == filepath.Dir(p.Dir) {
			return &p, nil
		}
		p.Dir = filepath.Dir(p.Dir)
	}
	return &p, decodeManifest(p.Content(name))
}

func decodeManifest(text string) map[string]any {
	// Decoding into any needs no reflection, which is slow on its first use.
	var decoded any
	_ = json.Unmarshal([]byte(strings.TrimPrefix(text, "\ufeff")), &decoded, lenientJSON()) // Nothing is run from a broken one.
	fields, _ := decoded.(map[string]any)
	return fields
}

// scripts returns the scripts of the nearest manifest, and the process that would run them.
func (c *Call) scripts(manifest string) (*world.Process, map[string]any) {
	p, fields := c.manifest(manifest)
	config, _ := fields["config"].(map[string]any)
	for name, value := range config {
		text, _ := value.(string)
		p.Export("npm_package_config_"+name, text)
	}
	scripts, ok := fields["scripts"].(map[string]any)
	if !ok {
		scripts, _ = fields["tasks"].(map[string]any)
	}
	return p, scripts
}

// runScripts follows the named scripts, of which the middle one of three gets the arguments.
func (c *Call) runScripts(args []string, names ...string) bool {
	c.Opaque()
	manifest := "package.json"
	if c.Program == "composer" || c.Program == "deno" {
		manifest = c.Program + ".json"
	}
	p, scripts := c.scripts(manifest)
	found := false
	for _, name := range names {
		commands, ok := scripts[name].([]any)
		if !ok && scripts[name] != nil {
			commands = []any{scripts[name]}
		}
		key := "script " + p.Dir + " " + name
		if found = found || len(commands) > 0; c.Recall(key) != "" {
			continue // A script may call itself in each package of a monorepo.
		}
		c.Remember(key, "running")
		for _, command := range commands {
			text, _ := command.(string)
			if len(names) == 3 && name == names[1] {
				text += " " + words.Quote(args...)
			}
			if other, ok := strings.CutPrefix(text, "@"); ok { // Composer's way to call another script, or php.
				text = "composer " + other
			}
			c.emit(c.runner.Shell(p, Script{Text: text, Captured: c.captured, Assembled: c.Program == "composer"}))
		}
		c.Remember(key, "")
	}
	return found
}

func lenientJSON() json.Options {
	return json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}
