package programs

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/words"
)

// visit is one path put to a find expression.
type visit struct {
	// path is written as find prints it, and onDisk is where that is.
	path, onDisk string
	dir          bool
	// reached has a bit for each action that may be reached.
	reached uint64
	pruned  bool
}

// predicate says what is known of a test. certain is true when the tests before it are known to have let it run.
type predicate func(v *visit, certain bool) Status

// findParser turns find's arguments into a predicate.
type findParser struct {
	args []string
	// actions holds each action's words, such as -exec rm {}.
	actions            [][]string
	minDepth, maxDepth int
	nesting            int
}

const findValued = "-mtime -mmin -atime -amin -ctime -cmin -newer -newermt -anewer -cnewer -user -group -uid -gid -perm -links " +
	"-inum -samefile -fstype -lname -ilname -regextype"

func find(c *Call) {
	args := c.Args
	for words.Has("-H -L -P -E -x -s", operand(args, 0)) {
		args = args[1:]
	}
	end := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") || arg == "(" || arg == "!" })
	if end < 0 {
		end = len(args)
	}
	starts := args[:end]
	if len(starts) == 0 {
		starts = []string{"."}
	}
	f := &findParser{args: args[end:], maxDepth: math.MaxInt}
	expression := f.or()
	if len(f.actions) == 0 {
		expression = both(expression, f.action("-print"))
	}
	for _, start := range starts {
		for n, action := range f.actions {
			c.findAction(action, world.Selection{Root: start, Match: f.matcher(expression, n, start, c.Resolve(start))})
		}
	}
}

func (f *findParser) matcher(expression predicate, action int, start, root string) func(string, bool) (bool, bool) {
	return func(path string, dir bool) (bool, bool) {
		below := strings.TrimPrefix(path, root)
		depth := strings.Count(below, string(filepath.Separator))
		if depth < f.minDepth || depth > f.maxDepth {
			return false, depth < f.maxDepth
		}
		v := visit{path: strings.TrimSuffix(start, "/") + filepath.ToSlash(below), onDisk: path, dir: dir}
		expression(&v, true)
		return v.reached&(1<<min(action, 63)) != 0, !v.pruned && depth < f.maxDepth
	}
}

func (c *Call) findAction(action []string, found world.Selection) {
	switch action[0] {
	case "-delete":
		c.DeleteSelection(found, false)
	case "-print":
		c.emit(c.Some(found) + "\n")
	case "-fprint":
		c.Write(operand(action, 1), c.Some(found), world.Replace)
	default:
		c.run(replaceIn(action[1:], "{}", c.Some(found)))
	}
}

func replaceIn(argv []string, old, with string) []string {
	argv = slices.Clone(argv)
	for i, arg := range argv {
		argv[i] = strings.ReplaceAll(arg, old, with)
	}
	return argv
}

func (f *findParser) next() string {
	arg := operand(f.args, 0)
	f.args = from(f.args, 1)
	return arg
}

func (f *findParser) or() predicate {
	left := f.and()
	for words.Has("-o -or ,", operand(f.args, 0)) {
		f.next()
		left = negated(both(negated(left), negated(f.and())))
	}
	return left
}

func (f *findParser) and() predicate {
	left := always(Succeeds)
	for len(f.args) > 0 && !words.Has("-o -or , )", f.args[0]) {
		left = both(left, f.primary())
	}
	return left
}

func always(s Status) predicate { return func(*visit, bool) Status { return s } }

func negated(p predicate) predicate {
	return func(v *visit, certain bool) Status { return p(v, certain).Not() }
}

func both(left, right predicate) predicate {
	return func(v *visit, certain bool) Status {
		first := left(v, certain)
		if first == Fails {
			return Fails
		}
		if second := right(v, certain && first == Succeeds); second != Succeeds {
			return second
		}
		return first
	}
}

func (f *findParser) primary() predicate {
	const maxPrimaries = 500
	if f.nesting++; f.nesting > maxPrimaries {
		f.args = nil
		return f.action("-delete") // What was not read could be anything.
	}
	switch arg := f.next(); arg {
	case "!", "-not":
		return negated(f.primary())
	case "(":
		defer f.next()
		return f.or()
	case "-name", "-iname", "-path", "-ipath", "-wholename":
		return nameTest(arg, f.next())
	case "-regex", "-iregex":
		return regexTest(arg, f.next())
	case "-type":
		types := f.next()
		return func(v *visit, _ bool) Status {
			if !v.dir && strings.Contains(types, "l") {
				if _, err := os.Readlink(v.onDisk); err == nil {
					return Succeeds
				}
			}
			return StatusOf(v.dir && strings.Contains(types, "d") || !v.dir && strings.Contains(types, "f"))
		}
	case "-empty", "-false": // What is empty holds nothing to lose or to show.
		return always(Fails)
	case "-size", "-xtype":
		if words.Has("0 0c l", f.next()) {
			return always(Fails)
		}
		return always(Unsure)
	case "-maxdepth":
		if n, err := strconv.Atoi(f.next()); err == nil {
			f.maxDepth = n
		}
	case "-mindepth":
		f.minDepth, _ = strconv.Atoi(f.next())
	case "-prune":
		return func(v *visit, certain bool) Status {
			v.pruned = v.pruned || certain
			return Succeeds
		}
	case "-delete":
		return f.action(arg)
	case "-printf":
		f.next()
		return f.action("-print")
	case "-print", "-print0", "-ls":
		return f.action("-print")
	case "-fprint", "-fprint0", "-fls":
		return f.action("-fprint", f.next())
	case "-exec", "-execdir", "-ok", "-okdir":
		argv := []string{arg}
		for len(f.args) > 0 && f.args[0] != ";" && (f.args[0] != "+" || argv[len(argv)-1] != "{}") {
			argv = append(argv, f.next())
		}
		f.next()
		return both(f.action(argv...), always(Unsure))
	case "-a", "-and", "-depth", "-xdev", "-mount", "-follow", "-true":
	default:
		if words.Has(findValued, arg) {
			f.next()
		}
		return always(Unsure)
	}
	return always(Succeeds)
}

func (f *findParser) action(argv ...string) predicate {
	bit := uint64(1) << min(len(f.actions), 63)
	f.actions = append(f.actions, argv)
	return func(v *visit, _ bool) Status {
		v.reached |= bit
		return Succeeds
	}
}

func nameTest(test, pattern string) predicate {
	if mark.In(pattern) {
		pattern = mark.Replace(pattern, "*")
		return both(nameTest(test, pattern), always(Unsure))
	}
	return func(v *visit, _ bool) Status {
		pattern, name := pattern, v.path
		if strings.HasSuffix(test, "name") && test != "-wholename" {
			name = filepath.Base(name)
		}
		if test[1] == 'i' {
			pattern, name = strings.ToLower(pattern), strings.ToLower(name)
		}
		return StatusOf(world.Matches(pattern, name))
	}
}

func regexTest(test, pattern string) predicate {
	matcher := sync.OnceValue(func() *regexp.Regexp {
		return compile("^(?:"+goRegexp(pattern, !strings.Contains(pattern, `\(`))+")$", test == "-iregex")
	})
	return func(v *visit, _ bool) Status {
		if matcher() == nil {
			return Unsure
		}
		return StatusOf(matcher().MatchString(v.path))
	}
}

func fd(c *Call) {
	own, command := c.Args, []string(nil)
	if at := slices.IndexFunc(own, func(arg string) bool { return words.Has("-x -X --exec --exec-batch", arg) }); at >= 0 {
		own, command = own[:at], own[at+1:]
	}
	o := parse(own, c.row.Valued, -1)
	name := operand(o.Operands, 0)
	matcher := sync.OnceValue(func() *regexp.Regexp { return compile(name, true) })
	root := c.Resolve(cmp.Or(operand(o.Operands, 1), "."))
	found := c.Some(world.Selection{Root: root, Match: func(path string, dir bool) (bool, bool) {
		base := filepath.Base(path)
		if path == root || base[0] == '.' && !o.Has("-H -u --hidden") {
			return false, path == root
		}
		named := o.Has("-g --glob") && world.Matches(name, base) || !o.Has("-g --glob") && (matcher() == nil || matcher().MatchString(base))
		extensions := o.Values("-e --extension")
		typed := !o.Has("-t --type") || dir == strings.HasPrefix(o.Value("-t --type"), "d")
		return named && typed && (len(extensions) == 0 || slices.Contains(extensions, strings.TrimPrefix(filepath.Ext(base), "."))), true
	}})
	switch {
	case len(command) == 0:
		c.emit(found + "\n")
	case slices.Contains(command, "{}"):
		c.run(replaceIn(command, "{}", found))
	default:
		c.run(append(slices.Clone(command), found))
	}
}
