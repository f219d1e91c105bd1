package injection

import (
	"math"
	"sync"

	"github.com/beamguard/beam/core/pattern"
)

// pool lends scanners for the detector's rules and some more. Its variables need no code to set them up, so a program
// links only the rules that it uses.
type pool struct {
	// more is the file of further rules, if there is one.
	more *[]byte

	once  sync.Once
	rules []*pattern.Rule
	// All scanners share this one's keyword table, or each collection of garbage would have it built again.
	unused *Scanner
	idle   sync.Pool
}

func (p *pool) load() *pool {
	p.once.Do(func() {
		if p.more != nil {
			p.rules = builtIn(*p.more)
		}
		p.unused = NewScanner(p.rules)
	})
	return p
}

// take returns a scanner, which goes back to idle after use.
func (p *pool) take() *Scanner {
	if s, ok := p.idle.Get().(*Scanner); ok {
		return s
	}
	s := *p.load().unused
	s.matcher = s.matcher.Clone()
	return &s
}

func (p *pool) scan(text string) []Match {
	scanner := p.take()
	defer p.idle.Put(scanner)
	return matchesOf(scanner.Scan([]byte(text), &pattern.Budget{Bytes: math.MaxInt}, nil))
}

func builtIn(file []byte) []*pattern.Rule {
	rules, _ := pattern.Parse[pattern.Rule](file) // A test parses the same bytes.
	return rules
}
