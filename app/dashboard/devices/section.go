// Package devices is the dashboard's part for installations, their MCP servers and their policy, and the routes that
// devices call.
package devices

import (
	"embed"
	"errors"
	"net/http"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/devices"
	"github.com/beamguard/beam/core/fleet/people"
	"github.com/beamguard/beam/core/fleet/policies"
	"github.com/beamguard/beam/core/fleet/token"
	"github.com/beamguard/beam/core/store"
)

//go:embed *.html
var files embed.FS

func page(name string) dashboard.Page { return dashboard.NewPage(files, name, "shared.html") }

type section struct {
	*dashboard.Site
	feed *policies.Feed
}

// Section returns the pages and the routes.
func Section(site *dashboard.Site) dashboard.Section {
	s := &section{Site: site, feed: &policies.Feed{Store: site.Store}}
	return dashboard.Section{Heading: "Fleet", Identify: s.identify, Routes: append(s.pages(), s.protocol()...)}
}

func (s *section) pages() []dashboard.Route {
	return []dashboard.Route{
		{Pattern: "GET /devices", Who: dashboard.People, Menu: "Devices", Handle: s.listDevices},
		{Pattern: "GET /devices/{id}", Who: dashboard.People, Handle: s.showDevice},
		{Pattern: "POST /devices/{id}/revoke", Who: dashboard.People, Handle: s.revokeDevice},
		{Pattern: "POST /devices/{id}/assign", Who: dashboard.Admins, Handle: s.assignDevice},
		{Pattern: "GET " + fleet.ConfirmPath, Who: dashboard.People, Handle: s.showCode},
		{Pattern: "POST " + fleet.ConfirmPath, Who: dashboard.People, Handle: s.answerCode},

		{Pattern: "GET /mcp", Who: dashboard.People, Menu: "MCP servers", Handle: s.listServers},
		{Pattern: "GET /mcp/server", Who: dashboard.People, Handle: s.showServer},
		{Pattern: "GET /mcp/blocks", Who: dashboard.People, Handle: s.listBlocks},
		{Pattern: "POST /mcp/blocks", Who: dashboard.Admins, Handle: s.block},
		{Pattern: "POST /mcp/blocks/remove", Who: dashboard.Admins, Handle: s.unblock},

		{Pattern: "GET /policy", Who: dashboard.Admins, Menu: "Policy", Handle: s.editPolicy},
		{Pattern: "POST /policy", Who: dashboard.Admins, Handle: s.submitPolicy, MaxBody: maxPolicyForm},
		{Pattern: "GET /policy/people", Who: dashboard.Admins, Handle: s.listPeople},
		{Pattern: "GET /policy/history", Who: dashboard.Admins, Handle: s.listVersions},
		{Pattern: "GET /policy/history/{number}", Who: dashboard.Admins, Handle: s.showVersion},
		{Pattern: "GET /policy/key", Who: dashboard.Admins, Handle: s.showKey},
		{Pattern: "POST /policy/key", Who: dashboard.Owner, Handle: s.rotateKey},

		{Pattern: "GET /enrolment", Who: dashboard.Admins, Menu: "Enrolment", Handle: s.listEnrolments},
		{Pattern: "POST /enrolment", Who: dashboard.Admins, Handle: s.addEnrolment},
		{Pattern: "POST /enrolment/{id}/revoke", Who: dashboard.Admins, Handle: s.revokeEnrolment},
	}
}

func (s *section) identify(r *http.Request) (dashboard.Caller, error) {
	secret := dashboard.Bearer(r)
	if !token.Device.Starts(secret) {
		return dashboard.Caller{}, nil
	}
	d, err := devices.Identify(r.Context(), s.Store.Read(), secret)
	if errors.Is(err, store.ErrNotFound) {
		return dashboard.Caller{}, nil
	}
	return dashboard.Caller{Who: dashboard.Device, ID: d.ID, Name: d.Label(), User: d.User}, err
}

// problem splits an error into what a form is shown again with, and what is the server's fault.
func problem(err error) (status int, message string, _ error) {
	if refusal, ok := dashboard.AsRefusal(err); ok {
		return refusal.Status, refusal.Message, nil
	}
	return http.StatusOK, "", err
}

// person returns the user with an id, or with "" the zero User.
func (s *section) person(c *dashboard.Call, id string) (people.User, error) {
	if id == "" {
		return people.User{}, nil
	}
	return people.Get(c, s.Store.Read(), id)
}

// typedPerson returns the user that a form's field "email" names, or the zero User if it is blank.
func (s *section) typedPerson(c *dashboard.Call) (people.User, error) {
	if c.Form("email") == "" {
		return people.User{}, nil
	}
	user, err := people.ByEmail(c, s.Store.Read(), c.Form("email"))
	if errors.Is(err, store.ErrNotFound) {
		err = dashboard.Refuse(http.StatusBadRequest, "Nobody in this workspace has the address %s.", c.Form("email"))
	}
	return user, err
}
