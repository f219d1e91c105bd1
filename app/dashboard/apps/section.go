// Package apps is the dashboard's part for App monitoring, and the routes that apps call.
package apps

import (
	"context"
	"embed"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"time"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/core/fleet/apps"
	"github.com/beamguard/beam/core/fleet/settings"
	"github.com/beamguard/beam/core/outbound"
)

//go:embed *.html
var files embed.FS

func page(name string) dashboard.Page { return dashboard.NewPage(files, name, "shared.html") }

type section struct {
	*dashboard.Site
	service *apps.Service
}

// Section returns the pages and the routes.
func Section(site *dashboard.Site) dashboard.Section { return newSection(site).section() }

func newSection(site *dashboard.Site) *section {
	service := &apps.Service{Store: site.Store, Model: site.Reviewer, Advisories: site.Advisories, Now: time.Now}
	if site.Outbound != nil {
		service.Webhooks = site.Outbound.Confined(func(address netip.Addr) bool { return outbound.Reachable(address, site.WebhookNetworks) })
	}
	return &section{Site: site, service: service}
}

func (s *section) section() dashboard.Section {
	return dashboard.Section{Heading: "App monitoring", Identify: s.identify, Routes: append(s.pages(), s.protocol()...), Chores: []dashboard.Chore{
		{Name: "deliver alerts", Every: time.Second, Do: s.service.Deliver},
		{Name: "review findings", Every: time.Second, Do: s.service.Review},
		{Name: "prune findings", Every: time.Hour, Do: s.prune},
	}}
}

func (s *section) pages() []dashboard.Route {
	const people, admins = dashboard.People, dashboard.Admins
	return []dashboard.Route{
		{Pattern: "GET /monitor", Who: people, Handle: s.findings, Menu: "Findings"},
		{Pattern: "GET /monitor/findings/{key}", Who: people, Handle: show(s.finding)},
		{Pattern: "POST /monitor/findings/{key}/rule", Who: admins, Handle: form(s.addRule, s.finding)},
		{Pattern: "POST /monitor/findings/{key}/pause", Who: admins, Handle: form(s.addPause, s.finding)},
		{Pattern: "GET /risks", Who: people, Handle: s.risks, Menu: "Risks"},
		{Pattern: "GET /monitor/attacks", Who: people, Handle: s.attacks, Menu: "Attacks"},

		{Pattern: "GET /monitor/pauses", Who: admins, Handle: show(s.pauses), Menu: "Pauses"},
		{Pattern: "POST /monitor/pauses", Who: admins, Handle: form(s.addPause, s.pauses)},
		{Pattern: "POST /monitor/pauses/lift", Who: admins, Handle: form(s.lift, s.pauses)},
		{Pattern: "GET /monitor/rules", Who: admins, Handle: s.rules, Menu: "Rules"},
		{Pattern: "POST /monitor/rules/{id}/remove", Who: admins, Handle: s.removeRule},

		{Pattern: "GET /monitor/settings", Who: admins, Handle: show(s.settings), Menu: "Apps and alerts"},
		{Pattern: "POST /monitor/settings", Who: admins, Handle: form(s.saveSettings, s.settings)},
		{Pattern: "POST /monitor/settings/switch", Who: admins, Handle: s.turn},
		{Pattern: "POST /monitor/settings/apps", Who: admins, Handle: form(s.addApp, s.settings)},
		{Pattern: "GET /monitor/settings/apps/{id}", Who: admins, Handle: show(s.app)},
		{Pattern: "POST /monitor/settings/apps/{id}", Who: admins, Handle: form(s.updateApp, s.app)},
		{Pattern: "POST /monitor/settings/apps/{id}/rotate", Who: admins, Handle: s.rotate},
		{Pattern: "POST /monitor/settings/apps/{id}/remove", Who: admins, Handle: form(s.removeApp, s.app)},
		{Pattern: "GET /monitor/settings/webhooks", Who: admins, Handle: show(s.newWebhook)},
		{Pattern: "POST /monitor/settings/webhooks", Who: admins, Handle: form(s.addWebhook, s.newWebhook)},
		{Pattern: "GET /monitor/settings/webhooks/{id}", Who: admins, Handle: show(s.webhook)},
		{Pattern: "POST /monitor/settings/webhooks/{id}", Who: admins, Handle: form(s.updateWebhook, s.webhook)},
		{Pattern: "POST /monitor/settings/webhooks/{id}/test", Who: admins, Handle: form(s.testWebhook, s.webhook)},
		{Pattern: "POST /monitor/settings/webhooks/{id}/remove", Who: admins, Handle: s.removeWebhook},
	}
}

func (s *section) prune(ctx context.Context) error {
	kept, err := settings.Read(ctx, s.Store.Read())
	if err != nil {
		return err
	}
	return s.service.Prune(ctx, kept.Retention())
}

// refuseClosed turns the error for monitoring that is off, or out of allowance, into a refusal.
func refuseClosed(err error) error {
	if closed, ok := errors.AsType[apps.Closed](err); ok {
		return dashboard.Refuse(http.StatusConflict, "%v", closed)
	}
	return err
}

// attempt is a form that was refused, for its page to show again. It is zero otherwise.
type attempt struct {
	Problem string
	typed   url.Values
}

// Typed returns what was typed in a field, if the form had it.
func (a attempt) Typed(name string, otherwise any) any {
	if a.typed.Has(name) {
		return a.typed.Get(name)
	}
	return otherwise
}

// Has reports whether the form had a field.
func (a attempt) Has(name string) bool { return a.typed.Has(name) }

func (a attempt) render(c *dashboard.Call, page dashboard.Page, title string, data any) error {
	if a.Problem != "" {
		return c.RenderStatus(http.StatusBadRequest, page, title, data)
	}
	return c.Render(page, title, data)
}

// view is a page that has forms.
type view func(*dashboard.Call, attempt) error

func show(v view) func(*dashboard.Call) error {
	return func(c *dashboard.Call) error { return v(c, attempt{}) }
}

// form handles a form, and shows its page again if what was typed will not do.
func form(act func(*dashboard.Call) error, again view) func(*dashboard.Call) error {
	return func(c *dashboard.Call) error {
		err := act(c)
		if refusal, ok := dashboard.AsRefusal(refuseClosed(err)); ok {
			return again(c, attempt{refusal.Message, c.R.PostForm})
		}
		return err
	}
}

// number reads a field's whole number. It is 0 if the field is blank, and -1 if it holds anything else.
func number(c *dashboard.Call, name string) int64 {
	n, err := strconv.ParseInt(c.Form(name), 10, 64)
	if err != nil && c.Form(name) != "" {
		return -1
	}
	return n
}

// whose returns the user to whom a list is confined. A member sees only what their own devices have reported.
func whose(c *dashboard.Call) string {
	if c.IsAdmin() {
		return ""
	}
	return c.User
}

// pagedHere is paged for a bounded list that has been read whole.
func pagedHere[T any](c *dashboard.Call, path string, rows []T) ([]T, string) {
	from := int(min(max(number(c, "after"), 0), int64(len(rows))))
	return dashboard.Paged(c, path, rows[from:], func(T) string { return strconv.Itoa(from + dashboard.PageSize) })
}
