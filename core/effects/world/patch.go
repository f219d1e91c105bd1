package world

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/places"
)

// Patching says how a diff is applied.
type Patching struct {
	// Dir is where its names start, once Strip folders are taken off them. With a negative Strip only the last part counts.
	Dir     string
	Strip   int
	Reverse bool
	// PlainDir, if set, takes the place of Dir in a diff with no header of git's, for a name that does not lead there already.
	PlainDir string
	// Skips, if set, picks the files that are left alone.
	Skips func(path string) bool
}

// patched is one file of a diff. A side on which it does not exist has no name.
type patched struct {
	before, after string
	// changes are the lines that are added and removed.
	changes []string
	copied  bool
	// plain is true for a file with no header of git's.
	plain bool
}

// Patch notes the files that a unified diff changes and deletes. The diff holds all that it removes, so nothing is lost.
func (p *Process) Patch(diff string, how Patching) {
	root := p.Resolve(how.Dir)
	if p.Machine != nil || mark.In(root) {
		return
	}
	for _, file := range parseDiff(p.Load(diff)) {
		before, after := stripped(root, file.before, how.Strip), stripped(root, file.after, how.Strip)
		if file.plain && how.PlainDir != "" && !places.Within(cmp.Or(after, before), how.PlainDir) {
			before, after = stripped(how.PlainDir, file.before, how.Strip), stripped(how.PlainDir, file.after, how.Strip)
		}
		if how.Reverse {
			before, after = after, before
		}
		if how.Skips != nil && how.Skips(cmp.Or(after, before)) {
			continue
		}
		if before != "" && before != after && !file.copied && p.Exists(before) {
			p.patchFile(effects.Delete, "Deletes ", before, file)
		}
		if after != "" {
			p.patchFile(effects.Write, "Patches ", after, file)
		}
	}
}

func (p *Process) patchFile(kind effects.Kind, verb, path string, file patched) {
	resolved := p.resolveEntry(path)
	place := p.placeOf(resolved, path)
	switch guarded := place == places.Beam || place == places.HookSettings || place == places.Startup; {
	case guarded && kind == effects.Delete:
		p.Delete(false, path)
	case guarded:
		p.Write(path, strings.Join(file.changes, ""), Edit)
	case p.Step():
		p.takeReplaced(path)
		p.Note(effects.Effect{Kind: kind, Target: resolved, Text: verb + p.Name(resolved)})
	}
}

// parseDiff lists the files of a diff. Git's header alone names those that are binary, empty or only renamed.
func parseDiff(diff string) []patched {
	all := []patched{{}}
	inHeader, previous := false, ""
	for line := range strings.Lines(diff) {
		file := &all[len(all)-1]
		switch {
		case strings.HasPrefix(line, "diff --git "):
			names := strings.TrimSpace(line[len("diff --git "):])
			half := len(names) / 2 // The two are the same, unless a later line says otherwise.
			all, inHeader = append(all, patched{before: diffName(names[:half]), after: diffName(strings.TrimSpace(names[half:]))}), true
		case strings.HasPrefix(line, "+++ ") && strings.HasPrefix(previous, "--- "), strings.HasPrefix(line, "--- ") && strings.HasPrefix(previous, "*** "):
			if !inHeader {
				// Plain diffs compare two files, such as a.orig and a, and nothing is renamed.
				all = append(all, patched{copied: true, plain: true})
				file = &all[len(all)-1]
			}
			file.before, file.after, inHeader = diffName(previous[len("--- "):]), diffName(line[len("+++ "):]), false
			file.copied = file.copied && file.before != "" && file.after != ""
		case inHeader:
			file.readHeader(line)
		case line[0] == '+' || line[0] == '-':
			file.changes = append(file.changes, line[1:])
		}
		previous = line
	}
	return all[1:]
}

func (f *patched) readHeader(line string) {
	verb, rest, _ := strings.Cut(line, " ")
	side, name, _ := strings.Cut(rest, " ")
	switch {
	case verb == "deleted":
		f.after = ""
	case verb == "new" && side == "file":
		f.before = ""
	case side == "from": // Of a rename or a copy. These names have no prefix.
		f.before, f.copied = "a/"+diffName(name), verb == "copy"
	case side == "to":
		f.after = "b/" + diffName(name)
	}
}

func diffName(text string) string {
	name, _, _ := strings.Cut(strings.TrimRight(text, "\r\n"), "\t")
	if unquoted, err := strconv.Unquote(name); err == nil {
		name = unquoted
	}
	if name == "/dev/null" {
		return ""
	}
	return name
}

// stripped returns where a name from a diff or an archive is below root, or "" if it leads elsewhere.
func stripped(root, name string, strip int) string {
	parts := strings.Split(name, "/")
	if strip < 0 {
		strip = len(parts) - 1
	}
	if name = filepath.Join(parts[min(strip, len(parts)):]...); !filepath.IsLocal(name) {
		return ""
	}
	return filepath.Join(root, name)
}
