package install

import (
	"slices"
	"strings"

	"github.com/beamguard/beam/core/words"
	"github.com/beamguard/beam/platform/process"
)

const (
	// interpreters are the programs that agents are written for, whose script is then the name that counts.
	interpreters = "node nodejs bun deno sh bash"
	// editors have terminals in which a person types. The shells of their agents are known by a variable.
	editors = "cursor"
)

// Behind returns the agent that a process descends from, given its lineage. One is known by its program, or by the
// variable that it gives to its children, so shedding either is not enough.
func Behind(lineage []process.Process) (*Agent, bool) {
	for _, p := range lineage {
		names := programNames(p)
		for _, agent := range Agents() {
			runs := func(program string) bool { return slices.Contains(names, program) && !words.Has(editors, program) }
			if p.Getenv(agent.variable) != "" || slices.ContainsFunc(agent.programs, runs) {
				return agent, true
			}
		}
	}
	return nil, false
}

// packages holds the folders under node_modules of the agents whose script is not named after them.
var packages = [...][2]string{
	{"@anthropic-ai/claude-code", "claude"}, {"@google/gemini-cli", "gemini"}, {"@github/copilot", "copilot"}, {"openclaw", "openclaw"},
}

// programNames returns the names by which a process could be known.
func programNames(p process.Process) []string {
	names := []string{bareName(p.Name)}
	if len(p.Args) == 0 {
		return names
	}
	names = append(names, bareName(p.Args[0]))
	if !slices.ContainsFunc(names, isInterpreter) {
		return names
	}
	for _, arg := range p.Args[1:] {
		if arg == "-c" || arg == "-e" {
			break // What follows is code.
		}
		if strings.HasPrefix(arg, "-") {
			continue
		}
		for _, known := range packages {
			if strings.Contains(strings.ReplaceAll(arg, `\`, "/"), "node_modules/"+known[0]+"/") {
				names = append(names, known[1])
			}
		}
		return append(names, bareName(arg))
	}
	return names
}

func isInterpreter(name string) bool {
	return words.Has(interpreters, name) || strings.HasPrefix(name, "python")
}

// bareName is a program's name without its folder or ending.
func bareName(path string) string {
	name := strings.ToLower(path[strings.LastIndexAny(path, `/\`)+1:])
	for _, ending := range []string{".exe", ".js", ".mjs", ".py"} {
		name = strings.TrimSuffix(name, ending)
	}
	return name
}
