package workspace

import (
	"context"
	"crypto/tls"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/beamguard/beam/core/outbound"
)

// guard turns away requests that were meant for another host, which is how a web page reaches a server on loopback,
// and those that came unencrypted round the proxy. Probes and scrapers call each replica by its own address.
func (o Options) guard(address *url.URL, next http.Handler) http.Handler {
	https := address.Scheme == "https"
	proxyOnly := https && o.TLSCert == "" && !o.AllowPlainHTTP
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := (&url.URL{Host: r.Host}).Hostname()
		peer, _ := netip.ParseAddrPort(r.RemoteAddr)
		if https && !outbound.IsLoopback(address) {
			w.Header().Set("Strict-Transport-Security", "max-age=31536000")
		}
		switch {
		case r.URL.Path == healthPath || r.URL.Path == readyPath || r.URL.Path == metricsPath:
			next.ServeHTTP(w, r)
		case proxyOnly && !slices.ContainsFunc(o.TrustedProxies, func(p netip.Prefix) bool { return p.Contains(peer.Addr().Unmap()) }):
			http.Error(w, fmt.Sprintf("Use %s. This port is for its proxy, and %s is not a --trusted-proxy.", address, peer.Addr()), http.StatusForbidden)
		case strings.EqualFold(host, address.Hostname()) || outbound.IsLoopbackHost(host) && outbound.IsLoopback(address):
			next.ServeHTTP(w, r)
		default:
			http.Error(w, fmt.Sprintf("This server answers only as %s. A proxy must pass the Host header on.", address), http.StatusMisdirectedRequest)
		}
	})
}

// certificate is the server's, which is renewed on disk while it runs. One that cannot be read leaves the last in use.
type certificate struct {
	certFile, keyFile string
	current           atomic.Pointer[tls.Certificate]
}

func (c *certificate) load(context.Context) error {
	pair, err := tls.LoadX509KeyPair(c.certFile, c.keyFile)
	if err != nil {
		return fmt.Errorf("read the certificate %s and its key %s: %w", c.certFile, c.keyFile, err)
	}
	c.current.Store(&pair)
	return nil
}

func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	return c.current.Load(), nil
}
