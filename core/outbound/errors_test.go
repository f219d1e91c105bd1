package outbound

import (
	"net"
	"net/url"
	"testing"
)

func TestAFailedLookupNamesTheNextStep(t *testing.T) {
	lookup := &net.OpError{Op: "dial", Err: &net.DNSError{Name: "beam.example", Server: "[::1]:53", Err: "read udp: connection refused"}}
	err := describe(&url.URL{Scheme: "https", Host: "beam.example"}, lookup)
	const want = "https://beam.example: the name beam.example could not be looked up; check it and the network, or set network.proxy"
	if err.Error() != want || !Offline(err) {
		t.Errorf("got %q, offline %v", err, Offline(err))
	}
}
