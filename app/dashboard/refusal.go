package dashboard

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/throttle"
	"github.com/beamguard/beam/core/store"
)

// Refusal is an error that the caller is shown. Of any other they learn only that it happened.
type Refusal struct {
	Status  int    `json:"-"`
	Message string `json:"error"`
}

func (r *Refusal) Error() string { return r.Message }

// Refuse returns a Refusal.
func Refuse(status int, format string, args ...any) error {
	return &Refusal{Status: status, Message: fmt.Sprintf(format, args...)}
}

// Invalid blames an error on what the caller sent. It is nil for nil.
func Invalid(err error) error {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); err == nil || tooLarge {
		return err
	}
	return Refuse(http.StatusBadRequest, "%v", err)
}

// AsRefusal returns what to tell a caller of an error, if it is their own doing.
func AsRefusal(err error) (*Refusal, bool) {
	if problem, ok := errors.AsType[fleet.Problem](err); ok {
		return &Refusal{http.StatusBadRequest, string(problem)}, true
	}
	if exceeded, ok := errors.AsType[*throttle.Exceeded](err); ok {
		return &Refusal{http.StatusTooManyRequests, exceeded.Error()}, true
	}
	return errors.AsType[*Refusal](err)
}

func (c *Call) fail(err error) {
	refusal := c.refusalFor(err)
	switch {
	case c.forProgram():
		err = c.sendJSON(refusal.Status, refusal)
	case errors.Is(err, errStranger) && c.R.Method == http.MethodGet:
		err = c.Redirect(SignInPath+"?next="+url.QueryEscape(c.R.URL.RequestURI()), "")
	default:
		err = c.RenderStatus(refusal.Status, refusalPage, http.StatusText(refusal.Status), refusal)
	}
	if err != nil {
		c.site.Log.Error("could not show an error", "error", err)
	}
}

func (c *Call) refusalFor(err error) *Refusal {
	if refusal, ok := AsRefusal(err); ok {
		return refusal
	}
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return &Refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("The request is larger than %d KB.", tooLarge.Limit>>10)}
	}
	if errors.Is(err, store.ErrNotFound) {
		return &Refusal{http.StatusNotFound, "There is nothing at this address."}
	}
	if c.Err() == nil {
		c.site.Log.Error("a request failed", "route", c.R.Pattern, "error", err)
	}
	return &Refusal{http.StatusInternalServerError, "The server failed. Its log has the cause."}
}
