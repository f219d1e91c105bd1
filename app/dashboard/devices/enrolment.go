package devices

import (
	"database/sql"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/core/fleet/audit"
	"github.com/beamguard/beam/core/fleet/devices"
)

var enrolmentPage = page("enrolment.html")

func (s *section) listEnrolments(c *dashboard.Call) error { return s.renderEnrolments(c, "", nil) }

// renderEnrolments shows a secret that has just been made, or why none was.
func (s *section) renderEnrolments(c *dashboard.Call, secret string, failure error) error {
	status, message, err := problem(failure)
	if err != nil {
		return err
	}
	list, err := devices.Enrolments(c, s.Store.Read(), c.Form("after"), dashboard.PageSize+1)
	if err != nil {
		return err
	}
	data := struct {
		Tokens                []devices.Enrolment
		Secret, Problem, Next string
		Typed                 url.Values
	}{Secret: secret, Problem: message, Typed: url.Values{"days": {"90"}}}
	if failure != nil {
		data.Typed = c.R.PostForm
	}
	data.Tokens, data.Next = dashboard.Paged(c, "/enrolment", list, func(e devices.Enrolment) string { return e.ID })
	return c.RenderStatus(status, enrolmentPage, "Enrolment", data)
}

func (s *section) addEnrolment(c *dashboard.Call) error {
	var secret string
	e, err := typedEnrolment(c)
	if err == nil {
		err = c.Change("enrolment.create", func(tx *sql.Tx, entry *audit.Entry) (err error) {
			entry.Target = e.Name
			secret, err = devices.NewEnrolment(c, tx, e)
			return err
		})
	}
	return s.renderEnrolments(c, secret, err)
}

func typedEnrolment(c *dashboard.Call) (e devices.Enrolment, err error) {
	e = devices.Enrolment{Name: c.Form("name"), Author: c.Name}
	if e.Name == "" || len(e.Name) > 100 {
		return e, dashboard.Refuse(http.StatusBadRequest, "Give the token a name of up to 100 characters.")
	}
	days, err := limit(c.Form("days"), "The days", 3650)
	if err != nil {
		return e, err
	}
	if days > 0 {
		e.Expires = time.Now().AddDate(0, 0, int(days))
	}
	e.MaxUses, err = limit(c.Form("uses"), "The most devices", 10_000_000)
	return e, err
}

// limit reads a field that may be left blank, for 0.
func limit(typed, what string, most int64) (int64, error) {
	n, err := strconv.ParseInt(typed, 10, 64)
	if typed != "" && (err != nil || n < 1 || n > most) {
		return 0, dashboard.Refuse(http.StatusBadRequest, "%s must be a whole number from 1 to %d, or blank for no limit.", what, most)
	}
	return n, nil
}

func (s *section) revokeEnrolment(c *dashboard.Call) error {
	if err := c.Change("enrolment.revoke", func(tx *sql.Tx, entry *audit.Entry) error {
		e, err := devices.RevokeEnrolment(c, tx, c.R.PathValue("id"))
		entry.Target = e.Name
		return err
	}); err != nil {
		return err
	}
	return c.Redirect("/enrolment", "The token lets no more devices in. Those that joined by it stay.")
}
