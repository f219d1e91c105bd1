package powershell

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/beamguard/beam/core/effects/console"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/programs"
	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/words"
)

// eval returns the value of an expression, or the output of a statement.
func (sh *shell) eval(n *node) value {
	defer sh.deeper()()
	switch {
	case n == nil:
		return nil
	case !sh.spend(0):
		return unknown
	case n.kind == nPipeline && len(n.kids) == 1 && n.kids[0].kind >= nText, n.kind == nList && len(n.kids) == 1:
		return sh.eval(n.kids[0])
	}
	switch n.kind {
	case nText:
		return n.text
	case nWord:
		if number, err := strconv.Atoi(n.text); err == nil && strconv.Itoa(number) == n.text {
			return number
		}
		return n.text
	case nJoined:
		var joined value = ""
		for _, part := range n.kids {
			joined = sh.eachWay(joined, sh.eval(part), sh.concatenate)
		}
		return joined
	case nVariable:
		return sh.variable(n.text)
	case nArray:
		return array(sh.evalAll(n.kids))
	case nGroup:
		v := sh.eval(n.kids[0])
		if n.text == "@" {
			return array(items(v))
		}
		return v
	case nTable:
		made := table{}
		for pair := range slices.Chunk(sh.evalAll(n.kids), 2) {
			made[strings.ToLower(sh.text(pair[0]))] = pair[1]
		}
		return made
	case nBlock:
		return n
	case nType:
		return typeName(n.text)
	case nUnary:
		return sh.unary(n.text, n.kids[0])
	case nBinary:
		return sh.operate(n.text, sh.eval(n.kids[0]), sh.eval(n.kids[1]))
	case nMember:
		return sh.member(sh.eval(n.kids[0]), strings.ToLower(sh.text(sh.eval(n.kids[1]))))
	case nMethod:
		return sh.method(n.kids[0], strings.ToLower(sh.text(sh.eval(n.kids[1]))), sh.evalAll(n.kids[2:]))
	case nIndex:
		return sh.eachWay(sh.eval(n.kids[0]), sh.eval(n.kids[1]), sh.index)
	case nAssign:
		sh.exec(n)
		return sh.eval(n.kids[0])
	}
	return collected(sh.capture(func() { sh.exec(n) }))
}

func (sh *shell) evalAll(nodes []*node) []value {
	list := make([]value, len(nodes))
	for i, n := range nodes {
		list[i] = sh.eval(n)
	}
	return list
}

func (sh *shell) concatenate(a, b value) value {
	if joined := sh.text(a) + sh.text(b); len(joined) <= world.MaxText {
		return joined
	}
	return sh.derived(a, b)
}

// automatic are the variables that PowerShell sets to what cannot be known.
const automatic = "lastexitcode pid error host matches is* ps* *preference executioncontext"

func (sh *shell) variable(name string) value {
	scope, bare, scoped := strings.Cut(name, ":")
	if scoped && scope != "env" {
		name = bare
	}
	if name == "psitem" {
		name = "_"
	}
	switch v, isSet := sh.vars[name]; {
	case name == "null":
		return nil
	case name == "true" || name == "false":
		return name == "true"
	case isSet:
		return v
	case sh.Console == nil || words.Match(automatic, name) && name != "psscriptroot":
		return unknown
	case scope == "env":
		return sh.env(bare)
	case name == "home":
		return sh.env("USERPROFILE")
	case name == "pwd":
		return item{path: sh.Dir, isDir: true}
	case name == "profile":
		return item{path: sh.Home() + "/Documents/PowerShell/Microsoft.PowerShell_profile.ps1"}
	}
	return sh.Unset(name)
}

func (sh *shell) env(name string) value {
	variable, _ := sh.WindowsVar(name)
	if variable.Unsure && len(variable.Others) == 0 {
		return choice{variable.Value, variable.Value} // A choice decides no test.
	}
	return sh.anyOf(variable.Value, choice(values(variable.Others)))
}

