package guard

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/agents"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/session"
	"github.com/beamguard/beam/platform/files"
)

// Observe records an event that needs no answer: the start or end of a session, or the tokens that it has used.
func (g *Gate) Observe(event action.Event) error {
	if event.Stage == action.Ignored || event.Action.Session == "" {
		return nil
	}
	v := g.visit(event.Action)
	defer v.close()
	if event.Stage == action.SessionStart {
		g.ledger.Tidy()
		_ = v.leave(false) // The next session tries again.
		g.ledger.TidyRescued(v.Undo)
		e := v.entry(journal.Start)
		e.Model = v.recordable(event.Model, maxName)
		// What a transcript holds already was spent in the session that this one resumes or copies.
		if info, err := os.Stat(event.Transcript); err == nil && v.opening != nil {
			return v.keep(session.ReadUpTo(event.Transcript, info.Size()), e)
		}
		return v.keep(nil, e)
	}
	time.Sleep(event.TranscriptLag)
	records, entries := v.countTokens(event)
	if event.Stage == action.SessionEnd {
		return errors.Join(v.leave(true), v.keep(records, append(entries, v.entry(journal.End))...))
	}
	return v.keep(records, entries...)
}

// countTokens sums, for each model, the replies that have not been counted before.
func (v *visit) countTokens(event action.Event) (records []byte, entries []journal.Entry) {
	memory, replies := v.scene.Memory, []action.Usage{event.Usage}
	if path := cmp.Or(event.Transcript, memory.LastTranscript()); path != "" {
		lines, to := readLines(path, memory.Offset(path))
		for line := range bytes.Lines(lines) {
			if usage, ok := agents.UsageIn(v.action.Agent, line); ok {
				replies = append(replies, usage)
			}
		}
		records = session.ReadUpTo(path, to)
	}
	seen := map[string]bool{}
	// Of the lines that tell of one reply, the last has the full count.
	for _, reply := range slices.Backward(replies) {
		reply.Reply, reply.Model = harmlessID(reply.Reply), v.recordable(reply.Model, maxName)
		if reply.Input+reply.Output == 0 || seen[reply.Reply] || memory.Counted(reply.Reply) {
			continue
		}
		if reply.Reply != "" {
			seen[reply.Reply], records = true, append(records, session.Count(reply.Reply)...)
		}
		i := slices.IndexFunc(entries, func(e journal.Entry) bool { return e.Model == reply.Model })
		if i < 0 {
			i, entries = len(entries), append(entries, v.entry(journal.Usage))
		}
		e := &entries[i]
		e.Model, e.Hook = reply.Model, "" // No reply is counted twice, so this is no echo of another hook's entry.
		e.Tokens.Input += reply.Input
		e.Tokens.Output += reply.Output
		e.Tokens.CacheRead += reply.CacheRead
		e.Tokens.CacheWrite += reply.CacheWrite
	}
	return records, entries
}

// maxTranscript is how much of a transcript is read at one event. The next goes on from there.
const maxTranscript = 64 << 20

// readLines returns the whole lines of a file from an offset on, and the offset after them.
func readLines(path string, from int64) ([]byte, int64) {
	file, info, err := files.Open(path)
	if err != nil {
		return nil, from // Some agents write no transcript until there is something to put in it.
	}
	defer file.Close()
	if from > info.Size() {
		from = 0 // It was rewritten.
	}
	data := make([]byte, min(info.Size()-from, maxTranscript))
	n, _ := file.ReadAt(data, from)
	if whole := bytes.LastIndexByte(data[:n], '\n') + 1; whole > 0 || n < maxTranscript {
		n = whole
	}
	return data[:n], from + int64(n)
}
