package device

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/activity"
	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/mdm"
)

// queue is how far the journal has been sent. The journal is the queue itself, so it is bounded as that is and costs the
// hook nothing. A place moves only once the workspace has acknowledged, and the workspace drops what it gets twice.
type queue struct {
	Places map[string]place `json:"places"`
	// Placed is false if the places were lost, so that only its time shows an entry to be from before the machine joined.
	Placed bool `json:"placed"`
	// Lost counts the bytes that the journal was seen to drop before they were sent, the last of them at LostAt.
	Lost   int64     `json:"lost,omitzero"`
	LostAt time.Time `json:"lost_at,omitzero"`
	// Called has the MCP servers that calls have named, the least recent first.
	Called []fleet.Server `json:"called,omitempty"`
}

// place is a journal.Cursor, with the size that its segment was last seen to have.
type place struct {
	Head   string `json:"head"`
	Offset int64  `json:"offset"`
	Size   int64  `json:"size"`
}

// emptyQueue is at the journal's end.
func emptyQueue(stateDir string) (q queue, err error) {
	q.Placed = true
	if err := q.survey(stateDir); err != nil {
		return q, err
	}
	for name, p := range q.Places {
		batch, err := journal.Read(stateDir, journal.Cursor{Segment: name}, 0)
		if err != nil {
			return q, err
		}
		q.Places[name] = place{Head: batch.Next.Head, Offset: p.Size, Size: p.Size}
	}
	return q, nil
}

func (f folder) storedQueue() (q queue) {
	if f.read(queueFile, &q) != nil {
		return queue{} // All is looked at again, which doubles nothing.
	}
	return q
}

func (f folder) queue() (queue, error) {
	q := f.storedQueue()
	err := q.survey(string(f))
	return q, err
}

// survey brings the sizes up to date, and counts what has gone unsent.
func (q *queue) survey(stateDir string) error {
	segments, err := journal.Segments(stateDir)
	if err != nil {
		return err
	}
	places := map[string]place{}
	for _, name := range segments {
		p := q.Places[name]
		if info, err := os.Stat(filepath.Join(journal.Dir(stateDir), name)); err == nil {
			p.Size = info.Size()
		}
		places[name] = p
	}
	for name, p := range q.Places {
		if _, there := places[name]; !there && p.Size > p.Offset {
			q.Lost, q.LostAt = q.Lost+p.Size-p.Offset, time.Now()
		}
	}
	q.Places = places
	return nil
}

func (q *queue) waiting() (bytes int64) {
	for _, p := range q.Places {
		bytes += max(p.Size-p.Offset, 0)
	}
	return bytes
}

// batchBytes of the journal are a few hundred entries.
const batchBytes = 256 << 10

var errNoPolicy = errors.New("nothing is sent until the organisation's settings, which say what may be, can be read")

// Upload sends the events that wait, and returns how many it sent.
func (l *Link) Upload(ctx context.Context) (sent int, err error) {
	err = l.withQueue(ctx, func(q *queue) error {
		s := settings.ForUser(l.stateDir)
		// The safe values that stand in for unreadable settings would have events passed over for good.
		if l.folder.cached(l.Member).Serial == 0 || slices.ContainsFunc(s.Problems, func(p mdm.Problem) bool { return mdm.Organisation.Has(p.Layer) }) {
			return errNoPolicy
		}
		u := upload{Link: l, queue: q, sharing: sharingOf(s)}
		defer func() { sent = u.sent }()
		for _, name := range slices.Sorted(maps.Keys(q.Places)) {
			if err := u.segment(ctx, name); err != nil {
				return err
			}
		}
		return nil
	})
	l.note(ctx, func(c *Contact) { c.Unsent = message(err) })
	return sent, err
}

