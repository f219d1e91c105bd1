package appmonitor

import (
	"net/http"
	"strings"
	"time"

	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/core/secrets"
)

// Event is something that only the app's own code knows for certain.
type Event string

// The events.
const (
	LoginFailed    Event = "login.failed"
	LoginSucceeded Event = "login.succeeded"
	AdminGranted   Event = "admin.granted"
	APIKeyCreated  Event = "apikey.created"
)

// Event reports one. After the first LoginFailed, Middleware no longer guesses at sign-ins by their status.
func (m *Monitor) Event(event Event, from From) {
	who := m.originOf(from)
	m.add(job{size: sizeOf(who) + len(event), run: func(now time.Time) { m.engine.Event(string(event), who, now) }})
}

// Usage reports the tokens that a user, or with none an address, has spent.
func (m *Monitor) Usage(tokens int, model string, from From) {
	who := m.originOf(from)
	m.add(job{size: sizeOf(who) + len(model), run: func(now time.Time) { m.engine.Usage(tokens, model, who, now) }})
}

// Log checks one of the app's own log lines, as beam monitor would.
func (m *Monitor) Log(line string) {
	text := []byte(head(line))
	m.add(job{routine: true, size: len(text), run: func(now time.Time) { m.engine.Line("log", text, now) }})
}

// Outbound notes a host that the app calls. The workspace learns the usual ones for a day, and then raises a new one.
// With no workspace it does nothing.
func (m *Monitor) Outbound(host string) {
	// Anything more than a host could hold a secret.
	if m.reporter != nil && host != "" && !strings.ContainsAny(host, "/?@# ") && len(secrets.Find(host)) == 0 {
		m.reporter.Called(strings.ToLower(host))
	}
}

// Transport calls Outbound for each request that goes through next, or through the default transport if that is nil.
func (m *Monitor) Transport(next http.RoundTripper) http.RoundTripper {
	return outbound.Observe(next, m.Outbound)
}
