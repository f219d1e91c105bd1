package activity

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/app/wording"
	"github.com/beamguard/beam/core/fleet/activity"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/policy"
)

// shown is an event in the words of a page.
type shown struct {
	activity.Event
	Badge string
	Tone  wording.Tone
	// Code is a command, a path or a prompt, and Told is the rest in sentences.
	Code, Told                    string
	AgentTitle, Email, DeviceName string
}

// Start is as much of the code as a list has room for.
func (s shown) Start() string { return wording.Gist(s.Code, 200) }

func (p pages) show(c *dashboard.Call, events []activity.Event) ([]shown, error) {
	names, err := activity.NamesIn(c, p.store, events)
	list := make([]shown, len(events))
	for i, e := range events {
		e.Time = e.Time.In(p.store.Zone())
		list[i] = shown{Event: e, AgentTitle: wording.AgentTitle(e.Agent), Email: names[e.User], DeviceName: names[e.Device]}
		list[i].describe(c.Is(dashboard.Local))
	}
	return list, err
}

func (s *shown) describe(toThePerson bool) {
	e := &s.Entry
	s.Badge, s.Code = wording.Capital(string(e.Kind)), wording.Subject(e)
	told := []string{e.Receipt}
	switch e.Kind {
	case journal.Result:
		s.Badge = wording.Capital(cmp.Or(e.Outcome, string(e.Kind)))
		if e.Masked > 0 {
			s.Badge, s.Tone = "Masked", wording.Accent
			told = append(told, fmt.Sprintf("Masked %s in the output before the agent saw it.", english.Plural(int(e.Masked), "secret", "")))
		}
	case journal.Answer:
		s.Badge, s.Tone = "Answered", wording.Accent
		told = append(told, "The answer: "+e.Outcome+".")
	case journal.Usage:
		s.Badge = "Tokens"
		told = append(told, fmt.Sprintf("%s: %s tokens in, %s out.", cmp.Or(e.Model, "A model"), humanize.Comma(e.Tokens.Input), humanize.Comma(e.Tokens.Output)))
	case journal.Start:
		told = append(told, "The session began, or was resumed.")
	case journal.End:
		told = append(told, "The session ended.")
	default:
		if e.Verdict != "" {
			s.Badge, s.Tone = wording.Fate(e)
		}
		outcome := policy.Outcome(e.Outcome).Sentence()
		if !toThePerson {
			outcome = strings.Replace(outcome, "You ", "The person ", 1)
		}
		told = append(told, outcome)
	}
	if e.Would != "" {
		told = append(told, "Beam only observed. It would have answered “"+e.Would+"”.")
	}
	if e.Note != "" {
		told = append(told, "Note to the agent: “"+e.Note+"”")
	}
	s.Told = strings.TrimSpace(strings.Join(told, " "))
}
