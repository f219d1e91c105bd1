package mdm

import (
	"errors"
	"slices"
	"strings"

	"github.com/beamguard/beam/platform/typo"
)

const variablePrefix = "BEAM_"

// isReadElsewhere reports whether a variable is the model's or the workspace server's. Those are no settings, and no
// slip for one either, however alike their names are.
func isReadElsewhere(variable string) bool {
	return strings.HasPrefix(variable, "BEAM_LLM_") || strings.HasPrefix(variable, "BEAM_WORKSPACE_")
}

func (l loader) addEnvironment(env []string) {
	var variables []string
	for _, pair := range env {
		if len(pair) < len(variablePrefix) || !strings.EqualFold(pair[:len(variablePrefix)], variablePrefix) {
			continue
		}
		name, text, _ := strings.Cut(pair, "=")
		if text == "" {
			continue
		}
		for i := len(variables); i < len(l.table); i++ {
			variables = append(variables, l.table[i].Variable())
		}
		at := place{Source: Source{Environment, name}}
		if i := slices.Index(variables, strings.ToUpper(name)); i >= 0 {
			l.set(at, member{name: l.table[i].Key, text: text})
		} else if meant := typo.Nearest(name, variables); meant != "" && !isReadElsewhere(strings.ToUpper(name)) {
			l.report(at, errors.New("no setting has this variable"+suggestion(meant)))
		}
	}
}
