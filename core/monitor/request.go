package monitor

import (
	"bytes"
	"hash/maphash"
	"net/http"
	"strings"

	"github.com/beamguard/beam/core/ascii"
	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/monitor/pause"
	"github.com/beamguard/beam/core/monitor/rules"
)

func succeeded(status int) bool { return status >= 200 && status < 300 }

// refused leaves out nginx's 499: the client hung up, which is what it does when an injected sleep works.
func refused(status int) bool { return status >= 300 && status < 499 }

func (m *Monitor) request() {
	line := &m.line
	from := m.client(line.Peer, line.Forwarded)
	if m.relays(from) {
		from.standing = claimed
	}
	m.noteRequest(from)
	m.route.read(line.Method, line.Target)
	m.attacks(from)

	switch purpose := m.route.purpose; {
	case purpose == signIn || purpose == maybeSignIn || purpose == wordPressLogin || purpose == xmlRPC:
		if !m.toldOfSignIns {
			m.signInRequest(from)
		}
	case line.Status == http.StatusUnauthorized && m.signedInAs() && purpose != static:
		// HTTP authentication, which a client with an old password fails as well.
		m.failedSignIn(from, false)
	case purpose == llm && from.standing > crowd && !refused(line.Status):
		if requests := m.llmRequests.add(from.key, m.second, 1); requests >= m.level.llmRequests {
			m.raise(llmFlood, from, requests, nil)
			m.pause(llmFlood, from, pause.LLM)
		}
	case purpose == roles && succeeded(line.Status):
		m.raise(adminGranted, from, 1, nil)
	case purpose == keys && succeeded(line.Status) && string(line.Method) == http.MethodPost:
		m.raise(keyCreated, from, 1, nil)
	}
	if line.Status >= http.StatusInternalServerError {
		m.serverError()
	}
	if from.standing > crowd && m.route.purpose != static {
		m.scanning(from)
	}
	if from.standing > crowd && succeeded(line.Status) && m.linked() {
		m.linksFollowed.add(from.key, m.second, 1)
	}
}

// leaks is the family of rules about credentials that were written to a log.
const leaks = "credentials"

func kindOf(rule *rules.Rule) kind {
	return kind{rule: rule.ID, family: rule.Family, title: rule.Title, severity: rule.Severity}
}

// attacks raises what might have worked, and rolls up the rest.
func (m *Monitor) attacks(from sender) {
	status, probed := m.line.Status, false
	for _, hit := range m.hits {
		k := kindOf(hit.Rule)
		switch {
		case hit.Rule.Event != "":
		case hit.Rule.Family == leaks:
			// The secret is in the log whatever the answer was. That is the app's fault, and not the sender's.
			m.raise(k, sender{}, 1, hit.Excerpt)
		case hit.Rule.Done && !hit.Foreign && refused(status):
			m.raise(k, from, 1, hit.Excerpt)
		case hit.Foreign || refused(status):
			probed = true
			m.rollUp(k, hit.Excerpt)
		default:
			probed = true
			m.raise(k, from, 1, hit.Excerpt)
			// With no status, or a gateway's error, nothing shows that the app took the request.
			if k.severity == finding.Critical && (succeeded(status) || status == http.StatusInternalServerError) && m.unprompted() {
				m.pauseUnlessVisitor(k, from, scopeOf(k))
			}
		}
	}
	if probed && from.standing > crowd {
		m.probes.add(from.key, m.second, 1)
	}
}

func scopeOf(k kind) pause.Scope {
	if k.family == llmFlood.family {
		return pause.LLM
	}
	return pause.All
}

// harmlessAgents are words in the names of programs that fetch what they were pointed at.
// Among them are a site's calls to itself, to check its links or to warm its cache.
const harmlessAgents = "bot crawl spider slurp preview externalhit google feed check monitor uptime validator lychee mastodon whatsapp " +
	"wordpress/ drupal preload warm maven gradle pip/ npm/ yarn/ composer/ cargo nuget docker containerd git/ apt-http"

// unprompted is false for a browser that was sent by a page, and for a crawler: anyone can plant a link for them, and
// so get them paused. An attacker can pass for either, and is then reported without being paused.
func (m *Monitor) unprompted() bool {
	return !m.linked() && !mentions(m.line.UserAgent, harmlessAgents)
}

