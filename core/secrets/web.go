package secrets

import "strings"

// This file matches credentials in HTTP headers and URLs.

// matchHeader handles the values that have a structure: "Bearer x" and cookie
// lists. It reports whether the field was one of them.
func (s *scanner) matchHeader(f *field) bool {
	text, start := s.text, f.value.start
	if name := f.name(); strings.EqualFold(name, "cookie") || strings.EqualFold(name, "set-cookie") || name == "--cookie" {
		if f.syntax != labelled && !f.value.quoted && name != "--cookie" {
			return false
		}
		s.nameEnd = max(s.nameEnd, s.matchCookies(start))
		return true
	}
	schemeEnd := skip(near(text, start), start, base64URL)
	if !is(text, schemeEnd, blank) {
		return false
	}
	switch strings.ToLower(text[start:schemeEnd]) {
	case "bearer", "basic", "token", "bot", "apikey", "api-key", "key", "negotiate", "ntlm", "oauth", "ssws", "splunk", "dpop", "jwt":
	default:
		return false
	}
	from := skip(text, schemeEnd, blank)
	v := readValue(text, from)
	credential := text[v.start:v.end]
	if closesString(text, from) || !isLiteral(credential) || isProse(credential) {
		return true
	}
	if looksChosen(credential) || endsLine(text, v.end) || skipQuote(text, v.end) > v.end {
		s.nameEnd = finish(text, from)
		s.guess(v.start, s.nameEnd, "authorization")
	}
	return true
}

// matchBearer matches "Bearer x" where no header's name comes before it.
func (s *scanner) matchBearer(start int) {
	const token = base64 | dotted | tilde
	if start < s.nameEnd {
		return
	}
	v := s.text[start:skip(near(s.text, start), start, token)]
	if len(v) >= 12 && looksChosen(v) && isLiteral(v) {
		s.guess(start, skip(s.text, start, token), "authorization")
	}
}

// matchCookies matches each value in "a=1; b=2" and returns where the list ends.
func (s *scanner) matchCookies(i int) int {
	text := s.text
	for {
		nameEnd := skip(text, i, dotted)
		if nameEnd == i || byteAt(text, nameEnd) != '=' {
			return i
		}
		start := skipQuote(text, nameEnd+1)
		if !is(text, start, alnum) {
			start = nameEnd + 1
		}
		end := start
		for !is(text, end, space|quote) && !isOneOf(text, end, `;\`) {
			end++
		}
		if !isCookieAttribute(text[i:nameEnd]) && !IsPlaceholder(text[start:end]) {
			s.guess(start, end, "cookie")
		}
		if start > nameEnd+1 {
			end = skipQuote(text, end)
		}
		if byteAt(text, end) != ';' {
			return end
		}
		i = skip(text, end+1, blank)
	}
}

func isCookieAttribute(name string) bool {
	switch strings.ToLower(name) {
	case "path", "domain", "expires", "max-age", "samesite":
		return true
	}
	return false
}

// matchURL matches the password in scheme://user:password@host, or a token given as the user.
func (s *scanner) matchURL(start int) {
	if start < s.urlEnd {
		return
	}
	text := s.text
	// People leave @, / and # unescaped in passwords, so the last @ before the host's end counts.
	password, at, end := -1, -1, start
	for ; !is(text, end, space|quote) && !isOneOf(text, end, `<>\`); end++ {
		if isOneOf(text, end, "/?#,") && (at >= 0 || password < 0 || text[start] == '[' || isPort(text[password:end])) {
			break
		}
		if text[end] == '@' {
			at = end
		} else if text[end] == ':' && password < 0 && at < 0 {
			password = end + 1
		}
	}
	s.urlEnd = end
	switch {
	case at < 0 || strings.Contains(text[start:at], markerPrefix):
	case password >= 0 && text[password:at] != "x-oauth-basic" && password < at:
		if !IsPlaceholder(text[password:at]) {
			s.guess(password, at, "url-password")
		}
	default:
		if user, _, _ := strings.Cut(text[start:at], ":"); len(user) >= 20 && isGenerated(user) && !IsPlaceholder(user) {
			s.guess(start, start+len(user), "url-password")
		}
	}
}

// isPort reports whether v is a port number, or a variable or blank for one.
func isPort(v string) bool {
	return len(v) <= 5 && only(v, digit) || isOneOf(v, 0, "${%") && len(v) < 32
}
