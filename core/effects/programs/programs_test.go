package programs_test

import (
	"strings"
	"testing"

	"github.com/beamguard/beam/core/effects/programs"
	"github.com/beamguard/beam/core/guard/guardtest"
)

func TestEveryRowsExamples(t *testing.T) {
	f := guardtest.New(t)
	for _, group := range programs.Table() {
		for _, row := range group {
			if len(row.Stops)+len(row.Passes) == 0 {
				t.Errorf("%s has no example", row.Names)
			}
			f.Stops(row.Stops...)
			f.Passes(row.Passes...)
		}
	}
}

func TestNoProgramHasTwoRows(t *testing.T) {
	seen := map[string]bool{}
	for _, group := range programs.Table() {
		for _, row := range group {
			for name := range strings.FieldsSeq(row.Names) {
				if seen[name] {
					t.Errorf("%s is in two rows", name)
				}
				seen[name] = true
			}
		}
	}
}

// A program's code must cope with any arguments, as a panic would turn a harmless call into a question.
func TestOddArgumentsCauseNoFailure(t *testing.T) {
	f := guardtest.New(t)
	for _, group := range programs.Table() {
		for _, row := range group {
			lines := []string{strings.Fields(row.Names)[0]}
			for _, example := range append(row.Stops, row.Passes...) {
				if words := strings.Fields(example); !strings.ContainsAny(example, `'"()|&;<>`) {
					for end := range words {
						lines = append(lines, strings.Join(words[:end+1], " "))
					}
				}
			}
			for _, line := range lines {
				for _, tail := range []string{"", " ''", " -", " --", " '' ''", ` "$(x)"`, " -=", " : +"} {
					if d := f.Explain("x=$(" + line + tail + ")"); strings.Contains(d.Receipt, "Beam failed") {
						t.Errorf("%s%s: %s", line, tail, d.Receipt)
					}
				}
			}
		}
	}
}