// withQueue notes the journal's sizes, then calls work if anything waits. One process at a time does so.
func (l *Link) withQueue(ctx context.Context, work func(*queue) error) error {
	lock, err := l.folder.lock(ctx, "queue.lock")
	if err != nil {
		return err
	}
	defer lock.Close()
	q := l.folder.storedQueue()
	before := q.Places
	if err := q.survey(l.stateDir); err != nil {
		return err
	}
	if !maps.Equal(before, q.Places) {
		if err := l.keep(ctx, &q); err != nil {
			return err
		}
	}
	for _, p := range q.Places {
		if p.Size != p.Offset {
			return work(&q)
		}
	}
	return nil
}

func (l *Link) keep(ctx context.Context, q *queue) error {
	return l.change(ctx, func() error { return l.folder.write(queueFile, q) })
}

type upload struct {
	*Link
	queue   *queue
	sharing Sharing
	sent    int
}

func (u *upload) segment(ctx context.Context, name string) error {
	for p := u.queue.Places[name]; ; {
		from := journal.Cursor{Segment: name, Head: p.Head, Offset: p.Offset}
		batch, err := journal.Read(u.stateDir, from, batchBytes)
		if err != nil || batch.Next == from {
			return err
		}
		var events []jsontext.Value
		for _, r := range batch.Records {
			if !u.queue.Placed && r.Time.Before(u.Since) {
				continue
			}
			if u.queue.noteCall(r.Entry); u.sharing.sends(r.Entry) {
				if event, err := json.Marshal(u.sharing.event(r.Entry), jsontext.AllowInvalidUTF8(true)); err == nil {
					events = append(events, event)
				}
			}
		}
		for part := range slices.Chunk(events, activity.MaxEvents) {
			if err := u.send(ctx, part); err != nil {
				return err
			}
		}
		p = place{Head: batch.Next.Head, Offset: batch.Next.Offset, Size: max(p.Size, batch.Next.Offset)}
		u.queue.Places[name] = p
		if err := u.keep(ctx, u.queue); err != nil {
			return err
		}
	}
}

// send halves a batch that a proxy finds too large. One event that is still too large is given up, or it would hold up
// all that follow.
func (u *upload) send(ctx context.Context, events []jsontext.Value) error {
	var receipt activity.Receipt
	err := u.post(ctx, activity.Path, activity.Batch{Sent: time.Now(), Events: events}, &receipt)
	if refusal, ok := errors.AsType[*fleet.Refusal](err); ok && refusal.Status == http.StatusRequestEntityTooLarge {
		if len(events) == 1 {
			u.queue.Lost, u.queue.LostAt = u.queue.Lost+int64(len(events[0])), time.Now()
			return nil
		}
		if err := u.send(ctx, events[:len(events)/2]); err != nil {
			return err
		}
		return u.send(ctx, events[len(events)/2:])
	}
	if err == nil && receipt.Stored+receipt.Duplicates+receipt.Rejected != len(events) {
		return errors.New("the answer does not account for the events that were sent")
	} else if err == nil {
		u.sent += len(events)
	}
	return err
}

func (q *queue) noteCall(e journal.Entry) {
	// Some of Cursor's events leave the server out, and are recorded as for "unnamed".
	if e.Server == "" || e.Server == "unnamed" || e.Method == "" || e.Verdict == "" || e.Session == guard.SampleSession {
		return
	}
	server := fleet.Server{Name: e.Server, Agent: e.Agent}
	if i := slices.IndexFunc(q.Called, func(s fleet.Server) bool { return s.Name == e.Server && s.Agent == e.Agent }); i >= 0 {
		server = q.Called[i]
		q.Called = slices.Delete(q.Called, i, i+1)
	}
	if server.LastUsed = e.Time; len(server.Tools) < fleet.MaxTools && !slices.Contains(server.Tools, e.Method) {
		server.Tools = append(server.Tools, e.Method)
	}
	q.Called = append(q.Called[max(len(q.Called)-fleet.MaxServers+1, 0):], server)
}
