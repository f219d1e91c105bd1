package approval

import (
	"errors"
	"slices"
	"time"
)

const (
	// Patience is how long a request waits for the person, and how long their answer then waits for the call.
	Patience = 24 * time.Hour
	// maxWaiting bounds what an agent in a loop can pile up.
	maxWaiting = 200
)

// Leave keeps a request that was refused for want of an answer, so that the person can give one later.
func (f Folder) Leave(r Request) error {
	if ids := f.ids(requests); len(ids) >= maxWaiting && !slices.Contains(ids, r.ID) && len(f.Waiting()) >= maxWaiting {
		return errors.New("too many requests are waiting; see `beam approvals`")
	}
	r.Deadline = r.Asked.Add(Patience)
	return put(f, requests, r.ID, r, r.Deadline)
}

// Waiting returns the requests that were left, the oldest first.
func (f Folder) Waiting() []Request {
	waiting := list[Request](f, requests)
	slices.SortFunc(waiting, func(a, b Request) int { return a.Asked.Compare(b.Asked) })
	return waiting
}

func awayID(agent, session string) string { return NewID("away", agent, session) }

// MarkAway notes that a request of the session went unanswered, so that its next ones do not wait.
func (f Folder) MarkAway(agent, session string) error {
	if session == "" {
		return nil
	}
	return put(f, marks, awayID(agent, session), true, time.Now().Add(Patience))
}

// Away reports whether the person has given no sign since MarkAway.
func (f Folder) Away(agent, session string) bool {
	_, away := get[bool](f, marks, awayID(agent, session))
	return away
}

// MarkBack notes a sign that the person is with the session again.
func (f Folder) MarkBack(agent, session string) { f.remove(marks, awayID(agent, session)) }

// MaxPause is the longest pause.
const MaxPause = 12 * time.Hour

func pauseID() string { return NewID("pause") }

// PausedUntil returns the end of the pause, if there is one.
func (f Folder) PausedUntil() (time.Time, bool) { return get[time.Time](f, marks, pauseID()) }

// echoLife is how soon after the first of a call's hooks the others fire.
const echoLife = 20 * time.Second

// ExpectEcho notes that a call was allowed through one hook, where the agent may fire others for it.
func (f Folder) ExpectEcho(call, hook string) error {
	return put(f, marks, NewID("echo", call), []string{hook}, time.Now().Add(echoLife))
}

// IsEcho reports whether the call was just allowed through another hook. Each hook passes once, so a call that is
// really made again is asked again.
func (f Folder) IsEcho(call, hook string) bool {
	id := NewID("echo", call)
	hooks, ok := get[[]string](f, marks, id)
	if !ok || slices.Contains(hooks, hook) {
		f.remove(marks, id)
		return false
	}
	return put(f, marks, id, append(hooks, hook), time.Now().Add(echoLife)) == nil
}
