package outbound

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/words"
)

// ErrPlainHTTP is the error for a key that would cross a network unencrypted.
var ErrPlainHTTP = errors.New("a key is not sent over plain HTTP to another machine; use an https address")

// CheckPrivate returns ErrPlainHTTP unless what is sent to an address is hidden from the network. The client applies it
// to a key in the address or a header. Whoever puts one in a body must call it.
func CheckPrivate(address *url.URL) error {
	if address.Scheme != "https" && !IsLoopback(address) {
		return ErrPlainHTTP
	}
	return nil
}

// Place is an address without what may differ between machines or be secret: the scheme, user and query.
func Place(address *url.URL) string {
	return strings.TrimSuffix(strings.ToLower(address.Host), ":443") + strings.TrimRight(address.Path, "/")
}

// IsLoopback reports whether an address is this machine's own.
func IsLoopback(address *url.URL) bool { return IsLoopbackHost(address.Hostname()) }

// IsLoopbackHost is IsLoopback for a host's name or IP address alone.
func IsLoopbackHost(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

// Each service has its own name for its key's header, so any header that is not listed is taken for one.
const openHeaders = "accept accept-encoding accept-language cache-control content-encoding content-length content-type " +
	"if-match if-modified-since if-none-match if-range range user-agent anthropic-version"

func isKeyHeader(name string) bool { return !words.Has(openHeaders, strings.ToLower(name)) }

func isKeyParameter(name string) bool {
	return words.Match("*key* *token* *secret* *pass* *auth* *credential* sig *signature* code", strings.ToLower(name))
}

func holdsKey(request *http.Request) bool {
	return request.URL.User != nil || slices.ContainsFunc(slices.Collect(maps.Keys(request.Header)), isKeyHeader) ||
		slices.ContainsFunc(slices.Collect(maps.Keys(request.URL.Query())), isKeyParameter)
}

const maxRedirects = 5

func checkRedirect(next *http.Request, before []*http.Request) error {
	next.Header.Del("Referer") // It would hold the earlier query.
	last := before[len(before)-1].URL
	switch {
	case len(before) > maxRedirects:
		return fmt.Errorf("it redirects more than %d times", maxRedirects)
	case last.Scheme == "https" && next.URL.Scheme != "https":
		return errors.New("it redirects from HTTPS to plain HTTP")
	case IsLoopback(next.URL) && !IsLoopback(last):
		return errors.New("it redirects to this machine")
	}
	// Go would keep a key for another port or a subdomain, and one in a header of the service's own for any host.
	if !slices.ContainsFunc(before, func(earlier *http.Request) bool { return origin(earlier.URL) != origin(next.URL) }) {
		return nil
	}
	if next.Body != nil && next.Body != http.NoBody {
		return fmt.Errorf("it redirects what was sent to another server, %s", origin(next.URL))
	}
	maps.DeleteFunc(next.Header, func(name string, _ []string) bool { return isKeyHeader(name) })
	return nil
}

func origin(address *url.URL) string {
	usualPort := map[string]string{"http": "80", "https": "443"}[address.Scheme]
	return address.Scheme + "://" + strings.ToLower(address.Hostname()) + ":" + cmp.Or(address.Port(), usualPort)
}
