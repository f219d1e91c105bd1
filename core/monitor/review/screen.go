package review

import (
	"strconv"
	"strings"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/injection"
)

// hasLine reports whether a finding rests on a line that could be shown. A dependency's does not.
func hasLine(f finding.Finding) bool {
	return f.Excerpt != "" && !f.RollUp && f.Family != "dependency"
}

// aimedAtModel reports whether a finding is about an attack on a model, or its line speaks to one.
func aimedAtModel(f finding.Finding) bool {
	return f.Family == "llm" || strings.HasPrefix(f.Rule, "llm.") ||
		injection.AddressesReviewer(f.Excerpt) || injection.AddressesReviewer(unescaped(f.Excerpt))
}

// unescaped brings back the hidden characters that an excerpt shows as escapes. A model can read through those.
func unescaped(excerpt string) string {
	var text strings.Builder
	for excerpt != "" {
		r, _, rest, err := strconv.UnquoteChar(excerpt, 0)
		if err != nil {
			r, rest = rune(excerpt[0]), excerpt[1:]
		}
		text.WriteRune(r)
		excerpt = rest
	}
	return text.String()
}
