package rules

import (
	"bytes"
	"hash/maphash"
	"path"
	"slices"

	"github.com/beamguard/beam/core/monitor/logline"
	"github.com/beamguard/beam/core/pattern"
)

// minBudget is how much text regular expressions may read on one line. It grows with a line past 16 KB.
const minBudget = 12 << 10

// Match appends the rules that line matches, each at most once.
func (s *Set) Match(line *logline.Line, into []Hit) []Hit {
	s.hits, s.first = into, len(into)
	size := max(len(line.Text), len(line.Target))
	s.budget = pattern.Budget{Bytes: max(size*3/4, minBudget)}
	if line.IsRequest {
		s.matchRequest(line)
	}
	if !line.IsRequest || carriesMessage(line.Text) {
		s.matchLog(line)
	}
	if s.budget.Overrun {
		s.source = source{raw: line.Text}
		s.add(s.byID["evasion.padding"], line, pattern.Hit{Text: line.Text})
	}
	return s.hits
}

// carriesMessage reports whether a request logged as JSON has more in it than an access log would.
func carriesMessage(text []byte) bool {
	if len(text) == 0 || text[0] != '{' {
		return false
	}
	// Each is searched for from its second byte: quotes are too common to skip ahead by.
	for _, field := range [...]string{`prompt"`, `body":`, `messages"`, `input"`, `output"`, `completion"`, `Bearer `} {
		if bytes.Contains(text, []byte(field)) {
			return true
		}
	}
	return false
}

func (s *Set) matchLog(line *logline.Line) {
	text := line.Text
	s.source = source{raw: text}
	if bytes.IndexByte(text, '\\') >= 0 || bytes.IndexByte(text, '%') >= 0 {
		s.decoded = pattern.Unescape(append(s.decoded[:0], text...))
		// A plus is a space only in a query, which the log may quote.
		query := bytes.IndexByte(text, '?') >= 0 && bytes.IndexByte(text, '%') >= 0
		text = pattern.DecodeURL(s.decoded, query)
	}
	s.addAll(line, s.log.Scan(text, &s.budget, s.found[:0]))
	s.matchLoggedSecrets(line, text)
	if query := quotedQuery(line.Text); len(query) > 0 && !line.IsRequest {
		s.matchQuery(line, query)
	}
}

// quotedQuery returns the query of a request that an application's log quotes, as in `Started GET "/a?b=c"`, unless
// the next word is a status that refused it.
func quotedQuery(text []byte) []byte {
	before, after, ok := bytes.Cut(text, []byte("?"))
	if !ok {
		return nil
	}
	method := before[:max(bytes.LastIndexByte(before, ' '), 0)]
	if !bytes.HasSuffix(method, []byte("GET")) && !bytes.HasSuffix(method, []byte("POST")) {
		return nil
	}
	query, rest, _ := bytes.Cut(after, []byte(" "))
	if status, _, _ := bytes.Cut(rest, []byte(" ")); len(status) == 3 && (status[0] == '3' || status[0] == '4') {
		return nil
	}
	return bytes.TrimSuffix(query, []byte(`"`))
}

func (s *Set) matchRequest(line *logline.Line) {
	rawPath, query, _ := bytes.Cut(line.Target, []byte("?"))
	// With a query, a client could choose the size.
	if string(line.Target) == "/" && line.Status == 200 {
		s.homePage.add(line.Bytes)
	}
	s.matchHeader(line, line.UserAgent, s.agent, s.quietAgents[:])
	s.matchHeader(line, line.Referer, s.referer, s.quietReferers[:])
	// A client chooses these too. They differ from line to line, so one that could be a name or an address is passed over.
	for _, field := range [...][]byte{line.Forwarded, line.User, line.Host} {
		if len(field) > 1 && bytes.ContainsAny(field, "${(<'%") {
			s.matchHeader(line, field, s.referer, s.quietReferers[:])
		}
	}
	s.matchPath(line, rawPath)
	if len(query) > 0 {
		s.matchQuery(line, query)
	}
	// With no status to go by, the path tells that there was nothing to attack. A flaw of the app's own framework needs no page.
	if hits := s.hits[s.first:]; len(hits) > 0 && line.Status == 0 && s.onNode && isOtherStacksPath(string(rawPath)) {
		for i := range hits {
			hits[i].Foreign = hits[i].Foreign || len(hits[i].Rule.Stacks) == 0
		}
	}
}

