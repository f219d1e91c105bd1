package secrets

import "strings"

// This file matches passwords that only the program or the SQL statement gives away.

// form is how a program takes a password after its flag.
type form uint8

const (
	separate form = iota // -p x or -px
	attached             // -px only; -p alone prompts
	leading              // as separate, and before the program's first operand
	userPair             // -u user:x
	cookies              // -b name=x
)

// commands lists the flags whose own name does not say that a password follows.
// A program also matches with letters after its name, as mysqldump does.
var commands = [...]struct {
	program string
	flags   string // separated by spaces
	form    form
}{
	{"curl", "-u --user -U --proxy-user", userPair},
	{"curl", "-b", cookies},
	{"lftp", "-u", userPair},
	{"mysql", "-p", attached},
	{"mariadb", "-p", attached},
	{"sshpass", "-p", leading},
	{"redis-cli", "-a", separate},
	{"valkey-cli", "-a", separate},
	{"login", "-p", separate}, // docker, podman, helm registry, az, oc, cf
	{"mongo", "-p", separate},
	{"cqlsh", "-p", separate},
	{"cypher-shell", "-p", separate},
	{"sqlcmd", "-P", separate},
	{"mosquitto_", "-P", separate},
	{"ldap", "-w", separate},
	{"zip", "-P", separate},
	{"openssl", "-k -pass -passin -passout -password -hmac", separate},
	{"gh secret set", "-b --body", separate},
}

// matchCommand reads from a program's name to the end of its command.
func (s *scanner) matchCommand(row, start int) {
	text, c := s.text, &commands[row]
	if start < s.commandEnd[row] {
		return
	}
	i := skip(text, start+len(c.program), letter)
	if hasPrefixFold(text[i:], ".exe") {
		i += len(".exe")
	}
	s.commandEnd[row] = i
	if !is(text, i, blank) {
		return
	}
	var open byte
	for ; i < len(text); i++ {
		switch b := text[i]; {
		case b == '\\':
			if i++; strings.HasPrefix(text[min(i, len(text)):], "\r\n") {
				i++
			}
		case b == open:
			open = 0
		case open == 0 && (b == '"' || b == '\'') && (is(text, i-1, blank) || !is(text, i+1, space)):
			open = b
		case open == 0 && (is(text, i, lineBreak) || b == ';' || b == '|' || b == '&' && is(text, i+1, blank)),
			c.form == leading && is(text, i-1, blank) && is(text, i, letter):
			s.commandEnd[row] = i
			return
		case b == '-' && is(text, i-1, space):
			if from := afterFlag(text, i, c.flags, c.form); from > 0 {
				i = s.matchArgument(from, c.form) - 1
			}
		}
	}
	s.commandEnd[row] = i
}

// afterFlag returns where the value starts if one of flags is at i, and 0 otherwise.
func afterFlag(text string, i int, flags string, f form) int {
	word := text[i:skip(text, i, letter|dash)]
	for flag := range strings.SplitSeq(flags, " ") {
		short, end := len(flag) == 2, i+len(flag)
		if short && f == userPair && len(word) <= 6 && only(word[1:], letter) && strings.HasSuffix(word, flag[1:]) && is(text, i+len(word), blank) {
			end = i + len(word) // the last of several, as in -sSu
		} else if !strings.HasPrefix(word, flag) || !short && word != flag {
			continue
		}
		switch {
		case is(text, end, blank) && f != attached:
			if end = skip(text, end, blank); !is(text, end, dash) {
				return end
			}
		case byteAt(text, end) == '=':
			return end + 1
		case !is(text, end, space) && !isOtherFlag(word):
			return end
		}
	}
	return 0
}

// isOtherFlag lists words that start like a password's flag but are flags themselves, as in find /var/lib/mysql -print.
func isOtherFlag(word string) bool {
	switch word {
	case "-print", "-printf", "-prune", "-perm", "-path", "-port", "-password", "-key", "-keyout", "-keyform", "-keyopt", "-kdf", "-kfile":
		return true
	}
	return false
}

// matchArgument matches the value of a flag and returns where that argument ends.
func (s *scanner) matchArgument(from int, f form) int {
	text := s.text
	v := readUpTo(text, from)
	start, end := v.start, v.end
	switch arg := text[start:end]; {
	case f == cookies:
		s.matchCookies(start)
		start = end
	case f == userPair:
		start, end = passwordOfPair(text, v)
	case strings.HasPrefix(arg, "pass:"): // OpenSSL names where a password comes from
		start += len("pass:")
	case strings.HasPrefix(arg, "env:"), strings.HasPrefix(arg, "file:"), strings.HasPrefix(arg, "fd:"), arg == "stdin",
		has(arg, colon) && only(arg, digit|colon|dot): // a container named after the program publishes a port
		start = end
	}
	if start < end && isLiteral(text[start:end]) && (!v.quoted || text[v.start-1] != '`') {
		s.guess(start, end, "password")
	}
	return max(skipQuote(text, max(end, v.end)), from)
}

// passwordOfPair picks the secret from user:password. With no password, the user is an API key.
func passwordOfPair(text string, v value) (start, end int) {
	pair := text[v.start:v.end]
	i := strings.IndexAny(pair, ":,")
	// The password may have quotes of its own: user:"x" or "user":"x".
	if strings.HasSuffix(pair, ":") && !v.quoted && is(text, v.end, quote) && !is(text, v.end+1, space) {
		p := readUpTo(text, v.end)
		return p.start, p.end
	}
	if v.quoted && byteAt(text, v.end+1) == ':' {
		p := readUpTo(text, v.end+2)
		return p.start, p.end
	}
	switch {
	case i < 0, strings.HasPrefix(pair, markerPrefix):
		return v.end, v.end
	case i == len(pair)-1 && looksChosen(pair[:i]):
		return v.start, v.end - 1
	}
	return v.start + i + 1, v.end
}

// matchSQL matches PASSWORD 'x', PASSWORD('x') and IDENTIFIED [WITH plugin] BY 'x'.
func (s *scanner) matchSQL(start, i int) {
	text := s.text
	if start < s.sqlEnd || is(text, start-1, identifier|dash|quote) {
		return
	}
	switch {
	case hasPrefixFold(text[start:], "identified"):
		if hasPrefixFold(text[i:], "with ") {
			i = skip(text, skip(text, i+len("with "), identifier|quote), blank)
		}
		if !hasPrefixFold(text[i:], "by ") {
			return
		}
		i += len("by")
	case strings.HasPrefix(text[start:], "PASSWORD("):
		i++
	case !is(text, i, blank):
		return
	}
	from := skip(text, i, blank)
	v := readValue(text, from)
	// Prose in lower case quotes with other marks than SQL does.
	if !v.quoted || text[v.start-1] != '\'' && !is(text, start, upper) || closesString(text, from) || IsPlaceholder(text[v.start:v.end]) {
		return
	}
	s.sqlEnd = finish(text, from)
	s.guess(v.start, s.sqlEnd, "password")
}
