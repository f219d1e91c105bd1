package network

import (
	"net/netip"
	"strings"
	"testing"
)

func TestAnAddressNamesItsSender(t *testing.T) {
	for text, want := range map[string]string{
		"203.0.113.9": "203.0.113.9", "203.0.113.9:443": "203.0.113.9", "::ffff:203.0.113.9": "203.0.113.9", "[::FFFF:cb00:7109]:80": "203.0.113.9",
		"2001:DB8:1:2:a:b:c:d": "2001:db8:1:2::/64", "[2001:db8::1]:443": "2001:db8::/64", "fe80::1%eth0": "fe80::/64",
		"": "", "-": "", "1.2.3": "", "1.2.3.4.5": "", "1.2.3.256": "", "01.2.3.4": "", "host.example": "", "10:00:00": "", "1.2.3.4.example": "",
	} {
		got := ""
		if address := Parse([]byte(text)); address.IsValid() {
			got = Name(Of(address))
		}
		if got != want {
			t.Errorf("%q is %q, want %q", text, got, want)
		}
	}
}

func TestEveryListedRangeIsFoundAtBothEnds(t *testing.T) {
	for _, edge := range append(edgeRanges[:], struct{ owner, ranges string }{"", localRanges}) {
		for text := range strings.FieldsSeq(edge.ranges) {
			p := netip.MustParsePrefix(text)
			last := p.Addr().AsSlice()
			for bit := p.Bits(); bit < 8*len(last); bit++ {
				last[bit/8] |= 0x80 >> (bit % 8)
			}
			end, _ := netip.AddrFromSlice(last)
			for _, address := range []netip.Addr{p.Addr(), end} {
				if cdn, shared := Shared(Of(address)); !shared || cdn != edge.owner || p != p.Masked() {
					t.Errorf("%s in %s: %q, %v", address, text, cdn, shared)
				}
			}
		}
	}
	for _, client := range []string{"198.18.0.1", "203.0.113.9", "2001:db8::1", "172.32.0.1", "162.160.0.0"} {
		if _, shared := Shared(Of(netip.MustParseAddr(client))); shared {
			t.Errorf("%s is not a client", client)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("203.0.113.9")
	f.Add("::ffff:1.2.3.4")
	f.Fuzz(func(t *testing.T, text string) {
		want, err := netip.ParseAddr(text)
		got := Parse([]byte(text))
		if err == nil && want.Zone() == "" && got != want.Unmap() || err != nil && got.IsValid() && !strings.Contains(text, ":") {
			t.Errorf("%q is %v, want %v", text, got, want)
		}
	})
}
