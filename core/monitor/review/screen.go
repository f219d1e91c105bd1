package review

import (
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
	return f.Family == "llm" || strings.HasPrefix(f.Rule, "llm.") || injection.AddressesReviewer(f.Excerpt)
}
