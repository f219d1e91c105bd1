package programs

import (
	"slices"
	"strings"

	"github.com/beamguard/beam/core/words"
)

// Options is a parsed command line.
type Options struct {
	Operands []string
	flags    []flag
	// afterFlag says of each operand whether it may really be the value of an unlisted flag before it.
	afterFlag []bool
	// dashes is the number of operands before "--", or -1.
	dashes int
}

type flag struct{ name, value string }

// parse reads a command line the GNU way. It takes all that follows operand number last, counted from 0, for
// operands too, as a program that runs another command does; -1 reads to the end.
func parse(args []string, valued string, last int) Options {
	return parseFlags(args, valued, last, false)
}

// parseFlags is parse. With wordFlags, the later letters of -count are not flags of their own.
func parseFlags(args []string, valued string, last int, wordFlags bool) Options {
	o := Options{dashes: -1}
	loose := false
	for i := 0; i < len(args); i++ {
		arg := args[i]
		switch {
		case o.dashes < 0 && arg == "--" && (last < 0 || len(o.Operands) <= last):
			o.dashes, loose = len(o.Operands), false
			continue
		case o.dashes >= 0 || len(arg) < 2 || arg[0] != '-' || last >= 0 && len(o.Operands) > last:
			o.Operands, o.afterFlag = append(o.Operands, arg), append(o.afterFlag, loose)
			loose = false
			continue
		}
		name, value, joined := strings.Cut(arg, "=")
		if len(arg) == len("-d=") && joined {
			value = "="
		}
		wantsValue := !joined && words.Has(valued, name)
		if arg[1] != '-' && len(arg) > 2 && !words.Has(valued, name) && (!wordFlags || words.Has(valued, arg[:2])) {
			// It is a cluster such as -rf, or a long flag with one dash; both readings are kept.
			o.flags = append(o.flags, flag{name, value})
			name, value, wantsValue = o.addCluster(arg, valued)
			joined = joined || value != ""
		}
		if loose = !joined && !wantsValue; wantsValue && i+1 < len(args) {
			i++
			value = args[i]
		}
		o.flags = append(o.flags, flag{name, value})
	}
	return o
}

// addCluster adds the letters of a cluster, and returns the last one with the value that is joined to it.
func (o *Options) addCluster(arg, valued string) (name, value string, wantsValue bool) {
	const longest = 24
	for at := 1; ; at++ {
		name = "-" + arg[at:at+1]
		if words.Has(valued, name) {
			return name, arg[at+1:], at == len(arg)-1
		}
		if at == len(arg)-1 || arg[at+1] == '=' || at == longest {
			return name, "", false
		}
		o.flags = append(o.flags, flag{name: name})
	}
}

// Has reports whether one of the listed flags was given, and not as --flag=false.
func (o Options) Has(names string) bool {
	return slices.ContainsFunc(o.flags, func(f flag) bool { return words.Has(names, f.name) && (f.value != "false" || f.name[1] != '-') })
}

// Values returns the values of the listed flags.
func (o Options) Values(names string) []string {
	var values []string
	for _, f := range o.flags {
		if words.Has(names, f.name) {
			values = append(values, f.value)
		}
	}
	return values
}

// Value returns the last value of the listed flags, or "".
func (o Options) Value(names string) string {
	values := o.Values(names)
	return operand(values, len(values)-1)
}

// match reports whether the command line fits a verb's pattern, and returns the operands that are left.
func (o Options) match(pattern string) ([]string, bool) { return o.matchFrom(pattern, 0) }

func (o Options) matchFrom(pattern string, at int) ([]string, bool) {
	const mostSkipped = 32
	if pattern == "" {
		return o.Operands[at:], true
	}
	item, rest, _ := strings.Cut(pattern, " ")
	if item[0] == '-' {
		if !o.Has(strings.ReplaceAll(item, "|", " ")) {
			return nil, false
		}
		return o.matchFrom(rest, at)
	}
	for ; at < min(len(o.Operands), mostSkipped); at++ {
		if item == "..." {
			if left, ok := o.matchFrom(rest, at); ok {
				return left, true
			}
			continue
		}
		for alternative := range strings.SplitSeq(item, "|") {
			if words.Like(alternative, o.Operands[at]) || words.Like(alternative, strings.ToLower(o.Operands[at])) {
				return o.matchFrom(rest, at+1)
			}
		}
		if !o.afterFlag[at] {
			break
		}
	}
	return nil, false
}

// after returns the arguments that follow a verb, unparsed.
func (c *Call) after() []string {
	verb := operand(c.Operands, len(c.Operands)-len(c.rest)-1)
	return from(c.Args, slices.Index(c.Args, verb)+1)
}

// assignments exports the NAME=value arguments that lead a command, and returns the rest.
func (c *Call) assignments(args []string) []string {
	for len(args) > 0 {
		name, value, ok := strings.Cut(args[0], "=")
		if !ok || strings.ContainsAny(name, "/ ") {
			break
		}
		c.Export(name, value)
		args = args[1:]
	}
	return args
}