func (sh *shell) assign(target *node, v value) {
	switch scope, bare, scoped := strings.Cut(target.text, ":"); {
	case target.kind == nUnary: // It has a type before it.
		sh.assign(target.kids[0], v)
	case target.kind == nArray:
		for i, each := range target.kids {
			sh.assign(each, sh.index(v, i))
		}
	case sh.Console == nil && (target.kind != nVariable || scoped):
	case target.kind == nMember || target.kind == nIndex:
		if owner, ok := sh.eval(target.kids[0]).(table); ok {
			owner[strings.ToLower(sh.text(sh.eval(target.kids[1])))] = v
		}
	case target.kind != nVariable:
	case scope == "env" && scoped:
		sh.SetEnv(bare, sh.text(v))
	case scoped:
		for _, outer := range sh.outer {
			outer[bare] = sh.anyOf(outer[bare], v)
		}
		sh.vars[bare] = v
	default:
		sh.vars[target.text] = v
	}
}

func (sh *shell) unary(operator string, operand *node) value {
	v := sh.eval(operand)
	switch number, isNumber := v.(int); operator {
	case "!", "-not":
		return fromTruth(truth(v).Not())
	case "[bool]":
		return fromTruth(truth(v))
	case "[void]":
		return nil
	case "++":
		sh.assign(operand, unknown)
		return nil
	case "-":
		if isNumber {
			return -number
		}
		return unknown
	case "-join":
		return sh.operate(operator, v, "")
	case "-split":
		return values(strings.Fields(sh.text(v)))
	case "[char]":
		if isNumber {
			return mark.Scrub(string(rune(number)))
		}
	case "[io.fileinfo]", "[io.directoryinfo]":
		return item{path: sh.text(v)}
	}
	return v
}

func (sh *shell) operate(operator string, a, b value) value {
	// -ceq and -ieq are -eq with and without letter case, which only patterns are given here.
	if bare := "-" + operator[min(2, len(operator)):]; words.Match("-c* -i*", operator) && words.Has("-eq -ne -like -notlike -match -notmatch -replace -split", bare) {
		operator = bare
	}
	return sh.eachWay(a, b, func(a, b value) value {
		switch operator {
		case "+":
			return sh.add(a, b)
		case "-and":
			return fromTruth(both(truth(a), truth(b)))
		case "-or":
			return fromTruth(both(truth(a).Not(), truth(b).Not()).Not())
		case "??":
			return sh.anyOf(a, b)
		case "-as":
			return a
		case "-join":
			return strings.Join(sh.texts(items(a)), sh.text(b))
		case "-f":
			for i, arg := range items(b) {
				a = sh.replace(sh.text(a), "{"+strconv.Itoa(i)+"}", sh.text(arg))
			}
			return a
		case "-replace", "-split":
			return sh.eachItem(a, func(a value) value { return sh.rewrite(operator, sh.text(a), sh.texts(items(b))) })
		case "-in", "-notin":
			return sh.operate(strings.Replace(operator, "in", "contains", 1), b, a)
		case "-contains", "-notcontains":
			none := programs.Succeeds
			for _, v := range items(a) {
				none = both(none, sh.compare("-ne", v, b))
			}
			if operator == "-contains" {
				none = none.Not()
			}
			return fromTruth(none)
		case "-eq", "-ne", "-like", "-notlike", "-match", "-notmatch", "-lt", "-le", "-gt", "-ge":
			if list, ok := a.(array); ok {
				return array(slices.DeleteFunc(slices.Clone(list), func(v value) bool { return sh.compare(operator, v, b) == programs.Fails }))
			}
			return fromTruth(sh.compare(operator, a, b))
		}
		return unknown
	})
}

func both(a, b programs.Status) programs.Status {
	if a == programs.Fails || b == programs.Succeeds {
		return a
	}
	return b
}

func (sh *shell) add(a, b value) value {
	switch a := a.(type) {
	case nil:
		return b
	case array:
		return array(sh.capture(func() { sh.emit(slices.Concat(a, items(b))...) }))
	case int, table:
		return sh.derived(a, b)
	}
	return sh.concatenate(a, b)
}

func (sh *shell) replace(text, old, with string) string {
	if !sh.spend(len(text) + strings.Count(text, old)*len(with)) {
		return unknown
	}
	return strings.ReplaceAll(text, old, with)
}

