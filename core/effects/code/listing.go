package code

import (
	"path"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
)

// A host may answer a glob with one mark that stands for every match. A loop over it usually acts on only some:
//
//	for name in os.listdir(folder):
//	    if name.endswith(".pyc"):
//	        os.remove(os.path.join(folder, name))
//
// So a test on such a mark yields a fact, and while the fact holds the mark is replaced by a narrower glob.

// listing is the glob that a mark came from.
type listing struct {
	pattern string
	folder  string // set when the program was given names relative to this folder
}

// fact says that the last name of a listed path matches one of the patterns.
type fact struct {
	mark     string
	patterns []string
	when     bool // the outcome of the test under which it holds
}

func (f *fact) value() value {
	return value{kind: kUnknown, text: mark.Unknown, object: &object{fact: f}}
}

func (f *fact) negated() *fact {
	other := *f
	other.when = !f.when
	return &other
}

// oneWay returns the fact of a test that can have the given outcome only if f's test has.
func (f *fact) oneWay(outcome bool) value {
	if f.when != outcome {
		return anything()
	}
	return f.value()
}

// or returns the fact of "f's test or v".
func (f *fact) or(v value) value {
	if v.object != nil && v.fact != nil && v.fact.mark == f.mark && f.when && v.fact.when {
		return (&fact{mark: f.mark, patterns: slices.Concat(f.patterns, v.fact.patterns), when: true}).value()
	}
	return f.oneWay(false)
}

func (r *reader) learn(test value, outcome bool) {
	if test.object != nil && test.fact != nil && test.fact.when == outcome {
		r.facts = append(r.facts, test.fact)
	}
}

// listedPart is the base name or extension of a listed path. It is not known, but it can be tested.
func listedPart(listed string, extension bool) value {
	v := derived(listed)
	v.object = &object{rest: listed, loose: extension}
	return v
}

// listedMark returns the mark of a listing that v ends with, or is a part of.
func (r *reader) listedMark(v value) string {
	if v.kind == kUnknown && v.object != nil {
		return v.rest
	}
	if v.isText() && len(r.listings) > 0 {
		last := v.text[strings.LastIndexByte(v.text, '/')+1:]
		if _, ok := r.listings[last]; ok {
			return last
		}
	}
	return ""
}

func (r *reader) isListed(v value) bool { return r.listedMark(v) != "" }

// nameTest returns the unknown outcome of testing that v is before + one of the texts + after, where those are "*" or "".
func (r *reader) nameTest(v value, before string, texts value, after string) value {
	f := &fact{mark: r.listedMark(v), when: true}
	isName := v.kind == kUnknown || v.text == f.mark && r.listings[f.mark].folder != ""
	if f.mark == "" || !isName && (before == "" || after != "") { // of a whole path, only the end is the name
		return anything()
	}
	if v.kind == kUnknown && v.loose {
		before = "*"
	}
	for _, text := range r.flatten([]value{texts}) {
		if !text.isKnown() || text.text == "" || strings.ContainsAny(text.text, "/*?[") {
			return anything()
		}
		f.patterns = append(f.patterns, before+text.text+after)
	}
	return f.value()
}

// matchName is fnmatch.
func matchName(r *reader, c *call) value {
	name, pattern := c.arg(0), c.arg(1)
	if listed := r.listedMark(name); listed != "" && pattern.isKnown() && !strings.Contains(pattern.text, "/") {
		return (&fact{mark: listed, patterns: []string{pattern.text}, when: true}).value()
	}
	if name.isKnown() && pattern.isKnown() && !strings.ContainsAny(name.text+pattern.text, "/[") && r.spend(len(name.text)*len(pattern.text)) {
		if ok, err := path.Match(pattern.text, name.text); err == nil {
			return boolean(ok)
		}
	}
	return anything()
}

// narrow returns what v stands for, given the tests that are known to have passed.
func (r *reader) narrow(v value) []value {
	listed := r.listedMark(v)
	from := r.listings[listed]
	if !v.isText() || !strings.HasSuffix("/"+from.pattern, "/*") {
		return []value{v}
	}
	for _, f := range slices.Backward(r.facts) {
		if f.mark != listed {
			continue
		}
		var narrowed []value
		for _, name := range f.patterns {
			for _, item := range r.glob(strings.TrimSuffix(from.pattern, "*")+name, from.folder) {
				narrowed = append(narrowed, value{kind: v.kind, text: strings.TrimSuffix(v.text, listed) + item})
			}
		}
		return narrowed
	}
	return []value{v}
}

// locate turns "folder/NAMES", where NAMES is the mark of that folder's listing, into the mark, which stands for
// whole paths.
func (r *reader) locate(p string) string {
	listed := r.listedMark(str(p))
	if folder := r.listings[listed].folder; folder != "" && p != listed && r.absolute(parentOf(p)) == r.absolute(folder) {
		return listed
	}
	return p
}

