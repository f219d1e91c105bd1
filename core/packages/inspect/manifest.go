package inspect

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/pelletier/go-toml/v2"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/packages/names"
	"github.com/beamguard/beam/core/packages/registry"
	"github.com/beamguard/beam/core/words"
)

// RuleOutside is the rule for a dependency that does not come from a registry.
const RuleOutside = "dependency.outside"

const ruleStartup = "python.startup"

// start is something that runs by itself.
type start struct {
	// label names it for people, and file is where it is written.
	label, file string
	// command is the shell command that it amounts to.
	command string
	// scripts are the manifest's, which the command may run by name.
	scripts map[string]string
}

var gypCommand = expression{source: `<!@?\((.+)\)|§action§\s*:\s*\[([^\]]+)\]`}

// readManifest reads package.json, and returns what npm would run.
func (in *inspection) readManifest() []start {
	const name = "package.json"
	var manifest struct {
		registry.Needs
		Name    registry.Names   `json:"name"`
		Version registry.Names   `json:"version"`
		Main    registry.Names   `json:"main"`
		Bin     any              `json:"bin"`
		Scripts registry.Strings `json:"scripts"`
	}
	if in.has(name) {
		data := bytes.TrimPrefix(in.read(name, false), []byte("\ufeff"))
		if err := json.Unmarshal(data, &manifest, registry.Lenient()); err != nil {
			in.Unread = append(in.Unread, name+": it is not a JSON object")
		}
	}
	in.Name, in.Version = strings.Join(manifest.Name, ""), strings.Join(manifest.Version, "")
	programs, _ := manifest.Bin.(map[string]any)
	for _, entry := range append(slices.Collect(maps.Values(programs)), manifest.Bin, strings.Join(manifest.Main, "")) {
		if file, ok := entry.(string); ok && !words.Has(".json .node .exe .css .ts", path.Ext(file)) && path.Ext(file) != "" {
			in.entries = append(in.entries, path.Clean(file))
		}
	}
	needs := manifest.Installed()
	for _, dependency := range slices.Sorted(maps.Keys(needs)) {
		actual, wanted := names.Unalias(dependency, needs[dependency])
		if in.Needs = append(in.Needs, actual); IsOutside(wanted) || IsPath(wanted) {
			in.add(outside(name, dependency+": "+wanted))
		}
	}

	var starts []start
	for _, script := range []string{"preinstall", "install", "postinstall"} {
		if command := manifest.Scripts[script]; command != "" {
			starts = append(starts, start{script, name, command, manifest.Scripts})
		}
	}
	// npm builds a package that has this file, and the build runs the commands in it.
	if gyp := "binding.gyp"; in.has(gyp) {
		starts = append(starts, start{label: gyp, file: gyp})
		for _, match := range gypCommand.get().FindAllStringSubmatch(string(in.read(gyp, false)), maxFollowed) {
			command := strings.ReplaceAll(match[1], `\"`, `"`) + strings.NewReplacer(",", " ", "\n", " ").Replace(match[2])
			starts = append(starts, start{gyp, gyp, command, manifest.Scripts})
		}
	}
	return starts
}

func outside(file, what string) Finding {
	return Finding{Rule: RuleOutside, Severity: finding.High, Title: "Depends on code from outside the registry", File: file, Excerpt: Excerpt(what)}
}

// IsOutside reports whether an npm dependency's range is an address or a git repository.
func IsOutside(wanted string) bool {
	return strings.ContainsAny(wanted, ":/") && !words.Match("file:* link:* workspace:* portal:* catalog:* .*", strings.ReplaceAll(wanted, " ", "")) ||
		strings.HasPrefix(wanted, "git")
}

// IsPath reports whether an npm dependency's range is a folder or an archive on the disk. In a published package, that
// brings in code and install scripts which no registry has seen.
func IsPath(wanted string) bool {
	return words.Match("file:* link:* portal:* .* *.tgz *.tar *.tar.gz", wanted)
}

