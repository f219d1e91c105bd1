package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/plain"
)

// Call is what rules may ask about a call, besides its effects.
type Call struct {
	Agent, Project, Home string
	// Server and Tool are an MCP server and its own name for the tool. For any other call, Tool is the agent's name for it.
	Server, Tool string
	Now          time.Time
}

// BrokenRule is the rule id of a decision that a broken policy file forces. It cannot be relaxed.
const BrokenRule = "policy.broken"

// finding is what one layer says about one subject.
type finding struct {
	verdict Verdict
	rule    string
	layer   Layer
	// effect is the subject's place in the list, or wholeCall.
	effect int
	// sentence says what would be done, and note why the layer has this verdict for it.
	sentence, note, safer string
}

// hearing gathers the findings on one call.
type hearing struct {
	*Policy
	call Call
	// matchers has one for each file.
	matchers []matcher
	findings []finding
	mask     bool
}

// Decide gives the strictest verdict that any layer has for any effect. A layer takes a built-in rule's place only
// by naming it, and never takes another layer's.
func (p *Policy) Decide(call Call, list []effects.Effect) Decision {
	return p.decide(call, list, newMatcher)
}

func (p *Policy) decide(call Call, list []effects.Effect, matcherFor func(*File, Call, []effects.Effect) matcher) Decision {
	h := hearing{Policy: p, call: call}
	for _, f := range p.Files {
		h.matchers = append(h.matchers, matcherFor(f, call, list))
	}
	for s := range subjects(call, list) {
		for _, rule := range s.deciding() {
			h.byBuiltin(rule, s)
		}
		for i := range h.matchers {
			h.byFile(&h.matchers[i], s)
		}
	}
	for _, m := range h.matchers {
		h.byTrouble(m)
	}
	d := h.decision()
	d.Call, d.Effects = call, list
	return d
}

func (h *hearing) byBuiltin(rule *Rule, s subject) {
	f := finding{verdict: h.presetVerdict(rule, h.call, s.Effect), rule: rule.ID, effect: s.index, sentence: s.sentence(),
		safer: cmp.Or(s.Safer, rule.Safer)}
	s.rules = []*Rule{rule}
	for i := range h.matchers {
		m := &h.matchers[i]
		if !m.relaxes {
			continue
		}
		if slices.ContainsFunc(m.Rules, func(r CustomRule) bool { return r.Match.has(byRule) && m.applies(&r, &s, surely) }) {
			return // That rule's own finding stands in its place.
		}
		if slices.Contains(m.Off, rule.ID) {
			f.verdict, f.note = Allow, m.owner()+" switches "+rule.ID+" off."
		}
		m.excuse(&f, &s)
	}
	h.findings = append(h.findings, f)
}

// byFile adds the strictest of a file's rules.
func (h *hearing) byFile(m *matcher, s subject) {
	var strictest finding
	for i := range m.Rules {
		rule := &m.Rules[i]
		if m.left < 0 {
			break
		}
		if !m.applies(rule, &s, possibly) {
			continue
		}
		f := finding{verdict: rule.Verdict, rule: rule.ID, layer: m.Layer, effect: s.index}
		if rule.Reason != "" {
			f.note = m.owner() + " says: " + strconv.Quote(rule.Reason) + "."
		}
		excused := s
		excused.rules, excused.custom = nil, rule.ID
		m.excuse(&f, &excused)
		h.mask = h.mask || f.verdict == Redact && h.enforces(f)
		if f.verdict.Compare(strictest.verdict) > 0 {
			strictest = f
		}
	}
	if strictest.verdict != "" {
		strictest.rule, strictest.sentence = m.Qualify(strictest.rule), s.sentence()
		h.findings = append(h.findings, strictest)
	}
}

// excuse turns a finding into a line in the log, if one of the file's exceptions covers it.
func (m *matcher) excuse(f *finding, s *subject) {
	for _, e := range m.Exceptions {
		if f.verdict.Compare(Log) > 0 && !e.Expired(m.call.Now) && m.holds(e.Match, s, surely) {
			f.verdict, f.note = Log, m.owner()+" makes an exception until "+e.Expires+": "+strconv.Quote(e.Reason)+"."
		}
	}
}

