package sql

import (
	"strings"

	"github.com/beamguard/beam/core/ascii"
)

// literal stands for a string, whose text never matters.
const literal = "''"

// split cuts text into statements, and those into words and signs.
func split(text string) [][]string {
	var statements [][]string
	var tokens []string
	// quoted holds the statement's strings, in case it turns out to run them.
	var quoted []string
	end := func() {
		if len(tokens) > 0 {
			statements = append(statements, tokens)
		}
		if hasWord(tokens, "EXECUTE") || hasWord(tokens, "PREPARE") || upper(tokens, 0) == "EXEC" {
			statements = append(statements, splitQuoted(quoted)...)
		}
		tokens, quoted = nil, nil
	}
	for text = strings.TrimPrefix(text, "\ufeff"); text != ""; {
		switch c := text[0]; {
		case c <= ' ':
			text = text[1:]
		case c == ';':
			end()
			text = text[1:]
		case strings.HasPrefix(text, "--"), strings.HasPrefix(text, "# "):
			text = after(text, "\n")
		case c == '\\', c == '.' && len(tokens) == 0: // A client's own command takes the line.
			if strings.HasPrefix(text, `\gexec`) {
				statements = append(statements, splitQuoted(quoted)...)
			}
			end()
			text = after(text, "\n")
		case strings.HasPrefix(text, "/*!"): // MySQL runs what is in these.
			text = strings.TrimLeft(text[3:], "0123456789")
		case strings.HasPrefix(text, "/*"):
			text = after(text[2:], "*/")
		case c == '\'':
			rest := afterString(text[1:])
			tokens, quoted, text = append(tokens, literal), append(quoted, text[:len(text)-len(rest)]), rest
		case c == '"' || c == '`':
			name, rest, _ := strings.Cut(text[1:], text[:1])
			// The quote stays, so that a column called "delete" is no verb.
			tokens, text = append(tokens, text[:1]+name+text[:1]), rest
		case dollarQuote(text) != "":
			quote := dollarQuote(text)
			body, rest, _ := strings.Cut(text[len(quote):], quote)
			if upper(tokens, 0) == "DO" {
				statements = append(statements, split(strings.ReplaceAll(body, "$", " "))...)
			}
			tokens, text = append(tokens, literal), rest
		default:
			n := max(1, wordLength(text))
			if strings.EqualFold(text[:n], "GO") && (n == len(text) || text[n] <= '\r') { // SQL Server's separator
				end()
			} else {
				tokens = append(tokens, text[:n])
			}
			text = text[n:]
		}
	}
	end()
	return statements
}

// splitQuoted reads the start of a statement that is built from strings. Only what drops or empties can be told from it.
func splitQuoted(quoted []string) [][]string {
	var statements [][]string
	for _, text := range quoted {
		if tokens := strings.Fields(strings.Trim(text, "'")); upper(tokens, 0) == "DROP" || upper(tokens, 0) == "TRUNCATE" {
			statements = append(statements, tokens)
		}
	}
	return statements
}

func after(text, end string) string {
	_, rest, _ := strings.Cut(text, end)
	return rest
}

// afterString skips to the end of a string. Dialects disagree on backslashes, so one escapes a quote only within a word.
func afterString(text string) string {
	for i := range len(text) {
		if text[i] == '\'' && (i == 0 || text[i-1] != '\\' || wordLength(text[i+1:]) == 0) {
			return text[i+1:]
		}
	}
	return ""
}

// dollarQuote returns the $tag$ with which text starts, if any.
func dollarQuote(text string) string {
	if text[0] != '$' {
		return ""
	}
	if n := 1 + wordLength(text[1:]); n < len(text) && text[n] == '$' {
		return text[:n+1]
	}
	return ""
}

func wordLength(text string) int {
	for i := range len(text) {
		c := text[i]
		if !ascii.IsAlnum(c) && c != '_' && c != '.' && c < 0x80 {
			return i
		}
	}
	return len(text)
}
