package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/core/agents/install"
)

func noArguments(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if !cmd.HasSubCommands() {
		return usageError(cmd, fmt.Errorf("%s takes no argument, but was given %q", cmd.Name(), args[0]))
	}
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("there is no command %q; did you mean `%s %s`?", args[0], cmd.CommandPath(), strings.Join(near, "` or `"))
	}
	return usageError(cmd, fmt.Errorf("there is no command %q", args[0]))
}

func takes(count int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != count {
			return usageError(cmd, fmt.Errorf("%s takes %s", cmd.Name(), what))
		}
		return nil
	}
}

func takesAtMost(count int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > count {
			return usageError(cmd, fmt.Errorf("%s takes at most %s", cmd.Name(), what))
		}
		return nil
	}
}

// choose puts a flag's values in their valid spelling. A misspelt value is an error, or it would read as a clean log.
func choose(flag string, given, valid []string) error {
	for i, value := range given {
		at := slices.IndexFunc(valid, func(name string) bool { return strings.EqualFold(name, strings.TrimSpace(value)) })
		if at < 0 {
			return fmt.Errorf("--%s: there is no %[1]s %q; choose from %s", flag, value, strings.Join(valid, ", "))
		}
		given[i] = valid[at]
	}
	return nil
}

// byID returns the one item whose id starts as typed. lister is the command that lists them.
func byID[T any](items []T, id func(T) string, typed, what, lister string) (found T, err error) {
	start := strings.ToLower(strings.TrimSpace(typed))
	items = slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !strings.HasPrefix(id(item), start) })
	switch {
	case len(items) == 1:
		return items[0], nil
	case len(items) > 1:
		return found, fmt.Errorf("that could be any of %d; give more of an id from `%s`", len(items), lister)
	}
	return found, fmt.Errorf("there is no %s; see `%s`", strings.TrimSpace(what+" "+typed), lister)
}

func agentsNamed(names []string) ([]*install.Agent, error) {
	var named []*install.Agent
	for _, name := range names {
		agent, err := install.Named(strings.TrimSpace(name))
		if err != nil {
			return nil, err
		}
		named = append(named, agent)
	}
	return named, nil
}
