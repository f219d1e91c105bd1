package powershell

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/programs"
	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/words"
)

// This file holds the cmdlets for files, and for the environment where it is reached as the drive Env:.

// envName returns the name or pattern in a path on the drive Env:.
func (c *call) envName() (string, bool) {
	name, ok := strings.CutPrefix(strings.ToLower(c.str("path")+c.str("literalpath")), "env:")
	return cmp.Or(strings.TrimLeft(name, `\/`), "*"), ok
}

// environment puts out the variables that match a pattern.
func (c *call) environment(pattern string) {
	if !world.HasWildcard(pattern) {
		c.emit(table{"name": c.WindowsName(pattern), "value": c.env(pattern)})
		return
	}
	for _, line := range programs.Lines(c.Environ()) {
		if name, value, _ := strings.Cut(line, "="); world.MatchesWindows(pattern, name) {
			c.emit(table{"name": name, "value": value})
		}
	}
}

// nameFilter returns the test that -Filter, -Include, -Exclude, -File and -Directory make of a path.
func (c *call) nameFilter() func(path string, dir bool) bool {
	filter, include, exclude := c.texts(items(c.get("filter"))), c.texts(items(c.get("include"))), c.texts(items(c.get("exclude")))
	filesOnly, dirsOnly := c.on("file") || strings.HasSuffix(c.name, "files"), c.on("directory") || strings.HasSuffix(c.name, "directories")
	return func(path string, dir bool) bool {
		matches := func(pattern string) bool { return world.MatchesWindows(pattern, filepath.Base(path)) }
		mayMatch := func(patterns []string) bool {
			return len(patterns) == 0 || slices.ContainsFunc(patterns, matches) || slices.ContainsFunc(patterns, mark.In)
		}
		return mayMatch(filter) && mayMatch(include) && !slices.ContainsFunc(exclude, matches) && (dir && !filesOnly || !dir && !dirsOnly)
	}
}

// filtered returns the cmdlet's paths that pass its filters.
func (c *call) filtered() []string {
	keep := c.nameFilter()
	return slices.DeleteFunc(c.files("path"), func(path string) bool { return !mark.In(path) && !keep(path, c.IsDir(path)) })
}

func (c *call) emitListing(s world.Selection) { c.emit(item{path: c.Some(s), among: &s}) }

func getChildItem(c *call) {
	if pattern, ok := c.envName(); ok {
		c.environment(pattern)
		return
	}
	deep, keep := c.on("recurse") && c.get("recurse") != "topdirectoryonly" || c.get("depth") != nil, c.nameFilter()
	starts := append(c.paths(c.get("path"), false), c.paths(c.get("literalpath"), false)...)
	if len(starts) == 0 {
		starts = []string{"."}
	}
	for _, start := range starts {
		switch above, name := path.Split(start); {
		case isRegistry(start):
			c.emit(start)
		case c.IsSome(start):
			c.emit(item{path: start})
		case world.HasWildcard(name) || deep && !mark.In(start) && !c.IsDir(start) && c.IsDir(above+"."):
			for _, dir := range c.WindowsPaths(above + ".") {
				c.emitListing(c.Listing(dir, name, deep, keep))
			}
		case c.Exists(start) && !c.IsDir(start):
			c.emit(item{path: c.Absolute(start), isDir: false})
		default:
			for _, dir := range c.WindowsPaths(start) {
				c.emitListing(c.Listing(dir, "*", deep, keep))
			}
		}
	}
}

// narrow returns a listing cut down to the paths for which a test may hold.
func (sh *shell) narrow(all world.Selection, test func(trial *shell, of value) programs.Status) world.Selection {
	const fuel = 2000
	sh.spend(len(sh.vars) * 16)
	vars, narrow := maps.Clone(sh.vars), all
	narrow.Match = func(path string, dir bool) (bool, bool) {
		listed, descend := all.Match(path, dir)
		if listed {
			trial := &shell{fuel: fuel, vars: maps.Clone(vars)}
			listed = test(trial, item{path: path, isDir: dir}) != programs.Fails || trial.fuel <= 0
		}
		return listed, descend
	}
	return narrow
}

