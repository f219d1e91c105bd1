package outbound

import (
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/beamguard/beam/platform/must"
)

func TestReachable(t *testing.T) {
	const internal = `127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 192.168.1.1 169.254.169.254 100.100.100.200 168.63.129.16
		192.0.0.192 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::127.0.0.1 ::ffff:10.0.0.1 fd00:ec2::254 fe80::1%eth0 fec0::1
		ff02::1 64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1:: 2001::1`
	for text := range strings.FieldsSeq(internal) {
		if Reachable(netip.MustParseAddr(text), nil) {
			t.Errorf("%s passes for public", text)
		}
	}
	for text := range strings.FieldsSeq("203.0.113.9 172.32.0.1 ::ffff:203.0.113.9 2001:db8::1 64:ff9b::cb00:7109") {
		if !Reachable(netip.MustParseAddr(text), nil) {
			t.Errorf("%s passes for internal", text)
		}
	}
	allowed := []netip.Prefix{netip.MustParsePrefix("10.1.0.0/16")}
	if !Reachable(netip.MustParseAddr("::ffff:10.1.2.3"), allowed) || Reachable(netip.MustParseAddr("10.2.0.1"), allowed) || Reachable(netip.Addr{}, allowed) {
		t.Error("more or less than the allowed range is reachable")
	}
}

func TestAConfinedClientConnectsOnlyWhereItMay(t *testing.T) {
	var reached, asked atomic.Int32
	server := serve(t, false, func(w http.ResponseWriter, r *http.Request) { reached.Add(1); says("here")(w, r) })
	public := must.Get(New(Config{})).Confined(func(address netip.Addr) bool { return Reachable(address, nil) })
	for _, address := range []string{server.URL, strings.Replace(server.URL, "127.0.0.1", "localhost", 1)} {
		want(t, send(t, public, address, ""), ErrInternal.Error(), true)
	}
	// As for a name that has another address by the time that it is dialled.
	fickle := must.Get(New(Config{})).Confined(func(netip.Addr) bool { return asked.Add(1) == 1 })
	want(t, send(t, fickle, server.URL, ""), ErrInternal.Error(), true)
	if reached.Load() != 0 {
		t.Error("the server was reached")
	}
	want(t, send(t, must.Get(New(Config{})).Confined(netip.Addr.IsLoopback), server.URL, ""), "here", true)
}

func TestAConfinedClientJudgesWhatIsBehindAProxy(t *testing.T) {
	proxy := serve(t, false, says("the proxy"))
	client := newClient(Config{Proxy: proxy.URL}, proxy).Confined(func(address netip.Addr) bool { return Reachable(address, nil) })
	want(t, send(t, client, "http://203.0.113.9/", ""), "the proxy", true)
	want(t, send(t, client, "http://10.0.0.1/", ""), ErrInternal.Error(), true)
	want(t, send(t, client, proxy.URL, ""), ErrInternal.Error(), true)
}
