package pattern

import (
	"bytes"
	"cmp"
	"hash/crc32"
	"slices"

	"github.com/beamguard/beam/core/ascii"
	"github.com/beamguard/beam/core/finding"
)

// Hit is a rule found in Text, between Start and End.
type Hit struct {
	Rule       *Rule
	Text       []byte
	Start, End int
}

// Budget bounds the work on one line by a count, so that load never changes a result.
type Budget struct {
	// Bytes is how much text regular expressions may still read.
	Bytes int
	// Overrun is set when a high or critical rule had its keywords and was left unchecked. The caller must report
	// that, or padding could hide an attack.
	Overrun bool
}

// allowance is what each text may spend even when the budget is gone: padding in one field leaves the next checked.
const allowance = 768

// manyBytes is more than a sign reads of an ordinary line. Past it, repeats are left out, and a low rule stops.
const manyBytes = 1024

// Matcher looks for some rules. It is not safe for concurrent use.
type Matcher struct {
	keywords *automaton
	signs    []progress
	// origin is where the current text starts, as if all texts lay far apart in one. Nothing has to be cleared
	// between two of them.
	origin int64
	due    []*progress
	stops  []stop
	lower  []byte
	recent [256]seenWindow
}

type seenWindow struct {
	origin int64
	sign   uint16
	window []byte
}

// progress is what a pass has seen of one sign.
type progress struct {
	seen    [maxGroups]int64
	groups  int
	reach   int
	rule    *Rule
	sign    *Sign
	windows []window
	cost    int
}

type window struct{ start, end int }

// NewMatcher builds the keyword table for rules.
func NewMatcher(rules []*Rule) *Matcher {
	m := &Matcher{origin: maxReach + 1}
	var keywords []keyword
	for _, rule := range rules {
		for _, sign := range rule.Signs {
			for group, texts := range sign.Keywords {
				for _, text := range texts {
					keywords = append(keywords, keyword{text, mark{uint16(len(m.signs)), uint16(group)}})
				}
			}
			m.signs = append(m.signs, progress{rule: rule, sign: sign, groups: len(sign.Keywords), reach: sign.Distance()})
		}
	}
	m.keywords = newAutomaton(keywords)
	return m
}

// Clone returns a matcher for another goroutine. It shares the keyword table, which is slow to build. m must be unused.
func (m *Matcher) Clone() *Matcher {
	clone := *m
	clone.signs = slices.Clone(m.signs)
	return &clone
}

// Find appends one hit for each rule that is in text, which Folder has folded.
func (m *Matcher) Find(text []byte, budget *Budget, into []Hit) []Hit {
	m.gather(text)
	if len(m.due) == 0 {
		return into
	}
	// The cheapest go first, so padding can crowd out only the signs that it imitates.
	slices.SortStableFunc(m.due, func(a, b *progress) int { return cmp.Compare(a.cost, b.cost) })
	budget.Bytes = max(budget.Bytes, allowance)
	first := len(into)
	for _, p := range m.due {
		if !slices.ContainsFunc(into[first:], func(h Hit) bool { return h.Rule == p.rule }) {
			into = m.check(p, text, budget, into)
		}
		p.windows, p.cost = p.windows[:0], 0
	}
	return into
}

// gather fills due with the signs whose keywords are in text, and gives each its windows.
func (m *Matcher) gather(text []byte) {
	m.due = m.due[:0]
	for at, row := 0, uint32(0); at < len(text); {
		at, row, m.stops = m.keywords.readBlock(text, at, row, m.stops[:0])
		for _, s := range m.stops {
			m.see(text, s.at, m.keywords.marks[s.row/m.keywords.width])
		}
	}
	m.origin += int64(len(text)) + maxReach + 1
}

// see notes the keywords that end at an offset.
func (m *Matcher) see(text []byte, at int, marks []mark) {
	now := m.origin + int64(at)
	for _, mark := range marks {
		p := &m.signs[mark.sign]
		p.seen[mark.group] = now
		if now-slices.Min(p.seen[:p.groups]) > int64(p.reach) || p.cost >= manyBytes && p.rule.Severity == finding.Low {
			continue
		}
		if len(p.windows) == 0 {
			m.due = append(m.due, p)
		}
		w := window{max(at-p.reach, 0), min(at+p.reach, len(text))}
		if p.cost < manyBytes || w.end == len(text) || !m.repeats(text[w.start:w.end], mark.sign) {
			p.add(w)
		}
	}
}

// repeats reports whether a sign has had a window with the same bytes in this text. Most padding repeats itself.
func (m *Matcher) repeats(window []byte, sign uint16) bool {
	// The checksum is the same in every run, so a line always gives the same result. Its table is made at its first use.
	slot := &m.recent[(crc32.Checksum(window, crc32.MakeTable(crc32.Castagnoli))+uint32(sign))%uint32(len(m.recent))]
	if slot.origin == m.origin && slot.sign == sign && bytes.Equal(slot.window, window) {
		return true
	}
	*slot = seenWindow{m.origin, sign, window}
	return false
}

// add joins windows that overlap, so a sign reads no byte twice.
func (p *progress) add(w window) {
	if n := len(p.windows); n > 0 && w.start <= p.windows[n-1].end {
		p.cost += w.end - p.windows[n-1].end
		p.windows[n-1].end = w.end
		return
	}
	p.cost += w.end - w.start
	p.windows = append(p.windows, w)
}

func (m *Matcher) check(p *progress, text []byte, budget *Budget, into []Hit) []Hit {
	for _, w := range p.windows {
		if w.end-w.start > budget.Bytes {
			budget.Overrun = budget.Overrun || p.rule.Severity.AtLeast(finding.High)
			continue
		}
		budget.Bytes -= w.end - w.start
		offset := m.cut(text, w)
		if at := p.sign.find(m.lower); at != nil {
			return append(into, Hit{p.rule, text, max(offset+at[0], w.start), min(offset+at[1], w.end)})
		}
	}
	return into
}

// cut copies a window to lower, in lower case, and returns the offset in text that its first byte stands for.
// An underscore marks each side where text goes on, so that ^, $ and \b do not match at the cut.
func (m *Matcher) cut(text []byte, w window) int {
	m.lower = m.lower[:0]
	if w.start > 0 {
		m.lower = append(m.lower, '_')
	}
	offset := w.start - len(m.lower)
	for _, c := range text[w.start:w.end] {
		m.lower = append(m.lower, ascii.Lower(c))
	}
	if w.end < len(text) {
		m.lower = append(m.lower, '_')
	}
	return offset
}
