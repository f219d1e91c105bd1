package mdm

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/managed"
)

// loader applies sources to a Config, lowest first.
type loader struct {
	*Config
	hook bool
}

func (t Table) newLoader(hook bool) loader {
	l := loader{Config: &Config{table: t, Entries: make([]Entry, len(t))}, hook: hook}
	for i := range t {
		l.Entries[i] = Entry{Setting: &t[i], Value: t[i].Default}
	}
	return l
}

// place is where in a source something was said.
type place struct {
	Source
	line int
	// file is nil where there are no files, and any setting may be named.
	file *File
}

func (p place) holds(s *Setting) bool { return p.file == nil || *p.file == s.File }

func (l loader) report(at place, err error) {
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		err = path.Err // The origin is the path.
	}
	l.Problems = append(l.Problems, Problem{at.Source, at.line, err.Error()})
}

func (l loader) addFile(source Source, file File, data []byte, err error) {
	switch {
	case files.Missing(err):
	case file == PolicyFile:
		l.Policies = append(l.Policies, Policy{source, data, err})
	default:
		var d document
		if err == nil {
			d, err = l.table.parse(data, file.prefix())
		}
		// A person may start with an empty file. The organisation's is more likely one that was cut short.
		if !errors.Is(err, errBlank) || Organisation.Has(source.Layer) {
			l.addDocument(place{Source: source, file: &file}, d, err)
		}
	}
}

func (l loader) addStore(store managed.Store) {
	source := Source{Managed, store.Origin}
	d, err := document{}, store.Err
	if err == nil {
		d, err = l.table.parse(store.JSON, "")
	}
	if err != nil {
		l.Policies = append(l.Policies, Policy{Source: source, Err: err})
	} else if i := slices.IndexFunc(d.members, func(m member) bool { return m.is(PolicyName) }); i >= 0 {
		policy, m := Policy{Source: source}, d.members[i]
		if m.kind == '[' { // A registry value of several lines.
			var lines []string
			lines, policy.Err = parseList(m.text)
			m.text = strings.Join(lines, "\n")
		}
		policy.Data = []byte(m.text)
		l.Policies, d.members = append(l.Policies, policy), slices.Delete(d.members, i, i+1)
	}
	l.addDocument(place{Source: source}, d, err)
}

// addDocument applies a file or a store. err is why it could not be read.
func (l loader) addDocument(at place, d document, err error) {
	problems := len(l.Problems)
	if err != nil {
		l.report(at, err)
		l.salvage(at, d.text)
		d.members = nil
	}
	// What device management delivers is meant to be forced, so without a list of locks a store locks all that it sets.
	locksAll := at.file == nil && !slices.ContainsFunc(d.members, func(m member) bool { return m.is(LockedName) })
	for i, m := range d.members {
		if at.file != nil {
			at.line = d.line(m.start)
		}
		switch {
		case m.is(versionName), m.is(schemaName):
		case m.is(LockedName):
			l.lock(at, &d, m)
		default:
			m.name = d.key(m.name)
			if slices.ContainsFunc(d.members[:i], func(earlier member) bool { return m.is(d.key(earlier.name)) }) {
				l.report(at, fmt.Errorf("%.60q is there twice", m.name))
			}
			if entry := l.set(at, m); entry != nil && locksAll {
				entry.lock(at.Source)
			}
		}
	}
	// Any slip of the organisation's, even a name that matches nothing, may have been meant as a lock.
	if err != nil || len(l.Problems) > problems && Organisation.Has(at.Layer) {
		for i := range l.Entries {
			if entry := &l.Entries[i]; at.holds(entry.Setting) {
				entry.doubt(at.Source)
			}
		}
	}
}

// salvage takes from a document that does not parse each value that can still be made out, if it tightens its setting.
// So a lost comma does not cost the protection that was stricter than the default.
func (l loader) salvage(at place, text []byte) {
	parts := strings.FieldsFunc(string(text), func(r rune) bool { return r <= ' ' || strings.ContainsRune(`"':=,{}[]`, r) })
	for i := 1; i < len(parts); i++ {
		for j := range l.Entries {
			entry := &l.Entries[j]
			if !strings.EqualFold(lastPart(parts[i-1]), lastPart(entry.Key)) || !at.holds(entry.Setting) {
				continue
			}
			if value, err := entry.parse(parts[i]); err == nil {
				entry.tighten(at.Source, value, "this is what could be made out, as that source has a problem")
			}
		}
	}
}

// find returns the entry for a key that a source names, or reports why the source cannot have it.
func (l loader) find(at place, key string) *Entry {
	entry, err := l.Find(key)
	switch {
	case err != nil:
		if i := l.table.nearest(key); i >= 0 {
			l.Entries[i].doubt(at.Source)
		}
	case !at.holds(entry.Setting):
		err = fmt.Errorf("%s belongs in %s", entry.Key, entry.File.Name())
		entry.doubt(at.Source)
	default:
		err = entry.mayBeSetBy(at.Layer)
	}
	if err != nil {
		l.report(at, err)
		return nil
	}
	return entry
}

// set offers a member's value, and returns the entry that it names.
func (l loader) set(at place, m member) *Entry {
	entry := l.find(at, m.name)
	if entry == nil {
		return nil
	}
	if m.kind == 'n' && entry.File == MonitorFile && entry.Type == String {
		return entry // In monitor.json a text that is null is not set.
	}
	value, err := entry.parseFor(at.Layer, m.text)
	if entry.Type == String && strings.ContainsRune("[{n", rune(m.kind)) || entry.Type == List && strings.ContainsRune("ntf0", rune(m.kind)) {
		err = entry.refuse(m.text, "a "+string(entry.Type), nil)
	}
	if err != nil {
		l.report(at, err)
		entry.doubt(at.Source)
	} else {
		entry.offer(at.Source, value, l.hook)
	}
	return entry
}

func (l loader) lock(at place, d *document, m member) {
	names, err := parseList(m.text)
	switch {
	case !Organisation.Has(at.Layer):
		l.report(at, errors.New("only the organisation may lock a setting"))
	case err != nil || len(names) > maxMembers:
		l.report(at, fmt.Errorf("%q must be a list of keys", LockedName))
	default:
		for _, name := range names {
			if entry := l.find(at, d.key(name)); entry != nil {
				entry.lock(at.Source)
			}
		}
	}
}

// restrain keeps the layers above one from loosening the settings that relax built-in rules, if it forbids that to users.
// That binds the workspace too, since a user can change its files.
func (l loader) restrain(layer Layer) {
	if leave, err := l.Find(UserMayRelax); err != nil || leave.Value.Bool() {
		return
	}
	for i := range l.Entries {
		if l.Entries[i].Relaxes {
			l.Entries[i].limit(layer, "while "+UserMayRelax+" is false")
		}
	}
}