// exact reports whether it is worth working something out on text: it is known, or has secrets that may be cut away.
func (sh *shell) exact(text string) bool {
	return !mark.In(text) || sh.Console != nil && sh.HasSecret(text)
}

// pattern returns nil for a regular expression that is not known or that Go cannot express.
func (sh *shell) pattern(expression string) *regexp.Regexp {
	const longest, costOfByte = 1024, 16
	if mark.In(expression) || len(expression) > longest || !sh.spend(len(expression)*costOfByte) {
		return nil
	}
	matcher, _ := regexp.Compile("(?i)" + expression)
	return matcher
}

// rewrite is -replace or -split.
func (sh *shell) rewrite(operator, text string, operands []string) value {
	operands = append(operands, "", "")
	switch matcher := sh.pattern(operands[0]); {
	case matcher == nil || !sh.exact(text) || !sh.spend(len(text)*(1+len(operands[1])/4)):
		return mark.Derived(text, operands[1])
	case operator == "-replace":
		return matcher.ReplaceAllString(text, strings.NewReplacer("$1", "${1}", "$2", "${2}", "$&", "${0}").Replace(operands[1]))
	default:
		most, _ := strconv.Atoi(operands[1])
		return values(matcher.Split(text, cmp.Or(most, -1)))
	}
}

func (sh *shell) compare(operator string, a, b value) programs.Status {
	if positive, ok := strings.CutPrefix(operator, "-not"); ok {
		return sh.compare("-"+positive, a, b).Not()
	}
	left, right := sh.text(a), sh.text(b)
	_, isFlag := b.(bool)
	switch {
	case operator == "-match":
		return sh.match(left, right)
	case mark.In(left) || mark.In(right):
		return programs.Unsure
	case operator == "-like":
		return programs.StatusOf(world.MatchesWindows(right, left))
	case isFlag && operator == "-eq":
		return programs.StatusOf(truth(a) == truth(b))
	case operator == "-eq" || operator == "-ne":
		return programs.StatusOf(strings.EqualFold(left, right) == (operator == "-eq"))
	case sh.Console == nil:
		return programs.Unsure
	}
	return programs.Test(sh.Process, []string{left, operator, right})
}

func (sh *shell) match(text, expression string) programs.Status {
	matcher := sh.pattern(expression)
	if sh.vars["matches"] = mark.Derived(text); matcher == nil || !sh.exact(text) {
		return programs.Unsure
	}
	groups := table{}
	for i, group := range matcher.FindStringSubmatch(text) {
		groups[cmp.Or(strings.ToLower(matcher.SubexpNames()[i]), strconv.Itoa(i))] = group
	}
	if len(groups) > 0 {
		sh.vars["matches"] = groups
	}
	if mark.In(text) && len(groups) == 0 && matcher.MatchString(sh.Real(text)) {
		return programs.Unsure
	}
	return programs.StatusOf(len(groups) > 0)
}

func (sh *shell) index(of, at value) value {
	list, isArray := of.(array)
	number, isNumber := at.(int)
	if number < 0 {
		number += len(list)
	}
	switch fields, isTable := of.(table); {
	case isTable && !mark.In(sh.text(at)):
		return fields[strings.ToLower(sh.text(at))]
	case isArray && isNumber && number >= 0 && number < len(list):
		return list[number]
	case isArray && isNumber:
		return nil
	case isArray:
		return sh.anyOf(list...)
	}
	if _, isItem := of.(item); isItem {
		return of
	}
	return sh.derived(of)
}

// member returns a property.
func (sh *shell) member(of value, name string) value {
	if list, ok := of.(array); name == "count" || name == "length" {
		if ok && len(list) == 0 {
			return 0
		}
		return unknown
	}
	return sh.eachItem(of, func(of value) value {
		switch of := of.(type) {
		case table:
			if v, ok := of[name]; ok {
				return v
			} else if name == "values" {
				return sh.derived(of)
			} else if v, ok := of["name"]; ok && name == "key" {
				return v
			}
			return unknown
		case item:
			return sh.itemMember(of, name)
		case typeName:
			if words.Match("*separatorchar", name) {
				return "/"
			}
			return name // As for an enumeration, its name says what it is.
		case bool:
			return of // as in $Force.IsPresent
		}
		// It is a part of some data, such as parsed JSON. As with jq, its name says whether it may be the secret in there.
		if sh.Console != nil && words.AnyOf("name id email version type region status context keys path filename number", name) {
			return sh.WithoutSecrets(sh.text(of))
		}
		return sh.derived(of)
	})
}

