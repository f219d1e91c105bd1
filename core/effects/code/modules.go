package code

import (
	"path"
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/words"
)

// Local modules are followed as far as a script's own helpers go. Past that lies the project's code at large, which
// is treated like an installed library.
const (
	maxImportDepth     = 2
	maxIndirectModules = 8
)

func (r *reader) importModule(name string) value {
	if mark.In(name) {
		return anything()
	}
	if r.lang == Python {
		return r.pythonModule(name)
	}
	if strings.HasPrefix(name, "http://") || strings.HasPrefix(name, "https://") {
		return library(name)
	}
	if name = strings.TrimPrefix(name, "file://"); strings.HasPrefix(name, ".") || isAbsolute(name) {
		return r.localFile(name)
	}
	switch name = strings.TrimPrefix(strings.TrimPrefix(name, "node:"), "npm:"); name {
	case "dotenv/config", "dotenv/load":
		r.host.LoadEnv(".env")
	case "fs/promises", "fs-extra", "fs-extra/esm", "graceful-fs":
		name = "fs"
	case "mysql2", "mysql2/promise":
		name = "mysql"
	case "path/posix":
		name = "path"
	case "stream/promises":
		name = "stream"
	case "zx":
		name = "globalThis"
	case "bun":
		name = "Bun"
	}
	return library(name)
}

// localFile follows a JavaScript or Ruby import by path.
func (r *reader) localFile(name string) value {
	full := cleanPath(r.joinPath([]value{str(parentOf(r.scriptPath(r.scope.file.path))), str(name)}, true))
	candidates := []string{full}
	switch path.Ext(name) {
	case ".json":
		return derived(r.host.Read(full))
	case ".js":
		candidates = append(candidates, strings.TrimSuffix(full, ".js")+".ts")
	case ".mjs", ".cjs", ".ts", ".mts", ".rb":
	default:
		if candidates = []string{full + ".rb"}; r.lang == JavaScript {
			candidates = []string{full + ".js", full + ".ts", full + "/index.js", full + "/index.ts"}
		}
	}
	module := r.load(name, candidates...)
	if module.kind == kAbsent {
		return anything()
	}
	if own := module.fields.get("module"); own.kind == kModule {
		if exports := own.fields.get("exports"); exports.kind != kModule {
			return exports
		}
	}
	return module
}

func (r *reader) pythonModule(name string) value {
	top, _, _ := strings.Cut(name, ".")
	if isStandardModule(top) {
		return library(name)
	}
	relative := strings.TrimLeft(name, ".")
	folders := r.items(r.runtimeValue("sys.path"))
	if relative != name {
		folder := r.scriptPath(r.scope.file.path)
		for range min(len(name)-len(relative), maxChoices) {
			folder = parentOf(folder)
		}
		folders = []value{str(folder)}
	}
	for _, folder := range folders[:min(len(folders), maxChoices)] {
		if !folder.isKnown() {
			continue
		}
		base := r.absolute(under(folder.text, strings.ReplaceAll(relative, ".", "/")))
		if module := r.load(name, base+".py", base+"/__init__.py"); module.kind != kAbsent {
			return module
		}
	}
	// A folder of modules needs no __init__.py, so its members may still be local.
	return value{kind: kLibrary, text: name, object: &object{}}
}

// isStandardModule spares the disk a search for the modules that most scripts import.
func isStandardModule(name string) bool {
	return words.Has("os sys re json io time math random shutil subprocess pathlib tempfile glob collections itertools "+
		"functools typing datetime argparse logging base64 hashlib csv sqlite3 urllib http socket unittest textwrap string "+
		"dataclasses contextlib asyncio threading __future__", name)

}

// load reads the first of the files that exists, once.
func (r *reader) load(name string, candidates ...string) value {
	depth := r.scope.file.depth + 1
	for _, file := range candidates {
		if s := r.modules.find(file); s != nil {
			if s.value.kind != kAbsent {
				return s.value
			}
			continue
		}
		if depth > maxImportDepth || depth > 1 && r.indirect >= maxIndirectModules || !r.step() {
			break
		}
		r.flush()
		s := r.modules.slot(file)
		text, ok := r.host.Source(file)
		if !ok {
			continue
		}
		r.indirect += oneIf(depth > 1)
		outerScope, outerFrame, unsure := r.scope, r.frame, r.unsure
		r.scope, r.frame, r.unsure = newModuleScope(file, depth), &frame{}, 0
		s.value = value{kind: kModule, text: name, object: &r.scope.object}
		r.source(text)
		r.scope, r.frame, r.unsure, r.flow = outerScope, outerFrame, unsure, onward
		return s.value
	}
	return value{}
}

func (r *reader) moduleMember(module value, name string) value {
	if v := module.fields.get(name); v.kind != kAbsent {
		return v
	}
	switch {
	case r.lang == Python && module.text != "":
		return r.submodule(module.text, name)
	case name == "default":
		return module
	}
	return anything()
}

func (r *reader) submodule(parent, name string) value {
	if !strings.HasSuffix(parent, ".") {
		parent += "."
	}
	if v := r.pythonModule(parent + name); v.kind == kModule {
		return v
	}
	return r.qualified(strings.TrimSuffix(parent, "."), name)
}

// commonJS returns module, exports or require.main. A module's exports and its top-level names are one table.
func (r *reader) commonJS(name string) value {
	file := r.scope.file
	exports := value{kind: kModule, object: &file.top.object}
	if name == "exports" {
		return exports
	}
	if name == "require.main" && file.depth > 0 {
		return newObject(kModule)
	}
	s := file.top.fields.slot("module")
	if s.value.kind == kAbsent {
		s.value = newObject(kModule)
		s.value.fields.put("exports", exports)
	}
	return s.value
}

func require(r *reader, c *call) value {
	name := r.text(c.arg(0))
	if c.name == "require_relative" {
		name = "./" + name
	}
	module := r.importModule(name)
	if r.lang == Ruby && module.kind == kModule {
		return importAll(r, &call{args: []value{module}})
	}
	return module
}

func makeRequire(*reader, *call) value { return library("require") }

func importAll(r *reader, c *call) value {
	if file := r.scope.file; len(file.wildcard) < maxChoices {
		file.wildcard = append(file.wildcard, c.arg(0))
	}
	return none()
}

// runFile is runpy.run_path.
func runFile(r *reader, c *call) value {
	r.start(command{argv: []string{"python3", r.pathText(c.arg(0))}, shows: true})
	return anything()
}