func getItem(c *call) {
	if pattern, ok := c.envName(); ok {
		c.environment(pattern)
		return
	}
	for _, path := range c.filtered() {
		c.emit(item{path: c.Absolute(path)})
	}
}

// testPath says no more than test -e does: a file that is missing now may be there by then.
func testPath(c *call) {
	paths := c.files("path")
	c.emit(fromTruth(programs.Test(c.Process, []string{"-e", cmp.Or(append(paths, unknown)...)})))
}

func removeItem(c *call) {
	if name, ok := c.envName(); ok {
		c.SetEnv(name, "")
		return
	}
	deep, paths := c.on("recurse"), c.paths(array(c.rest), true)
	if !deep || c.get("filter") == nil && c.get("include") == nil {
		c.Delete(deep, append(paths, c.filtered()...)...)
		return
	}
	// A filter applies at every depth.
	keep := c.nameFilter()
	for _, path := range c.files("path") {
		if c.IsDir(path) && !keep(path, true) {
			c.DeleteSelection(c.Listing(path, "*", true, keep), true)
		} else if mark.In(path) || keep(path, c.IsDir(path)) {
			c.Delete(true, path)
		}
	}
}

func transfer(c *call) {
	c.named["literalpath"], c.named["path"] = values(c.filtered()), nil
	if c.get("destination") == nil {
		c.named["destination"] = "."
	}
	if words.Has("move-item mi mv move", c.name) {
		c.twin("mv force!-n -- <path <destination")
	} else {
		c.twin("cp recurse?-r -- <path <destination")
	}
}

func renameItem(c *call) {
	for _, from := range c.files("path") {
		c.Move(from, path.Join(path.Dir(from), path.Base(c.WindowsPath(c.str("newname")))))
	}
}

func newItem(c *call) {
	kind := strings.ToLower(c.str("itemtype") + c.str("type"))
	paths := c.paths(c.get("path"), false)
	if len(paths) == 0 {
		paths = []string{"."}
	}
	for _, path := range paths {
		if c.get("name") != nil {
			path += "/" + c.WindowsPath(c.str("name"))
		}
		switch content := cmp.Or(c.str("value"), c.str("target")); {
		case strings.HasPrefix(kind, "d") || !words.Has("new-item ni", c.name):
			c.Mkdir(path)
		case !c.on("force") && c.Exists(path):
		case kind != "" && kind[0] != 'f':
			c.Link(c.Absolute(c.WindowsPath(content)), path)
		default:
			c.Write(path, content, world.Replace)
		}
		c.emit(item{path: c.Absolute(path)})
	}
}

func writeContent(c *call) {
	if name, ok := c.envName(); ok {
		c.SetEnv(name, c.str("value"))
		return
	}
	content := c.input
	if given := slices.Concat(items(c.get("value")), items(c.get("inputobject"))); len(given) > 0 {
		content = given
	}
	mode := world.Replace
	if c.on("append") || words.Match("add-content ac *::append*", c.name) {
		mode = world.Append
	}
	for _, path := range append(c.files("path"), c.files("filepath")...) {
		if !c.on("noclobber") || !c.Exists(path) {
			c.Write(path, c.lines(content), mode)
		}
	}
	if strings.HasPrefix(c.name, "tee") {
		c.vars[strings.ToLower(c.str("variable"))] = collected(content)
		c.emit(content...)
	}
}

func getContent(c *call) {
	if name, ok := c.envName(); ok {
		c.emit(c.env(name))
		return
	}
	for _, path := range c.filtered() {
		if text := c.Read(path); c.on("raw") || words.Match("*alltext *::open* *::new", c.name) {
			c.emit(text)
		} else {
			c.emit(values(programs.Lines(text))...)
		}
	}
}

func setEnvironment(c *call) {
	if words.Has("user machine", strings.ToLower(c.str("target"))) {
		c.twin("setx $name $value")
	} else {
		c.SetEnv(c.str("name"), c.str("value"))
	}
}
