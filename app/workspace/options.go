package workspace

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/fleet/sso"
	"github.com/beamguard/beam/core/llm"
	"github.com/beamguard/beam/core/outbound"
)

// DefaultListen is where a server listens unless it is told otherwise.
const DefaultListen = "127.0.0.1:7480"

// Options is what the operator chooses.
type Options struct {
	Listen string
	// URL is the address that people and devices use. Without one, that is Listen.
	URL             string
	TLSCert, TLSKey string
	TrustedProxies  []netip.Prefix
	// AllowPlainHTTP lets unencrypted requests in from anywhere.
	AllowPlainHTTP  bool
	WebhookNetworks []netip.Prefix
	SSO             sso.Config
	// LLM has no provider unless the workspace is to check findings with a model.
	LLM llm.Config
}

// Address returns the address that people use.
func (o Options) Address() (*url.URL, error) {
	text := o.URL
	if text == "" {
		host, _, err := net.SplitHostPort(o.Listen)
		if err != nil {
			return nil, fmt.Errorf("--listen takes a host and a port, as %s: %w", DefaultListen, err)
		}
		if !outbound.IsLoopbackHost(host) {
			return nil, fmt.Errorf("other machines can reach %s, so give the address that they will use, as --url https://beam.example.com", o.Listen)
		}
		if text = "http://" + o.Listen; o.TLSCert != "" {
			text = "https://" + o.Listen
		}
	}
	address, err := outbound.ParseAddress(text)
	if err != nil {
		return nil, fmt.Errorf("--url: %w", err)
	}
	if strings.Trim(address.Path, "/") != "" || address.User != nil || address.RawQuery != "" || address.Fragment != "" {
		return nil, errors.New("--url takes only a scheme, a host and a port: a workspace needs a host name of its own")
	}
	return &url.URL{Scheme: address.Scheme, Host: strings.ToLower(address.Host)}, nil
}

// Check refuses options that do not fit together, or that would send passwords and tokens across a network unencrypted.
func (o Options) Check() error {
	address, err := o.Address()
	if err != nil {
		return err
	}
	host, _, _ := net.SplitHostPort(o.Listen) // Listening says what is wrong with it.
	encrypts, proxied, https := o.TLSCert != "", len(o.TrustedProxies) > 0, address.Scheme == "https"
	switch {
	case encrypts != (o.TLSKey != ""):
		return errors.New("give both --tls-cert and --tls-key")
	case encrypts && !https:
		return errors.New("with a certificate, --url must start with https://")
	case https && !encrypts && !proxied:
		return errors.New("for an https address, give --tls-cert and --tls-key, or the address of the proxy that ends TLS as --trusted-proxy")
	case !https && !o.AllowPlainHTTP && (!outbound.IsLoopbackHost(host) || !outbound.IsLoopback(address)):
		return errors.New("passwords and tokens would cross the network unencrypted. Use an https --url, with --tls-cert and --tls-key or " +
			"behind a --trusted-proxy; or, where something else keeps the traffic private, --allow-plain-http")
	case slices.ContainsFunc(o.TrustedProxies, func(p netip.Prefix) bool { return p.Bits() == 0 }):
		return errors.New("--trusted-proxy cannot be every address: any caller could then say where they call from")
	}
	return o.checkSSO()
}

func (o Options) checkSSO() error {
	switch s := o.SSO; {
	case s.Issuer != "" && s.ClientID != "":
		return s.Check()
	case s.Issuer != "" || s.ClientID != "" || s.ClientSecret != "" || s.Only || len(s.Domains) > 0:
		return errors.New("single sign-on needs both --oidc-issuer and --oidc-client-id")
	}
	return nil
}
