package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/core/advisory"
	"github.com/beamguard/beam/core/finding"
)

// This file holds the flags that several commands have, so that each is spelt, read and refused in one way.

// usualNames maps the names that other programs have for an idea to Beam's one. No command has a flag of those names.
var usualNames = map[string]string{
	"last": "limit", "lines": "limit", "tail": "limit", "output": "out", "watch": "follow", "message": "note",
	"selector": "sel", "base-url": "llm-url", "llm-model": "model", "after": "since", "before": "until", "duration": "for", "grep": "search",
}

type limitValue int

func (v *limitValue) String() string { return strconv.Itoa(int(*v)) }
func (*limitValue) Type() string     { return "limit" }

func (v *limitValue) Set(text string) error {
	count, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || count < 0 {
		return fmt.Errorf("%q is not a count; give one, or 0 for all", text)
	}
	*v = limitValue(count)
	return nil
}

// addLimitFlag adds --limit, whose default is what into holds.
func addLimitFlag(cmd *cobra.Command, into *int, usage string) {
	cmd.Flags().VarP((*limitValue)(into), "limit", "n", usage)
}

const severityNames = "low, medium, high or critical"

type severityValue finding.Severity

func (v *severityValue) String() string { return string(*v) }
func (*severityValue) Type() string     { return "severity" }

func (v *severityValue) Set(text string) error {
	severity, ok := advisory.ParseSeverity(strings.TrimSpace(text))
	if !ok {
		return fmt.Errorf("%q is not a severity; give %s", text, severityNames)
	}
	*v = severityValue(severity)
	return nil
}

// addSeverityFlag adds a flag that names the mildest severity of some kind. The start says which.
func addSeverityFlag(cmd *cobra.Command, into *finding.Severity, name string, usual finding.Severity, start string) {
	*into = usual
	cmd.Flags().Var((*severityValue)(into), name, start+" this `SEVERITY` or worse: "+severityNames)
	// The only error is a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions([]string{"low", "medium", "high", "critical"}, cobra.ShellCompDirectiveNoFileComp))
}

func addFailOnFlag(cmd *cobra.Command, into *finding.Severity, usual finding.Severity) {
	addSeverityFlag(cmd, into, "fail-on", usual, "exit 2 for a finding of")
}

const offlineUsage = "look advisories up only in the local database, which beam cve update builds"

// exclusive has a command refuse more than one of the flags.
func exclusive(cmd *cobra.Command, names ...string) {
	cmd.MarkFlagsMutuallyExclusive(names...) // For completion. Cobra's own error comes later, and is hard to read.
	earlier := cmd.PreRunE
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		given := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !cmd.Flags().Changed(name) })
		if len(given) > 1 {
			return usageError(cmd, errors.New("give --"+given[0]+" or --"+given[1]+", not both"))
		}
		if earlier != nil {
			return earlier(cmd, args)
		}
		return nil
	}
}
