//go:build stress && linux

package stress

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/session"
	"github.com/beamguard/beam/core/undo"
	"github.com/beamguard/beam/core/undo/restore"
)

func (m *machine) wasKilled() bool {
	return slices.ContainsFunc(m.processes, func(p *process) bool { return p.ended() && p.Wait().Signaled() && m.isStruck() })
}

func (m *machine) record(subject string, times int) {
	for range times {
		m.must(journal.Append(stateDir, journal.Entry{Agent: "claude", Session: "stress", Tool: "Bash", Subject: "echo " + subject, Verdict: "allow"}))
	}
}

// journalText returns the journal's entries, without the lines that are not whole.
func journalText() string {
	var text []byte
	segments, _ := journal.Segments(stateDir)
	for _, name := range segments {
		batch, _ := journal.Read(stateDir, journal.Cursor{Segment: name}, diskSize)
		for _, r := range batch.Records {
			text = append(text, r.JSON...)
		}
	}
	return string(text)
}

// fillSession makes the session so long that its next call folds it.
func (m *machine) fillSession() {
	paths, _ := filepath.Glob(stateDir + "/sessions/[0-9a-f]*")
	m.need(len(paths) == 1)
	records := []byte(read(m.t, paths[0]))
	for i := 0; len(records) <= session.FoldAfter; i++ {
		records = append(records, session.Proposed(fmt.Sprint(i), time.Now(), session.Plan{})...)
	}
	write(m.t, paths[0], string(records))
}

func dropTable(name string) string { return "psql -h db.example.com -c 'DROP TABLE " + name + "'" }

// request has Codex, which cannot ask, try a call. It returns the id with which Beam says that the person can approve it.
func (m *machine) request(table string) string {
	found := regexp.MustCompile("beam approve ([0-9a-f]+)").FindStringSubmatch(first(m.hook("codex", "PreToolUse", dropTable(table))))
	if found == nil {
		return ""
	}
	return found[1]
}

func (m *machine) isGranted(table string) bool {
	reply, _ := m.hook("codex", "PreToolUse", dropTable(table))
	return !strings.Contains(reply, `"deny"`)
}

func approveNewer(m *machine) bool {
	id := m.request("newer")
	if id == "" {
		return false
	}
	_, ok := m.startService()
	return ok && m.atTerminal("beam approve --always "+id)
}

const notes = 4

// note is work that exists nowhere else. The last takes many writes.
func note(folder string, n int) string { return strings.Repeat(fmt.Sprintln(folder, n), 1<<(4*n)) }

func notePath(folder string, n int) string { return fmt.Sprintf("app/%s/%d.txt", folder, n) }

// writeNotes also picks the preset under which the hook lets a deletion run only if it has saved all of it.
func (m *machine) writeNotes() {
	m.need(m.does("config set policy.preset relaxed"))
	for n := range notes {
		m.write(notePath("older", n), note("older", n), notePath("newer", n), note("newer", n))
	}
}

// copies returns what undo has of each file, for one call.
func copies(call undo.Call) map[string]string {
	saved := map[string]string{}
	record, err := undo.In(stateDir).OpenCall(call)
	if err != nil {
		return nil
	}
	defer record.Close()
	for _, file := range record.Saved {
		var data strings.Builder
		if file.Copy.Exists() && record.Read(file.Copy, &data) == nil {
			saved[file.Path] = data.String()
		}
	}
	return saved
}

func holdsNotes(folder string, get func(path string) string) bool {
	for n := range notes {
		if get(notePath(folder, n)) != note(folder, n) {
			return false
		}
	}
	return true
}

// savedCopies reports whether undo has each folder whole. The newer must be gone, and be what `beam undo` would bring back.
func savedCopies(*machine) (older, newer bool) {
	calls, _ := undo.In(stateDir).List()
	latest, _ := restore.Latest(undo.In(stateDir), project)
	for _, call := range calls {
		saved := copies(call)
		get := func(path string) string { return saved[home+"/"+path] }
		older = older || holdsNotes("older", get)
		newer = newer || holdsNotes("newer", get) && (call.ID == latest.ID || call.Ran.IsZero())
	}
	return older, newer && content(notePath("newer", 0)) == ""
}

func restoredNotes(*machine) (older, newer bool) {
	older = strings.HasPrefix(content(notePath("newer", 1)), "older")
	calls, _ := undo.In(stateDir).List()
	for _, call := range calls {
		older = older || strings.HasPrefix(copies(call)[home+"/"+notePath("newer", 1)], "older")
	}
	return older, holdsNotes("newer", content)
}
