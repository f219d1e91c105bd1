// Package library is the team library's pages, and the routes of `beam share`.
package library

import (
	"cmp"
	"database/sql"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/audit"
	"github.com/beamguard/beam/core/fleet/people"
	"github.com/beamguard/beam/core/fleet/policies"
	"github.com/beamguard/beam/core/fleet/throttle"
	"github.com/beamguard/beam/core/library"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/store"
)

// maxUpload holds a share whose every byte is escaped.
const maxUpload = 7 * library.MaxTotal

type section struct{ *dashboard.Site }

// Section returns the section.
func Section(site *dashboard.Site) dashboard.Section {
	s := section{site}
	const everyone, admins, device = dashboard.People, dashboard.Admins, dashboard.Device
	return dashboard.Section{Heading: "Workspace", Routes: []dashboard.Route{
		{Pattern: "GET /library", Who: everyone, Menu: "Team library", Handle: s.as(s.showList)},
		{Pattern: "GET /library/new", Who: everyone, Handle: s.as(s.showForm)},
		{Pattern: "POST /library/new", Who: everyone, MaxBody: maxUpload, Handle: s.as(s.publishForm)},
		{Pattern: "POST /library/mode", Who: admins, Handle: s.as(s.setMode)},
		{Pattern: "GET /library/shares/{name}", Who: everyone, Handle: s.as(s.showShare)},
		{Pattern: "POST /library/shares/{name}/approve", Who: admins, Handle: s.as(s.review("share.approve", library.Approved))},
		{Pattern: "POST /library/shares/{name}/reject", Who: admins, Handle: s.as(s.review("share.reject", library.Rejected))},
		{Pattern: "POST /library/shares/{name}/delete", Who: everyone, Handle: s.as(s.deleteForm)},

		{
			Pattern: "GET /v1/library", Who: device, Handle: s.as(s.list), Query: []string{"q", "after"}, Out: library.Listing{},
			Summary: "List the shares, a page at a time",
		},
		{
			Pattern: "POST /v1/library", Who: device, MaxBody: maxUpload, Handle: s.as(s.upload), In: library.Draft{}, Out: library.Version{},
			Summary: "Publish a share, or its next version",
		},
		{
			Pattern: "GET /v1/library/{name}", Who: device, Handle: s.as(s.download), Query: []string{"version"}, Out: library.Version{},
			Summary: "Download an approved version, by default the newest",
		},
		{Pattern: "DELETE /v1/library/{name}", Who: device, Handle: s.as(s.remove), Out: struct{}{}, Summary: "Delete every version of a share"},
	}}
}

// call is a request, with who makes it and what admins allow.
type call struct {
	*dashboard.Call
	by   library.Person
	mode library.Mode
}

// as makes a route's handler, which turns the library's refusals into the dashboard's.
func (s section) as(handle func(call) error) func(*dashboard.Call) error {
	return func(c *dashboard.Call) error {
		mode, err := library.ReadMode(c, s.Store.Read())
		by := library.Person{ID: c.User, Admin: c.IsAdmin()}
		if err == nil && c.Is(dashboard.Device) && c.User != "" {
			var user people.User
			user, err = people.Get(c, s.Store.Read(), c.User)
			by.Admin = user.Role == people.Admin || user.Role == people.Owner
		}
		if err == nil {
			err = handle(call{c, by, mode})
		}
		return refusal(err)
	}
}

func refusal(err error) error {
	switch {
	case errors.Is(err, library.ErrOff), errors.Is(err, library.ErrNotYours), errors.Is(err, library.ErrNobody):
		return dashboard.Refuse(http.StatusForbidden, "%v", err)
	case errors.Is(err, store.ErrNotFound), errors.Is(err, sql.ErrNoRows):
		return dashboard.Refuse(http.StatusNotFound, "the team library has no such share, or no approved version of it")
	}
	return err
}

// number is the version that a request names, or 0.
func (c call) number() (int64, error) {
	if c.Form("version") == "" {
		return 0, nil
	}
	number, err := strconv.ParseInt(c.Form("version"), 10, 64)
	if err != nil || number < 1 {
		return 0, fleet.Problem("a version is a number from 1")
	}
	return number, nil
}

func (s section) publish(c call, draft library.Draft) (v library.Version, err error) {
	if c.mode == library.Off {
		return v, library.ErrOff
	}
	// A scan can take a second of a core.
	if err := throttle.Take(c, s.Store, throttle.Limit{Key: "share " + c.User, Attempts: 120, Period: time.Hour}); err != nil {
		return v, err
	}
	// The organisation's own detectors count too, as a browser's upload has been past no device.
	organisation, err := policies.Latest(c, s.Store.Read(), policies.Organisation)
	if err != nil {
		return v, err
	}
	report, err := draft.Inspect(policy.Combine(policy.Options{}, []policy.Source{{Layer: policy.Workspace, Data: []byte(cmp.Or(organisation.Policy, `{"version": 1}`))}}))
	if err != nil {
		return v, err
	}
	err = c.Change("share.publish", func(tx *sql.Tx, entry *audit.Entry) error {
		v, err = library.Publish(c, tx, c.by, draft, report)
		entry.Target, entry.Detail = v.Label(), string(v.Status)+", by "+v.Publisher
		return err
	})
	return v, err
}

func (s section) delete(c call) error {
	return c.Change("share.delete", func(tx *sql.Tx, entry *audit.Entry) error {
		entry.Target = c.R.PathValue("name")
		return library.Delete(c, tx, c.by, entry.Target)
	})
}
