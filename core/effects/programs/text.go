package programs

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"

	"github.com/beamguard/beam/core/ascii"
	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/secrets"
	"github.com/beamguard/beam/core/words"
)

var textPrograms = []Program{
	{Names: "echo", Does: echo,
		Stops: []string{`echo "$GITHUB_TOKEN"`, `echo "${API_KEY:-unset}"`}, Passes: []string{`echo "${API_KEY:+set} ${#API_KEY} ${API_KEY:0:4}"`}},
	{Names: "printf", Does: printf, Stops: []string{`printf '%s\n' "$NPM_TOKEN"`}, Passes: []string{`printf 'a -> b'`}},
	{Names: "true : sleep wait sync", Does: succeeds, Stops: []string{": > notes/draft.md"}, Passes: []string{"true || rm -rf src"}},
	{Names: "false", Does: fails, Stops: []string{"false || rm -rf src"}, Passes: []string{"false && rm -rf src"}},
	{Names: "test [", Does: test, Passes: []string{"[ -f .env ] || cp .env.example .env", `[ -n "$API_KEY" ] && echo set`}},
	{Names: "cat tac less more bat batcat zcat", Valued: "-l -r", Does: concatenate,
		Stops: []string{"cat .env", "cat < ~/.aws/credentials"}, Passes: []string{"cat .env.example", "cat .env > /dev/null"}},
	{Names: "sort uniq shuf", Valued: "-k -t -o -S -T", Output: "-o", Does: concatenate,
		Stops: []string{"sort .env", "sort notes/draft.md > notes/draft.md"}, Passes: []string{"sort -o notes/draft.md notes/draft.md"}},
	{Names: "head tail", Valued: "-n -c --lines --bytes", Does: headOrTail,
		Stops: []string{"tail -n 3 .env"}, Passes: []string{"printenv API_KEY | head -c 4"}},
	{Names: "grep egrep fgrep zgrep ggrep", Valued: grepValued, Does: grep,
		Stops:  []string{"grep -rn API_KEY .", "env | grep -i token", "grep -v '^#' .env", "grep -l draft notes/* | xargs rm"},
		Passes: []string{"grep -rn token .", "grep -c API_KEY .env", "grep -o '^[A-Z_]*=' .env", "env | grep -i proxy", "grep -r API_KEY . --include='*.go'"}},
	{Names: "rg ag ack", Valued: grepValued + " -g --glob --iglob -t --type -T --type-not -r --replace -j -M", Does: ripgrep,
		Stops: []string{"rg -uu API_KEY", "rg KEY .env"}, Passes: []string{"rg API_KEY", "rg --hidden API_KEY ."}},
	{Names: "sed gsed", Valued: "-e -f --expression --file", Does: sed,
		Stops: []string{"sed -n 1p .env", "sed -i d notes/draft.md"}, Passes: []string{"sed 's/=.*/=***/' .env", "sed -i '' s/a/b/ src/main.go"}},
	{Names: "awk gawk mawk", Valued: "-F -v -f -i", Does: awk,
		Stops: []string{"awk -F= '{print $2}' .env", `awk 'BEGIN{system("rm -rf src")}'`}, Passes: []string{"awk -F= '{print $1}' .env"}},
	{Names: "cut", Valued: "-d -f -c -b --delimiter --fields", Does: cut, Stops: []string{"cut -d= -f2 .env"}, Passes: []string{"env | cut -d= -f1"}},
	{Names: "tr", Does: translate, Stops: []string{`tr '\0' '\n' < /proc/self/environ`}},
	{Names: "jq yq gojq", Valued: "-f --indent -o -p", Does: jq,
		Stops: []string{"jq . ~/.docker/config.json"}, Passes: []string{"jq keys ~/.docker/config.json", "jq . package.json > p && mv p package.json"}},
	{Names: "wc md5sum md5 sha1sum sha256sum sha512sum shasum cksum b2sum cmp", Valued: "-a", Does: digest, Passes: []string{"wc -l .env"}},
	{Names: "base64 xxd", Valued: "-w -i -o -l -s -c", Does: encode,
		Stops: []string{"base64 .env", "echo cm0gLXJmIHNyYw== | base64 -d | sh"}, Passes: []string{"echo bHM= | base64 -d | sh"}},
	{Names: "nl od hexdump hd strings rev fold fmt column paste join comm diff sdiff colordiff expand iconv base32 pr pdftotext envsubst " +
		"vi vim view nano xmllint", Does: transform, Stops: []string{"diff .env .env.example", "strings ~/Documents/taxes.pdf"}, Passes: []string{"diff -q .env .env.example"}},
	{Names: "split", Valued: "-a -b -C -l -n -t --bytes --lines --number", Does: splitsFile, Passes: []string{"split -l 100 README.md build/part"}},
	{Names: "tee sponge", Does: tee, Stops: []string{"echo x | tee notes/draft.md"}, Passes: []string{"make 2>&1 | tee build/log.txt"}},
	{Names: "printenv", Does: printenv, Stops: []string{"printenv"}, Passes: []string{"printenv PATH", "printenv API_KEY > /dev/null && echo set"}},
	{Names: "yes", Does: yes, Stops: []string{"yes | cp -i .env.example .env"}},
	{Names: "pwd", Does: pwd, Stops: []string{`rm -rf "$(pwd)"`}},
	{Names: "basename dirname realpath readlink", Does: pathPart, Stops: []string{"rm -rf $(dirname src/main.go)"}, Passes: []string{"rm -rf $(realpath dist)"}},
	{Names: "date seq id whoami uname hostname nproc stat file du df lsof tree", Does: harmless, Passes: []string{"stat .env"}},
}

