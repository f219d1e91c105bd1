package apps

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/fleet/report"
	"github.com/beamguard/beam/core/monitor/pause"
	"github.com/beamguard/beam/platform/must"
)

func (a testApp) catch(targets ...string) {
	var batch report.Batch
	for _, target := range targets {
		batch.Pauses = append(batch.Pauses, pause.Request{Target: target, Scope: pause.Auth, Rule: "sql.union", Path: "/items"})
	}
	ask[report.Receipt](a, report.PostFindings, batch)
}

func (a testApp) paused() (all []string) {
	for _, p := range ask[report.Pauses](a, report.GetPauses, nil).Pauses {
		all = append(all, fmt.Sprint(p.Target, " ", p.Until.Sub(p.Since), map[bool]string{true: " dry"}[p.DryRun]))
	}
	slices.Sort(all)
	return all
}

func TestAutomaticPausesFollowTheModeAndTheLimits(t *testing.T) {
	r := newRig(t)
	shop, blog, hook := r.addApp("shop"), r.addApp("blog"), r.addWebhook("pager")
	shop.catch("203.0.113.1")
	must.PrintAlike(r.t, []any{shop.paused(), blog.paused()}, "[[203.0.113.1 15m0s dry] []]")
	r.holds(r.refused(settingsPath, "level", "light", "mode", "on", "allow", "office"), "allowlist takes addresses", ">office<")
	r.set("mode", "on", "allow", "\ufeff198.51.100.0/24,\r\n\r\n192.0.2.1")
	shop.catch("2001:db8:1:2::9", "198.51.100.7", "10.0.0.1", "nonsense")
	must.PrintAlike(r.t, shop.paused(), "[2001:db8:1:2::/64 15m0s]")
	r.pass(time.Hour)
	shop.catch("2001:db8:1:2::8")
	must.PrintAlike(r.t, shop.paused(), "[2001:db8:1:2::/64 1h0m0s]")
	r.post(pausesPath+"/lift", "app", shop.id, "paused", "2001:db8:1:2::/64")
	shop.catch("2001:db8:1:2::8")
	must.PrintAlike(r.t, shop.paused(), "[]")

	for i := range 60 {
		blog.catch(fmt.Sprint("203.0.113.", i))
	}
	r.deliver()
	must.PrintAlike(r.t, []int{len(blog.paused()), len(hook.got())}, "[50 1]")
	r.set("mode", "off")
	must.PrintAlike(r.t, blog.paused(), "[]")
}

func TestAFalseAlarmPausesNobody(t *testing.T) {
	r := newRig(t)
	shop := r.addApp("shop")
	shop.send(attack("a", finding.Critical))
	r.post("/monitor/findings/"+shop.stored()["a"].Key+"/rule", "place", "exact", "path", "/items")
	shop.catch("203.0.113.1")
	must.PrintAlike(r.t, shop.paused(), "[]")
}

func TestAnAppPausesAndLiftsOnlyForItself(t *testing.T) {
	r := newRig(t)
	shop, blog := r.addApp("shop"), r.addApp("blog")
	r.set("mode", "off")
	reporter := report.New(blog.Client, report.Options{})
	refuses := func(address string) bool {
		must.Succeed(r.t, reporter.Flush(t.Context()))
		_, paused := reporter.Index().Paused(netip.MustParseAddr(address), "", pause.LLM, time.Now())
		return paused
	}
	must.PrintAlike(r.t, refuses("203.0.113.9"), false)
	r.holds(r.refused(pausesPath, "target", "8.0.0.0/8", "scope", "all", "seconds", "60"), "too wide", `value="8.0.0.0/8"`)
	r.post(pausesPath, "target", "203.0.113.0/24", "scope", "all", "seconds", "3600")
	ask[pause.Pause](shop, report.PostPause, report.ManualPause{Target: "198.51.100.1", Scope: pause.All, Seconds: 60})
	must.PrintAlike(r.t, []bool{refuses("::ffff:203.0.113.9"), refuses("198.51.100.1")}, "[true false]")
	r.holds(fmt.Sprint(shop.Call(t.Context(), report.PostPause, report.ManualPause{Target: "user:1", Scope: pause.All, Seconds: 1 << 62}, nil)), "30 days")
	r.holds(fmt.Sprint(shop.Call(t.Context(), report.PostLift, report.Lift{Target: "203.0.113.9"}, nil)), "paused in every app")
	must.PrintAlike(r.t, ask[report.Pauses](blog, report.PostLift, report.Lift{Target: "198.51.100.1"}).Pauses, "[]")
	must.PrintAlike(r.t, len(ask[report.Pauses](shop, report.PostLift, report.Lift{Target: "198.51.100.1"}).Pauses), 1)
	r.post("/monitor/settings/switch", "to", "off")
	must.PrintAlike(r.t, refuses("203.0.113.9"), false)
}
