// Package sql finds the statements in SQL text that change or destroy data. It reads words, not grammar, so that one
// reader serves every dialect; comments and string literals are never taken for statements.
package sql

import (
	"slices"
	"strings"

	"github.com/beamguard/beam/core/words"
)

// Statement is one statement that writes, or a USE that says where the next ones do.
type Statement struct {
	// Summary is its verb and object, such as "DROP TABLE customers". It holds no literal.
	Summary string
	// Destroys is true when data is dropped, or every row of a table is deleted or rewritten.
	Destroys bool
}

// Writes returns the statements of text that write, leaving out those that are rolled back
// and those that destroy only what the same text created.
func Writes(text string) []Statement {
	var found []Statement
	created := map[string]bool{}
	begun, started := -1, false
	for _, tokens := range split(text) {
		switch verb := upper(tokens, 0); {
		case (verb == "BEGIN" || verb == "START") && len(tokens) <= 2:
			begun, started = len(found), verb == "START"
		case verb == "COMMIT" || verb == "END":
			begun = -1
		case verb == "ROLLBACK" && begun >= 0 && len(tokens) == 1:
			// MySQL, whose way of beginning this is, cannot take back a DROP or TRUNCATE.
			undone := slices.DeleteFunc(found[begun:], func(s Statement) bool { return !started || !words.Match("DROP* TRUNCATE*", s.Summary) })
			found, begun = found[:begun+len(undone)], -1
		case verb == "USE" && len(tokens) == 2:
			found = append(found, Statement{Summary: "USE " + tokens[1]})
		case verb == "COPY" && hasWord(tokens, "FROM") && !hasWord(tokens, "TO"):
			found = append(found, Statement{Summary: "COPY FROM"})
		case verb == "MATCH" && hasWord(tokens, "DELETE"): // Cypher
			found = append(found, Statement{Summary: "DELETE", Destroys: !hasWord(tokens, "WHERE") && !slices.Contains(tokens, "{")})
		case verb == "EXPLAIN" && !hasWord(tokens, "ANALYZE"):
		default:
			found = append(found, writes(tokens, created)...)
		}
	}
	return found
}

const (
	changing = "GRANT REVOKE MERGE REPLACE UPSERT RENAME CALL REINDEX LOAD IMPORT KILL"
	// holdingData are the objects whose DROP loses data. An index or a view can be made again.
	holdingData = "TABLE DATABASE SCHEMA KEYSPACE OWNED TABLESPACE USER ROLE COLLECTION"
	// opening are the tokens after which a statement may start within another.
	opening = "( ) BEGIN THEN ELSE LOOP ANALYZE VERBOSE"
)

func writes(tokens []string, created map[string]bool) []Statement {
	var found []Statement
	for i := range tokens {
		if i > 0 && (upper(tokens, 0) == "CREATE" || !words.Has(opening, upper(tokens, i-1))) {
			continue
		}
		rest := tokens[i:]
		verb, destroys := upper(rest, 0), false
		switch verb {
		case "DELETE", "UPDATE":
			destroys = upper(tokens, 0) != "MERGE" && !filtered(rest)
		case "TRUNCATE":
			if upper(rest, 1) == "(" { // MySQL's rounding function
				continue
			}
			destroys = true
		case "DROP":
			destroys = words.Has(holdingData, upper(rest, 1))
		case "ALTER":
			destroys = dropsColumn(rest)
		case "CREATE", "INSERT":
			destroys = upper(rest, 2) == "REPLACE" && upper(rest, 3) == "TABLE" || upper(rest, 1) == "OVERWRITE"
		default:
			if i > 0 || !words.Has(changing, verb) {
				continue
			}
		}
		summary, object := describe(rest)
		if verb == "CREATE" && !destroys && !hasWord(rest[:min(len(rest), 5)], "EXISTS") {
			created[object] = true
		}
		if destroys && (verb == "DELETE" || verb == "UPDATE") {
			summary += " with no WHERE"
		}
		several := (verb == "DROP" || verb == "TRUNCATE") && slices.Contains(rest, ",")
		if several {
			summary += " and others"
		}
		found = append(found, Statement{Summary: summary, Destroys: destroys && (several || !created[object])})
		if len(found) == maxNested {
			return append(found, Statement{Summary: "more statements than can be read", Destroys: true})
		}
	}
	return found
}

// maxNested bounds the writes looked for within one statement, each of which is read to its end.
const maxNested = 64

// filtered reports whether a DELETE or UPDATE has a WHERE of its own that can leave rows out.
func filtered(tokens []string) bool {
	depth := 0
	for i, token := range tokens {
		switch {
		case token == "(":
			depth++
		case token == ")":
			if depth--; depth < 0 {
				return false
			}
		case depth == 0 && strings.EqualFold(token, "WHERE"):
			condition := strings.ToUpper(strings.Join(tokens[i+1:min(len(tokens), i+8)], ""))
			return !words.Match("1 TRUE 1=1 0=0 ID>0 ID>=0 IDISNOTNULL *OR1=1 *ORTRUE", condition)
		}
	}
	return false
}

func dropsColumn(tokens []string) bool {
	const keepingData = "CONSTRAINT INDEX KEY DEFAULT NOT FOREIGN PRIMARY CHECK IDENTITY EXPRESSION"
	for i := range tokens {
		if upper(tokens, i) == "DROP" && !words.Has(keepingData, upper(tokens, i+1)) {
			return true
		}
	}
	return false
}

// describe returns a statement's leading keywords with the name that follows them, and that name.
func describe(tokens []string) (summary, object string) {
	const keywords = "FROM INTO IF NOT EXISTS ONLY TEMP TEMPORARY UNLOGGED UNIQUE INDEX VIEW FUNCTION TRIGGER OR REPLACE " + holdingData
	end := 1
	for end < min(len(tokens), 8) && words.Has(keywords, upper(tokens, end)) {
		end++
	}
	summary = strings.ToUpper(strings.Join(tokens[:end], " "))
	if end == len(tokens) {
		return summary, ""
	}
	return summary + " " + tokens[end], strings.ToLower(tokens[end])
}

func upper(tokens []string, i int) string {
	if i >= len(tokens) {
		return ""
	}
	return strings.ToUpper(tokens[i])
}

func hasWord(tokens []string, word string) bool {
	return slices.ContainsFunc(tokens, func(token string) bool { return strings.EqualFold(token, word) })
}