func (m *Monitor) linked() bool {
	referer := m.line.Referer
	return (bytes.HasPrefix(referer, []byte("http")) || bytes.HasPrefix(referer, []byte("android-app:"))) && !bytes.Contains(referer, []byte("${"))
}

// fromBrowser is true for a request that a page which hides its referrer could have sent, with as little as a picture.
// A page chooses no user agent and, without the site's leave, no other method.
func (m *Monitor) fromBrowser() bool {
	method, agent := string(m.line.Method), m.line.UserAgent
	return (method == http.MethodGet || method == http.MethodPost || method == http.MethodHead) &&
		bytes.Contains(agent, []byte("Gecko")) && !bytes.ContainsRune(agent, '{') && !bytes.Contains(m.line.Referer, []byte("${"))
}

// pauseUnlessVisitor spares the browser of someone who uses the site. Many attack tools pass for a browser, so one that
// has not been seen to follow a link is paused.
func (m *Monitor) pauseUnlessVisitor(k kind, from sender, scope pause.Scope) {
	if !m.fromBrowser() || m.linksFollowed.count(from.key, m.second) == 0 {
		m.pause(k, from, scope)
	}
}

func (m *Monitor) signedInAs() bool { return len(m.line.User) > 0 && string(m.line.User) != "-" }

// mentions reports whether the start of a text holds one of a list's lower-case words, in any case.
func mentions(text []byte, list string) bool {
	var start [256]byte
	text = start[:copy(start[:], text)]
	for i, c := range text {
		text[i] = ascii.Lower(c)
	}
	for word := range strings.SplitSeq(list, " ") {
		if bytes.Contains(text, []byte(word)) {
			return true
		}
	}
	return false
}

// scanning looks for a client that is guessing paths.
func (m *Monitor) scanning(from sender) {
	status, second := m.line.Status, m.second
	// Not 401, 410 or 429, which an expired session, a moved site and a rate limit give to anyone.
	missed := status == http.StatusNotFound || status == http.StatusForbidden || status == http.StatusBadRequest || status == http.StatusMethodNotAllowed
	blind := missed && !m.signedInAs() && m.unprompted()
	visit := from.key ^ maphash.Bytes(m.seed, m.route.path)

	if m.newPaths.isNew(visit, second) {
		paths := m.paths.add(from.key, second, 1)
		if blind {
			m.blindPaths.add(from.key, second, 1)
		}
		if paths >= m.level.paths {
			m.raise(pathWalk, from, paths, nil)
			if m.guessing(from, &m.blindPaths, paths) {
				m.pauseUnlessVisitor(pathWalk, from, pause.All)
			}
		}
	}

	switch {
	case missed && m.newMisses.isNew(visit, second):
		m.misses.add(from.key, second, 1)
		if blind {
			m.blindMisses.add(from.key, second, 1)
		}
	case succeeded(status) && m.route.purpose != landing:
		m.served(from)
	}
}

// served judges a page that a client got by the misses behind it.
func (m *Monitor) served(from sender) {
	misses, earlier := m.misses.count(from.key, m.second), m.successes.add(from.key, m.second, 1)-1
	// Someone who finds pages as well as dead links is browsing.
	if misses < m.level.misses || misses < 4*earlier {
		return
	}
	k := scanHit
	guessing := m.guessing(from, &m.blindMisses, misses+earlier)
	if !guessing && m.probes.count(from.key, m.second) == 0 {
		k.severity = finding.Medium
	}
	m.raise(k, from, 1, nil)
	if guessing {
		m.pauseUnlessVisitor(k, from, pause.All)
	}
}

// guessing reports whether at least four in five of a client's paths were missing ones that nothing had sent it to.
func (m *Monitor) guessing(from sender, blind *tally, paths int) bool {
	return 5*blind.count(from.key, m.second) >= 4*paths
}

// serverError raises a route whose errors are five times its usual rate, which is that of the hour before.
func (m *Monitor) serverError() {
	key := m.route.shape(m.seed)
	errors := m.errors.add(key, m.second, 1)
	earlier := max(0, m.usualErrors.add(key, m.second, 1)-errors)
	windows := max(1, int(min(m.at.Sub(m.began), usualErrorWindow)/errorWindow)-1)
	if errors >= m.level.serverErrors && errors*windows >= 5*earlier {
		m.raise(errorJump, sender{}, errors, nil)
	}
}
