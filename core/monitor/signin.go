package monitor

import (
	"bytes"
	"hash/maphash"
	"net/http"
	"net/netip"

	"github.com/beamguard/beam/core/monitor/pause"
)

// The thresholds for weaker evidence, as multiples of the level's failed sign-ins.
const (
	// crowdFactor is for an edge or a proxy, whose visitors all mistype their passwords now and then.
	crowdFactor = 5
	// floodFactor is for attempts whose outcome the log does not show, and for failures from all senders together.
	floodFactor = 10
)

// slowFlood is how many sign-in attempts in a day are raised, however evenly they come.
const slowFlood = 1000

// jetpackServers is Automattic's network, from which Jetpack calls a site's XML-RPC all day.
var jetpackServers = netip.PrefixFrom(netip.AddrFrom4([4]byte{192, 0, 64, 0}), 18)

// signInRequest judges a POST to a sign-in route by its status.
func (m *Monitor) signInRequest(from sender) {
	status, purpose := m.line.Status, m.route.purpose
	wordPress := purpose == wordPressLogin || purpose == xmlRPC
	refused := status == http.StatusUnauthorized || status == http.StatusForbidden
	redirected := status == http.StatusFound || status == http.StatusSeeOther
	switch {
	case purpose == maybeSignIn:
		if refused {
			m.failedSignIn(from, false)
		}
	case wordPress && !m.guessesPassword():
		if status == http.StatusOK && !jetpackServers.Contains(from.addresses.Addr()) {
			m.attemptedSignIn(from)
		}
	case wordPress && status == http.StatusOK:
		// WordPress answers a wrong password with 200, and a right one with a redirect.
		m.failedSignIn(from, true)
	case purpose == xmlRPC:
		// Any other answer means that XML-RPC is turned off, so no password was tried.
	case refused || status == http.StatusBadRequest || status == http.StatusUnprocessableEntity:
		m.failedSignIn(from, true)
	case redirected || succeeded(status):
		m.signedIn(from)
		// Many forms answer alike whether or not the password was right.
		if !wordPress {
			m.attemptedSignIn(from)
		}
	}
}

// guessesPassword is false for the other things that are posted to WordPress's sign-in routes.
func (m *Monitor) guessesPassword() bool {
	if m.route.purpose == xmlRPC {
		return !bytes.Contains(m.route.query, []byte("for=jetpack")) && !mentions(m.line.UserAgent, "jetpack wp-android wp-iphone wordpress marsedit writer ifttt zapier")
	}
	return !mentions(m.route.query, "action=postpass action=lostpassword action=register action=resetpass action=confirm_admin_email")
}

// failedSignIn counts a failure. It is sure if nothing but a wrong password is likely to explain it.
func (m *Monitor) failedSignIn(from sender, sure bool) {
	limit := m.level.failedSignIns
	if from.cdn != "" && (!m.line.IsRequest || m.route.purpose != xmlRPC) { // People do not type into XML-RPC.
		limit *= crowdFactor
	}
	if from.standing > crowd {
		m.earlierFailure.add(from.key, m.second, 1)
	}
	failures := m.failures.add(from.key, m.second, 1)
	if failures >= limit {
		m.raise(bruteForce, from, failures, nil)
	} else if m.line.IsRequest {
		m.spreadFailure()
		if m.line.Status == http.StatusOK {
			m.slowAttempt(from)
		}
	}
	if sure && m.sureFailures.add(from.key, m.second, 1) >= limit {
		m.pause(bruteForce, from, pause.Auth)
	}
}

// spreadFailure catches guessing that is spread over many addresses, or slowed down, to stay under each one's limit.
func (m *Monitor) spreadFailure() {
	window := &m.routeFailures
	if m.line.Status == http.StatusOK {
		window = &m.routeGuesses
	}
	if failures := window.add(maphash.Bytes(m.seed, m.route.path), m.second, 1); failures >= floodFactor*m.level.failedSignIns {
		m.raise(spreadGuessing, sender{}, failures, nil)
	}
}

func (m *Monitor) attemptedSignIn(from sender) {
	limit := floodFactor * m.level.failedSignIns
	if from.standing <= crowd {
		limit *= crowdFactor
	}
	if attempts := m.attempts.add(from.key, m.second, 1); attempts >= limit {
		m.raise(signInFlood, from, attempts, nil)
	} else {
		m.slowAttempt(from)
	}
}

// slowAttempt catches a sender that stays under the limits of the shorter windows.
func (m *Monitor) slowAttempt(from sender) {
	if from.standing <= crowd && m.route.purpose != xmlRPC {
		return // A busy site has that many visitors.
	}
	if attempts := m.dailyAttempts.add(from.key, m.second, 1); attempts >= slowFlood {
		m.raise(signInFlood, from, attempts, nil)
		m.dailyAttempts.clear(from.key, m.second)
	}
}

// signedIn reports whether the sign-in came after a run of failures, and raises it if so.
func (m *Monitor) signedIn(from sender) bool {
	if from.standing <= crowd {
		return false
	}
	// An office's address has failures all day, but successes too. So each success restarts the count towards a pause.
	m.sureFailures.clear(from.key, m.second)
	if m.earlierFailure.count(from.key, m.second) < m.level.failuresBeforeSuccess {
		return false
	}
	m.raise(signInAfterFailures, from, 1, nil)
	m.earlierFailure.clear(from.key, m.second)
	return true
}