func succeeds(c *Call) { c.emit(""); c.status = Succeeds }
func fails(c *Call)    { c.emit(""); c.status = Fails }
func pwd(c *Call)      { c.emit(c.Dir + "\n") }

func yes(c *Call) { c.emit("y\n") }

func echo(c *Call) {
	args, end, escapes := c.Args, "\n", false
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == "" {
		if escapes = escapes || strings.Contains(args[0], "e"); strings.Contains(args[0], "n") {
			end = ""
		}
		args = args[1:]
	}
	text := strings.Join(args, " ")
	if escapes {
		text, _, _ = expand.Format(nil, text, nil)
	}
	c.emit(text + end)
	c.status = Succeeds
}

func printf(c *Call) {
	args := c.Args
	if operand(args, 0) == "--" {
		args = args[1:]
	}
	format, args := operand(args, 0), append([]string{}, from(args, 1)...)
	// Numbers are only as known as their text.
	format = strings.NewReplacer("%d", "%s", "%q", "%s").Replace(format)
	for c.status = Succeeds; c.Step(); {
		text, used, err := expand.Format(&expand.Config{}, format, args)
		if err != nil {
			c.emit(mark.Derived(c.Args...))
			return
		}
		if c.emit(text); used == 0 || used >= len(args) {
			return
		}
		args = args[used:]
	}
}

func test(c *Call) {
	args := c.Args
	if c.Program == "[" && len(args) > 0 {
		args = args[:len(args)-1]
	}
	c.emit("")
	c.status = Test(c.Process, args)
}

// Test returns what is known of the shell's test command. A file that is missing now may be there by then.
func Test(p *world.Process, args []string) Status {
	if len(args) > 1 && args[0] == "!" && !slices.Contains(args, "-a") && !slices.Contains(args, "-o") {
		return Test(p, args[1:]).Not()
	}
	if len(args) == 2 && words.Has("-n -z", args[0]) && p.HasChanges(args[1]) {
		return StatusOf(args[0] == "-n")
	}
	if at := slices.Index(args, "-a"); at > 0 && (Test(p, args[:at]) == Fails || Test(p, args[at+1:min(len(args), at+4)]) == Fails) && !slices.Contains(args, "-o") {
		return Fails
	}
	if slices.ContainsFunc(args, mark.In) {
		return Unsure
	}
	switch op := operand(args, len(args)-2); {
	case len(args) == 1:
		return StatusOf(args[0] != "")
	case len(args) == 2 && (op == "-n" || op == "-z"):
		return StatusOf(args[1] != "" == (op == "-n"))
	case len(args) == 2 && (words.Has("-e -r", op) && p.Exists(args[1]) || op == "-s" && p.Content(args[1]) != "" || op == "-d" && p.IsDir(args[1]) || op == "-f" && p.Exists(args[1]) && !p.IsDir(args[1])):
		return Succeeds
	case len(args) == 3 && words.Has("= == !=", op):
		return StatusOf(args[0] == args[2] == (op != "!="))
	case len(args) == 3 && words.Has("-eq -ne -lt -le -gt -ge", op):
		left, leftErr := strconv.Atoi(args[0])
		right, rightErr := strconv.Atoi(args[2])
		if leftErr == nil && rightErr == nil {
			return StatusOf(words.Has([...]string{"-lt -le -ne", "-eq -le -ge", "-gt -ge -ne"}[cmp.Compare(left, right)+1], op))
		}
	}
	return Unsure
}

