package pause

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/monitor/network"
	"github.com/beamguard/beam/core/plain"
)

const (
	userPrefix = "user:"
	maxUser    = 128
	widestIPv4 = 16
	widestIPv6 = 32
)

// target is a user, or a range of addresses.
type target struct {
	user      string
	addresses netip.Prefix
}

func parseTarget(text string) (target, error) {
	text = strings.TrimSpace(text)
	if len(text) >= len(userPrefix) && strings.EqualFold(text[:len(userPrefix)], userPrefix) {
		id := text[len(userPrefix):]
		if id == "" || len(id) > maxUser || plain.Exact(id) != id {
			return target{}, fmt.Errorf("a user's id must be 1 to %d visible characters", maxUser)
		}
		return target{user: id}, nil
	}
	addresses, err := netip.ParsePrefix(text)
	if address, notOne := netip.ParseAddr(text); notOne == nil {
		addresses, err = network.Of(address), nil
	}
	if err != nil {
		return target{}, fmt.Errorf("%.80q is not an address, a range such as 203.0.113.0/24, or user:ID", text)
	}
	addresses = network.Unmap(addresses)
	widest := widestIPv4
	if addresses.Addr().Is6() {
		widest = widestIPv6
		addresses = netip.PrefixFrom(addresses.Addr(), min(addresses.Bits(), network.IPv6Bits))
	}
	if addresses.Bits() < widest {
		return target{}, fmt.Errorf("%s is too wide: the widest range that can be paused is a /%d", text, widest)
	}
	return target{addresses: addresses.Masked()}, nil
}

func (t target) String() string {
	if t.user != "" {
		return userPrefix + t.user
	}
	return network.Name(t.addresses)
}

// covers reports whether everyone in other is in t.
func (t target) covers(other target) bool {
	if t.user != "" || other.user != "" {
		return t == other
	}
	return t.addresses.Bits() <= other.addresses.Bits() && t.addresses.Contains(other.addresses.Addr())
}

// pausable parses a target, and says why if it may never be paused.
func (l List) pausable(text string) (target, error) {
	t, err := parseTarget(text)
	if err != nil || t.user != "" {
		return t, err
	}
	switch cdn, shared := network.Shared(t.addresses); {
	case cdn != "":
		return t, fmt.Errorf("%s is never paused: %s sends other people's requests from there", t, cdn)
	case shared:
		return t, fmt.Errorf("%s is never paused: it is not a public address", t)
	case slices.ContainsFunc(l.Allow, func(p netip.Prefix) bool { return network.Unmap(p).Overlaps(t.addresses) }):
		return t, fmt.Errorf("%s is never paused: it is on the allowlist or is a trusted proxy", t)
	}
	return t, nil
}
