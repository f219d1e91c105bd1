package network

import (
	"net/netip"
	"strings"
	"sync"
)

// Ranges kept for documentation and benchmarks are not here: tests and anonymised logs use them for clients.
// 64:ff9b::/32 is where a translator puts every IPv4 client, all in one /64.
const localRanges = `0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.168.0.0/16 224.0.0.0/3
	::/64 64:ff9b::/32 fc00::/7 fe80::/10 ff00::/8`

// edgeRanges are where CDNs and hosted firewalls connect to a site from. Too wide is safer than too narrow.
var edgeRanges = [...]struct{ owner, ranges string }{
	{"Cloudflare", `103.21.244.0/22 103.22.200.0/22 103.31.4.0/22 104.16.0.0/12 108.162.192.0/18 131.0.72.0/22 141.101.64.0/18
		162.158.0.0/15 172.64.0.0/13 173.245.48.0/20 188.114.96.0/20 190.93.240.0/20 197.234.240.0/22 198.41.128.0/17
		2400:cb00::/32 2405:8100::/32 2405:b500::/32 2606:4700::/32 2803:f800::/32 2a06:98c0::/29 2c0f:f248::/32`},
	{"Fastly", `23.235.32.0/20 43.249.72.0/22 103.244.50.0/24 103.245.222.0/23 103.245.224.0/24 104.156.80.0/20 140.248.64.0/18
		140.248.128.0/17 146.75.0.0/16 151.101.0.0/16 157.52.64.0/18 167.82.0.0/16 172.111.64.0/18 185.31.16.0/22
		199.27.72.0/21 199.232.0.0/16 2a04:4e40::/29`},
	{"CloudFront", `3.160.0.0/12 13.32.0.0/14 13.224.0.0/14 13.249.0.0/16 15.158.0.0/16 18.64.0.0/14 18.68.0.0/16 18.154.0.0/15
		18.160.0.0/15 18.164.0.0/15 18.172.0.0/15 18.238.0.0/15 18.244.0.0/15 23.228.192.0/18 24.110.32.0/19 52.46.0.0/18
		52.82.128.0/19 52.84.0.0/15 52.124.128.0/17 52.222.128.0/17 54.182.0.0/16 54.192.0.0/16 54.230.0.0/16
		54.239.128.0/17 54.240.128.0/18 64.252.64.0/18 64.252.128.0/18 65.8.0.0/15 70.132.0.0/18 71.152.0.0/17 99.84.0.0/16
		99.86.0.0/16 108.138.0.0/15 108.156.0.0/14 120.52.22.96/27 130.176.0.0/16 143.204.0.0/16 144.220.0.0/16
		204.246.160.0/19 205.251.192.0/18 216.137.32.0/19 2600:9000::/28`},
	{"Akamai", `2.16.0.0/13 23.0.0.0/12 23.32.0.0/11 23.64.0.0/14 23.72.0.0/13 23.192.0.0/11 72.246.0.0/15 88.221.0.0/16
		92.122.0.0/15 95.100.0.0/15 96.6.0.0/15 96.16.0.0/15 104.64.0.0/10 118.214.0.0/16 173.222.0.0/15 184.24.0.0/13
		184.50.0.0/15 184.84.0.0/14 2405:9600::/32 2600:1400::/24 2a02:26f0::/29`},
	{"Google Cloud", `34.96.0.0/20 34.127.192.0/18 35.191.0.0/16 130.211.0.0/22 2600:2d00:1::/48`},
	{"Azure Front Door", `147.243.0.0/16 2a01:111:2050::/44`},
	{"Imperva", `45.60.0.0/16 45.64.64.0/22 45.223.0.0/16 103.28.248.0/22 107.154.0.0/16 131.125.128.0/17 149.126.72.0/21
		185.11.124.0/22 192.230.64.0/18 198.143.32.0/19 199.83.128.0/21 2a02:e980::/29`},
	{"Sucuri", `66.248.200.0/22 185.93.228.0/22 192.88.134.0/23 208.109.0.0/22 2a02:fe80::/29`},
}

type owned struct {
	netip.Prefix
	// cdn is empty for a local range.
	cdn string
}

// index holds the ranges by their first byte, IPv4 before IPv6, so that most addresses are compared with none.
var index = sync.OnceValue(func() *[512][]owned {
	var all [512][]owned
	add := func(cdn, ranges string) {
		for text := range strings.FieldsSeq(ranges) {
			p := netip.MustParsePrefix(text)
			for i := range 1 << max(0, 8-p.Bits()) {
				all[slot(p)+i] = append(all[slot(p)+i], owned{p, cdn})
			}
		}
	}
	add("", localRanges)
	for _, edge := range edgeRanges {
		add(edge.owner, edge.ranges)
	}
	return &all
})

func slot(p netip.Prefix) int {
	if p.Addr().Is4() {
		return int(p.Addr().As4()[0])
	}
	return 256 + int(p.Addr().As16()[0])
}

// Shared reports whether a range, no wider than /8, has addresses that are no one client's: those of a CDN's edge, which
// it names, or private, loopback, link-local and multicast ones.
func Shared(addresses netip.Prefix) (cdn string, shared bool) {
	for _, known := range index()[slot(addresses)] {
		if known.Contains(addresses.Addr()) || addresses.Bits() < known.Bits() && addresses.Contains(known.Addr()) {
			return known.cdn, true
		}
	}
	return "", false
}
