package powershell

import (
	"maps"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects/console"
)

// argument is a parameter's name, a value, or both.
type argument struct {
	name     string
	value    value
	hasValue bool
	// written is how a program gets it.
	written []string
}

type arguments []argument

func positional(list []value) arguments {
	args := make(arguments, len(list))
	for i, v := range list {
		args[i] = argument{value: v, hasValue: true}
	}
	return args
}

func (sh *shell) arguments(nodes []*node) arguments {
	var args arguments
	for _, n := range nodes {
		switch {
		case n.kind == nParameter && len(n.kids) == 0:
			args = append(args, argument{name: strings.ToLower(n.text), written: []string{"-" + n.text}})
		case n.kind == nParameter:
			v := sh.eval(n.kids[0])
			args = append(args, argument{strings.ToLower(n.text), v, true, []string{"-" + n.text + ":" + sh.text(v)}})
		case n.kind == nUnary && n.text == "--%":
			args = append(args, argument{written: console.Fields(n.kids[0].text, true)})
		case n.kind == nUnary: // @name spreads a table or an array.
			v := sh.eval(n.kids[0])
			fields, isTable := v.(table)
			for _, name := range slices.Sorted(maps.Keys(fields)) {
				args = append(args, argument{name, fields[name], true, []string{"-" + name, sh.text(fields[name])}})
			}
			for _, v := range items(v) {
				if !isTable {
					args = append(args, argument{"", v, true, []string{sh.text(v)}})
				}
			}
		default:
			v := sh.eval(n)
			written := sh.texts(items(v))
			if n.kind == nArray {
				written = []string{strings.Join(written, ",")}
			}
			args = append(args, argument{"", v, true, written})
		}
	}
	return args
}

func (args arguments) written() []string {
	var argv []string
	for _, arg := range args {
		argv = append(argv, arg.written...)
	}
	return argv
}

// signature lists a command's parameters in lower case.
type signature struct {
	// positional are those that may be given without their names, in order. valued must have them.
	positional, valued, switches string
}

// The parameters that every cmdlet has.
const (
	commonValued   = "erroraction ea errorvariable ev warningaction wa informationaction progressaction outvariable ov pipelinevariable credential encoding"
	commonSwitches = "whatif wi confirm verbose debug passthru"
)

// find returns the parameter that a name is short for, or "".
func (s signature) find(short string) (name string, isSwitch bool) {
	lists := [...]string{s.switches, s.positional, s.valued, commonSwitches, commonValued}
	for _, whole := range [...]bool{true, false} {
		for i, list := range lists {
			for name := range strings.FieldsSeq(list) {
				if name == short || !whole && strings.HasPrefix(name, short) {
					return name, i == 0 || i == 3
				}
			}
		}
	}
	return "", true
}

// bind gives the arguments to the parameters, and returns the values that are left over.
func (s signature) bind(args arguments) (named table, rest []value) {
	named = table{}
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg.name == "" {
			rest = append(rest, arg.value)
			continue
		}
		name, isSwitch := s.find(arg.name)
		switch {
		case arg.hasValue:
		case !isSwitch && i+1 < len(args) && args[i+1].name == "":
			i++
			arg.value = args[i].value
		default:
			arg.value = true
		}
		if name == "" {
			name = arg.name
		}
		named[name] = arg.value
	}
	for name := range strings.FieldsSeq(s.positional) {
		_, given := named[name]
		if _, literal := named["literal"+name]; !given && !literal && len(rest) > 0 {
			named[name], rest = rest[0], rest[1:]
		}
	}
	return named, rest
}
