package approval

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"
	"time"
)

// Broker brings requests and a person's answers together. It is safe for concurrent use.
type Broker struct {
	folder       Folder
	rules        func(project string) Rules
	authenticate func(ctx context.Context, reason string, pid int) error
	// salt makes the codes of this run.
	salt string

	mu       sync.Mutex
	live     []*ticket
	present  func() bool
	watchers map[chan struct{}]bool
}

// ticket is a request that agents are waiting on.
type ticket struct {
	Request
	askers int
	// answer is set before settled is closed.
	answer  Answer
	settled chan struct{}
}

// NewBroker returns a broker for one state folder. rules gives the settings of a project, or with "" the user's own.
// authenticate has the system check the person who is at the process pid, or at this one for 0.
func NewBroker(folder Folder, rules func(project string) Rules, authenticate func(ctx context.Context, reason string, pid int) error) *Broker {
	return &Broker{folder: folder, rules: rules, authenticate: authenticate, salt: rand.Text(), watchers: map[chan struct{}]bool{}}
}

// Folder returns the folder that holds the grants.
func (b *Broker) Folder() Folder { return b.folder }

// Attend says how to tell whether a person would see a request now. Until it is called, or given nil, nobody would.
func (b *Broker) Attend(present func() bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.present = present
}

// Attended reports whether a person would see a request now.
func (b *Broker) Attended() bool {
	b.mu.Lock()
	present := b.present
	b.mu.Unlock()
	return present != nil && present()
}

// Ask shows a request, and waits for its answer or its deadline. Once ctx is done the asker is taken to have gone.
func (b *Broker) Ask(ctx context.Context, r Request) Answer {
	if !b.Attended() {
		return Answer{Choice: Unattended}
	}
	t := b.join(r)
	timer := time.NewTimer(time.Until(t.Deadline))
	defer timer.Stop()
	select {
	case <-t.settled:
	case <-timer.C:
		b.expire(t)
	case <-ctx.Done():
		b.withdraw(t)
		return Answer{Choice: Unattended}
	}
	return t.answer
}

// join returns the request's ticket, which identical requests share.
func (b *Broker) join(r Request) *ticket {
	b.mu.Lock()
	defer b.mu.Unlock()
	i := slices.IndexFunc(b.live, func(t *ticket) bool { return t.ID == r.ID && t.Call == r.Call })
	if i < 0 {
		i, b.live = len(b.live), append(b.live, &ticket{Request: r, settled: make(chan struct{})})
		b.notify()
	}
	b.live[i].askers++
	return b.live[i]
}

func (b *Broker) expire(t *ticket) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.settle(t, Answer{Choice: Unanswered}) {
		_ = b.folder.Leave(t.Request) // So that it never leaves the list. The asker leaves it too, and reports a failure.
	}
}

func (b *Broker) withdraw(t *ticket) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if t.askers--; t.askers == 0 && b.settle(t, Answer{Choice: Unattended}) {
		b.recordAnswer(t.Request, "withdrawn", "") // A hook that was killed has recorded nothing.
	}
}

// settle gives a ticket its answer, unless it has one. The lock is held.
func (b *Broker) settle(t *ticket, answer Answer) bool {
	i := slices.Index(b.live, t)
	if i < 0 {
		return false
	}
	b.live, t.answer = slices.Delete(b.live, i, i+1), answer
	close(t.settled)
	b.notify()
	return true
}

// Pending returns the requests that have no answer: those that an agent waits on, then those that were left, each the
// oldest first.
func (b *Broker) Pending() []Pending {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.pending()
}

func (b *Broker) pending() []Pending {
	var all []Pending
	for _, t := range b.live {
		all = append(all, Pending{Request: t.Request, Live: true})
	}
	for _, r := range b.folder.Waiting() {
		if !slices.ContainsFunc(b.live, func(t *ticket) bool { return t.ID == r.ID }) {
			all = append(all, Pending{Request: r})
		}
	}
	for i, p := range all {
		if p.ForGood {
			all[i].Code = b.code(p.Request)
		}
	}
	return all
}

// code is random to whoever lacks the salt, and the same each time that a request is shown.
func (b *Broker) code(r Request) string {
	const (
		length = 4
		// No two of these look alike.
		letters = "acdefhkmnprtwx34"
	)
	code := []byte(Fingerprint(b.salt, r.ID, r.Call)[:length])
	for i, digit := range code {
		code[i] = letters[slices.Index([]byte(hexDigits), digit)]
	}
	return string(code)
}

// Watch returns a channel that is sent to when a request, a grant or the pause has changed through this broker.
// Changes that come before the last was received are not sent again.
func (b *Broker) Watch() (changes <-chan struct{}, stop func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	watcher := make(chan struct{}, 1)
	b.watchers[watcher] = true
	return watcher, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.watchers, watcher)
	}
}

// notify is called with the lock held.
func (b *Broker) notify() {
	for watcher := range b.watchers {
		select {
		case watcher <- struct{}{}:
		default:
		}
	}
}
