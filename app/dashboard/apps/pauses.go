package apps

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/apps"
	"github.com/beamguard/beam/core/fleet/audit"
	"github.com/beamguard/beam/core/fleet/report"
	"github.com/beamguard/beam/core/monitor/pause"
)

const pausesPath = "/monitor/pauses"

var pausesPage = page("pauses.html")

func (s *section) pauses(c *dashboard.Call, tried attempt) error {
	o, err := s.outline(c)
	if err != nil {
		return err
	}
	all, err := o.Settings.InForce(c, s.Store.Read(), apps.EveryApp, s.service.Now())
	if err != nil {
		return err
	}
	all = slices.DeleteFunc(all, func(p apps.Pause) bool {
		return !strings.Contains(strings.ToLower(p.Target), strings.ToLower(c.Form("q")))
	})
	data := struct {
		outline
		attempt
		Pauses []apps.Pause
		Next   string
	}{outline: o, attempt: tried}
	data.Pauses, data.Next = pagedHere(c, pausesPath, all)
	return tried.render(c, pausesPage, "Pauses", data)
}

// chosenApp returns the app or device that a form names, or the one that stands for all.
func (s *section) chosenApp(c *dashboard.Call) (apps.App, error) {
	if c.Form("app") == apps.EveryApp {
		return apps.App{Name: "every app"}, nil
	}
	return apps.Reporter(c, s.Store.Read(), c.Form("app"))
}

func (s *section) addPause(c *dashboard.Call) error {
	a, err := s.chosenApp(c)
	if err != nil {
		return err
	}
	p, err := s.pause(c, a, report.ManualPause{Target: c.Form("target"), Scope: pause.Scope(c.Form("scope")), Seconds: number(c, "seconds"), Reason: c.Form("reason")})
	if err != nil {
		return err
	}
	return c.Redirect(pausesPath, fmt.Sprintf("%s is paused in %s. That takes effect within seconds.", p.Target, a.Name))
}

func (s *section) pause(c *dashboard.Call, a apps.App, manual report.ManualPause) (p pause.Pause, err error) {
	err = c.Change("pause.add", func(tx *sql.Tx, entry *audit.Entry) error {
		p, err = apps.AddPause(c, tx, a.ID, manual, s.service.Now())
		entry.Target, entry.Detail = p.Target, fmt.Sprintf("scope %s in %s, until %s", p.Scope, a.Name, p.Until.UTC().Format(time.RFC3339))
		return err
	})
	return p, err
}

func (s *section) lift(c *dashboard.Call) error {
	a, err := s.chosenApp(c)
	if err != nil {
		return err
	}
	_, err = s.liftWith(c, a, func(tx *sql.Tx) ([]pause.Pause, error) {
		return apps.Lift(c, tx, a.ID, c.Form("paused"), s.service.Now())
	})
	if err != nil {
		return err
	}
	return c.Redirect(pausesPath, fmt.Sprintf("Lifted the pause of %s in %s.", c.Form("paused"), a.Name))
}

const errNotPaused = fleet.Problem("That pause has already ended.")

func (s *section) liftWith(c *dashboard.Call, a apps.App, lift func(*sql.Tx) ([]pause.Pause, error)) (lifted []pause.Pause, err error) {
	err = c.Change("pause.lift", func(tx *sql.Tx, entry *audit.Entry) error {
		if lifted, err = lift(tx); err != nil {
			return err
		} else if len(lifted) == 0 {
			return errNotPaused
		}
		entry.Target, entry.Detail = lifted[0].Target, "in "+a.Name
		if len(lifted) > 1 {
			entry.Detail += fmt.Sprintf(", with %d more", len(lifted)-1)
		}
		return nil
	})
	return lifted, err
}
