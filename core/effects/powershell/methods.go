package powershell

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/words"
)

// method calls a method of what the subject evaluates to.
func (sh *shell) method(subject *node, name string, args []value) value {
	of := sh.eval(subject)
	fields, isTable := of.(table)
	_, isType := of.(typeName)
	switch _, isArray := of.(array); {
	case !isType && words.Match("add addrange enqueue push append appendline", name):
		if isTable && len(args) == 2 && sh.Console != nil {
			fields[strings.ToLower(sh.text(args[0]))] = args[1]
		} else {
			sh.assign(subject, sh.add(array(items(of)), collected(args)))
		}
		return nil
	case isArray && words.Has("insert insertrange remove removeat removerange sort reverse", name):
		sh.assign(subject, array{sh.derived(of, array(args))})
		return nil
	case name == "contains" && isArray:
		return sh.operate("-contains", of, collected(args))
	case name == "getenumerator" && isTable:
		return entries(fields)
	case isArray && words.Has("dequeue pop peek", name):
		return sh.anyOf(items(of)...)
	case name == "getenumerator" || name == "toarray":
		return of
	case name == "where" || name == "foreach":
		return collected(sh.capture(func() { sh.run(name, false, positional(args), items(of)) }))
	}
	return sh.eachItem(of, func(of value) value { return sh.methodOf(of, name, args) })
}

// methodOf calls a method of one object.
func (sh *shell) methodOf(of value, name string, args []value) value {
	if owner, ok := of.(typeName); ok {
		return sh.dotnet(string(owner), name, args)
	}
	if result, ok := sh.stringMethod(sh.text(of), name, args); ok {
		return result
	}
	if sh.Console == nil {
		return unknown
	}
	switch of := of.(type) {
	case item:
		owner := "file"
		if words.Match("get* enumerate*", name) {
			owner = "directory"
		}
		return sh.dotnet(owner, strings.TrimSuffix(name, "to"), append([]value{of}, args...))
	case *node:
		return collected(sh.capture(func() { sh.run(of, false, positional(args), nil) }))
	case *writer:
		if strings.HasPrefix(name, "write") {
			of.text = sh.text(sh.concatenate(of.text, sh.lines(args)))
		} else if name == "close" || name == "dispose" {
			sh.close(of)
		}
		return nil
	case instance:
		return sh.instanceMethod(of, name, args)
	}
	if words.Has("close dispose flush", name) {
		return nil
	}
	if sh.vars["function:::"+name] != nil || sh.findCmdlet("::"+name) != nil && len(args) > 0 {
		return sh.dotnet("", name, args)
	}
	return sh.derived(append([]value{of}, args...)...)
}

func (sh *shell) stringMethod(text, name string, args []value) (value, bool) {
	texts := append(sh.texts(args), "", "")
	switch {
	case name == "tostring" && len(args) == 0:
		return text, true
	case words.Has("trim trimend trimstart", name):
		cut := cmp.Or(strings.Join(texts, ""), " \t\n")
		if name != "trimend" {
			text = strings.TrimLeft(text, cut)
		}
		if name != "trimstart" {
			text = strings.TrimRight(text, cut)
		}
		return text, true
	case words.Has("contains startswith endswith", name):
		pattern := map[string]string{"contains": "*%*", "startswith": "%*", "endswith": "*%"}[name]
		return fromTruth(sh.compare("-like", text, strings.Replace(pattern, "%", texts[0], 1))), true
	case name == "indexof" && len(args) == 1 && !mark.In(texts[0]):
		if before, _, found := strings.Cut(text, texts[0]); found && !mark.In(before) {
			return utf8.RuneCountInString(before), true
		}
		return unknown, true
	case words.Match("*indexof equals containskey gettype gethashcode", name):
		return unknown, true
	case !sh.exact(text):
	case strings.HasPrefix(name, "tolower"):
		return strings.ToLower(text), true
	case name == "replace":
		return sh.replace(text, texts[0], texts[1]), true
	case name == "split":
		return sh.rewrite("-split", text, []string{regexp.QuoteMeta(cmp.Or(texts[0], " ")), texts[1]}), true
	case name == "substring":
		runes := []rune(text)
		from, fromErr := strconv.Atoi(texts[0])
		length, lengthErr := strconv.Atoi(cmp.Or(texts[1], strconv.Itoa(len(runes)-from)))
		if fromErr == nil && lengthErr == nil && from >= 0 && length >= 0 && length <= len(runes)-from {
			return string(runes[from : from+length]), true
		}
	}
	return nil, false
}

// dotnet calls a .NET method, which is in the table of cmdlets if it does anything that matters.
func (sh *shell) dotnet(owner, method string, args []value) value {
	if strings.HasPrefix(method, "isnullor") {
		return fromTruth(truth(collected(args)).Not())
	}
	// These need no disk, so a filter can use them.
	if part := map[string]string{"getfilename": "name", "getfilenamewithoutextension": "basename", "getextension": "extension"}[method]; part != "" {
		return sh.itemMember(item{path: sh.text(collected(args))}, part)
	}
	owner, _, _ = strings.Cut(owner, "[") // A list of any type is a list.
	for _, name := range [...]string{owner + "::" + method, "::" + method} {
		if sh.vars["function:"+name] != nil || sh.findCmdlet(name) != nil {
			return collected(sh.capture(func() { sh.run(name, false, positional(args), nil) }))
		}
	}
	return sh.derived(args...)
}

func newObject(c *call) {
	args := append(items(c.get("argumentlist")), items(c.get("args"))...)
	switch fields, hasFields := c.get("property").(table); {
	case c.get("comobject") != nil:
		c.emit(typeName(bareType(c.str("comobject"))))
	case hasFields:
		c.emit(fields)
	default:
		c.emit(c.dotnet(bareType(c.str("typename")), "new", args))
	}
}

// newList puts out one value, which is the list.
func newList(c *call) {
	list, _ := c.get("items").(array)
	c.emit(list)
}