var directRequirement = expression{source: `(?im)^Requires-Dist:[^;\n]*@[^;\n]*://[^;\n]*$`}

// readPython returns what a build would run, and what Python would at each start.
func (in *inspection) readPython() []start {
	var starts []start
	for _, name := range in.Files {
		// A wheel's data folder may also put files beside the packages.
		top := !strings.Contains(name, "/") || words.Match("*.data/purelib *.data/platlib *.data/*/site-packages", path.Dir(name))
		switch base := path.Base(name); {
		case name == "PKG-INFO" || base == "METADATA" && strings.HasSuffix(path.Dir(name), ".dist-info"):
			header, _, _ := bytes.Cut(in.read(name, false), []byte("\n\n"))
			if bytes.Contains(header, []byte("://")) && bytes.Contains(header, []byte(" @")) || bytes.Contains(header, []byte("@ ")) {
				if line := directRequirement.get().Find(header); line != nil {
					in.add(outside(name, string(line)))
				}
			}
		case path.Ext(name) == ".pth" && (top || in.Source):
			starts = append(starts, in.readPathFile(name)...)
		case top && (base == "sitecustomize.py" || base == "usercustomize.py"), name == "sitecustomize/__init__.py":
			in.add(Finding{Rule: ruleStartup, Severity: finding.Medium, Title: "Runs code each time that Python starts", File: name})
			starts = append(starts, start{label: name, file: name, command: "python " + words.Quote(name)})
		case in.Source && name == "setup.py":
			starts = append(starts, start{label: name, file: name, command: "python setup.py install"})
		case in.Source && name == "pyproject.toml":
			if build := ReadBuild(in.read(name, false)); len(build.Path) > 0 {
				module, _, _ := strings.Cut(build.Backend, ":")
				file := in.resolve(path.Clean(build.Path[0]), strings.ReplaceAll(module, ".", "/"))
				starts = append(starts, start{label: "its own build backend", file: name, command: "python " + words.Quote(file)})
			}
		}
	}
	return starts
}

// Build is the build-system table of a pyproject.toml.
type Build struct {
	Requires []string `toml:"requires"`
	Backend  string   `toml:"build-backend"`
	Path     []string `toml:"backend-path"`
}

// ReadBuild reads a pyproject.toml. One that cannot be parsed gives nothing, and pip builds nothing from it.
func ReadBuild(pyproject []byte) Build {
	var file struct {
		Build Build `toml:"build-system"`
	}
	_ = toml.Unmarshal(pyproject, &file)
	return file.Build
}

// usualPathFiles are written by packaging tools. Their code is still followed.
const usualPathFiles = "distutils-precedence.pth _virtualenv.pth __editable__* *-nspkg.pth easy-install.pth"

// readPathFile returns the lines of a .pth file that Python runs.
func (in *inspection) readPathFile(name string) []start {
	var starts []start
	for line := range strings.Lines(strings.NewReplacer("\r", "\n", "\ufeff", "").Replace(string(in.read(name, false)))) {
		if !strings.HasPrefix(line, "import ") && !strings.HasPrefix(line, "import\t") {
			continue
		}
		starts = append(starts, start{label: name, file: name, command: "python -c " + words.Quote(strings.TrimSpace(line))})
		f := Finding{Rule: ruleStartup, Severity: finding.Medium, Title: "Runs code each time that Python starts", File: name, Excerpt: Excerpt(line)}
		if opened := []byte(strings.NewReplacer("exec('", "", `exec("`, "").Replace(line)); startsProgram.in(opened) || sends.in(opened) {
			f.Severity, f.Title = finding.Critical, "Runs a program, hidden code or a request each time that Python starts"
		} else if words.Match(usualPathFiles, path.Base(name)) {
			continue
		}
		in.add(f)
		in.judgeCode(&text{name: name, data: []byte(line), python: true, derived: true})
	}
	return starts
}
