package monitor

import (
	"bytes"
	"fmt"
	"time"

	"github.com/beamguard/beam/core/monitor/logline"
)

const (
	// A source is an access log once it has had this many requests, and has stopped being one after this many other lines.
	enoughRequests = 10
	enoughOthers   = 20
	// The share of requests with no client is judged over this many.
	clientSample = 100
	// Containers come and go, each with a file of its own.
	idleSource = 7 * 24 * time.Hour
	maxSources = 2048
)

// source is one file or stream.
type source struct {
	name   string
	parser logline.Parser
	seen   int64

	requests int
	// others is the run of lines that are not requests. A log that mixes both kinds has had long runs before.
	others, longestOthers int
	saidStopped           bool

	sampled, hidden int
	saidHidden      bool
}

func (m *Monitor) sourceNamed(name string) *source {
	if m.sources[name] == nil {
		if len(m.sources) >= maxSources {
			m.dropIdlestSource()
		}
		m.sources[name] = &source{name: name}
	}
	return m.sources[name]
}

func (m *Monitor) dropIdlestSource() {
	var idlest *source
	for _, s := range m.sources {
		if idlest == nil || s.seen < idlest.seen {
			idlest = s
		}
	}
	delete(m.sources, idlest.name)
}

func (m *Monitor) dropIdleSources(now time.Time) {
	for name, s := range m.sources {
		if s != m.source && now.Sub(time.Unix(s.seen, 0)) > idleSource {
			delete(m.sources, name)
		}
	}
}

// noteOther says so when an access log stops being one: no request is then checked, and nothing else would show it.
func (m *Monitor) noteOther() {
	s := m.source
	if s.requests < enoughRequests || len(bytes.TrimSpace(m.line.Text)) == 0 {
		return
	}
	if s.others++; !s.saidStopped && s.others >= max(enoughOthers, 4*s.longestOthers) {
		s.saidStopped = true
		m.config.Notice(s.name, fmt.Sprintf("none of the last %d lines parses as a request, though earlier ones did. "+
			"If the log's format has changed, attacks in requests are being missed: use the combined format or JSON", s.others))
	}
}

// noteRequest says so when nearly every request hides its client behind a proxy.
func (m *Monitor) noteRequest(from sender) {
	s := m.source
	if s.saidStopped {
		m.config.Notice(s.name, "lines parse as requests again")
	}
	s.requests, s.longestOthers = min(s.requests+1, enoughRequests), max(s.longestOthers, s.others)
	s.others, s.saidStopped = 0, false
	if s.saidHidden {
		return
	}
	if s.sampled++; from.cdn != "" || from.standing == claimed {
		s.hidden++
	}
	switch {
	case s.hidden > clientSample/2:
		s.saidHidden = true
		m.config.Notice(s.name, hiddenClientAdvice(from))
	case s.sampled == clientSample:
		s.sampled, s.hidden = 0, 0
	}
}

func hiddenClientAdvice(from sender) string {
	const restore = "have the server log the client's own address (nginx: set_real_ip_from and real_ip_header; Apache: mod_remoteip; Caddy: trusted_proxies)"
	if from.cdn == "" {
		return "most requests name their client only in a forwarded header, which could be forged, so those clients are never paused. " +
			"List the proxy in monitor.trustedProxies, or " + restore
	}
	return "most requests come from " + from.cdn + "'s edge, with no client logged. The edge is never paused, and its visitors cannot be told apart. " +
		"To change that, " + restore
}
