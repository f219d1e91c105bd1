package outbound

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/beamguard/beam/core/secrets"
)

// ParseAddress reads an http or https address. Its error does not repeat the text, which may hold a password.
func ParseAddress(text string) (*url.URL, error) {
	address, err := url.Parse(strings.TrimSpace(text))
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("the address is not of the form https://HOST/PATH")
	}
	return address, nil
}

// describe names the address, without the parts that may be secret, and says what to do where that is known.
func describe(address *url.URL, err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	var lookup *net.DNSError
	switch {
	case errors.As(err, new(x509.UnknownAuthorityError)):
		err = fmt.Errorf("%w. If your network inspects traffic, put its authority in the setting network.extraCA", err)
	case errors.As(err, &lookup):
		err = reworded{"the name " + lookup.Name + " could not be looked up; check it and the network, or set network.proxy", err}
	case errors.Is(err, context.DeadlineExceeded):
		err = fmt.Errorf("no full answer came in time: %w", err)
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = fmt.Errorf("the answer was cut short: %w", err)
	}
	return fmt.Errorf("%s://%s%s: %w", address.Scheme, address.Host, secrets.Redact(address.EscapedPath()), err)
}

// reworded stands in for an error whose own words would help nobody.
type reworded struct {
	text  string
	cause error
}

func (r reworded) Error() string { return r.text }
func (r reworded) Unwrap() error { return r.cause }

func statusError(who string, status int) error {
	if status == http.StatusProxyAuthRequired {
		return errors.New("the proxy wants another user or password; put them in its address, in the setting network.proxy")
	}
	return fmt.Errorf("%s answered %d %s", who, status, http.StatusText(status))
}
