package browser

import (
	"html"
	"net/url"
	"strings"

	"github.com/beamguard/beam/core/ascii"
	"github.com/beamguard/beam/core/secrets"
	"github.com/beamguard/beam/core/words"
)

const redacted = "[redacted]"

// scrubber takes secrets out of what a page said.
type scrubber struct {
	// detect is the secret detector, with the organisation's own rules.
	detect func(string) string
	// typed are the saved secrets that have been typed into a page, in each spelling in which one may come back.
	typed []string
}

func spellings(secret string) []string {
	return []string{secret, url.QueryEscape(secret), url.PathEscape(secret), html.EscapeString(secret),
		strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(secret), strings.NewReplacer("&", "&amp;", `"`, "&quot;").Replace(secret)}
}

func (s scrubber) text(text string) string {
	if text == "" {
		return ""
	}
	for _, secret := range s.typed {
		text = strings.ReplaceAll(text, secret, redacted)
	}
	return s.detect(redactProse(redactLinks(text)))
}

// value is text for the value of a field, whose names may be all that shows it to be a secret.
func (s scrubber) value(value string, names ...string) string {
	const shortestKey = 8
	if len(value) >= shortestKey && !strings.ContainsAny(value, " \n") && !secrets.IsPlaceholder(value) {
		for _, name := range names {
			if secrets.IsSecretName(strings.ReplaceAll(strings.Trim(name, " :*]"), " ", "_")) {
				return redacted
			}
		}
	}
	return s.text(value)
}

func (s scrubber) all(texts []string) {
	for i := range texts {
		texts[i] = s.text(texts[i])
	}
}

func (s scrubber) node(n *Node) {
	if n.Value != nil && !n.Masked {
		if n.Role == "select" {
			*n.Value = s.text(*n.Value)
		} else {
			*n.Value = s.value(*n.Value, n.Name, n.Field, n.ID)
		}
	}
	n.Name, n.Href, n.ID, n.Field, n.CSS = s.text(n.Name), s.text(n.Href), s.text(n.ID), s.text(n.Field), s.text(n.CSS)
	s.all(n.Options)
}

func (s scrubber) changes(changes []Change) {
	for i := range changes {
		c := &changes[i]
		if !c.Masked {
			c.Old, c.New = s.value(c.Old, c.Name), s.value(c.New, c.Name)
		}
		c.Target, c.Name, c.Error = s.text(c.Target), s.text(c.Name), s.text(c.Error)
	}
}

func (s scrubber) tab(t *Tab) { t.URL, t.Title = s.text(t.URL), s.text(t.Title) }

// result redacts every text of a result in place.
func (s scrubber) result(r *Result) {
	if r.Error != nil {
		r.Error.Message = s.text(r.Error.Message)
	}
	if r.Tab != nil {
		s.tab(r.Tab)
	}
	if r.Node != nil {
		s.node(r.Node)
	}
	for i := range r.Parts {
		p := &r.Parts[i]
		p.URL, p.Title, p.Text = s.text(p.URL), s.text(p.Title), s.text(p.Text)
		for i := range p.Nodes {
			s.node(&p.Nodes[i])
		}
	}
	for i := range r.Tabs {
		s.tab(&r.Tabs[i])
	}
	for i := range r.Requests {
		r.Requests[i].URL = s.text(r.Requests[i].URL)
	}
	for i := range r.Dialogs {
		r.Dialogs[i].Message = s.text(r.Dialogs[i].Message)
	}
	for i := range r.Facts {
		s.all(r.Facts[i][:])
	}
	s.changes(r.Changes)
	s.all(r.Notes)
}

// redactLinks hides what lets the holder of a link act as the person: nonces, signatures and one-time codes. The secret
// detector leaves those alone, since in code and logs they are no credential.
func redactLinks(text string) string {
	var out strings.Builder
	copied := 0
	for i := 0; i < len(text); i++ {
		start, end := 0, 0
		switch text[i] {
		case '?', '&', '#', ';':
			start, end = secretParameter(text, i+1, "=")
		case '%': // The address is itself a parameter, as a redirect's is.
			if mark := text[i:min(i+3, len(text))]; mark == "%26" || strings.EqualFold(mark, "%3F") {
				start, end = secretParameter(text, i+3, "%3D")
			}
		case '/':
			start, end = secretSegment(text, i+1)
		}
		if end > start {
			out.WriteString(text[copied:start] + redacted)
			copied, i = end, end-1
		}
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// wordEnd returns where the letters, digits, dashes, dots and underscores from i end, or i+limit if that is sooner.
func wordEnd(text string, i, limit int) int {
	for limit = min(i+limit, len(text)); i < limit && inWord(text[i]); {
		i++
	}
	return i
}

func inWord(c byte) bool {
	return ascii.IsAlnum(c) || c == '_' || c == '-' || c == '.'
}

const longestName = 48

// secretParameter returns the span of the value of the parameter at i, if that is a secret.
func secretParameter(text string, i int, equals string) (start, end int) {
	nameEnd := wordEnd(text, i, longestName)
	if start = nameEnd + len(equals); start > len(text) || !strings.EqualFold(text[nameEnd:start], equals) {
		return 0, 0
	}
	// Some names hold a secret in one link and a country or a column in the next. Only a secret is long, and has a digit or capital.
	name, shortest := strings.ToLower(text[i:nameEnd]), 4
	switch {
	case secrets.IsSecretName(name), words.Match("*nonce* *csrf* *xsrf* *token *signature *sessid *sessionid *session_id sesskey otp jwt *-credential", name):
	case words.Match("code *_code oobcode state key *_key sig sid session auth hash hmac ticket t k samlresponse samlrequest", name):
		shortest = 16
	default:
		return 0, 0
	}
	for end = start; end < len(text) && text[end] > ' ' && !strings.ContainsRune(`&#"'<>\[)`, rune(text[end])); end++ {
		if equals != "=" && strings.HasPrefix(text[end:], "%26") {
			break
		}
	}
	if value := text[start:end]; len(value) < shortest || shortest > 4 && !looksRandom(value) {
		return 0, 0
	}
	return start, end
}

func looksRandom(value string) bool {
	return strings.ContainsAny(value, "0123456789") || strings.ToLower(value) != value
}

// secretSegment returns the span of the token in a path such as /reset/TOKEN, whose first word is at i.
func secretSegment(text string, i int) (start, end int) {
	const shortest, longest = 20, 4 << 10
	nameEnd := wordEnd(text, i, longestName)
	if nameEnd == len(text) || text[nameEnd] != '/' {
		return 0, 0
	}
	start, end = nameEnd+1, wordEnd(text, nameEnd+1, longest)
	token := text[start:end]
	if len(token) < shortest || !looksRandom(token) || isSlug(token) ||
		!words.Match("*reset* *token* verif* confirm* invit* magic* activat* unsubscribe login signin", strings.ToLower(text[i:nameEnd])) {
		return 0, 0
	}
	return start, end
}

// isSlug reports whether text is mostly words between dashes, as an article's address is.
func isSlug(text string) bool {
	parts, plain := strings.Split(text, "-"), 0
	for _, part := range parts {
		if strings.Trim(part, "abcdefghijklmnopqrstuvwxyz") == "" {
			plain++
		}
	}
	return len(parts) > 2 && 2*plain > len(parts)
}
