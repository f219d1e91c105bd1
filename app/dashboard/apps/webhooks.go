package apps

import (
	"database/sql"
	"fmt"
	"strings"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/fleet/apps"
	"github.com/beamguard/beam/core/fleet/audit"
)

const webhooksPath = settingsPath + "/webhooks/"

var webhookPage, secretPage = page("webhook.html"), page("secret.html")

type webhookView struct {
	outline
	attempt
	Webhook    apps.Webhook
	Deliveries []apps.Delivery
	Next       string
}

func (s *section) newWebhook(c *dashboard.Call, tried attempt) error {
	return s.showWebhook(c, "Add a webhook", webhookView{attempt: tried})
}

func (s *section) webhook(c *dashboard.Call, tried attempt) (err error) {
	data := webhookView{attempt: tried}
	if data.Webhook, err = apps.GetWebhook(c, s.Store.Read(), c.R.PathValue("id")); err != nil {
		return err
	}
	deliveries, err := apps.DeliveriesTo(c, s.Store.Read(), data.Webhook.ID, c.Form("after"), dashboard.PageSize+1)
	if err != nil {
		return err
	}
	data.Deliveries, data.Next = dashboard.Paged(c, webhooksPath+data.Webhook.ID, deliveries, func(d apps.Delivery) string { return d.ID })
	return s.showWebhook(c, data.Webhook.Name, data)
}

func (s *section) showWebhook(c *dashboard.Call, title string, data webhookView) (err error) {
	if data.outline, err = s.outline(c); err != nil {
		return err
	}
	if data.Has("name") {
		readWebhook(c, &data.Webhook)
	}
	// With no box for an app that is gone, saving the form would open the webhook to all.
	for id := range strings.FieldsSeq(data.Webhook.Apps) {
		if !data.Lists(id) {
			data.Apps = append(data.Apps, apps.App{ID: id, Name: "An app that was removed"})
		}
	}
	return data.render(c, webhookPage, title, data)
}

func readWebhook(c *dashboard.Call, w *apps.Webhook) {
	w.Name, w.Severity, w.Apps = c.Form("name"), finding.Severity(c.Form("severity")), strings.Join(c.R.PostForm["apps"], " ")
}

// describe is for the audit log, and leaves out the address's secret part.
func describe(w apps.Webhook, entry *audit.Entry) {
	heard := "every app"
	if w.Apps != "" {
		heard = fmt.Sprint(len(strings.Fields(w.Apps)), " of the apps")
	}
	entry.Target, entry.Detail = w.Name, fmt.Sprintf("at %s: %s, from %s", w.Host(), w.Webhook, heard)
}

func (s *section) addWebhook(c *dashboard.Call) error {
	var w apps.Webhook
	readWebhook(c, &w)
	w.URL = c.Form("url")
	err := c.Change("webhook.add", func(tx *sql.Tx, entry *audit.Entry) error {
		describe(w, entry)
		return apps.AddWebhook(c, tx, &w, s.WebhookNetworks)
	})
	if err != nil {
		return err
	}
	return c.Render(secretPage, w.Name+" is added", w)
}

func (s *section) changeWebhook(c *dashboard.Call, action string, change func(*sql.Tx, *apps.Webhook) error) error {
	return c.Change(action, func(tx *sql.Tx, entry *audit.Entry) error {
		w, err := apps.GetWebhook(c, tx, c.R.PathValue("id"))
		if err == nil {
			err = change(tx, &w)
		}
		describe(w, entry)
		return err
	})
}

func (s *section) updateWebhook(c *dashboard.Call) error {
	err := s.changeWebhook(c, "webhook.update", func(tx *sql.Tx, w *apps.Webhook) error {
		readWebhook(c, w)
		return apps.UpdateWebhook(c, tx, *w)
	})
	if err != nil {
		return err
	}
	return c.Redirect(settingsPath, "Saved.")
}

func (s *section) removeWebhook(c *dashboard.Call) error {
	if err := s.changeWebhook(c, "webhook.remove", func(tx *sql.Tx, w *apps.Webhook) error { return apps.RemoveWebhook(c, tx, w.ID) }); err != nil {
		return err
	}
	return c.Redirect(settingsPath, "The webhook is removed.")
}

func (s *section) testWebhook(c *dashboard.Call) error {
	var tested apps.Webhook
	if err := s.changeWebhook(c, "webhook.test", func(_ *sql.Tx, w *apps.Webhook) error { tested = *w; return nil }); err != nil {
		return err
	}
	if err := s.service.TestWebhook(c, tested); err != nil {
		return err
	}
	return c.Redirect(webhooksPath+tested.ID, "The webhook took the test.")
}
