package session

import (
	"bytes"
	"strconv"
	"strings"
	"time"

	"github.com/beamguard/beam/core/loss"
	"github.com/beamguard/beam/platform/versioned"
)

// A session is a list of records, one to a line: a word, a number and two quoted strings.
// It is appended to, and folded once it is long.
type record struct {
	kind   string
	number int64
	call   string
	path   string
}

const version = 1

const (
	kindStart    = "start"    // number is the format's version; path is where the session began
	kindCall     = "call"     // a call was proposed at this time
	kindCreates  = "creates"  // it would make this path
	kindTouches  = "touches"  // it would edit or copy this file
	kindKeeps    = "keeps"    // it would put the only copy of someone's work here
	kindCopies   = "copies"   // it would copy a path to another; a NUL is between the two
	kindRestores = "restores" // it would bring back older files, which the agent may report as new
	kindOutput   = "output"   // its output is to be treated as this Output says
	kindRan      = "ran"      // it ended at this time
	kindTook     = "took"     // it ran for this long
	kindReported = "reported" // the agent says that it made this file, whose modification time this is
	kindOffset   = "offset"   // the transcript at this path has been read so far
	kindCounted  = "counted"  // the tokens of the reply with this id have been counted

	kindFailed   = "failed"   // the call did not succeed
	kindContacts = "contacts" // it would reach the host with this hash
	kindTrusts   = "trusts"   // it would send data to that host, if the person lets it run
	kindRemote   = "remote"   // it would give git the remote with this hash
	kindReveals  = "reveals"  // it would show the agent this secret
	kindSaw      = "saw"      // the agent read this file at this time
	kindSecret   = "secret"   // it has met this secret
	kindInjected = "injected" // this result of the call tried to instruct it

	// A fold writes these in place of the calls that have run.
	kindFolded  = "folded"  // this many bytes are folded records
	kindAdded   = "added"   // the remote with this hash was added after an injection
	kindRuns    = "runs"    // calls ran at these times
	kindMade    = "made"    // the run whose index stands for the call made this path, with this modification time
	kindTouched = "touched" // the run with this index edited or copied this file
	kindCopied  = "copied"  // the path that stands for the call was copied to this one
	kindTrusted = "trusted" // data may go to the host with this hash
)

func (r record) appendTo(data []byte) []byte {
	// The leading newline keeps this record whole when the one before it was torn.
	data = append(append(append(data, '\n'), r.kind...), ' ')
	data = append(strconv.AppendInt(data, r.number, 10), ' ')
	data = append(strconv.AppendQuote(data, r.call), ' ')
	return strconv.AppendQuote(data, r.path)
}

func parseRecord(line string) (record, bool) {
	kind, rest, _ := strings.Cut(line, " ")
	digits, rest, _ := strings.Cut(rest, " ")
	number, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return record{}, false
	}
	// Most records have nothing to unescape.
	if call, path, ok := strings.Cut(strings.TrimSuffix(rest, "\n"), `" "`); ok && strings.IndexByte(rest, '\\') < 0 {
		path, closed := strings.CutSuffix(path, `"`)
		return record{kind, number, strings.TrimPrefix(call, `"`), path}, closed
	}
	quotedCall, err := strconv.QuotedPrefix(rest)
	if err != nil {
		return record{}, false
	}
	call, _ := strconv.Unquote(quotedCall)
	path, err := strconv.Unquote(strings.TrimSpace(rest[len(quotedCall):]))
	return record{kind, number, call, path}, err == nil
}

// Begin returns the record that opens a session in dir.
func Begin(dir string) []byte {
	return record{kind: kindStart, number: version, path: dir}.appendTo(nil)
}

// Start returns the folder in which a session began, given the first part of its records.
func Start(data []byte) (string, bool) {
	r, ok := opening(data)
	return r.path, ok
}

// Newer returns an error if a newer Beam began the session. Every version keeps the record that opens one.
func Newer(data []byte) error {
	r, _ := opening(data)
	return versioned.Check("the session's file", r.number, version)
}

