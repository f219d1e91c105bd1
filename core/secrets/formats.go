package secrets

import "strings"

// This file matches secrets that their own shape gives away.

func (s *scanner) matchVendor(v *vendor, start int) {
	if start < s.formatEnd || v.check == notWords && start < s.wordsEnd {
		return
	}
	text, from := s.text, start+len(v.prefix)
	end := skip(near(text, from), from, v.body)
	body := text[from:end]
	if len(body) < v.min || !v.accepts(body, byteAt(text, end)) {
		if v.check == notWords {
			// A key that began well inside these words would have spoilt them, so they need not be read again.
			s.wordsEnd = end - 32
		}
		return
	}
	switch {
	case v.check == urlPath:
		start = from
	case !is(v.prefix, len(v.prefix)-1, alnum) && len(v.prefix) > 3 && len(body) < window && isRandom(body):
		// So unlikely by chance that it counts even when glued to a word.
	case !startsWord(text, start):
		return
	case only(v.prefix, base64) && isInsideBase64(text, start):
		return
	}
	end = skip(text, end, v.body)
	for text[end-1] == '.' {
		end--
	}
	s.certain(start, end, v.rule)
	if IsPlaceholder(body) {
		s.found[len(s.found)-1].Certain = false
	}
}

func (v *vendor) accepts(body string, next byte) bool {
	switch v.check {
	case notWords:
		return !isWords(body)
	case random:
		return isRandom(body)
	case hexBody:
		return strings.Trim(body[:v.min], "0123456789abcdefABCDEF") == ""
	case exact:
		return len(body) == v.min && classes[next]&alnum == 0
	}
	return true
}

func isRandom(text string) bool { return has(text, upper) && has(text, lower) && has(text, digit) }

// isWords reports whether text reads like "ecdsa-sha2-nistp256": short lower-case
// pieces with few digits, joined by dashes or underscores.
func isWords(text string) bool {
	pieces := 0
	for i := 0; i < len(text); i++ {
		end := skip(text, i, alnum)
		if piece := text[i:end]; len(piece) > 15 || has(piece, upper) || len(piece)-skip(piece, 0, lower) > 3 {
			return false
		}
		i = end
		pieces++
	}
	return pieces > 1
}

// isInsideBase64 reports whether a long run of base64 leads up to i, where any short prefix turns up by chance.
func isInsideBase64(text string, i int) bool {
	run := text[skipBack(text, i, alnum|plus|slash):i]
	return len(run) > 60 && is(text, i-1, plus|slash)
}

// matchJWT matches a signed (three parts) or encrypted (five parts) JSON Web Token.
func (s *scanner) matchJWT(start int) {
	text := s.text
	if start < s.jwtEnd || !strings.HasPrefix(text[start:], "eyJ") {
		return
	}
	end, parts := skip(text, start, base64URL|equals), 1
	for ; parts < 5 && byteAt(text, end) == '.' && is(text, end+1, dotted); parts++ {
		end = skip(text, end+1, base64URL|equals)
	}
	s.jwtEnd = end
	// A token that was cut off in its claims has two parts.
	if end-start >= 30 && (parts >= 3 || strings.Contains(text[start:end], ".eyJ")) {
		s.certain(start, end, "jwt")
	}
}

// matchAzure matches an Entra ID client secret, whose mark comes after three random bytes.
func (s *scanner) matchAzure(mark int) {
	text, start := s.text, mark-3
	if start < s.formatEnd || text[mark+1] != 'Q' || skipBack(text, mark, dotted|tilde) > start {
		return
	}
	if end := skip(near(text, mark), mark, dotted|tilde); end-start >= 37 {
		s.certain(start, skip(text, end, dotted|tilde), "azure-client-secret")
	}
}

// matchPEM matches a private key from its BEGIN line through its END line, or
// through its last line of base64 when the END line is missing.
func (s *scanner) matchPEM(begin, labelStart int) {
	text := s.text
	if begin < s.formatEnd || !is(text, skipBack(text, begin, blank)-1, dash) {
		return
	}
	labelEnd := skip(near(text, labelStart), labelStart, upper|digit|blank)
	if !strings.Contains(text[labelStart:labelEnd], "PRIVATE KEY") {
		return
	}
	if end := keyEnd(text, skip(text, labelEnd, dash)); end > 0 {
		s.certain(skipBack(text, skipBack(text, begin, blank), dash), end, "private-key")
	}
}

// matchPuTTY matches the private lines of a PuTTY key file.
func (s *scanner) matchPuTTY(count int) {
	start := skip(s.text, skip(s.text, count, digit), space)
	if start < s.formatEnd {
		return
	}
	if end := keyEnd(s.text, start); end > 0 {
		s.certain(start, end, "private-key")
	}
}

// keyEnd returns where the key material that follows i ends, or 0 if there is
// none. Between its lines there may be a little of anything: escapes, quotes,
// line numbers, comment signs, a file name from grep, PEM headers.
func keyEnd(text string, i int) int {
	const minLine, maxGap = 20, 120
	last, end := i, 0
	for gap := 0; i < len(text) && gap <= maxGap; {
		switch {
		case isEscapedSpace(text, i):
			i += 2
			gap++
		case is(text, i, dash) && strings.HasPrefix(text[skip(near(text, i), i, dash|blank):], "END "):
			if end == 0 && !isShortKey(text[last:i]) {
				return 0
			}
			return skip(text, skip(text, skip(text, i, dash|blank), upper|digit|blank), dash)
		case is(text, i, dash) && strings.HasPrefix(text[i+1:], "BEGIN "):
			return end
		case is(text, i, base64):
			next := skip(text, i, base64)
			run := text[i:next]
			// A key's last line may be short, but it stands alone, right after a full one.
			lastLine := end > 0 && gap <= 4 && startsLine(text, i) && (endsLine(text, next) || is(text, next, quote))
			if lastLine || len(run) >= minLine && isKeyLine(run) {
				end, gap = next, 0
			} else {
				gap += len(run)
			}
			i = next
		default:
			if !is(text, i, blank) || i-max(last, end) > 2*window {
				gap++
			}
			i++
		}
	}
	return end
}

// isShortKey reports whether the little that stands between BEGIN and END is meant as a key, and not as code or dots.
func isShortKey(body string) bool {
	body = strings.Join(strings.Fields(strings.ReplaceAll(body, `\n`, " ")), "")
	return len(body) >= 4 && only(body, base64|base64URL) && !IsPlaceholder(body)
}

// isKeyLine tells base64 from a long identifier or path by its share of capitals and digits.
func isKeyLine(run string) bool {
	count := 0
	for i := range len(run) {
		if is(run, i, upper|digit) {
			count++
		}
	}
	return count*4 >= len(run) || len(run) >= 60
}
