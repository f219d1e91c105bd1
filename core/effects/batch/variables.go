package batch

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/beamguard/beam/core/ascii"
	"github.com/beamguard/beam/core/effects/console"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/programs"
	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/words"
)

// fillIn replaces the variables and arguments in a line, as cmd does before it parses one. On a command line, a
// variable that is not set is left for fillInLate, as an earlier command of the line may be meant to set it.
func (sh *shell) fillIn(line string) string {
	return sh.replaceEach(line, "%", func(after string) (string, int) {
		if sh.args == nil {
			return sh.variable(after, '%', false)
		}
		modifiers, length := cutModifiers(after, ascii.IsDigit)
		switch {
		case strings.HasPrefix(after, "%"):
			return "%", 1
		case strings.HasPrefix(after, "*"):
			return strings.Join(sh.args[1:], " "), 1
		case length == 0:
			return sh.variable(after, '%', true)
		case int(after[length-1]-'0') >= len(sh.args):
			return "", length
		}
		return sh.modified(sh.args[after[length-1]-'0'], modifiers), length
	})
}

// fillInLate replaces what is only known when a command runs: a loop's variable, and !name!.
func (sh *shell) fillInLate(text string) string {
	text = sh.replaceEach(text, "%", func(after string) (string, int) {
		// What is typed at the prompt often has the doubled percent signs of a batch file.
		bare := strings.TrimPrefix(after, "%")
		if modifiers, length := cutModifiers(bare, func(char byte) bool { _, ok := sh.loops[char]; return ok }); length > 0 {
			return sh.modified(sh.loops[bare[length-1]], modifiers), length + len(after) - len(bare)
		}
		return sh.variable(after, '%', true)
	})
	return sh.replaceEach(text, "!", func(after string) (string, int) { return sh.variable(after, '!', true) })
}

// replaceEach gives with the text after each sign. It returns what stands for how much of that, or a length of zero.
func (sh *shell) replaceEach(text, sign string, with func(after string) (string, int)) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, sign)
		if out.WriteString(before); !found {
			return out.String()
		}
		value, length := with(after)
		if length == 0 {
			value = sign
		}
		if text = after[length:]; !sh.Spend(len(value)) {
			return ""
		}
		out.WriteString(value)
	}
}

// variable reads a name up to its closing sign. One that is not set is taken only with always.
func (sh *shell) variable(text string, sign byte, always bool) (value string, length int) {
	const longest = 256
	end := strings.IndexByte(text[:min(len(text), longest)], sign)
	name, edit, _ := strings.Cut(text[:max(end, 0)], ":")
	if name == "" || strings.ContainsAny(name, " \t\"\\/=&|<>~") {
		return "", 0
	}
	variable, isSet := sh.WindowsVar(name)
	switch name = strings.ToLower(name); {
	case name == "cd":
		value = sh.Dir
	case words.Has("errorlevel random date time", name):
		value = mark.Unknown
	case !isSet && !always:
		return "", 0
	default:
		all := append([]string{variable.Value}, variable.Others...)
		value, sh.ways = all[min(sh.way, len(all)-1)], max(sh.ways, len(all))
	}
	return edited(value, edit), end + 1
}

// edited applies what follows the colon in %name:old=new% or %name:~start,length%.
func edited(value, edit string) string {
	switch old, with, replaces := strings.Cut(edit, "="); {
	case edit == "":
		return value
	case edit[0] == '~':
		return substring(value, edit[1:])
	case replaces && old != "" && len(value)*len(with) < world.MaxText:
		return strings.ReplaceAll(value, old, with)
	}
	return mark.Derived(value)
}

// substring takes "start,length", where a negative number counts from the end.
func substring(value, bounds string) string {
	runes := []rune(value)
	first, second, _ := strings.Cut(bounds, ",")
	start, startErr := strconv.Atoi(first)
	length, lengthErr := strconv.Atoi(cmp.Or(second, strconv.Itoa(len(runes))))
	if startErr != nil || lengthErr != nil || mark.In(value) && (start != 0 || length < 0) {
		return mark.Derived(value)
	}
	if start < 0 {
		start += len(runes)
	}
	if runes = runes[min(max(start, 0), len(runes)):]; length < 0 {
		length += len(runes)
	}
	return string(runes[:min(max(length, 0), len(runes))])
}

// cutModifiers reads a variable of one character, which may come after modifiers as in ~dp0. It returns those, and
// the length of it all.
func cutModifiers(text string, isVariable func(char byte) bool) (string, int) {
	const most = 8
	last := 0
	if strings.HasPrefix(text, "~") {
		head := text[1:min(len(text), most)]
		last = 1 + len(head) - len(strings.TrimLeft(head, "fdpnxsatz"))
	}
	for at := min(last, len(text)-1); at >= 0; at-- {
		if isVariable(text[at]) {
			return text[:at], at + 1
		}
	}
	return "", 0
}

