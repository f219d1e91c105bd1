package programs

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects/mark"
	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/core/words"
)

func sed(c *Call) {
	// BSD sed takes the backup suffix of -i as an argument, which is nearly always empty.
	operands := slices.DeleteFunc(slices.Clone(c.Operands), func(operand string) bool { return operand == "" && c.Has("-i") })
	script := strings.Join(c.Values("-e --expression"), "\n")
	if c.Has("-f --file") {
		script = mark.Unknown
	} else if script == "" {
		script, operands = operand(operands, 0), from(operands, 1)
	}
	if c.Has("-i --in-place") {
		printsNothing := slices.ContainsFunc(c.Args, silencesSed) && (!strings.ContainsAny(script, "pP") || len(substituted(script)) > 0)
		for _, path := range operands {
			if at := slices.IndexFunc(c.Args, func(arg string) bool { return strings.HasPrefix(arg, "-i.") }); at >= 0 {
				c.Copy(path, path+c.Args[at][2:])
			}
			if words.Has("d 1,$d /.*/d /^/d s/.*// s/.*//g", script) || printsNothing {
				c.Write(path, "", world.Replace)
			} else {
				c.editInPlace(path, script, c.Has("-E -r --regexp-extended"))
			}
		}
		return
	}
	text := c.input(operands)
	if c.exact(text) {
		if out, ok := c.runSed(script, Lines(text)); ok {
			c.emitLines(out)
			return
		}
	}
	c.emit(mark.Derived(text, script))
}

// silencesSed reports whether an argument gives -n. After an i, that letter is part of the backup's suffix.
func silencesSed(arg string) bool {
	flags, isFlag := strings.CutPrefix(arg, "-")
	return arg == "--quiet" || arg == "--silent" || isFlag && strings.HasPrefix(strings.TrimLeft(flags, "Ersuz"), "n")
}

// editInPlace follows sed -i and perl -i, which write a new file in the place of the old one, or of a link to it.
func (c *Call) editInPlace(path, script string, extended bool) {
	if pattern, _, ok := cutSubstitution(script); ok {
		c.EditsAsText(path, func(text string) bool {
			matcher := compile(goRegexp(pattern, extended), false)
			return matcher != nil && matcher.MatchString(text)
		})
	}
	if c.IsLink(path) && !c.Has("--follow-symlinks") && c.IsProjectPath(filepath.Dir(path)) {
		if place, _ := c.Place(path); place == places.Elsewhere || place == places.System {
			text := mark.Derived(c.Read(path))
			c.Delete(false, path)
			c.Write(path, text, world.Replace)
			return
		}
	}
	if patterns := substituted(script); len(patterns) > 0 {
		path = c.AlteredIf(path, func(text string) bool {
			return slices.ContainsFunc(patterns, func(pattern string) bool {
				matcher := compile(goRegexp(pattern, extended), true)
				// To Perl, a $ before the end may start a variable. To both, \x is a byte, and to Go a character.
				unsure := strings.Contains(strings.TrimSuffix(pattern, "$"), "$") || strings.Contains(pattern, `\x`)
				return matcher == nil || unsure || matcher.MatchString(text)
			})
		})
	}
	c.Write(path, script+mark.Unknown, world.Edit)
}

// substituted returns the patterns of a script that only substitutes, and so leaves alone a file that none matches.
func substituted(script string) (patterns []string) {
	for script = strings.TrimSpace(script); script != ""; script = strings.TrimLeft(script, "; \n") {
		pattern, rest, ok := cutSubstitution(script)
		if !ok {
			return nil
		}
		patterns, script = append(patterns, pattern), strings.TrimLeft(rest, "giI")
	}
	return patterns
}

// cutSubstitution returns the pattern of the s/a/b/, or Perl's s{a}{b}, that a script starts with, and what follows that.
func cutSubstitution(script string) (pattern, rest string, ok bool) {
	if len(script) < 2 || script[0] != 's' || mark.In(script[:2]) {
		return "", "", false
	}
	end, bracket := script[1], strings.IndexByte("{[(<", script[1])
	if bracket >= 0 {
		end = "}])>"[bracket]
	}
	if pattern, rest = cutDelimited(script[2:], end); bracket >= 0 {
		if rest, ok = strings.CutPrefix(rest, script[1:2]); !ok {
			return "", "", false
		}
	}
	_, rest = cutDelimited(rest, end)
	return pattern, rest, true
}