func (sh *shell) itemMember(of item, name string) value {
	full := strings.ReplaceAll(of.path, `\`, "/")
	switch {
	case words.Match("fullname path pspath providerpath source currentuser* allusers*", name):
		if of.among == nil && of.isDir != nil && sh.Console == nil {
			return strings.ReplaceAll(full, "/", `\`) // Filters are written for Windows: -notmatch '\\src\\'.
		}
		return of.path
	case name == "psiscontainer":
		return cmp.Or(of.isDir, value(unknown))
	case of.among != nil && name == "name":
		return of.path
	case mark.In(full):
		return unknown
	case name == "name":
		return path.Base(full)
	case name == "extension":
		return path.Ext(full)
	case name == "basename":
		return strings.TrimSuffix(path.Base(full), path.Ext(full))
	case words.Has("parent directory directoryname", name):
		return item{path: parent(full), isDir: true}
	}
	return unknown
}

func parent(of string) string {
	of = strings.TrimRight(of, `/\`)
	if at := strings.LastIndexAny(of, `/\`); at >= 0 {
		return of[:max(at, 1)]
	}
	return mark.Replace(strings.Map(keepMarks, of), unknown)
}

func keepMarks(r rune) rune {
	if mark.Is(r) {
		return r
	}
	return -1
}

// method calls a method of what the subject evaluates to.
func (sh *shell) method(subject *node, name string, args []value) value {
	of := sh.eval(subject)
	owner, isType := of.(typeName)
	switch _, isArray := of.(array); {
	case name == "add" || name == "addrange" || strings.HasPrefix(name, "append"):
		if fields, ok := of.(table); ok && len(args) == 2 && sh.Console != nil {
			fields[strings.ToLower(sh.text(args[0]))] = args[1]
		} else if isArray {
			sh.assign(subject, sh.add(of, collected(args)))
		} else {
			sh.assign(subject, array{of, collected(args)})
		}
		return nil
	case name == "contains" && isArray:
		return sh.operate("-contains", of, collected(args))
	case name == "getenumerator":
		return of
	case isType:
		return sh.dotnet(string(owner)+"::"+name, args)
	case name == "where" || name == "foreach":
		return collected(sh.capture(func() { sh.run(name, false, positional(args), items(of)) }))
	}
	return sh.eachItem(of, func(of value) value {
		if result, ok := sh.stringMethod(sh.text(of), name, args); ok {
			return result
		}
		if file, ok := of.(item); ok {
			return sh.dotnet("io.file::"+strings.TrimSuffix(name, "to"), append([]value{file}, args...))
		}
		if block, ok := of.(*node); ok {
			return collected(sh.capture(func() { sh.run(block, false, positional(args), nil) }))
		}
		if sh.findCmdlet("::"+name) != nil {
			return sh.dotnet("::"+name, args)
		}
		return sh.derived(append([]value{of}, args...)...)
	})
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
func (sh *shell) dotnet(name string, args []value) value {
	switch {
	case strings.Contains(name, "::isnullor"):
		return fromTruth(truth(collected(args)).Not())
	case sh.Console == nil || sh.findCmdlet(name) == nil:
		return sh.derived(args...)
	}
	return collected(sh.capture(func() { sh.run(name, false, positional(args), nil) }))
}

// paths returns the paths in a value, which may be the lines of a file.
func (sh *shell) paths(v value, wildcards bool) []string {
	var paths []string
	for _, text := range sh.texts(items(v)) {
		for _, line := range console.Lines(sh.Load(text)) {
			if line = strings.TrimPrefix(line, `Microsoft.PowerShell.Core\FileSystem::`); wildcards && line != "" {
				paths = append(paths, sh.WindowsPaths(line)...)
			} else if line != "" {
				paths = append(paths, sh.WindowsPath(line))
			}
		}
	}
	return paths
}
