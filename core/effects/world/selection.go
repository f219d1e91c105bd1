package world

import (
	"path/filepath"
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/loss"
	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/platform/files"
)

// Selection is a set of paths that a program such as find would list. It is worked out only if they are deleted or
// searched for secrets.
type Selection struct {
	// Root is the folder that is searched.
	Root string
	// Match says whether a real path is listed, and whether what is below it is looked at. Nil lists everything.
	Match func(path string, dir bool) (listed, descend bool)
	// Holds, if set, narrows it to files whose text it accepts.
	Holds func(text string) bool
	// Scope narrows it to files that stand so with git. Zero means any.
	Scope loss.Scope
	// Patch is true when the text is not the paths but a patch of their edits, so that a file of it keeps them.
	Patch bool
	// Nested takes in repositories below the root, which git's commands leave alone unless forced.
	Nested bool
	// Unedited is true when tracked files go even if they have no edits, so that undo lists them too.
	Unedited bool
	// alters, if set, says whether a step changes a file at all. Only a policy's paths go by it, so undo still keeps them all.
	alters func(path string) bool
}

// query is the selection, from its real root, as git's commands take it.
func (s Selection) query(root string) loss.Query {
	return loss.Query{Path: root, Scope: s.Scope, Select: s.choose(true), SkipNested: !s.Nested, Tracked: s.Unedited}
}

// Some returns text that stands for any path of a selection.
func (p *Process) Some(s Selection) string {
	local, ok := p.onThisMachine(s.Root)
	if !ok {
		return filepath.ToSlash(filepath.Join(p.Absolute(s.Root), mark.Unknown))
	}
	if s.Root = p.Resolve(local); mark.In(s.Root) {
		return s.Root + string(filepath.Separator) + mark.Unknown
	}
	return p.mark(origin{kind: some, selection: &s})
}

// Narrow returns text with each selection in it cut down to the paths that keep accepts, as a filter would see them.
func (p *Process) Narrow(text string, keep func(path string) bool) string {
	return p.rewrite(text, func(o *origin, mark string) string {
		if o.kind != some {
			return mark
		}
		all, narrow := *o.selection, *o.selection
		narrow.Match = func(path string, dir bool) (bool, bool) {
			listed, descend := all.match(path, dir)
			return listed && keep(path), descend
		}
		return p.mark(origin{kind: some, selection: &narrow})
	})
}

// AlteredIf returns a path with each selection in it marked as changed only in the files whose text matches accepts.
func (p *Process) AlteredIf(path string, matches func(text string) bool) string {
	return p.rewrite(path, func(o *origin, mark string) string {
		if o.kind != some {
			return mark
		}
		s := *o.selection
		s.alters = Selection{Holds: matches}.holds
		return p.mark(origin{kind: some, selection: &s})
	})
}

func (s Selection) match(path string, dir bool) (listed, descend bool) {
	if s.Match == nil {
		return true, true
	}
	return s.Match(path, dir)
}

func (s Selection) holds(path string) bool {
	if s.Holds == nil {
		return true
	}
	data, err := files.ReadLimited(path, MaxText)
	return err != nil || s.Holds(string(data))
}

// choose is the selection as package loss takes it. With whole, a listed folder takes all below it along.
func (s Selection) choose(whole bool) func(string, bool) loss.Choice {
	if s.Match == nil {
		return nil
	}
	return func(path string, dir bool) loss.Choice {
		switch listed, descend := s.Match(path, dir); {
		case listed && !dir && !s.holds(path):
		case listed && (whole || !dir):
			return loss.Take
		case dir && descend:
			return loss.Look
		}
		return loss.Skip
	}
}

// selections returns the sets that a path may come from, when it starts with marks that stand for some.
// Text after the marks, as in "$dir/build" or "$name.bak", then names the end of the paths that are meant.
func (w *World) selections(path string) []Selection {
	path = strings.TrimPrefix(filepath.ToSlash(path), "./")
	suffix := strings.TrimLeftFunc(path, mark.Is)
	var found []Selection
	for _, o := range w.findAll(path[:len(path)-len(suffix)], some) {
		s := *o.selection
		if ending := strings.TrimRight(suffix, "/*"); strings.Contains(ending, "..") || mark.In(ending) {
			return nil
		} else if ending != "" {
			s.Scope, s.Match = 0, func(path string, _ bool) (bool, bool) { return strings.HasSuffix(filepath.ToSlash(path), ending), true }
		}
		found = append(found, s)
	}
	return found
}

