package loss

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/repo"
	"github.com/beamguard/beam/platform/files"
)

const (
	headSize    = 512
	maxSettings = 256 << 10

	// No rule names this file, so rules that cover it cover a folder's whole content, as "tmp/*" does.
	anyName = "\x01"
)

// place is a folder, with what the folders above say about it.
type place struct {
	path    string
	folder  *repo.Folder // nil outside a repository
	output  string       // the folder, this or one above, that holds generated files; or ""
	certain bool         // output is known by a name or marker that leaves no doubt
	depth   int          // folders of output listed on the way here
	scope   Scope
	taken   bool
	aside   bool   // in a repository that lies among generated files
	shelf   *Shelf // takes the folder's items, if they are wanted
}

func (p *place) join(name string) string { return filepath.Join(p.path, name) }
func (p *place) tracked() bool           { return p.folder != nil && p.folder.Tracked() }

func (p *place) entry(name string) (repo.Entry, bool) {
	if p.folder == nil {
		return repo.Entry{}, false
	}
	return p.folder.Entry(name)
}

func (p *place) choice() Choice {
	if p.taken {
		return Take
	}
	return Look
}

func (p *place) child(name string) place {
	child := *p
	if p.folder == nil {
		child.path = p.join(name)
	} else {
		child.folder = p.folder.Child(name)
		child.path = child.folder.Path
	}
	return child
}

// standing says how git sees a folder that holds no tracked file.
func (p *place) standing() Scope {
	if p.folder != nil && p.folder.Ignored() {
		return Ignored
	}
	return Untracked
}

// standingOf says how git sees a file in the folder that it does not track.
func (p *place) standingOf(name string) Scope {
	if p.folder != nil && p.folder.Ignores(name, false) {
		return Ignored
	}
	return Untracked
}

// generated reports whether a file of that standing is taken for a tool's output because of where it is.
func (p *place) generated(standing Scope) bool {
	return p.output != "" && (standing == Ignored || !p.tracked())
}

// mayHoldScope reports whether a folder with no tracked file can hold anything that the query takes.
func (p *place) mayHoldScope() bool {
	return p.scope&(History|Ignored) != 0 || p.scope&Untracked != 0 && p.standing() == Untracked
}

// judge decides whether a folder holds generated files.
func (a *Assessor) judge(p place, parent *place) place {
	if p.certain {
		return p
	}
	name := strings.ToLower(filepath.Base(p.path))
	switch {
	case certainFolder(name) || p.output == "" && !p.tracked() && marked(p.path):
		p.output, p.certain = p.path, true
	case p.output != "" || !ambiguousFolder(name):
	case parent.path == a.home || filepath.Dir(parent.path) == parent.path:
		// Here ~/build and /tmp are places to keep things.
	case ignoredByName(name, p.folder, parent.folder), !p.tracked() && vouched(name, p.path):
		p.output = p.path
	}
	return p
}

// ignoredByName reports whether the ignore rules single out this folder's content. That says nothing of data/out when
// all of data is ignored, though data/tmp speaks for itself.
func ignoredByName(name string, folder, parent *repo.Folder) bool {
	if folder == nil || !folder.Ignores(anyName, false) {
		return false
	}
	return transient(name) || !parent.Ignores(anyName, false) || folder.Ignored() && !parent.Ignored()
}

// has reports whether a folder holds one of the space-separated names.
func has(dir, names string) bool {
	for name := range strings.FieldsSeq(names) {
		if _, err := files.Lstat(filepath.Join(dir, name)); err == nil {
			return true
		}
	}
	return false
}

// marked reports whether a tool has marked a folder as its own. A build or an environment made among the sources
// leaves the same mark, so a project's own files overrule it.
func marked(dir string) bool { return has(dir, markers) && !has(dir, manifests) }

// vouched reports whether a folder that git does not ignore is output all the same: the tool that writes a folder of
// that name is set up beside it, or has left its files in it.
func vouched(name, dir string) bool {
	beside, inside := evidence(name)
	parent := filepath.Dir(dir)
	if name == "bin" || name == "obj" {
		entries, _ := os.ReadDir(parent) // With no evidence the files count.
		if slices.ContainsFunc(entries, func(e os.DirEntry) bool { return dotnetProject(e.Name()) }) {
			return true
		}
	}
	return has(parent, beside) || has(dir, inside)
}

// reproducible reports whether an untracked or ignored file was made from something else that is there.
func reproducible(p *place, name string, standing Scope) bool {
	path := p.join(name)
	start := head(path)
	if compiled(start) || bytes.Contains(start, []byte("Code generated ")) && bytes.Contains(start, []byte("DO NOT EDIT")) {
		return true
	}
	if precious(strings.ToLower(name)) {
		return p.output != "" && files.SameContent(path, filepath.Join(filepath.Dir(p.output), name), maxSettings) ||
			slices.ContainsFunc(templateSuffixes[:], func(suffix string) bool {
				_, tracked := p.entry(name + suffix)
				return tracked && files.SameContent(path, path+suffix, maxSettings)
			})
	}
	if standing != Ignored {
		return false
	}
	stem, sources := sourcesOf(name)
	return slices.ContainsFunc(sources, func(ext string) bool { _, tracked := p.entry(stem + ext); return tracked }) ||
		bytes.Contains(start, []byte("@generated"))
}

// head returns the start of a file, or nothing if it cannot be read, which excuses no file.
func head(path string) []byte {
	start, _ := files.ReadStart(path, headSize)
	return start
}

// compiled recognises ELF, Mach-O, Java, WebAssembly, static library and Windows program files.
func compiled(start []byte) bool {
	if len(start) < 4 {
		return false
	}
	switch string(start[:4]) {
	case "\x7fELF", "\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe", "\xca\xfe\xba\xbe", "\x00asm":
		return true
	}
	return bytes.HasPrefix(start, []byte("!<arch>\n")) || bytes.HasPrefix(start, []byte("MZ")) && bytes.Contains(start, []byte("PE\x00\x00"))
}