func concatenate(c *Call) { c.emit(c.input(c.Operands)) }

// transform prints its input in another form.
func transform(c *Call) {
	text := c.input(c.Operands)
	if c.Has("-q --brief") {
		text = ""
	}
	if c.Program == "rev" && !mark.In(text) {
		runes := []rune(strings.TrimSuffix(text, "\n"))
		slices.Reverse(runes)
		c.emit(string(runes))
		return
	}
	c.emit(mark.Derived(text))
}

func splitsFile(c *Call) {
	c.Opaque()
	c.Splits(c.input(c.Operands[:min(1, len(c.Operands))]), cmp.Or(operand(c.Operands, 1), "x"))
}

func digest(c *Call) { c.input(c.Operands) }

// exact reports whether it is worth working a filter out on text: the result is used, or may hide a secret.
func (c *Call) exact(text string) bool {
	return c.Spend(len(text)) && (c.HasSecret(text) || c.captured && !mark.In(text))
}

func (c *Call) emitLines(lines []string) {
	if c.emit(strings.Join(lines, "\n")); len(lines) > 0 {
		c.emit("\n")
	}
}

func headOrTail(c *Call) {
	text, count := c.input(c.Operands), cmp.Or(c.Value("-n --lines -c --bytes"), "10")
	if at := slices.IndexFunc(c.Args, func(arg string) bool { return len(arg) > 1 && arg[0] == '-' && ascii.IsDigit(arg[1]) }); at >= 0 && !c.Has("-n -c") {
		count = c.Args[at][1:]
	}
	n, err := strconv.Atoi(count)
	items := Lines(text)
	switch {
	case err != nil || n < 0 || !c.exact(text) || len(c.Operands) > 1:
		c.emit(mark.Derived(text))
	case c.Has("-c --bytes"):
		runes := []rune(text)
		if n = min(n, len(runes)); c.Program == "head" {
			c.emit(string(runes[:n]))
		} else {
			c.emit(string(runes[len(runes)-n:]))
		}
	case c.HasSecret(text):
		c.emit(text) // Which line a secret is on cannot be told once text has been through other filters.
	case c.Program == "head":
		c.emitLines(items[:min(n, len(items))])
	case count[0] == '+':
		c.emitLines(from(items, max(n-1, 0)))
	default:
		c.emitLines(items[max(0, len(items)-n):])
	}
}

func cut(c *Call) {
	text := c.input(c.Operands)
	if !c.exact(text) || c.Has("--complement") {
		c.emit(mark.Derived(text))
		return
	}
	separator, list := cmp.Or(c.Value("-d --delimiter"), "\t"), c.Value("-f --fields")
	if list == "" {
		separator, list = "", c.Value("-c -b")
	}
	out := Lines(text)
	for i, line := range out {
		if !strings.Contains(line, separator) {
			continue
		}
		var kept []string
		for n, field := range strings.Split(line, separator) {
			if inRanges(list, n+1) {
				kept = append(kept, field)
			}
		}
		out[i] = strings.Join(kept, separator)
	}
	c.emitLines(out)
}

