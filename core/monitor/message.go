package monitor

import (
	"bytes"
	"math"
	"net/netip"
	"strings"
	"unicode"

	"github.com/beamguard/beam/core/ascii"
	"github.com/beamguard/beam/core/monitor/network"
	"github.com/beamguard/beam/core/monitor/pause"
)

// The names that applications give to fields, the most telling first.
const (
	userFields    = "user_id userId userid uid username user_name user email account login"
	addressFields = "client_ip clientIp remote_ip remote_addr remoteAddr remoteAddress ip_address ip rhost"
)

// message handles a line of an application's own log. Clients write parts of such lines, so no address in one is paused.
func (m *Monitor) message() {
	m.noteOther()
	m.usage()
	if len(m.hits) == 0 {
		return
	}
	user, from := m.userNamed(userIn(m.line.Text)), sender{}
	if address := addressIn(m.line.Text); address.IsValid() {
		from = m.senderAt(address, false)
	}
	// Two rules may see the same event in one line.
	var event string
	for _, hit := range m.hits {
		switch {
		case hit.Rule.Event != "":
			if event != "login.failed" {
				event = hit.Rule.Event
			}
		case hit.Foreign:
			m.rollUp(kindOf(hit.Rule), hit.Excerpt)
		case hit.Rule.Family == leaks:
			m.raise(kindOf(hit.Rule), sender{}, 1, hit.Excerpt)
		default:
			m.raise(kindOf(hit.Rule), either(user, from), 1, hit.Excerpt)
		}
	}
	m.event(event, user, from, false)
}

// either is the address if it tells senders apart, and else the user.
func either(user, from sender) sender {
	if user.standing == unknown || from.standing > crowd {
		return from
	}
	return user
}

// event counts something that the app did. It is sure if the app's own code says so, and not a line of its log.
func (m *Monitor) event(name string, user, from sender, sure bool) {
	switch name {
	case "login.failed":
		// Anyone can mistype another's password, so a user is never paused for it.
		who := either(user, from)
		m.failedSignIn(who, sure && who.user == nil)
		if who.user == nil && user.user != nil {
			m.earlierFailure.add(user.key, m.second, 1)
		}
	case "login.succeeded":
		if m.signedIn(from) {
			m.earlierFailure.clear(user.key, m.second)
		}
		m.signedIn(user)
	case "admin.granted":
		m.raise(adminGranted, user, 1, nil)
	case "apikey.created":
		m.raise(keyCreated, user, 1, nil)
	}
}

// usage adds up the tokens that a line says a user spent.
func (m *Monitor) usage() {
	text := m.line.Text
	if !bytes.Contains(text, []byte("okens")) {
		return
	}
	tokens := number(field(text, "total_tokens totalTokens tokens_used tokens"))
	if tokens == 0 {
		tokens = number(field(text, "input_tokens inputTokens prompt_tokens promptTokens")) +
			number(field(text, "output_tokens outputTokens completion_tokens completionTokens"))
	}
	// In anything but JSON, a logged prompt could pass for these fields and name someone else.
	if user := m.userNamed(field(text, userFields)); user.user != nil && m.spend(user, tokens) && bytes.HasPrefix(text, []byte("{")) {
		m.pause(tokenSpend, user, pause.LLM)
	}
}

// spend reports whether some tokens take a sender past the budget, and raises it if so.
func (m *Monitor) spend(from sender, tokens int) bool {
	if tokens <= 0 || m.tokens.add(from.key, m.second, tokens) <= m.level.tokens {
		return false
	}
	m.raise(tokenSpend, from, 1, nil)
	return true
}

const maxNumber = math.MaxInt32 / 16

func number(digits []byte) int {
	n := 0
	for _, c := range digits {
		if !ascii.IsDigit(c) {
			break
		}
		n = min(n*10+int(c-'0'), maxNumber)
	}
	return n
}

// field returns the value of the first of some names that a line has, as name=value, name: value or in JSON.
// In JSON only keys count, so that nothing within a string can pass for a field.
func field(text []byte, names string) []byte {
	isJSON := bytes.HasPrefix(text, []byte("{"))
	for name := range strings.SplitSeq(names, " ") {
		for from := 0; ; {
			at := bytes.Index(text[from:], []byte(name))
			if at < 0 {
				break
			}
			before := text[:from+at]
			from += at + len(name)
			if value := valueAfter(before, text[from:], isJSON); len(value) > 0 {
				return value
			}
		}
	}
	return nil
}

func valueAfter(before, after []byte, isJSON bool) []byte {
	if n := len(before); n > 0 && (ascii.IsLetter(before[n-1]) || before[n-1] == '_') {
		return nil
	}
	if isJSON && (!bytes.HasSuffix(before, []byte(`"`)) || bytes.HasSuffix(before, []byte(`\"`)) || !bytes.HasPrefix(after, []byte(`"`))) {
		return nil
	}
	after = bytes.TrimLeft(after, `"'`)
	if len(after) == 0 || after[0] != '=' && after[0] != ':' {
		return nil
	}
	return word(bytes.TrimLeft(after[1:], " "))
}

// word returns a quoted or bare value at the start of a text.
func word(text []byte) []byte {
	const longest = 256
	text, ends := text[:min(len(text), longest)], " \t,;&{}[]()\"'"
	if len(text) > 0 && (text[0] == '"' || text[0] == '\'') {
		value, _, _ := bytes.Cut(text[1:], text[:1])
		return value
	}
	if end := bytes.IndexAny(text, ends); end >= 0 {
		text = text[:end]
	}
	if string(text) == "null" {
		return nil
	}
	return text
}

// userIn finds the user in a field, or in a sentence such as "Failed password for ann from ...".
func userIn(text []byte) []byte {
	if id := field(text, userFields); id != nil {
		return id
	}
	for _, lead := range [...]string{"for invalid user ", "for user ", " for ", "user ", "User "} {
		if _, rest, found := bytes.Cut(text, []byte(lead)); found {
			return word(rest)
		}
	}
	return nil
}

// addressIn finds the client in a field, or else takes the last address in the line.
func addressIn(text []byte) netip.Addr {
	address := network.Parse(field(text, addressFields))
	if address.IsValid() {
		return address
	}
	// Whole words only, or Chrome/120.0.0.0 and ActiveRecord::Base would hold one.
	parts := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(".:/", r)
	}
	for candidate := range bytes.FieldsFuncSeq(text, parts) {
		if found := network.Parse(bytes.Trim(candidate, "./")); found.IsValid() {
			address = found
		}
	}
	return address
}
