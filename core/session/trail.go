package session

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/platform/versioned"
)

// Trail holds the traces of files. One user's sessions share it, since a copy of a secret is one whoever reads it, and a
// subagent, a forked session or a proxy may have an id of its own. A nil Trail is empty.
type Trail struct {
	load    func() []byte
	session string
	now     int64

	lines []traceLine
	read  bool
}

type traceLine struct{ path, text string }

const (
	trailVersion = 1
	trailHeader  = "trail 1\n"
	// sharedFor is how long one session's traces count for the others.
	sharedFor = int64(12 * time.Hour)
	// Life is how long after its last call a session can be resumed with its memory.
	Life = 30 * 24 * time.Hour
	// Each kind has its own room, so that many downloads cannot push out a secret's copy.
	mostOfAKind = 128
	mostEditors = 32
)

// NewTrail returns the trail whose text load gives, as one session sees it.
func NewTrail(load func() []byte, session string, now time.Time) *Trail {
	return &Trail{load: load, session: session, now: now.UnixNano()}
}

// traces returns those that count for the session and whose paths pass the test, the newest first.
func (t *Trail) traces(wanted func(path string) bool) (found []Trace) {
	for _, line := range slices.Backward(t.open()) {
		if !wanted(line.path) {
			continue
		}
		if trace, ok := parseTrace(line.text); ok && (trace.Session == t.session || trace.Kind == Editor || t.now-trace.at < sharedFor) {
			found = append(found, trace)
		}
	}
	return found
}

func (t *Trail) open() []traceLine {
	if t == nil {
		return nil
	}
	if !t.read {
		t.read, t.lines = true, linesOf(t.load())
	}
	return t.lines
}

// NewerTrail returns an error if a newer Beam wrote the trail that was read from path. This one finds no traces in it.
func NewerTrail(path string, data []byte) error {
	var found int
	_, _ = fmt.Fscanf(bytes.NewReader(data), "trail %d\n", &found) // With no number it is damaged, and is replaced.
	return versioned.Check(path, found, trailVersion)
}

