package code

import (
	"path"
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
)

// pathMethod is the table of methods of Python's Path, Ruby's Pathname and Bun's file. The path is the first argument.
func pathMethod(name string) row {
	switch name {
	case "joinpath", "join":
		return row{run: makePath}
	case "resolve", "absolute", "realpath":
		return row{run: absolutePath}
	case "expanduser":
		return row{run: expandHome}
	case "expand_path":
		return row{run: expandPath}
	case "parent", "dirname":
		return row{run: parentPath}
	case "with_name", "with_suffix":
		return row{run: renamedPath}
	case "as_posix", "__str__":
		return row{run: toText}
	case "glob", "rglob":
		return row{globUnder, "self pattern"}
	case "iterdir", "children":
		return row{run: globUnder}
	case "walk":
		return row{run: walk}
	case "open":
		return row{openFile, "self mode"}
	case "read_text", "read_bytes", "read", "text", "json", "bytes", "arrayBuffer":
		return row{run: readFile}
	case "write_text", "write_bytes", "write":
		return row{writeFile, "self data"}
	case "touch":
		return row{run: touch}
	case "unlink", "rmdir", "delete":
		return row{run: deleteFile}
	case "rmtree":
		return row{run: deleteTree}
	case "mkdir", "mkpath":
		return row{run: makeFolder}
	case "rename", "replace":
		return row{move, "self target"}
	case "symlink_to", "hardlink_to":
		return row{linkTo, "self target"}
	case "chmod":
		return row{run: chmod}
	}
	return row{}
}

func (r *reader) pathAttribute(of value, name string) value {
	switch name {
	case "parent":
		return pathOf(parentOf(of.text))
	case "parents":
		const most = 8
		parents := listOf()
		for at := of.text; len(parents.items) < most; {
			at = parentOf(at)
			parents.items = append(parents.items, pathOf(at))
		}
		parents.loose = true
		return parents
	case "name":
		if of.object != nil { // a TemporaryDirectory, whose name is its whole path
			return str(of.text)
		}
		return r.lastPart(of, false)
	case "suffix":
		return r.lastPart(of, true)
	case "stem":
		if base := r.lastPart(of, false); base.isKnown() {
			return str(strings.TrimSuffix(base.text, path.Ext(base.text)))
		}
	case "parts":
		return r.pieces(of.text, strings.Split(of.text, "/"))
	}
	return value{}
}

func isAbsolute(p string) bool {
	return strings.HasPrefix(p, "/") || len(p) > 2 && startsName(p[0]) && p[1] == ':' && (p[2] == '/' || p[2] == '\\')
}

// cleanPath removes "." and "..", unless a mark makes it unclear what they undo.
func cleanPath(p string) string {
	if mark.In(p) {
		return p
	}
	return path.Clean(p)
}

