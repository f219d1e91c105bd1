package makefile

import (
	"cmp"
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
)

// Just follows just, given the justfile and the recipes and arguments on its command line.
func Just(host Host, text string, args []string) {
	f := newFile(host)
	var current *rule
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\\\n", " "), "\n") {
		name, value, assigns := strings.Cut(line, ":=")
		head, needs, isRecipe := strings.Cut(line, ":")
		switch header := strings.Fields(strings.TrimPrefix(head, "@")); {
		case strings.TrimSpace(line) == "" || line[0] == '#':
		case line[0] == ' ' || line[0] == '\t':
			if current != nil {
				current.recipe = append(current.recipe, strings.TrimLeft(line, " \t@-"))
			}
		case assigns:
			f.vars[strings.TrimSpace(strings.TrimPrefix(name, "export "))] = justString(value)
		case isRecipe && len(header) > 0:
			f.first, current = cmp.Or(f.first, header[0]), f.rule(header[0])
			current.assignments, current.needs = header[1:], strings.Fields(needs)
		}
	}
	if len(args) == 0 {
		args = []string{f.first}
	}
	for len(args) > 0 {
		args = f.runRecipe(args[0], args[1:])
	}
}

// justString returns the value of an expression that is a plain string.
func justString(expression string) string {
	expression = strings.TrimSpace(expression)
	if text := strings.Trim(expression, `"'`); len(text) == len(expression)-2 && !strings.ContainsAny(text, `"'`) {
		return text
	}
	return mark.Unknown
}

// runRecipe runs one recipe, and returns the arguments that it did not take.
func (f *file) runRecipe(name string, args []string) []string {
	r := f.rules[name]
	if r == nil || r.done {
		return args
	}
	r.done = true
	for _, parameter := range r.assignments {
		parameter, fallback, _ := strings.Cut(strings.TrimLeft(parameter, "*+$"), "=")
		if f.vars[parameter] = justString(fallback); len(args) > 0 {
			f.vars[parameter], args = args[0], args[1:]
		}
	}
	for _, need := range r.needs {
		f.runRecipe(strings.Trim(need, "()"), nil)
	}
	commands := r.recipe
	if len(commands) > 0 && strings.HasPrefix(commands[0], "#!") {
		commands = []string{strings.Join(commands, "\n")}
	}
	for _, command := range commands {
		parts := strings.Split(command, "{{")
		for i, part := range parts[1:] {
			expression, rest, _ := strings.Cut(part, "}}")
			value := cmp.Or(f.vars[strings.TrimSpace(expression)], mark.Unknown)
			if !f.host.Spend(len(value)) {
				return nil
			}
			parts[i+1] = value + rest
		}
		f.host.Run(strings.Join(parts, ""))
	}
	return args
}