func linesOf(data []byte) []traceLine {
	text, ok := strings.CutPrefix(string(data), trailHeader)
	if !ok {
		return nil
	}
	lines := make([]traceLine, 0, strings.Count(text, "\n"))
	for line := range strings.Lines(text) {
		quoted, _, _ := strings.Cut(line, "\t")
		path := strings.Trim(quoted, `"`)
		if strings.Contains(quoted, `\`) {
			path, _ = strconv.Unquote(quoted)
		}
		lines = append(lines, traceLine{path, line})
	}
	return lines
}

// Of returns the trace of one kind that holds for a real path.
func (t *Trail) Of(path string, kind Kind) (Trace, bool) {
	for _, trace := range t.traces(func(at string) bool { return places.Within(path, at) }) {
		// What a folder gained cannot be put down to a call that may never have run.
		if trace.Kind != kind || trace.Path != path && !trace.Unpacked || trace.Unpacked && trace.call != "" {
			continue
		}
		// A call that runs beside this one may write the file at any moment.
		racing := trace.call != "" && !trace.Asked && trace.Session == t.session && t.now-trace.at < inFlight && timeStamp(path) == 0
		if racing || trace.holds(path) {
			return trace, true
		}
	}
	return Trace{}, false
}

// Below lists the paths at or below a folder that may have a trace of a secret or a download.
func (t *Trail) Below(dir string) (paths []string) {
	for _, line := range t.open() {
		if places.Within(line.path, dir) {
			paths = append(paths, line.path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// UnpackedSecrets lists the names that secret files have in what was unpacked in, or around, a folder.
func (t *Trail) UnpackedSecrets(dir string) (names []string) {
	for _, line := range t.open() {
		if !strings.Contains(line.text, "\ttrue\t") || !places.Within(line.path, dir) && !places.Within(dir, line.path) {
			continue
		}
		if trace, ok := parseTrace(line.text); ok && trace.Kind == SecretCopy {
			names = append(names, trace.Names...)
		}
	}
	return names
}

// Editors returns the traces of the sessions that have changed files in a project which holds the path.
func (t *Trail) Editors(path string) (others []Trace, own bool) {
	for _, trace := range t.traces(func(at string) bool { return places.Within(path, at) }) {
		if trace.Kind == Editor && trace.Session != t.session {
			others = append(others, trace)
		}
		own = own || trace.Kind == Editor && trace.Session == t.session
	}
	return others, own
}

// Awaits reports whether any trace waits for the end of a call.
func (t *Trail) Awaits(call string) bool {
	ids := "\t" + strconv.Quote(t.session) + "\t" + strconv.Quote(call) + "\t"
	return slices.ContainsFunc(t.open(), func(line traceLine) bool { return strings.Contains(line.text, ids) })
}

// Change rewrites a trail. The caller keeps others from doing so at the same time.
type Change func(data []byte) []byte

// change applies an edit, and drops what is stale or past the bounds, the oldest first.
func (t *Trail) change(edit func(all []Trace) []Trace) Change {
	return func(data []byte) []byte {
		var all []Trace
		for _, line := range linesOf(data) {
			trace, ok := parseTrace(line.text)
			switch {
			case !ok || t.now-trace.at > int64(Life):
			case trace.call == "" || t.now-trace.at < int64(24*time.Hour):
				all = append(all, trace)
			}
		}
		all = edit(all)
		type room struct {
			kind    Kind
			pending bool
		}
		used, kept := map[room]int{}, make([]Trace, 0, len(all))
		for _, trace := range slices.Backward(all) {
			r, most := room{trace.Kind, trace.call != ""}, mostOfAKind
			if trace.Kind == Editor {
				most = mostEditors
			} else if !r.pending && timeStamp(trace.Path) == 0 {
				continue
			}
			if used[r]++; used[r] <= most {
				kept = append(kept, trace)
			}
		}
		data = []byte(trailHeader)
		for _, trace := range slices.Backward(kept) {
			data = trace.appendTo(data)
		}
		return data
	}
}

// Propose adds the traces that a call would leave. Each counts once the disk shows that its file was written.
func (t *Trail) Propose(call string, traces []Trace) Change {
	return t.change(func(all []Trace) []Trace {
		all = slices.DeleteFunc(all, func(old Trace) bool { return old.Session == t.session && old.call == call })
		for _, trace := range traces {
			if trace.Session, trace.at = t.session, t.now; trace.Kind != Editor {
				trace.call, trace.stamp = call, timeStamp(trace.Path)
			}
			all = append(all, trace)
		}
		return all
	})
}

// Settle keeps, of the traces of a call that has ended, those that happened. copied is told the source of each secret's copy.
func (t *Trail) Settle(call string, failed bool, copied func(source string)) Change {
	return t.change(func(all []Trace) []Trace {
		var own, rest, done []Trace
		for _, trace := range all {
			if trace.Session == t.session && trace.call == call {
				own = append(own, trace)
			} else {
				rest = append(rest, trace)
			}
		}
		for _, trace := range own {
			switch happened := trace.settled(t.now); {
			case trace.Kind == Accepted:
				rest = slices.DeleteFunc(rest, func(old Trace) bool { return old.Kind == Download && old.Path == trace.Path })
			case trace.Kind == Cleared && len(happened) > 0:
				rest = supersede(rest, trace.Path)
			case len(happened) > 0:
				done = append(done, happened...)
			case !failed && trace.Kind != Cleared && !trace.Unpacked:
				rest = append(rest, trace) // A job in the background may yet write it.
			}
		}
		for _, trace := range done {
			if !trace.Unpacked {
				rest = supersede(rest, trace.Path)
			}
			if trace.Kind == SecretCopy {
				copied(trace.Source)
			}
		}
		return append(rest, done...)
	})
}

// supersede drops what was known of a file that has just been written. Another call's trace now needs a further write.
func supersede(all []Trace, path string) []Trace {
	for i, trace := range all {
		if trace.Path == path && trace.call != "" {
			all[i].stamp = timeStamp(path)
		}
	}
	return slices.DeleteFunc(all, func(old Trace) bool { return old.Path == path && old.call == "" && old.Kind != Editor })
}

// DropEditors forgets that sessions which are over have changed files.
func (t *Trail) DropEditors(over func(session string) bool) Change {
	return t.change(func(all []Trace) []Trace {
		return slices.DeleteFunc(all, func(old Trace) bool { return old.Kind == Editor && over(old.Session) })
	})
}
