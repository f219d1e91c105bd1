package dashboard

import (
	"context"
	"database/sql"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/core/fleet/audit"
)

// Call is one request from a caller who may make it. It is also that request's context.
type Call struct {
	context.Context
	Caller
	W http.ResponseWriter
	R *http.Request

	site *Site
	// private is the path that the browser's cookies are confined to, or "".
	private string
}

// Form returns a field of the form or the query, without blanks around it.
func (c *Call) Form(name string) string { return strings.TrimSpace(c.R.FormValue(name)) }

// Whose returns the user whom a page is about, or "" for everyone. Only an admin has a choice.
func (c *Call) Whose() string {
	switch {
	case c.Is(Local):
		return ""
	case c.IsAdmin():
		return c.Form("user")
	case c.User == "":
		return "(nobody)"
	}
	return c.User
}

// Decode reads the request's JSON.
func (c *Call) Decode(into any) error {
	return Invalid(json.UnmarshalRead(c.R.Body, into, jsontext.AllowInvalidUTF8(true)))
}

// JSON answers with a value.
func (c *Call) JSON(value any) error { return c.sendJSON(http.StatusOK, value) }

func (c *Call) sendJSON(status int, value any) error {
	body, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err == nil {
		c.send(status, "application/json", body)
	}
	return err
}

func (c *Call) send(status int, contentType string, body []byte) {
	c.W.Header().Set("Content-Type", contentType)
	c.W.WriteHeader(status)
	_, _ = c.W.Write(body) // A caller who has gone needs no answer.
}

// Change makes a change and its entry in the audit log, both or neither. change may fill in the entry's Target and Detail.
func (c *Call) Change(action string, change func(*sql.Tx, *audit.Entry) error) error {
	return c.site.Store.Write(c, func(tx *sql.Tx) error {
		entry := audit.Entry{Actor: c.Name, Address: c.Address().String(), Action: action}
		if err := change(tx, &entry); err != nil {
			return err
		}
		return audit.Record(c, tx, entry)
	})
}

// Address returns the caller's: the nearest one on the way here that is not a trusted proxy's.
func (c *Call) Address() netip.Addr {
	peer, _ := netip.ParseAddrPort(c.R.RemoteAddr)
	address := peer.Addr().Unmap()
	for _, hop := range slices.Backward(strings.Split(strings.Join(c.R.Header.Values("X-Forwarded-For"), ","), ",")) {
		next, err := netip.ParseAddr(strings.TrimSpace(hop))
		if withPort, portErr := netip.ParseAddrPort(strings.TrimSpace(hop)); portErr == nil { // As Azure's gateway writes it.
			next, err = withPort.Addr(), nil
		}
		if err != nil || !slices.ContainsFunc(c.site.TrustedProxies, func(p netip.Prefix) bool { return p.Contains(address) }) {
			break
		}
		address = next.Unmap()
	}
	return address
}
