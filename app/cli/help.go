package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// widestHelp is the longest line of help. It is also the width in a pipe, since that mostly ends in a pager.
const widestHelp = 100

// showHelp takes the place of cobra's page, which a terminal breaks in the middle of words.
func (a *app) showHelp(cmd *cobra.Command, _ []string) {
	page := Streams{Width: min(cmp.Or(a.Width, widestHelp), widestHelp), Colour: a.Colour}
	var parts []string
	section := func(title, body string) {
		if body = strings.TrimRight(body, "\n"); body != "" {
			parts = append(parts, page.paint(bold, title)+"\n"+body)
		}
	}
	parts = append(parts, page.reflow(cmp.Or(cmd.Long, cmd.Short+".")))
	usage := ""
	if cmd.Annotations[groupAnnotation] == "" {
		usage = "  " + cmd.UseLine() + "\n"
	}
	if cmd.HasAvailableSubCommands() {
		usage += "  " + cmd.CommandPath() + " COMMAND"
	}
	section("Usage:", usage)
	section("Examples:", cmd.Example)
	for _, group := range cmd.Groups() {
		section(group.Title, page.listCommands(cmd, group.ID))
	}
	if len(cmd.Groups()) > 0 {
		section("More:", page.listCommands(cmd, ""))
	} else {
		section("Commands:", page.listCommands(cmd, ""))
	}
	section("Flags:", cmd.LocalFlags().FlagUsagesWrapped(page.Width))
	section("Global flags:", cmd.InheritedFlags().FlagUsagesWrapped(page.Width))
	if cmd.HasAvailableSubCommands() {
		parts = append(parts, "`"+cmd.CommandPath()+" COMMAND --help` says more.")
	}
	fmt.Fprintln(a.Out, strings.Join(parts, "\n\n"))
}

// reflow fills each paragraph to the width. An indented line is a sample or a row of a table, and stays as it is.
func (s Streams) reflow(text string) string {
	var lines, prose []string
	for line := range strings.SplitSeq(text+"\n", "\n") {
		if line != "" && line[0] != ' ' {
			prose = append(prose, line)
			continue
		}
		if len(prose) > 0 {
			lines, prose = append(lines, s.hang(0, normal, strings.Join(prose, " "))), nil
		}
		lines = append(lines, line)
	}
	return strings.TrimRight(strings.Join(lines, "\n"), "\n")
}

func (s Streams) listCommands(parent *cobra.Command, group string) string {
	var list strings.Builder
	for _, cmd := range parent.Commands() {
		if !cmd.Hidden && cmd.GroupID == group {
			fmt.Fprintf(&list, "  %-*s %s\n", labelWidth-1, cmd.Name(), s.hang(labelWidth+2, normal, cmd.Short))
		}
	}
	return list.String()
}

// newHelp takes the place of cobra's, which has no example and succeeds for a command that does not exist.
func newHelp() *cobra.Command {
	return &cobra.Command{
		Use:         "help [COMMAND...]",
		Short:       "Show how to use a command",
		Example:     "  beam help log",
		Annotations: agentMayRun(true),
		RunE: func(cmd *cobra.Command, args []string) error {
			topic, rest, err := cmd.Root().Find(args)
			if err = errors.Join(err, noArguments(topic, rest)); err != nil {
				return err
			}
			return topic.Help()
		},
	}
}