// runSed works out scripts made of s, d and p, each with an optional /address/. It is false for any other.
func (c *Call) runSed(script string, input []string) ([]string, bool) {
	extended := c.Has("-E -r --regexp-extended")
	var printed []string
	for script = strings.TrimSpace(script); script != "" && c.Spend(len(input)*64); script = strings.TrimLeft(script, "; \n") {
		address := ""
		if script[0] == '/' {
			address, script = cutDelimited(script[1:], '/')
		}
		addressed := compile(goRegexp(address, extended), false)
		if addressed == nil || script == "" {
			return nil, false
		}
		selected := func(line string) bool { return addressed.MatchString(c.Real(line)) }
		switch command := script[0]; {
		case command == 'd':
			input, script = slices.DeleteFunc(input, selected), script[1:]
		case command == 'p':
			printed = append(printed, slices.DeleteFunc(slices.Clone(input), func(line string) bool { return !selected(line) })...)
			script = script[1:]
		case command == 's' && len(script) > 1:
			pattern, rest := cutDelimited(script[2:], script[1])
			with, rest := cutDelimited(rest, script[1])
			script = strings.TrimLeft(rest, "gpiI")
			flags := rest[:len(rest)-len(script)]
			matcher := compile(goRegexp(pattern, extended), strings.ContainsAny(flags, "iI"))
			if matcher == nil {
				return nil, false
			}
			for i, line := range input {
				at := matcher.FindStringSubmatchIndex(line)
				if at == nil || !selected(line) || !c.Spend(len(line)*(1+len(with))) {
					continue
				}
				if input[i] = line[:at[0]] + string(matcher.ExpandString(nil, goTemplate(with), line, at)) + line[at[1]:]; strings.Contains(flags, "g") {
					input[i] = matcher.ReplaceAllString(line, goTemplate(with))
				}
				if strings.Contains(flags, "p") {
					printed = append(printed, input[i])
				}
			}
		default:
			return nil, false
		}
	}
	if c.Has("-n --quiet") {
		return printed, true
	}
	return append(printed, input...), true
}

// cutDelimited splits text at the first delimiter that has no backslash before it.
func cutDelimited(text string, delimiter byte) (before, after string) {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case delimiter:
			return text[:i], text[i+1:]
		}
	}
	return text, ""
}

// goTemplate rewrites sed's replacement for Go.
func goTemplate(with string) string {
	return strings.NewReplacer("$", "$$", `\&`, "&", "&", "${0}", `\1`, "${1}", `\2`, "${2}", `\3`, "${3}", `\n`, "\n", `\/`, "/").Replace(with)
}

func awk(c *Call) {
	program, files := operand(c.Operands, 0), from(c.Operands, 1)
	if c.Has("-f") {
		program, files = mark.Unknown, c.Operands
	}
	files = slices.DeleteFunc(slices.Clone(files), func(operand string) bool { return strings.Contains(operand, "=") })
	if c.Value("-i") == "inplace" {
		for _, path := range files {
			c.Write(path, program+mark.Unknown, world.Edit)
		}
		return
	}
	text := c.input(files)
	if _, call, ok := strings.Cut(program, `system("`); ok {
		command, rest := cutDelimited(call, '"')
		if !strings.HasPrefix(strings.TrimSpace(rest), ")") {
			command += mark.Derived(text)
		}
		c.shell(command)
	}
	if c.HasSecret(text) && (c.Value("-F") == "=" || strings.Contains(program, `FS="="`)) && printsOnlyNames(program) {
		c.emit(c.WithoutSecrets(text))
	} else {
		c.emit(mark.Derived(text))
	}
}

// printsOnlyNames reports whether an awk program prints nothing of NAME=value lines but the name and facts about the value.
func printsOnlyNames(program string) bool {
	facts := strings.NewReplacer("length($2)", "", "$2==", "", "$2!=", "", "($2?", "", "substr($2,1,4)", "")
	statements := strings.Split(facts.Replace(strings.ReplaceAll(program, " ", "")), "print")
	for _, statement := range statements[1:] {
		statement = statement[:strings.IndexAny(statement+";", ";}")]
		if statement == "" || strings.Contains(strings.ReplaceAll(statement, "$1", ""), "$") {
			return false
		}
	}
	return len(statements) > 1
}