// modified returns the parts of a path that the modifiers ask for.
func (sh *shell) modified(value, modifiers string) string {
	if modifiers == "" {
		return value
	}
	if value = unquoted(value); modifiers == "~" || sh.IsSome(value) {
		return value
	}
	dir, name := path.Split(filepath.ToSlash(sh.Absolute(sh.WindowsPath(value))))
	if !strings.ContainsAny(modifiers, "dpnx") {
		return dir + name
	}
	parts := ""
	for i, part := range [...]string{dir, strings.TrimSuffix(name, path.Ext(name)), path.Ext(name)} {
		if strings.Contains(modifiers, "pnx"[i:i+1]) {
			parts += part
		}
	}
	return parts
}

func (sh *shell) set(line string) {
	option := strings.ToLower(line[:min(len(line), 2)])
	if option == "/a" || option == "/p" {
		line = strings.TrimLeft(line[2:], " ")
	}
	if end := strings.LastIndexByte(line, '"'); end > 0 && line[0] == '"' {
		line = line[1:end]
	}
	switch name, value, assigns := strings.Cut(line, "="); {
	case option == "/a":
		sh.SetEnv(strings.TrimRight(name, "+-*/ "), mark.Unknown)
	case option == "/p":
		first, _, _ := strings.Cut(sh.Load(sh.stdin), "\n")
		if first == "" {
			first = mark.Unknown
		}
		sh.SetEnv(name, first)
	case assigns:
		sh.SetEnv(name, value)
	default: // It lists the variables whose names start so.
		if name = strings.TrimSpace(name); name != "" {
			variable, _ := sh.WindowsVar(name)
			sh.emit(variable.Value + "\n")
		}
		for line := range strings.Lines(sh.Environ()) {
			if world.MatchesWindows(name+"*", line) {
				sh.emit(line)
			}
		}
	}
}

// loop runs a for command.
func (sh *shell) loop(n *node) {
	head, list := console.Fields(n.text, false), strings.TrimSpace(sh.fillInLate(n.items))
	if len(head) == 0 || head[len(head)-1] == "" {
		return
	}
	variable := head[len(head)-1]
	switches, operand := "", ""
	for _, word := range head[:len(head)-1] {
		if len(word) == 2 && word[0] == '/' {
			switches += strings.ToLower(word[1:])
		} else {
			operand = sh.fillInLate(word)
		}
	}
	outer := sh.loops
	turn := func(tokens ...string) {
		sh.loops = map[byte]string{}
		maps.Copy(sh.loops, outer)
		for i, token := range tokens {
			sh.loops[variable[len(variable)-1]+byte(i)] = token
		}
		sh.exec(n.kids[0])
		sh.loops = outer
	}
	switch {
	case strings.Contains(switches, "l"):
		turn(mark.Unknown)
	case strings.Contains(switches, "f"):
		for _, line := range programs.Lines(sh.forInput(list, strings.Contains(operand, "usebackq"))) {
			if tokens := tokens(line, operand); len(tokens) > 0 {
				turn(tokens...)
			}
		}
	default:
		dirs := strings.Contains(switches, "d")
		for _, pattern := range console.Fields(spaced(list), false) {
			switch {
			case strings.Contains(switches, "r"):
				turn(sh.Some(sh.Listing(sh.WindowsPath(operand), pattern, true, func(_ string, dir bool) bool { return dir == dirs || !world.HasWildcard(pattern) })))
			case world.HasWildcard(pattern):
				for _, path := range sh.WindowsPaths(pattern) {
					if sh.IsDir(path) == dirs {
						turn(path)
					}
				}
			default:
				turn(pattern)
			}
		}
	}
}

// forInput returns the text that for /f goes through: a command's output, a string, or the content of files.
func (sh *shell) forInput(list string, backquoted bool) string {
	command, literal := "'", `"`
	if backquoted {
		command, literal = "`", "'"
	}
	switch {
	case strings.HasPrefix(list, command):
		return sh.Load(sh.capture(func() { sh.source(strings.TrimSuffix(list[1:], command), nil) }))
	case strings.HasPrefix(list, literal):
		return strings.Trim(list, literal)
	}
	return sh.Load(sh.capture(func() { sh.builtin("type", console.Fields(list, false)) }))
}

// tokens returns the parts of a line that the options of for /f pick.
func tokens(line, options string) []string {
	const most = 26
	picks, delimiters := "1", " \t"
	if _, after, ok := strings.Cut(options, "tokens="); ok {
		picks, _, _ = strings.Cut(after, " ")
	}
	if _, after, ok := strings.Cut(options, "delims="); ok {
		delimiters, _, _ = strings.Cut(after, " tokens=")
	}
	fields := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(delimiters, r) })
	if len(fields) == 0 {
		return nil
	}
	if mark.Replace(line, "") == "" {
		return slices.Repeat(fields, most)
	}
	var picked []string
	last := 0
	for pick := range strings.SplitSeq(strings.Trim(picks, "*,"), ",") {
		from, to, _ := strings.Cut(pick, "-")
		first, _ := strconv.Atoi(from)
		last, _ = strconv.Atoi(to)
		for last = max(first, last); first > 0 && first <= last && len(picked) < most; first++ {
			picked = append(picked, strings.Join(fields[min(first-1, len(fields)):min(first, len(fields))], ""))
		}
	}
	if strings.HasSuffix(picks, "*") {
		picked = append(picked, strings.Join(fields[min(last, len(fields)):], " "))
	}
	return picked
}
