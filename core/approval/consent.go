package approval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/plain"
)

// The reasons for which an answer is not taken.
var (
	ErrGone      = errors.New("that request is no longer waiting")
	ErrCode      = errors.New("that is not the code")
	ErrNoLasting = errors.New("lasting grants are not allowed here")
	ErrNoPause   = errors.New("the settings do not allow pausing")
)

const (
	maxNote = 2 << 10
	// maxRecorded is how much of a call's text a grant and the journal keep.
	maxRecorded = 4 << 10
)

// Answer gives a person's reply to a request. pid is the process at which they gave it, or 0 for this one.
func (b *Broker) Answer(ctx context.Context, id string, reply Reply, pid int) error {
	shown, ok := find(b.Pending(), id)
	if !ok {
		return ErrGone
	}
	answer := Answer{Choice: reply.Choice}
	if answer.Choice == Deny {
		answer.Note = plain.Shorten(b.rules(shown.Project).Detector.Redact(strings.TrimSpace(reply.Note)), maxNote)
	} else if err := b.mayAllow(ctx, shown, reply, pid); err != nil {
		return err
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	// Authentication takes time, in which the request may have run out or been answered.
	now, ok := find(b.pending(), id)
	if !ok || now.Call != shown.Call {
		return ErrGone
	}
	if answer.Choice.lasts() || !now.Live && (answer.Choice == Once || answer.Note != "") {
		g := grantFor(now.Request, answer, plain.Shorten(now.Subject, maxRecorded))
		if err := put(b.folder, grants, g.ID, g, g.Expires); err != nil {
			return fmt.Errorf("keep the answer: %w", err)
		}
	}
	if now.Live {
		b.settle(b.live[slices.IndexFunc(b.live, func(t *ticket) bool { return t.ID == id })], answer)
	}
	b.folder.remove(requests, id)
	b.folder.MarkBack(now.Agent, now.Session)
	b.recordAnswer(now.Request, string(answer.Choice), answer.Note)
	if answer.Choice.lasts() {
		b.releaseCovered()
	}
	b.notify()
	return nil
}

func find(all []Pending, id string) (Pending, bool) {
	if i := slices.IndexFunc(all, func(p Pending) bool { return p.ID == id }); i >= 0 {
		return all[i], true
	}
	return Pending{}, false
}

func (b *Broker) mayAllow(ctx context.Context, p Pending, reply Reply, pid int) error {
	rules := b.rules(p.Project)
	switch {
	case !reply.Choice.Allows():
		return fmt.Errorf("%q is not an answer", reply.Choice)
	case reply.Choice.lasts() && (p.Covers == "" || !rules.Lasting):
		return ErrNoLasting
	case p.ForGood && !strings.EqualFold(strings.TrimSpace(reply.Code), p.Code):
		return ErrCode
	case reply.Choice.lasts():
		return b.checkPerson(ctx, rules, "give an agent a lasting grant", pid)
	case p.ForGood:
		return b.checkPerson(ctx, rules, "let an agent destroy what undo cannot bring back", pid)
	}
	return nil
}

func (b *Broker) checkPerson(ctx context.Context, rules Rules, purpose string, pid int) error {
	if !rules.Authenticate {
		return nil
	}
	return b.authenticate(ctx, purpose, pid)
}

// releaseCovered takes off the list the requests that a new grant has answered. The lock is held.
func (b *Broker) releaseCovered() {
	for _, t := range slices.Clone(b.live) {
		if _, ok := b.folder.Covering(t.Request); ok {
			b.settle(t, Answer{Choice: Reconsider})
		}
	}
	for _, r := range b.folder.Waiting() {
		if _, ok := b.folder.Covering(r); ok {
			b.folder.remove(requests, r.ID)
		}
	}
}

// Allow grants, for a time, whatever a built-in rule would ask about in a project and its worktrees.
func (b *Broker) Allow(ctx context.Context, rule, project string, d time.Duration, pid int) (Grant, error) {
	rules := b.rules(project)
	switch {
	case !rules.Lasting:
		return Grant{}, ErrNoLasting
	case d <= 0 || d > MaxRuleGrant:
		return Grant{}, fmt.Errorf("a rule can be granted for at most %d days", MaxRuleGrant/Patience)
	}
	if err := b.checkPerson(ctx, rules, "give agents a lasting grant", pid); err != nil {
		return Grant{}, err
	}
	now := time.Now()
	g := Grant{ID: ruleGrantID(RepositoryOf(project), rule), Scope: ForRule, Rule: rule, Project: project, Given: now, Expires: now.Add(d),
		Covers: "Any call that only the rule " + rule + " stops."}
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := put(b.folder, grants, g.ID, g, g.Expires); err != nil {
		return Grant{}, fmt.Errorf("keep the grant: %w", err)
	}
	b.recordGrant(g, string(ForRule))
	b.releaseCovered()
	b.notify()
	return g, nil
}

// Revoke takes a grant back.
func (b *Broker) Revoke(id string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	g, ok := get[Grant](b.folder, grants, id)
	if !ok {
		return fmt.Errorf("there is no grant %q", id)
	}
	if err := b.folder.discard(grants, id); err != nil {
		return err
	}
	b.recordGrant(g, "revoked")
	b.notify()
	return nil
}

// Pause lets calls that would be asked about go ahead for a time. What is denied stays denied, and undo goes on saving.
func (b *Broker) Pause(ctx context.Context, d time.Duration, pid int) error {
	rules := b.rules("")
	switch {
	case !rules.Pause:
		return ErrNoPause
	case d <= 0 || d > MaxPause:
		return fmt.Errorf("a pause can last at most %d hours", MaxPause/time.Hour)
	}
	if err := b.checkPerson(ctx, rules, "pause Beam's questions", pid); err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	// The requests that are on show stay: pausing is no answer to a question that was already put.
	until := time.Now().Add(d)
	if err := put(b.folder, marks, pauseID(), until, until); err != nil {
		return fmt.Errorf("keep the pause: %w", err)
	}
	b.record(journal.Entry{Outcome: "paused", Subject: "until " + until.UTC().Format(time.RFC3339)})
	b.notify()
	return nil
}

// Resume ends a pause.
func (b *Broker) Resume() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, paused := b.folder.PausedUntil(); !paused {
		return nil
	}
	if err := b.folder.discard(marks, pauseID()); err != nil {
		return err
	}
	b.record(journal.Entry{Outcome: "resumed"})
	b.notify()
	return nil
}

func (b *Broker) recordAnswer(r Request, outcome, note string) {
	b.record(journal.Entry{Outcome: outcome, Request: r.ID, Note: note, Agent: r.Agent, Session: r.Session, Project: r.Project, Dir: r.Dir,
		Tool: r.Tool, Subject: plain.Shorten(r.Subject, maxRecorded), Rule: r.Rule, Receipt: r.Receipt})
}

func (b *Broker) recordGrant(g Grant, outcome string) {
	b.record(journal.Entry{Outcome: outcome, Request: g.ID, Agent: g.Agent, Session: g.Session, Project: g.Project,
		Subject: g.Subject, Rule: g.Rule, Receipt: g.Covers})
}

func (b *Broker) record(e journal.Entry) {
	e.Kind, e.Time = journal.Answer, time.Now()
	_ = journal.Append(string(b.folder), e) // A person's answer holds even if the journal cannot be written.
}
