package makefile

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
)

func (f *file) value(name string) string {
	if text, ok := f.vars[name]; ok {
		return f.expand(text)
	}
	if mark.In(name) {
		return mark.Unknown
	}
	value, _ := f.host.Env(name)
	return value
}

func (f *file) expand(text string) string {
	if !f.host.Spend(len(text)) || f.depth >= maxDepth {
		return mark.Unknown
	}
	f.depth++
	defer func() { f.depth-- }()
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, "$")
		if out.WriteString(before); !found || rest == "" {
			return out.String()
		}
		var value string
		switch value, text = "$", rest[1:]; rest[0] {
		case '$':
		case '(', '{':
			end := indexOutside(text, map[byte]byte{'(': ')', '{': '}'}[rest[0]])
			if end < 0 {
				return out.String()
			}
			value, text = f.reference(text[:end]), text[end+1:]
		default:
			value = f.value(rest[:1])
		}
		if !f.host.Spend(len(value)) {
			return mark.Unknown
		}
		out.WriteString(value)
	}
}

// indexOutside returns the position of the first char that is not inside brackets, or -1.
func indexOutside(text string, char byte) int {
	depth := 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == char && depth <= 0:
			return i
		case c == '(' || c == '{':
			depth++
		case c == ')' || c == '}':
			depth--
		}
	}
	return -1
}

func splitArgs(text string) []string {
	var args []string
	for at := indexOutside(text, ','); at >= 0; at = indexOutside(text, ',') {
		args, text = append(args, text[:at]), text[at+1:]
	}
	return append(args, text)
}

// reference expands what is inside $( ).
func (f *file) reference(inside string) string {
	if at := indexOutside(inside, ' '); at > 0 && !strings.Contains(inside[:at], ":") {
		return f.call(inside[:at], inside[at+1:])
	}
	name, change, changed := strings.Cut(f.expand(inside), ":")
	if old, with, ok := strings.Cut(change, "="); changed && ok {
		if !strings.Contains(old, "%") {
			old, with = "%"+old, "%"+with
		}
		return f.repeated(old, with, f.value(name))
	}
	return f.value(name)
}

func (f *file) call(function, text string) string {
	args := splitArgs(text)
	arg := func(n int) string {
		if n >= len(args) {
			return ""
		}
		return f.expand(args[n])
	}
	switch function {
	case "shell":
		return strings.Join(strings.Fields(f.host.Output(f.expand(text))), " ")
	case "strip", "sort":
		return strings.TrimSpace(arg(0))
	case "wildcard":
		return eachWord(arg(0), func(word string) string { return strings.Join(f.host.Glob(word), " ") })
	case "abspath", "realpath":
		return eachWord(arg(0), func(word string) string {
			if path.IsAbs(word) {
				return word
			}
			return path.Join(f.host.Dir(), word)
		})
	case "dir":
		return eachWord(arg(0), func(word string) string { return path.Dir(word) + "/" })
	case "notdir":
		return eachWord(arg(0), path.Base)
	case "firstword", "lastword", "filter", "filter-out": // Some of the words, so all of them cover it.
		return arg(len(args) - 1)
	case "addprefix":
		return f.repeated("%", arg(0)+"%", arg(1))
	case "addsuffix":
		return f.repeated("%", "%"+arg(0), arg(1))
	case "patsubst":
		return f.repeated(arg(0), arg(1), arg(2))
	case "or":
		return cmp.Or(arg(0), arg(1), arg(2))
	case "if":
		if strings.TrimSpace(arg(0)) != "" {
			return arg(1)
		}
		return arg(2)
	case "foreach":
		return eachWord(arg(1), func(word string) string {
			f.vars[strings.TrimSpace(args[0])] = word
			return arg(2)
		})
	case "call":
		for n := 1; n < len(args); n++ {
			f.vars[strconv.Itoa(n)] = arg(n)
		}
		return f.value(strings.TrimSpace(arg(0)))
	case "info", "warning", "error", "eval":
		return ""
	}
	return mark.Derived(f.expand(text))
}

// repeated is substitute, once it has paid for a result that holds with for every word.
func (f *file) repeated(pattern, with, list string) string {
	if !f.host.Spend(len(with) * (1 + strings.Count(list, " "))) {
		return mark.Unknown
	}
	return substitute(pattern, with, list)
}

func eachWord(list string, change func(string) string) string {
	items := strings.Fields(list)
	for i, item := range items {
		items[i] = change(item)
	}
	return strings.Join(items, " ")
}

func substitute(pattern, with, list string) string {
	return eachWord(list, func(word string) string {
		if stem, ok := stemOf(pattern, word); ok {
			return strings.Replace(with, "%", stem, 1)
		} else if mark.In(word) {
			return strings.Replace(with, "%", word, 1)
		}
		return word
	})
}

// stemOf returns what the % in pattern stands for in word.
func stemOf(pattern, word string) (string, bool) {
	prefix, suffix, wild := strings.Cut(pattern, "%")
	stem, starts := strings.CutPrefix(word, prefix)
	stem, ends := strings.CutSuffix(stem, suffix)
	return stem, wild && starts && ends
}
