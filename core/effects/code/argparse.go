package code

import (
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
)

// A script's flags decide what it touches, and whether it is a dry run, so Python's argparse is followed. A parser's
// items are its arguments: each is a list of names whose fields are the settings. Its own fields are its defaults.

func newParser(*reader, *call) value { return newObject(kParser) }

func parserCall(r *reader, c *call) value {
	parser := c.self
	c.called = true
	switch c.name {
	case "add_argument":
		if c.arg(0).isKnown() {
			parser.items = append(parser.items, value{kind: kList, object: &object{items: c.args, fields: c.keywords}})
		}
	case "add_argument_group", "add_mutually_exclusive_group":
		return parser
	case "add_subparsers":
		commands := newObject(kParser)
		commands.text = c.option("dest").text
		parser.items = append(parser.items, commands)
		return commands
	case "add_parser":
		command := newObject(kParser)
		parser.fields.put(c.arg(0).text, command)
		return command
	case "set_defaults":
		for _, keyword := range c.keywords.slots {
			parser.fields.put(keyword.name, keyword.value)
		}
	case "parse_args", "parse_known_args":
		parsed := newObject(kInstance)
		words := r.items(c.arg(0).or(r.slice(r.arguments(), number(1), value{})))
		if !r.parseArguments(parser, words, parsed, 0) {
			parsed = r.derive(words...)
		}
		if c.name == "parse_known_args" {
			return listOf(parsed, anything())
		}
		return parsed
	case "error", "exit":
		return exit(r, c)
	}
	return anything()
}

// parseArguments fills parsed, and reports whether every word was understood.
func (r *reader) parseArguments(parser value, words []value, parsed value, depth int) bool {
	if depth > maxChoices || !r.spend((len(words)+1)*(len(parser.items)+1)*nodeWork) {
		return false
	}
	var positional []value
	for _, spec := range parser.items {
		if spec.kind == kParser || !strings.HasPrefix(spec.items[0].text, "-") {
			positional = append(positional, spec)
		}
		if spec.kind != kParser {
			parsed.fields.put(destination(spec), r.converted(spec, defaultOf(spec)))
		}
	}
	for _, preset := range parser.fields.slots {
		parsed.fields.put(preset.name, preset.value)
	}
	for len(words) > 0 {
		word := words[0]
		words = words[1:]
		switch {
		case mark.Index(word.text) == 0 && len(positional) == 0:
			return false
		case word.text == "-h" || word.text == "--help":
			r.flow = exiting
			return true
		case strings.HasPrefix(word.text, "-"):
			flag, attached, hasValue := strings.Cut(word.text, "=")
			i := slices.IndexFunc(parser.items, func(spec value) bool { return slices.Contains(spec.items, str(flag)) })
			if i < 0 {
				return false
			}
			if hasValue {
				words = append([]value{str(attached)}, words...)
			}
			words = r.takeArgument(parser.items[i], words, parsed)
		case len(positional) == 0:
			return false
		case positional[0].kind == kParser:
			parsed.fields.put(positional[0].text, word)
			command := positional[0].fields.get(word.text)
			return command.kind == kParser && r.parseArguments(command, words, parsed, depth+1)
		default:
			words = r.takeArgument(positional[0], append([]value{word}, words...), parsed)
			positional = positional[1:]
		}
	}
	return true
}

// takeArgument stores one argument's value and returns the words that are left.
func (r *reader) takeArgument(spec value, words []value, parsed value) []value {
	name, many := destination(spec), spec.fields.get("nargs").text
	switch action := spec.fields.get("action").text; {
	case action == "store_true" || action == "store_false":
		parsed.fields.put(name, boolean(action == "store_true"))
	case len(words) == 0 || action != "" && action != "store" && action != "append":
		parsed.fields.put(name, anything())
	case many != "" && many != "?" || action == "append":
		list := listOf(r.flatten([]value{parsed.fields.get(name).or(value{})})...)
		for more := true; more && len(words) > 0 && !strings.HasPrefix(words[0].text, "-"); more = action != "append" {
			list.items, words = append(list.items, r.converted(spec, words[0])), words[1:]
		}
		parsed.fields.put(name, list)
	default:
		parsed.fields.put(name, r.converted(spec, words[0]))
		return words[1:]
	}
	return words
}

func destination(spec value) string {
	name := spec.items[0]
	if i := slices.IndexFunc(spec.items, func(v value) bool { return strings.HasPrefix(v.text, "--") }); i >= 0 {
		name = spec.items[i]
	}
	return strings.ReplaceAll(strings.TrimLeft(spec.fields.get("dest").or(name).text, "-"), "-", "_")
}

func defaultOf(spec value) value {
	action := spec.fields.get("action").text
	if action == "store_true" || action == "store_false" {
		return spec.fields.get("default").or(boolean(action == "store_false"))
	}
	return spec.fields.get("default").or(none())
}

func (r *reader) converted(spec, word value) value {
	if convert := spec.fields.get("type"); word.kind == kString && convert.kind != kAbsent {
		return r.apply(convert, word)
	}
	return word
}