// IsSome reports whether a path is one of a selection.
func (p *Process) IsSome(path string) bool { return len(p.selections(path)) > 0 }

// Within returns the selections that a path comes from, each with the given scope.
func (p *Process) Within(path string, scope loss.Scope) []Selection {
	sets := p.selections(path)
	for i := range sets {
		sets[i].Scope = scope
	}
	return sets
}

// Glob returns the paths that match a pattern. With ** in it, the result is one mark for them all.
func (p *Process) Glob(pattern string) []string {
	before, rest, _ := strings.Cut(pattern, "{")
	if list, after, ok := strings.Cut(rest, "}"); ok && strings.Contains(list, ",") {
		var found []string
		for item := range strings.SplitSeq(list, ",") {
			if p.Spend(len(pattern)) {
				found = append(found, p.Glob(before+item+after)...)
			}
		}
		return found
	}
	if root, rest, deep := strings.Cut(pattern, "**"); deep {
		if strings.ContainsAny(root, "*?[") {
			var found []string
			for _, dir := range p.Glob(root) {
				found = append(found, p.anyBelow(dir, rest))
			}
			return found
		}
		return []string{p.anyBelow(root, rest)}
	}
	if mark.In(p.Absolute(pattern)) {
		return []string{strings.ReplaceAll(pattern, "*", mark.Unknown)}
	}
	dir, name := filepath.Split(strings.TrimSuffix(pattern, "/"))
	if !strings.ContainsAny(pattern, "*?[") {
		if p.Exists(pattern) {
			return []string{pattern}
		}
		return nil
	}
	dirs := []string{dir}
	if strings.ContainsAny(dir, "*?[") {
		dirs = p.Glob(dir)
	}
	var found []string
	for _, dir := range dirs {
		entries, _ := p.ReadDir(p.Absolute(dir))
		for _, entry := range entries {
			if Matches(name, entry.Name()) && (name[0] == '.' || entry.Name()[0] != '.') {
				found = append(found, filepath.ToSlash(filepath.Join(dir, entry.Name())))
			}
		}
	}
	return found
}

// anyBelow stands for the paths that dir/**rest matches. In dir/**/build/** it is the name before the end that counts.
func (p *Process) anyBelow(dir, rest string) string {
	name := filepath.Base("*" + strings.TrimSuffix(rest, "/**"))
	root := p.Resolve(p.Absolute(dir))
	return p.Some(Selection{Root: p.Absolute(dir), Match: func(path string, _ bool) (bool, bool) {
		return path != root && Matches(name, filepath.Base(path)), filepath.Base(path) != ".git"
	}})
}

// Matches reports whether name matches a shell pattern, in which * also crosses slashes.
func Matches(pattern, name string) bool {
	flatten := func(s string) string { return strings.ReplaceAll(filepath.ToSlash(s), "/", "\x00") }
	ok, _ := filepath.Match(flatten(strings.ReplaceAll(pattern, "[!", "[^")), flatten(name))
	return ok
}

// Place returns where a path that is to be changed is, or false when that cannot be told.
func (p *Process) Place(path string) (places.Place, bool) {
	local, ok := p.onThisMachine(path)
	if resolved := p.Resolve(local); ok && filepath.IsAbs(resolved) {
		return p.placeOf(resolved, local), true
	}
	return places.Elsewhere, false
}

// IsProjectPath reports whether a path is known to be in the project.
func (p *Process) IsProjectPath(path string) bool {
	local, ok := p.Local(path)
	return ok && p.Places.InProject(local)
}

// placeOf returns the place of a real path that was reached by the name written. A link does not hide what either
// of its ends is.
func (p *Process) placeOf(resolved, written string) places.Place {
	place := p.Places.ToChange(resolved)
	if written = filepath.Clean(p.Absolute(written)); written != resolved && place != places.Beam {
		if named := p.Places.Of(written); named == places.Beam || named == places.HookSettings || named == places.Startup {
			return named
		}
	}
	return place
}