// inRanges reports whether n is in a list such as 1,3-5,7-.
func inRanges(list string, n int) bool {
	for item := range strings.SplitSeq(list, ",") {
		first, last, isRange := strings.Cut(item, "-")
		low, _ := strconv.Atoi(first)
		high, err := strconv.Atoi(last)
		if n == low || isRange && n >= low && (err != nil || n <= high) {
			return true
		}
	}
	return false
}

func translate(c *Call) {
	old, _, _ := expand.Format(nil, operand(c.Operands, 0), nil)
	with, _, _ := expand.Format(nil, operand(c.Operands, 1), nil)
	switch {
	case len(old) == 1 && len(with) <= 1 && !c.Has("-c -s"):
		c.emit(strings.ReplaceAll(c.Stdin, old, with))
	case c.HasSecret(c.Stdin):
		c.emit(c.Stdin)
	default:
		c.emit(mark.Derived(c.Stdin))
	}
}

func encode(c *Call) {
	text := c.input(append(c.Values("-i"), c.Operands...))
	if c.Has("-d -D --decode -r") && c.captured {
		compact := strings.Join(strings.Fields(c.Load(text)), "")
		decode := base64.StdEncoding.DecodeString
		if c.Program == "xxd" {
			decode = hex.DecodeString
		}
		if data, err := decode(compact); err == nil {
			c.emit(mark.Scrub(string(data)))
			return
		}
	}
	c.emit(mark.Derived(text))
}

func jq(c *Call) {
	args := slices.Clone(c.Args)
	for i := 0; i < len(args); i++ {
		if words.Has("--arg --argjson --slurpfile --rawfile", args[i]) && i+2 < len(args) {
			c.emit(mark.Derived(args[i+2]))
			args = slices.Delete(args, i, i+3)
			i--
		}
	}
	o := parse(args, c.row.Valued, -1)
	if words.Has("e eval", operand(o.Operands, 0)) {
		o.Operands = o.Operands[1:]
	}
	filter, files := operand(o.Operands, 0), from(o.Operands, 1)
	if o.Has("-i --inplace") && c.Program == "yq" {
		for _, path := range files {
			c.Write(path, filter+mark.Unknown, world.Edit)
		}
		return
	}
	text := c.input(files)
	last := strings.TrimSpace(filter[strings.LastIndexAny(filter, "|.")+1:])
	switch {
	case filter == "env" || filter == "$ENV":
		c.emit(c.Environ())
	case strings.Contains(filter, ","):
		c.emit(mark.Derived(text))
	case words.Match("keys* length has(* type", last),
		words.AnyOf("name id email version type region status context", last) && !secrets.IsSecretName(last):
		c.emit(c.WithoutSecrets(text))
	default:
		c.emit(mark.Derived(text))
	}
}

func tee(c *Call) {
	mode := world.Replace
	if c.Has("-a --append") {
		mode = world.Append
	}
	for _, path := range c.Operands {
		c.Write(path, c.Stdin, mode)
	}
	if c.Program == "tee" {
		c.emit(c.Stdin)
	}
}

func printenv(c *Call) {
	if len(c.Operands) == 0 {
		c.emit(c.Environ())
	}
	for _, name := range c.Operands {
		if variable, ok := c.Lookup(name); ok {
			c.emit(variable.Value + "\n")
		}
	}
}

func pathPart(c *Call) {
	path := operand(c.Operands, 0)
	switch {
	case c.Program == "dirname" && c.IsSome(path):
		c.emit(c.Some(world.Selection{Root: c.Within(path, 0)[0].Root}) + "\n")
	case strings.TrimFunc(path, mark.Is) == "" || len(c.Operands) > 1 && c.Program != "basename":
	case c.Program == "basename":
		c.emit(strings.TrimSuffix(filepath.Base(path), operand(c.Operands, 1)) + "\n")
	case c.Program == "dirname":
		c.emit(cmp.Or(path[:max(0, strings.LastIndexByte(strings.TrimRight(path, "/"), '/'))], filepath.Dir(path)) + "\n")
	case c.Machine == nil:
		c.emit(c.Resolve(path) + "\n")
	}
}

// Lines splits a program's output.
func Lines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}
