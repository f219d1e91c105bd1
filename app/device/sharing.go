package device

import (
	"math"
	"slices"

	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/mdm"
)

// Sharing is what may leave this machine. Everything that is sent or shown as sent passes through it.
type Sharing struct {
	// Events is all, flagged or none.
	Events  string `json:"events"`
	Text    bool   `json:"text"`
	Prompts bool   `json:"prompts"`
	Tokens  bool   `json:"tokens"`
	Servers bool   `json:"servers"`

	redact func(string) string
}

func sharingOf(s settings.Settings) Sharing {
	text := s.Value(mdm.SendText).Bool()
	return Sharing{
		Events: string(s.Value(mdm.SendEvents)), Text: text, Prompts: text && s.Value(mdm.SendPrompts).Bool(),
		Tokens: s.Value(mdm.SendTokens).Bool(), Servers: s.Value(mdm.SendServers).Bool(),
		redact: s.Gate().Policy.Redact,
	}
}

func (s Sharing) sends(e journal.Entry) bool {
	switch {
	case e.Session == guard.SampleSession:
		return false
	case e.Kind == journal.Usage:
		return s.Tokens
	case s.Events == "flagged":
		flagged := func(verdict string) bool { return policy.Verdict(verdict).Compare(policy.Log) > 0 }
		return e.Kind == journal.Answer || e.Masked > 0 || flagged(e.Verdict) || flagged(e.Would)
	}
	return s.Events == "all"
}

// text redacts once more, as a detector may be newer than the entry.
func (s Sharing) text(text string) string {
	if !s.Text {
		return ""
	}
	return s.redact(text)
}

// event returns an entry as it is sent. It names each field, so one that is added to the journal stays here until it is
// added below.
func (s Sharing) event(e journal.Entry) journal.Entry {
	sent := journal.Entry{
		Version: journal.Version, ID: e.ID, Time: e.Time, Kind: e.Kind, Agent: e.Agent, Hook: e.Hook, Session: e.Session, Call: e.Call,
		Model: e.Model, Tool: s.redact(e.Tool), Server: s.redact(e.Server), Method: s.redact(e.Method),
		Verdict: e.Verdict, Would: e.Would, Rule: e.Rule, Outcome: e.Outcome, Request: e.Request, Bytes: e.Bytes, Masked: e.Masked,
		Project: s.text(e.Project), Dir: s.text(e.Dir), Workdir: s.text(e.Workdir), Receipt: s.text(e.Receipt), Note: s.text(e.Note),
	}
	if e.Kind != journal.Prompt || s.Prompts {
		sent.Subject = s.text(e.Subject)
	}
	if s.Tokens {
		sent.Tokens = e.Tokens
	}
	for _, effect := range e.Effects {
		sent.Effects = append(sent.Effects, journal.Effect{
			Kind: effect.Kind, Target: s.text(effect.Target), Program: s.text(effect.Program), System: effect.System, Traits: effect.Traits,
		})
	}
	return sent
}

// Disclosure is what this machine sends, in the very form in which it goes.
type Disclosure struct {
	Workspace string          `json:"workspace"`
	Sharing   Sharing         `json:"sharing"`
	Report    fleet.Report    `json:"report"`
	Events    []journal.Entry `json:"events"`
}

// Disclose returns the report of this moment, and the last events since the machine joined, sent or waiting. It sends nothing.
func Disclose(stateDir, version string, last int) (Disclosure, error) {
	c, err := Connected(stateDir)
	if err != nil {
		return Disclosure{}, err
	}
	d := Disclosure{Workspace: c.URL, Sharing: sharingOf(settings.ForUser(stateDir)), Report: report(stateDir, version)}
	segments, err := journal.Segments(stateDir)
	for i := len(segments) - 1; i >= 0 && len(d.Events) < last && err == nil; i-- {
		var batch journal.Batch
		batch, err = journal.Read(stateDir, journal.Cursor{Segment: segments[i]}, math.MaxInt32)
		for _, r := range slices.Backward(batch.Records) {
			if len(d.Events) < last && !r.Time.Before(c.Since) && d.Sharing.sends(r.Entry) {
				d.Events = append(d.Events, d.Sharing.event(r.Entry))
			}
		}
	}
	slices.Reverse(d.Events)
	return d, err
}