func parentOf(p string) string {
	if strings.Contains(p, "/..") || p == ".." {
		p = cleanPath(p)
	}
	switch i := strings.LastIndexAny(strings.TrimRight(p, "/"), `/\`); {
	case i > 0:
		return p[:i]
	case strings.HasPrefix(p, "/"):
		return "/"
	case mark.In(p):
		return mark.Derived(p)
	}
	return "."
}

// pathText returns v for use as a path. Where there is no value the reader has probably lost track of one.
func (r *reader) pathText(v value) string {
	if v.isNothing() && (r.lang == Python || r.lang == JavaScript) {
		return mark.Unknown
	}
	if v.kind == kStream && v.stream.path != "" {
		return v.stream.path
	}
	return strings.TrimPrefix(r.text(v), "file://")
}

// joinPath joins parts with slashes. With restart, an absolute part discards those before it.
func (r *reader) joinPath(parts []value, restart bool) string {
	var joined string
	for _, part := range r.flatten(parts) {
		switch text := r.pathText(part); {
		case !r.spend(len(joined) + len(text)):
		case joined == "" || restart && isAbsolute(text):
			joined = text
		default:
			joined = strings.TrimSuffix(joined, "/") + "/" + strings.TrimPrefix(text, "/")
		}
	}
	return joined
}

func (r *reader) absolute(p string) string {
	if mark.Index(p) == 0 || isAbsolute(p) {
		return cleanPath(p)
	}
	return cleanPath(r.host.Dir() + "/" + p)
}

// like returns text as a path object if the call was made on one, and otherwise as a string.
func (c *call) like(text string) value {
	if c.self.kind == kPath {
		return pathOf(text)
	}
	return str(text)
}

func makePath(r *reader, c *call) value {
	if len(c.args) == 0 {
		return pathOf(".")
	}
	if c.args[0].kind == kString && c.args[0].text == "" && len(c.args) == 1 {
		return pathOf(".")
	}
	return pathOf(r.joinPath(c.args, true))
}

func joinPaths(r *reader, c *call) value {
	joined := r.joinPath(c.args, r.lang == Python)
	if r.lang == JavaScript {
		joined = cleanPath(joined)
	}
	return str(joined)
}

func absolutePath(r *reader, c *call) value { return c.like(r.absolute(r.joinPath(c.args, true))) }
func normalPath(r *reader, c *call) value   { return str(cleanPath(r.pathText(c.arg(0)))) }
func parentPath(r *reader, c *call) value   { return c.like(parentOf(r.pathText(c.arg(0)))) }
func extension(r *reader, c *call) value    { return r.lastPart(c.arg(0), true) }

func baseName(r *reader, c *call) value {
	base := r.lastPart(c.arg(0), false)
	if base.kind == kString && c.arg(1).isKnown() {
		base.text = strings.TrimSuffix(base.text, c.arg(1).text)
	}
	return base
}

// lastPart returns the last name in a path, or only its extension.
func (r *reader) lastPart(of value, extension bool) value {
	text := r.pathText(of)
	base := path.Base(text)
	if r.isListed(str(base)) {
		return listedPart(base, extension)
	}
	if extension {
		if ext := path.Ext(base); !mark.In(ext) && (ext != "" || !mark.In(base)) {
			return str(ext)
		}
		return anything()
	}
	if onlyMarks(base) {
		return derived(base)
	}
	return str(base)
}

func splitExtension(r *reader, c *call) value {
	ext := r.lastPart(c.arg(0), true)
	if !ext.isKnown() {
		return listOf(r.derive(c.arg(0)), ext)
	}
	return listOf(str(strings.TrimSuffix(r.pathText(c.arg(0)), ext.text)), ext)
}

func renamedPath(r *reader, c *call) value {
	if c.name == "with_name" {
		return pathOf(parentOf(c.self.text) + "/" + r.text(c.arg(1)))
	}
	return pathOf(splitExtension(r, c).items[0].text + r.text(c.arg(1)))
}

func (r *reader) withHome(p string) string {
	if p == "~" || strings.HasPrefix(p, "~/") {
		return r.host.Home() + p[1:]
	}
	return p
}

func expandHome(r *reader, c *call) value { return c.like(r.withHome(r.pathText(c.arg(0)))) }

// expandPath is Ruby's File.expand_path(path, base).
func expandPath(r *reader, c *call) value {
	return c.like(r.absolute(r.joinPath([]value{c.arg(1), str(r.withHome(r.pathText(c.arg(0))))}, true)))
}

// makeURL is new URL(reference, base).
func makeURL(r *reader, c *call) value {
	reference, base := r.text(c.arg(0)), r.text(c.arg(1))
	switch {
	case base == "" || strings.Contains(reference, "://"):
		return str(reference)
	case strings.HasPrefix(base, "file://"):
		return str("file://" + cleanPath(r.joinPath([]value{str(parentOf(r.pathText(c.arg(1)) + "x")), c.arg(0)}, true)))
	}
	return str(strings.TrimSuffix(base, "/") + "/" + strings.TrimPrefix(reference, "/"))
}

// folder returns a folder as the kind of value that the routine gives: a Path from pathlib, or else a string.
func (r *reader) folder(c *call, text string) value {
	if r.lang == Python && (c.name == "home" || c.name == "cwd") {
		return pathOf(text)
	}
	return str(text)
}

func homeFolder(r *reader, c *call) value    { return r.folder(c, r.host.Home()) }
func workingFolder(r *reader, c *call) value { return r.folder(c, r.host.Dir()) }
func tempFolder(r *reader, _ *call) value    { return str(parentOf(r.host.TempPath())) }
func tempPath(r *reader, _ *call) value      { return str(r.host.TempPath()) }

// tempDirectory is Python's TemporaryDirectory, which serves as its own path.
func tempDirectory(r *reader, _ *call) value {
	v := newObject(kPath)
	v.text = r.host.TempPath()
	return v
}

func tempFile(r *reader, c *call) value {
	name := r.host.TempPath()
	if c.name == "mkstemp" {
		return listOf(str(name), str(name)) // the descriptor stands for the path
	}
	return r.open(name, "w")
}

func changeFolder(r *reader, c *call) value {
	from := r.host.Dir()
	for _, s := range r.unsent {
		if s.path != "" {
			s.path = r.absolute(s.path)
		}
	}
	r.host.Chdir(r.pathText(c.arg(0)))
	if block, ok := c.callback(); ok {
		defer r.host.Chdir(from)
		return r.apply(block, c.arg(0))
	}
	return anything()
}