// byTrouble speaks for the rules of a file that could not be applied. A repository that someone has only cloned does
// not get to interrupt every call by accident, so its broken file is logged.
func (h *hearing) byTrouble(m matcher) {
	f := finding{verdict: Ask, rule: BrokenRule, layer: m.Layer, effect: wholeCall}
	at := slices.IndexFunc(m.Problems, func(p Problem) bool { return p.Broken })
	switch {
	case m.left < 0:
		f.sentence = m.owner() + " has too many patterns to try on a call this large."
	case at < 0:
		return
	case m.Layer.isStranger():
		f.verdict, f.sentence = Log, m.owner()+" is broken, so some of its rules may not apply. Run `beam policy check`."
	default:
		f.sentence = m.owner() + " is broken, so every call asks until it is mended: " + m.Problems[at].String() + "."
	}
	h.findings = append(h.findings, f)
}

// enforces reports whether a finding takes effect in the policy's mode.
func (p *Policy) enforces(f finding) bool {
	switch {
	case p.Mode != Observe, f.verdict.Compare(Log) <= 0:
		return true
	case f.layer == Default:
		// Without the first an agent could erase what was observed. The second is harm that Beam itself would cause.
		return f.rule == "tamper" || f.rule == "secret.mask"
	}
	return f.layer.isOrganisation() && (f.layer < p.ModeFrom || p.ModeFrom == Default)
}

func (h *hearing) decision() Decision {
	all := h.findings
	if len(all) == 0 {
		return Decision{Verdict: Allow}
	}
	// Built-in rules come first among equals, so that no file can crowd their sentences out of the receipt.
	slices.SortStableFunc(all, func(a, b finding) int { return cmp.Or(b.verdict.Compare(a.verdict), cmp.Compare(a.layer, b.layer)) })
	d := Decision{Verdict: all[0].verdict, Mask: h.mask}
	if h.Mode == Observe {
		enforced := slices.DeleteFunc(slices.Clone(all), func(f finding) bool { return !h.enforces(f) })
		if len(enforced) == 0 || enforced[0].verdict != d.Verdict {
			d.Verdict, d.Would = Log, all[0].verdict
		}
		if len(enforced) > 0 && enforced[0].verdict.Compare(Log) > 0 {
			d.Verdict = enforced[0].verdict
		}
		if d.Verdict.Stops() {
			all = enforced
		}
	}
	// The organisation's rule is named before a built-in one that says the same.
	lead := all[max(0, slices.IndexFunc(all, func(f finding) bool { return f.verdict == all[0].verdict && f.layer.isOrganisation() }))]
	d.Rule, d.From, d.Safer = lead.rule, lead.layer, lead.safer
	d.Receipt, d.Causes = receipt(all, lead)
	for _, f := range all {
		if stop := (Stop{f.rule, f.layer}); d.Verdict.Stops() && f.verdict.Stops() && !slices.Contains(d.Stops, stop) {
			d.Stops = append(d.Stops, stop)
		}
	}
	if lead.layer < User && d.Verdict.Stops() {
		d.Help = h.help()
	}
	return d
}

// receiptSentences is how many effects a receipt spells out.
const receiptSentences = 3

// receipt tells of every effect that stops the call, the strictest first, so that approving one cannot slip another
// past the person.
func receipt(sorted []finding, lead finding) (text string, causes []int) {
	var sentences []string
	told := map[string]bool{}
	for _, f := range sorted {
		if f.verdict != lead.verdict && !f.verdict.Stops() {
			break
		}
		if !told[f.sentence] {
			told[f.sentence], sentences = true, append(sentences, f.sentence)
		}
		if f.effect != wholeCall {
			causes = append(causes, f.effect)
		}
	}
	if more := len(sentences) - receiptSentences; more > 1 {
		sentences = append(sentences[:receiptSentences], fmt.Sprintf("And %d more.", more))
	}
	return plain.Line(strings.TrimSpace(strings.Join(sentences, " ") + " " + lead.note)), causes
}

func (p *Policy) help() string {
	for _, f := range p.Files {
		if text := strings.TrimSpace(f.Message + " " + f.HelpURL); text != "" {
			return plain.Line(text)
		}
	}
	return ""
}