// glob asks the host for matches. With a folder, they are given relative to it.
func (r *reader) glob(pattern, folder string) []string {
	if !r.step() {
		return nil
	}
	r.flush()
	found := slices.Clone(r.host.Glob(pattern))
	r.spend(len(found) * nodeWork)
	for i, item := range found {
		switch {
		case onlyMarks(item) && item != mark.Unknown:
			if r.listings == nil {
				r.listings = map[string]listing{}
			}
			r.listings[item] = listing{pattern, folder}
		case folder != "":
			found[i] = strings.TrimPrefix(r.absolute(item), strings.TrimSuffix(r.absolute(folder), "/")+"/")
		}
	}
	return found
}

// globAll is glob for listings that also hold hidden names, which "*" leaves out.
func (r *reader) globAll(pattern, folder string) []string {
	found := r.glob(pattern, folder)
	if last := strings.LastIndexByte(pattern, '/') + 1; pattern[last:] == "*" && !strings.Contains(pattern, "**") && !mark.In(pattern) {
		found = append(found, r.glob(pattern[:last]+".*", folder)...)
	}
	return found
}

// matchList makes a list of matches, of the given kind.
func matchList(found []string, k kind) value {
	list := stringList(found)
	for i := range list.items {
		list.items[i].kind = k
	}
	list.loose = true // the disk may change before the program runs
	return list
}

func under(folder, pattern string) string {
	if folder == "." || folder == "" {
		return pattern
	}
	return strings.TrimSuffix(folder, "/") + "/" + pattern
}

func globPaths(r *reader, c *call) value {
	var found []string
	base := c.option("root_dir cwd base")
	for _, pattern := range r.flatten([]value{c.arg(0)}) {
		text := r.pathText(pattern)
		if r.lang == Perl {
			text = r.withHome(text)
		}
		if base.isNothing() || isAbsolute(text) {
			found = append(found, r.glob(text, "")...)
		} else {
			found = append(found, r.glob(under(r.pathText(base), text), r.pathText(base))...)
		}
	}
	return r.eachMatch(c, matchList(found, kString))
}

// eachMatch gives each match to Ruby's block, if there is one.
func (r *reader) eachMatch(c *call, matches value) value {
	if r.lang == Ruby {
		if block, ok := c.callback(); ok {
			return mapItems(r, &call{self: matches, args: []value{block}})
		}
	}
	return matches
}

// globUnder is a path object's glob, rglob and iterdir.
func globUnder(r *reader, c *call) value {
	pattern := r.text(c.arg(1).or(str("*")))
	if c.name == "rglob" {
		pattern = "**/" + pattern
	}
	return matchList(r.globAll(under(r.locate(c.self.text), pattern), ""), kPath)
}

func listFolder(r *reader, c *call) value {
	folder := r.pathText(c.arg(0).or(str(".")))
	pattern := "*"
	// A function that lists folders and calls itself is walking a tree, and is not followed any deeper.
	if r.truth(c.option("recursive")) == yes || r.recursing > 0 {
		pattern = "**/*"
	}
	names := matchList(r.globAll(under(r.locate(folder), pattern), folder), kString)
	if c.name == "scandir" || strings.HasPrefix(c.name, "readDir") || r.truth(c.option("withFileTypes")) == yes {
		for i, name := range names.items {
			entry := newObject(kInstance)
			entry.fields.put("name", name)
			entry.fields.put("path", str(under(folder, name.text)))
			entry.fields.put("parentPath", str(folder))
			names.items[i] = entry
		}
	}
	return r.eachMatch(c, names)
}

// walk is os.walk: a (folder, folders, files) for each folder.
func walk(r *reader, c *call) value {
	top := r.pathText(c.arg(0))
	found := r.glob(under(r.locate(top), "**/*"), top)
	var folders table
	for _, item := range found {
		if s := folders.slot(path.Dir(item)); s.value.kind == kAbsent {
			s.value = listOf(c.like(cleanPath(under(top, s.name))), matchList(nil, kString), matchList(nil, kString))
		}
	}
	for _, item := range found {
		entry, name := folders.get(path.Dir(item)), str(path.Base(item))
		isFolder := folders.find(item) != nil
		if isFolder || mark.In(item) {
			entry.items[1].items = append(entry.items[1].items, name)
		}
		if !isFolder {
			entry.items[2].items = append(entry.items[2].items, name)
		}
	}
	all := matchList(nil, kString)
	for _, s := range folders.slots {
		if strings.HasSuffix(s.value.items[0].text, "/.") {
			s.value.items[0].text = top
		}
		all.items = append(all.items, s.value)
	}
	for _, item := range found {
		if onlyMarks(item) { // the folders below the top, whose content the top's entry already stands for
			all.items = append(all.items, listOf(c.like(item), matchList(nil, kString), matchList(nil, kString)))
		}
	}
	return all
}

// findFiles is Ruby's Find.find and Perl's File::Find.
func findFiles(r *reader, c *call) value {
	var found []string
	for _, folder := range r.flatten(c.args) {
		if folder.kind != kFunction && folder.kind != kDict {
			found = append(found, r.glob(under(r.pathText(folder), "**/*"), "")...)
		}
	}
	if visit, ok := c.callback(); ok {
		r.loop(matchList(found, kString), func(item value) {
			if r.lang == Perl {
				r.set(r.variable("$_"), item)
				r.set(r.variable("$File::Find::name"), item)
			}
			r.apply(visit, item)
		})
	}
	return matchList(found, kString)
}
