package monitor

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"hash/maphash"
	"net/http"
	"net/netip"
	"strings"

	"github.com/beamguard/beam/core/monitor/network"
)

// standing is how well a sender is known.
type standing uint8

const (
	// unknown: the line names nobody.
	unknown standing = iota
	// crowd: an edge, a proxy or a private address, which may stand for any number of people.
	crowd
	// claimed: named by a header or a message that the client could have written, or seen to relay for others.
	claimed
	// certain: the address that connected, or that a trusted proxy vouches for. Only such an address is paused.
	certain
)

// sender is who a line is about: an address, or a user.
type sender struct {
	standing  standing
	addresses netip.Prefix
	cdn       string
	user      []byte
	// key differs with the standing, so that a forged claim adds nothing to the counts of the address's real owner.
	key uint64
}

// maxHops bounds the walk through a forwarded list, which the client can make as long as it likes.
const maxHops = 8

// client walks from the address that connected back through the forwarded list, while each hop is a proxy.
func (m *Monitor) client(peer, forwarded []byte) sender {
	address, vouched := network.Parse(peer), true
	for hop := 0; ; hop++ {
		var s sender
		trusted := false
		if address.IsValid() {
			s, trusted = m.senderAt(address, vouched), within(m.config.TrustedProxies, address)
			if trusted {
				s.standing = crowd
			}
		}
		if s.standing > crowd || hop == maxHops || len(forwarded) == 0 {
			return s
		}
		comma := bytes.LastIndexByte(forwarded, ',')
		if address = network.Parse(bytes.Trim(forwarded[comma+1:], " +")); !address.IsValid() {
			return s
		}
		forwarded, vouched = forwarded[:max(comma, 0)], vouched && trusted
	}
}

func (m *Monitor) senderAt(address netip.Addr, vouched bool) sender {
	s := sender{standing: claimed, addresses: network.Of(address)}
	var shared bool
	if s.cdn, shared = network.Shared(s.addresses); shared {
		s.standing = crowd
	} else if vouched {
		s.standing = certain
	}
	if s.cdn != "" {
		s.key = maphash.String(m.seed, s.cdn)
	} else {
		s.key = maphash.Comparable(m.seed, s.addresses.Addr().As16()) + uint64(s.standing)
	}
	return s
}

// relayClients is how many clients an address must have fetched pages for, within an hour, to be taken for a proxy.
const relayClients = 5

// relays reports whether an address behaves like a proxy that nobody has named, such as a CDN whose ranges Beam lacks.
// Its header is still not believed, but pausing it would shut out everyone behind it.
func (m *Monitor) relays(from sender) bool {
	line := &m.line
	if from.standing != certain || len(line.Forwarded) < len("::1") {
		return false
	}
	first, _, _ := bytes.Cut(line.Forwarded, []byte(","))
	served := string(line.Method) == http.MethodGet && (succeeded(line.Status) || line.Status == http.StatusNotModified)
	clients := m.relayed.count(from.key, m.second)
	if served && len(m.hits) == 0 && clients < 2*relayClients && network.Of(network.Parse(first)) != from.addresses &&
		m.newRelayed.isNew(from.key^maphash.Bytes(m.seed, first), m.second) {
		clients = m.relayed.add(from.key, m.second, 1)
	}
	return clients >= relayClients
}

func (m *Monitor) userNamed(id []byte) sender {
	if len(id) == 0 || string(id) == "-" {
		return sender{}
	}
	return sender{standing: claimed, user: id, key: maphash.Bytes(m.seed, id)}
}

func within(ranges []netip.Prefix, address netip.Addr) bool {
	for _, addresses := range ranges {
		if addresses.Contains(address) {
			return true
		}
	}
	return false
}

// name is how a finding shows the sender. A CDN spreads one visitor over many edges, so they all share a name.
func (m *Monitor) name(s sender) string {
	switch {
	case s.standing == unknown:
		return ""
	case s.cdn != "":
		return s.cdn + " edge"
	case s.user == nil:
		return network.Name(s.addresses)
	}
	// An email address or a token must not be shown, and two of them must still differ.
	const longest = 64
	id := string(s.user)
	if len(id) > longest || strings.Contains(id, "%") || m.clean(id) != id {
		id = fmt.Sprintf("#%.6x", sha256.Sum256(s.user))
	}
	return "user:" + id
}