func (s *Set) matchQuery(line *logline.Line, query []byte) {
	s.source = source{raw: query}
	text := s.decode(query, true)
	s.addAll(line, s.query.Scan(text, &s.budget, s.found[:0]))
	if line.IsRequest {
		s.matchSecretsInURL(line, text)
	}
	s.matchValues(line, query)
}

func (s *Set) matchPath(line *logline.Line, raw []byte) {
	s.source = source{raw: raw}
	text := s.folder.Fold(s.cleanPath(raw))
	s.addAll(line, s.path.Find(text, &s.budget, s.found[:0]))
	if bytes.Contains(text, []byte("/../")) {
		// What the server opens for "/.git/x/../config" is a different path.
		s.addAll(line, s.path.Find([]byte(path.Clean(string(text))), &s.budget, s.found[:0]))
	}
}

func (s *Set) matchHeader(line *logline.Line, value []byte, matcher *pattern.Matcher, quiet []uint64) {
	if len(value) < 2 {
		return
	}
	hash := maphash.Bytes(s.seed, value)
	slot := &quiet[hash%uint64(len(quiet))]
	if *slot == hash {
		return
	}
	s.source = source{raw: value}
	found := matcher.Find(s.folder.Fold(s.decode(value, false)), &s.budget, s.found[:0])
	if len(found) == 0 && !s.budget.Overrun {
		*slot = hash
	}
	s.addAll(line, found)
}

// decode returns text with its URL encoding undone. The result is valid until the next call.
func (s *Set) decode(text []byte, query bool) []byte {
	if bytes.IndexByte(text, '%') < 0 && (!query || bytes.IndexByte(text, '+') < 0) {
		return text
	}
	s.decoded = pattern.DecodeURL(append(s.decoded[:0], text...), query)
	return s.decoded
}

// cleanPath decodes a path and drops the empty and "." segments that a server ignores, which could pad it.
func (s *Set) cleanPath(raw []byte) []byte {
	text := s.decode(raw, false)
	if !bytes.Contains(text, []byte("//")) && !bytes.Contains(text, []byte("./")) {
		return text
	}
	out := s.decoded[:0] // It may be text itself, which is read ahead of where it is written.
	for _, c := range text {
		switch {
		case c != '/':
		case bytes.HasSuffix(out, []byte("/.")):
			out = out[:len(out)-1]
			continue
		case bytes.HasSuffix(out, []byte("/")) && !bytes.HasSuffix(out, []byte(":/")):
			continue
		}
		out = append(out, c)
	}
	s.decoded = out
	return out
}

func (s *Set) addAll(line *logline.Line, found []pattern.Hit) {
	s.found = found
	for _, hit := range found {
		s.add(s.byPattern[hit.Rule], line, hit)
	}
}

func (s *Set) add(rule *Rule, line *logline.Line, at pattern.Hit) {
	if rule.Ordinary && (rule.fit == runs || rule.fit == mayRun && line.Status != 404) {
		return
	}
	if rule.Served != "" && s.wasServed(line) {
		rule = s.byID[rule.Served]
	}
	if s.has(rule) {
		return
	}
	// An app that answers a framework's own path with its home page has nothing there.
	absent := len(rule.Stacks) > 0 && slices.Equal(rule.In, []string{"path"}) && line.Status == 200 && s.homePage.has(line.Bytes)
	s.hits = append(s.hits, Hit{Rule: rule, Foreign: absent || rule.fit == doesNotRun, Excerpt: s.source.excerpt(at)})
}

func (s *Set) has(rule *Rule) bool {
	return slices.ContainsFunc(s.hits[s.first:], func(h Hit) bool { return h.Rule == rule })
}

// wasServed reports whether the answer had content of its own. Many apps answer every path with their home page,
// which its size gives away.
func (s *Set) wasServed(line *logline.Line) bool {
	if line.Status < 200 || line.Status > 299 || line.Status == 204 || line.Bytes == 0 {
		return false
	}
	method := string(line.Method)
	return method != "HEAD" && method != "OPTIONS" && method != "PROPFIND" && method != "PUT" && !s.homePage.has(line.Bytes)
}

// recentSizes has the last few sizes of a page, which differ with compression.
type recentSizes [4]int64

func (r *recentSizes) has(size int64) bool { return size > 0 && slices.Contains(r[:], size) }

func (r *recentSizes) add(size int64) {
	if size > 0 && !r.has(size) {
		copy(r[1:], r[:])
		r[0] = size
	}
}
