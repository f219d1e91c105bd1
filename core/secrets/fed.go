package secrets

import "strings"

// This file matches secrets that a command is fed, where only that command says what they are.

// matchFed matches the input of a command that reads a secret: the last word of an echo that is piped into it,
// or a here-string. at is within that command.
func (s *scanner) matchFed(at int) {
	if at < s.fedEnd {
		return
	}
	start := max(s.fedEnd, at-window)
	start += strings.LastIndexAny(s.text[start:at], "\n;&(") + 1
	rest := near(s.text, at)[at:]
	rest = rest[:strings.IndexAny(rest+"\n", "\n;&|")]
	s.fedEnd = at + len(rest)

	if here := strings.Index(rest, "<<<"); here >= 0 {
		s.guessWord(skip(s.text, at+here+len("<<<"), blank))
	}
	if feeder, _, piped := strings.Cut(s.text[start:at], "|"); piped {
		if command := strings.TrimSpace(feeder); strings.HasPrefix(command, "echo ") || strings.HasPrefix(command, "printf ") {
			s.guessLastWord(start, start+len(feeder))
		}
	}
}

func (s *scanner) guessLastWord(start, end int) {
	command := strings.TrimRight(s.text[start:end], " \t")
	last := strings.LastIndexByte(command, ' ') + 1
	if end := len(command) - 1; is(command, end, quote) {
		last = max(0, strings.LastIndexByte(command[:end], command[end]))
	}
	s.guessWord(start + last)
}

func (s *scanner) guessWord(at int) {
	if v := readValue(s.text, at); v.start < v.end && isLiteral(s.text[v.start:v.end]) && !strings.HasPrefix(s.text[v.start:], markerPrefix) {
		s.guess(v.start, v.end, "password")
	}
}

// matchLiteral matches the value in kubectl's --from-literal=NAME=VALUE. at is where NAME starts.
func (s *scanner) matchLiteral(at int) {
	if end := skip(near(s.text, at), at, letter|digit|dash|dot); byteAt(s.text, end) == '=' && strings.Contains(s.text[max(0, at-window):at], " secret ") {
		s.guessWord(end + 1)
	}
}
