package devices

import (
	"cmp"
	"database/sql"
	"errors"
	"net/http"
	"slices"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/audit"
	"github.com/beamguard/beam/core/fleet/devices"
	"github.com/beamguard/beam/core/fleet/people"
	"github.com/beamguard/beam/core/store"
)

var (
	devicesPage = page("devices.html")
	devicePage  = page("device.html")
)

type stateChoice struct {
	State devices.State
	Name  string
	Count int64
}

func (s *section) listDevices(c *dashboard.Call) error {
	filter := devices.Filter{User: c.Whose(), Enrolment: c.Form("enrolment"), Search: c.Form("q"), State: devices.State(c.Form("state")), After: c.Form("after")}
	list, listErr := devices.List(c, s.Store.Read(), filter, dashboard.PageSize+1)
	counts, countErr := devices.Count(c, s.Store.Read(), filter.User)
	person, err := s.person(c, filter.User)
	if err = errors.Join(listErr, countErr, err); err != nil {
		return err
	}
	data := struct {
		Devices []devices.Device
		States  []stateChoice
		Person  people.User
		Any     bool
		Next    string
	}{Person: person, Any: len(counts) > 0, States: []stateChoice{
		{State: devices.Healthy, Name: "Healthy"}, {State: devices.Troubled, Name: "Need attention"}, {State: devices.Quiet, Name: "Hooks quiet"},
		{State: devices.Away, Name: "Out of touch"}, {State: devices.Revoked, Name: "Revoked"},
	}}
	for i := range data.States {
		data.States[i].Count = counts[data.States[i].State]
	}
	data.Devices, data.Next = dashboard.Paged(c, "/devices", list, func(d devices.Device) string { return d.ID })
	return c.Render(devicesPage, "Devices", data)
}

// deviceOf returns the device in the path. To a member, another's does not exist.
func deviceOf(c *dashboard.Call, from store.Reader) (devices.Device, error) {
	d, err := devices.Get(c, from, c.R.PathValue("id"))
	if err == nil && !c.MaySee(d.User) {
		return devices.Device{}, store.ErrNotFound
	}
	return d, err
}

func (s *section) showDevice(c *dashboard.Call) error { return s.renderDevice(c, nil) }

type serverOnDevice struct {
	fleet.Server
	Blocked bool
}

func (s *section) renderDevice(c *dashboard.Call, failure error) error {
	status, message, err := problem(failure)
	if err != nil {
		return err
	}
	d, err := deviceOf(c, s.Store.Read())
	if err != nil {
		return err
	}
	report, reportErr := devices.LastReport(c, s.Store.Read(), d.ID)
	policy, err := s.feed.Now(c)
	if err = errors.Join(reportErr, err); err != nil {
		return err
	}
	data := struct {
		devices.Device
		Report              *fleet.Report
		Servers             []serverOnDevice
		Serial              int64
		Key, Problem, Typed string
	}{Device: d, Report: report, Serial: policy.Serial(d.ID, d.User), Key: fleet.Fingerprint(policy.Key()), Problem: message, Typed: cmp.Or(c.Form("email"), d.Email)}
	if report != nil {
		for _, server := range report.Servers {
			data.Servers = append(data.Servers, serverOnDevice{server, policy.Blocked(d.User, server.Name)})
		}
	}
	return c.RenderStatus(status, devicePage, d.Name, data)
}

func (s *section) revokeDevice(c *dashboard.Call) error {
	if err := c.Change("device.revoke", func(tx *sql.Tx, entry *audit.Entry) error {
		d, err := deviceOf(c, tx)
		if err != nil {
			return err
		}
		if d.Enrolment != "" && !c.IsAdmin() {
			return errEnrolled
		}
		entry.Target, entry.Detail = d.Name, d.ID
		return devices.Revoke(c, tx, d.ID)
	}); err != nil {
		return err
	}
	return c.Redirect("/devices/"+c.R.PathValue("id"), "The device is revoked. Its next request is refused.")
}

var errEnrolled = dashboard.Refuse(http.StatusForbidden, "IT enrolled this device, so only an admin can take it out.")

func (s *section) assignDevice(c *dashboard.Call) error {
	user, err := s.typedPerson(c)
	if err != nil {
		return s.renderDevice(c, err)
	}
	if err := c.Change("device.assign", func(tx *sql.Tx, entry *audit.Entry) error {
		d, err := deviceOf(c, tx)
		if err != nil {
			return err
		}
		// A device may act as its user, as when it shares to the library.
		if me, err := people.Get(c, tx, c.User); err != nil {
			return err
		} else if user.ID != "" && user.ID != me.ID && !slices.Contains(me.Role.Manages(), user.Role) {
			return dashboard.Refuse(http.StatusForbidden, "Only an owner may give a device to an admin or an owner. They can run beam connect on it themselves.")
		}
		entry.Target, entry.Detail = d.Name, d.ID+" to "+cmp.Or(user.Email, "nobody")
		return devices.Assign(c, tx, d.ID, user.ID)
	}); err != nil {
		return s.renderDevice(c, err)
	}
	return c.Redirect("/devices/"+c.R.PathValue("id"), "The device is now "+cmp.Or(user.Email, "nobody")+"'s.")
}