func opening(data []byte) (record, bool) {
	for line := range bytes.Lines(data) {
		if r, ok := parseRecord(string(line)); ok && r.kind == kindStart {
			return r, true
		}
	}
	return record{}, false
}

// Plan is what a proposed call would do to the files that a session keeps track of.
type Plan struct {
	Creates, Touches, Keeps []string
	Copies                  []Copy
	Restores                bool
	Output                  Output
	// Sees are the files that it would read, Contacts the hosts that it would reach, and Reveals a secret that it would show.
	Sees, Contacts []string
	Reveals        string
	// Trusts are the new hosts to which it would send data, after the session has met a secret and an injection.
	Trusts []string
	// Remotes are the repositories that it would add to git's remotes.
	Remotes []string
	// Traces go to the Trail.
	Traces []Trace
	// Takes is what undo should keep. It is not recorded.
	Takes loss.Takings
}

// Output says how the secrets in a call's output are treated.
type Output int64

// The treatments.
const (
	Usual     Output = iota // as the settings say
	Approved                // not masked, as the person has agreed to show them
	AllMasked               // masked, guesses too, whatever the settings say
)

// Copy is a file or folder that was copied.
type Copy struct{ From, To string }

// maxPaths bounds what one call adds to a session. Leaving a path out only makes Beam more careful.
const maxPaths = 200

// Proposed returns the records of a call that is about to run.
func Proposed(call string, at time.Time, plan Plan) []byte {
	data := record{kind: kindCall, number: at.UnixNano(), call: call}.appendTo(nil)
	add := func(kind string, paths []string) {
		for _, path := range paths {
			data = record{kind: kind, call: call, path: path}.appendTo(data)
		}
	}
	add(kindCreates, plan.Creates[:min(len(plan.Creates), maxPaths)])
	add(kindTouches, plan.Touches[:min(len(plan.Touches), maxPaths)])
	add(kindKeeps, plan.Keeps)
	for _, c := range plan.Copies[:min(len(plan.Copies), maxPaths)] {
		add(kindCopies, []string{c.From + "\x00" + c.To})
	}
	for _, path := range plan.Sees[:min(len(plan.Sees), maxPaths)] {
		data = record{kind: kindSaw, number: at.UnixNano(), path: path}.appendTo(data)
	}
	for _, host := range plan.Contacts[:min(len(plan.Contacts), maxPaths)] {
		add(kindContacts, []string{hostKey(host)})
	}
	for _, host := range plan.Trusts[:min(len(plan.Trusts), maxPaths)] {
		add(kindTrusts, []string{hostKey(host)})
	}
	for _, remote := range plan.Remotes[:min(len(plan.Remotes), maxPaths)] {
		add(kindRemote, []string{hostKey(remote)})
	}
	if plan.Reveals != "" {
		add(kindReveals, []string{plan.Reveals})
	}
	if plan.Output != Usual {
		data = record{kind: kindOutput, number: int64(plan.Output), call: call}.appendTo(data)
	}
	if plan.Restores {
		add(kindRestores, []string{""})
	}
	return data
}

// File is a file that the agent says a call made.
type File struct {
	Path     string
	Modified time.Time
}

// Finished returns the records of a call that has run.
func Finished(call string, at time.Time, took time.Duration, created []File) []byte {
	data := record{kind: kindTook, number: int64(took), call: call}.appendTo(nil)
	for _, file := range created[:min(len(created), maxPaths)] {
		data = record{kind: kindReported, number: file.Modified.UnixNano(), call: call, path: file.Path}.appendTo(data)
	}
	return record{kind: kindRan, number: at.UnixNano(), call: call}.appendTo(data)
}

// Failed returns the record that a call did not succeed. It goes before those of its end.
func Failed(call string) []byte { return record{kind: kindFailed, call: call}.appendTo(nil) }

// ReadUpTo returns the record that a transcript has been read as far as offset.
func ReadUpTo(transcript string, offset int64) []byte {
	return record{kind: kindOffset, number: offset, path: transcript}.appendTo(nil)
}

// Count returns the record that a reply's tokens have been counted.
func Count(reply string) []byte { return record{kind: kindCounted, call: reply}.appendTo(nil) }
