package apps

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/app/dashboard/dashboardtest"
	"github.com/beamguard/beam/core/advisory"
	"github.com/beamguard/beam/core/advisory/osvtest"
	"github.com/beamguard/beam/core/audit"
	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/apps"
	"github.com/beamguard/beam/core/fleet/report"
	"github.com/beamguard/beam/core/fleet/token"
	"github.com/beamguard/beam/platform/must"
)

func TestNothingIsCapturedUntilAnAdminSaysSo(t *testing.T) {
	r := newRig(t)
	must.PrintAlike(r.t, must.Get(apps.ReadSettings(t.Context(), dashboardtest.Store(t).Read())).Enabled, false)
	r.post("/monitor/settings/switch", "to", "off")
	shop := r.addApp("shop")
	receipt := shop.send(attack("a", finding.Critical))
	must.PrintAlike(r.t, []any{receipt.Refused, receipt.Config.Capture, len(shop.stored())}, "[1 false 0]")
	must.PrintAlike(r.t, fleet.Refused(shop.Call(t.Context(), apps.PostCheck, apps.Check{}, nil), http.StatusConflict), true)
	r.holds(r.get("/monitor"), "App monitoring is off")
}

func TestATokenIsHashedLimitedAndEndedAtOnce(t *testing.T) {
	r := newRig(t)
	shop, blog := r.addApp("shop"), r.addApp("blog")
	path := "/monitor/settings/apps/" + shop.id
	call := func() error { return report.Call(t.Context(), shop.Client, report.GetConfig, nil, nil) }
	r.holds(r.get(path)+r.get(settingsPath), "not "+shop.Token)
	r.holds(r.refused("/monitor/settings/apps", "name", "SHOP"), "already an app called shop", `value="SHOP"`)
	r.holds(r.refused(path, "name", "shop", "limit", "many"), "whole number", `value="many"`)

	r.post(path, "name", "shop", "limit", "3")
	must.Succeed(r.t, errors.Join(call(), call(), call()))
	limited := r.Do(dashboard.Caller{}, report.GetConfig, nil, "Authorization", "Bearer "+shop.Token)
	must.PrintAlike(r.t, []any{limited.Status, limited.Header.Get("Retry-After") != ""}, "[429 true]")
	must.PrintAlike(r.t, ask[report.Config](blog, report.GetConfig, nil).App, "blog")
	r.post(path, "name", "shop", "limit", "100")

	fresh := shownOnce(r.post(path + "/rotate"))
	must.PrintAlike(r.t, call(), report.ErrRejected)
	shop.Token = fresh
	shop.send(attack("a", finding.High))
	r.refused(path+"/remove", "confirm", "blog")
	r.post(path+"/remove", "confirm", "shop")
	must.PrintAlike(r.t, []any{call(), len(shop.stored())}, []any{report.ErrRejected, 1})
	r.addApp("shop")
}

func TestAFindingIsCountedAndAlertedOnce(t *testing.T) {
	r := newRig(t)
	shop, blog, hook := r.addApp("shop"), r.addApp("blog"), r.addWebhook("pager")
	first, grown, rollUp := attack("a", finding.High), attack("a", finding.High), attack("r", finding.Critical)
	grown.Count, rollUp.Count, rollUp.RollUp = 7, 40, true
	together(func() { shop.send(first, grown, first, rollUp, attack("mild", finding.Medium)) })
	receipt := blog.send(first)
	together(r.deliver)
	must.PrintAlike(r.t, hook.got(), "[blog/a shop/a]")
	must.PrintAlike(r.t, []any{shop.stored()["a"].Count, shop.stored()["mild"].Fate, receipt.Config.Usage.Findings.Used}, "[7 listed 3]")
	r.holds(r.get("/monitor/attacks"), "<strong>49</strong>", "<strong>40</strong>", "<strong>9</strong>")
	r.holds(r.get("/risks?app="+shop.id), "Findings: 2", "Times seen: 8")

	r.set("level", "strict")
	must.PrintAlike(r.t, shop.send(attack("milder", finding.Low), attack("mild2", finding.Medium)).Webhooks, 1)
	r.pass(8 * 24 * time.Hour)
	must.Succeed(r.t, r.service.Prune(t.Context(), 30*24*time.Hour))
	r.holds(r.get("/monitor?show=refused"), "Nothing matches")
	must.PrintAlike(r.t, len(shop.stored()), 4)
	must.Succeed(r.t, r.service.Prune(t.Context(), 24*time.Hour))
	r.holds(r.get("/monitor/attacks?days=30")+r.get("/monitor"), "No attack was reported", "No app has reported")
}

func TestWhatAnAppSendsIsBoundedRedactedAndStaysText(t *testing.T) {
	r := newRig(t)
	const script = `"><script>x</script>`
	shop, hook, secret := r.addApp(script), r.addWebhook(script), token.Device.New()
	f := attack("a", finding.Critical)
	f.Title, f.Sender, f.Path, f.Source, f.Last = script+"\x00\u202e\xff", script, "/"+script, script, time.Now().AddDate(9, 0, 0)
	f.Excerpt = script + " ann%40example.com " + secret + " " + strings.Repeat("é", 5000)
	f.Review = finding.Review{Verdict: "benign", Reason: script}
	f.Client = finding.Client{Kind: "script", Country: "DE", Host: secret, BotScore: 2}
	receipt := shop.send(f, attack("", finding.High), attack("b\x00", finding.High), attack("c", "dire"), attack(secret[:50], finding.High))
	must.PrintAlike(r.t, []int{receipt.Stored, receipt.Rejected, receipt.Webhooks}, "[1 4 1]")
	kept := shop.stored()["a"]
	r.holds(r.get("/monitor/findings/"+kept.Key), "script, in DE, calling [redacted", "bot score 2", "not JA4")
	r.holds(kept.Excerpt+kept.Title, "not "+secret[20:], "not example.com", "not \u202e", "not \x00")
	must.PrintAlike(r.t, []any{utf8.RuneCountInString(kept.Excerpt), kept.Last.After(time.Now())}, "[600 false]")
	must.PrintAlike(r.t, fleet.Refused(shop.Call(t.Context(), report.PostFindings, report.Batch{Findings: make([]finding.Finding, 101)}, nil), http.StatusBadRequest), true)

	r.post("/monitor/findings/"+kept.Key+"/rule", "place", "exact", "path", kept.Path)
	r.post(pausesPath, "target", "user:"+script, "scope", "all", "seconds", "60", "reason", script, "app", shop.id)
	for _, path := range []string{"/monitor", "/monitor/findings/" + kept.Key, "/risks", "/monitor/attacks", pausesPath, "/monitor/rules", settingsPath, hook.path, settingsPath + "/apps/" + shop.id} {
		r.holds(r.get(path), "&lt;script", "not <script", "not private-part")
	}
}

func TestAMemberSeesOnlyTheirOwnDevices(t *testing.T) {
	r := newRig(t)
	shop := r.addApp("shop")
	shop.send(attack("a", finding.High))
	for _, user := range []string{"ann", "bob", ""} {
		device := dashboard.Caller{Who: dashboard.Device, ID: "d" + user, Name: user + "-laptop", User: user}
		must.PrintAlike(r.t, r.Do(device, report.PostFindings, report.Batch{Findings: []finding.Finding{attack("a", finding.High)}}).Status, 200)
	}
	ann := dashboard.Caller{Who: dashboard.Member, ID: "ann", User: "ann"}
	for _, path := range []string{"/monitor", "/risks", "/monitor/attacks"} {
		r.holds(r.Do(ann, "GET "+path, nil).Body, "ann-laptop", "not bob", "not shop", "not >-laptop")
		r.holds(r.Do(ann, "GET "+path+"?app="+shop.id, nil).Body, "not SQL injection")
	}
	for _, f := range must.Get(apps.Findings(t.Context(), r.Store.Read(), apps.Filter{Limit: 9})) {
		must.PrintAlike(r.t, r.Do(ann, "GET /monitor/findings/"+f.Key, nil).Status == http.StatusOK, f.User == "ann")
	}
}

func TestFindingsComeInPages(t *testing.T) {
	r := newRig(t)
	var all []finding.Finding
	for i := range 70 {
		all = append(all, attack(fmt.Sprint(i), finding.High))
		all[i].Last = time.Now().Truncate(time.Hour)
	}
	r.addApp("shop").send(all...)
	first := r.get("/monitor")
	both := first + r.get(regexp.MustCompile(`href="(/monitor\?after[^"]+)`).FindStringSubmatch(first)[1])
	links := regexp.MustCompile(`/monitor/findings/\w+`).FindAllString(both, -1)
	must.PrintAlike(r.t, []int{len(links), len(slices.Compact(slices.Sorted(slices.Values(links))))}, "[70 70]")
}

func TestRulesApplyOnArrival(t *testing.T) {
	r := newRig(t)
	shop, blog := r.addApp("shop"), r.addApp("blog")
	shop.send(attack("seed", finding.High))
	create := "/monitor/findings/" + shop.stored()["seed"].Key + "/rule"
	r.holds(r.refused(create, "place", "prefix", "path", "blog"), "starts with /", `value="blog"`)
	r.post(create, "action", "ignore", "place", "prefix", "path", "/blog/")
	r.post(create, "action", "mute", "place", "exact", "path", "/search", "in", "all")
	fates := func(a testApp, paths ...string) (all []apps.Fate) {
		for _, path := range paths {
			f := attack(token.ID(), finding.Critical)
			f.Path = path
			a.send(f)
			all = append(all, a.stored()[f.ID].Fate)
		}
		return all
	}
	must.PrintAlike(r.t, fates(shop, "/blog", "/blog/a/b", "/search"), []string{"", "", "muted"})
	must.PrintAlike(r.t, fates(shop, "/blogger", "/blog/../admin", "/blog/%2e%2e/admin", `/blog/..\admin`, "/blog/..;/admin", "/search/x", ""), slices.Repeat([]string{"alerted"}, 7))
	must.PrintAlike(r.t, fates(shop, "/blog/"+strings.Repeat("./", 200)+"../admin"), "[alerted]")
	must.PrintAlike(r.t, fates(blog, "/blog/a", "/search"), "[alerted muted]")
	other := attack("other", finding.High)
	other.Rule, other.Path = "xss.script", "/blog/a"
	must.PrintAlike(r.t, shop.send(other).Config.Usage.Findings.Used, 13)

	r.post(create, "action", "ignore", "place", "anywhere")
	must.PrintAlike(r.t, fates(shop, "", "/search"), []string{"", ""})
	r.post("/monitor/rules/" + must.Get(apps.Rules(t.Context(), r.Store.Read()))[0].ID + "/remove")
	must.PrintAlike(r.t, fates(shop, "/x"), "[alerted]")
}

func TestAnAllowanceStopsCaptureUntilTheMonthEnds(t *testing.T) {
	r := newRig(t)
	shop := r.addApp("shop")
	r.holds(r.refused(settingsPath, "level", "strict", "mode", "on", "findings", "0"), "above 0", `value="strict" checked`)
	r.set("findings", "2", "checks", "1")
	receipt := shop.send(attack("a", finding.High), attack("b", finding.High), attack("c", finding.High), attack("a", finding.High))
	must.PrintAlike(r.t, []any{receipt.Stored, receipt.Refused, receipt.Repeats, receipt.Config.Capture}, "[2 1 1 false]")
	ask[apps.Checked](shop, apps.PostCheck, apps.Check{})
	r.holds(fmt.Sprint(shop.Call(t.Context(), apps.PostCheck, apps.Check{}, nil)), "allowance of dependency checks is spent")
	r.holds(r.get("/monitor"), "allowance of findings is spent")
	r.pass(time.Until(receipt.Config.Usage.Resets) + time.Second)
	must.PrintAlike(r.t, shop.send(attack("c", finding.High)).Config.Usage.Findings, "{1 2}")
}

func TestANewHostIsRaisedOnlyAfterADayOfLearning(t *testing.T) {
	r := newRig(t)
	shop := r.addApp("shop")
	called := func(hosts ...string) int {
		return ask[report.Receipt](shop, report.PostFindings, report.Batch{Hosts: hosts}).Stored
	}
	r.pass(48 * time.Hour)
	must.PrintAlike(r.t, called("api.example.com"), 0)
	r.pass(23 * time.Hour)
	must.PrintAlike(r.t, called("db.example.com"), 0)
	r.pass(2 * time.Hour)
	must.PrintAlike(r.t, []int{called("API.example.com.", "db.example.com", "not a host", "drop.example.net"), called("drop.example.net")}, "[1 0]")
	f := slices.Collect(maps.Values(shop.stored()))[0]
	must.PrintAlike(r.t, f.Rule+" "+f.Excerpt, "signal.new_host drop.example.net")
}

func TestDependenciesAreRisksUntilTheyAreFixed(t *testing.T) {
	r := newRig(t)
	osv := osvtest.Serve(t, osvtest.Record{ID: "GHSA-1", Ecosystem: "npm", Name: "web", Fixed: "2.0.0", Severity: "HIGH", Summary: "A flaw"})
	r.service.Advisories = &advisory.Checker{Dir: t.TempDir(), Client: r.Outbound, API: osv.URL, KEV: osv.KEV(), MaxAge: time.Hour}
	shop, hook := r.addApp("shop"), r.addWebhook("pager")
	check := func(ecosystem, version string) apps.Checked {
		defer r.deliver()
		return ask[apps.Checked](shop, apps.PostCheck, apps.Check{Complete: true, Packages: []advisory.Package{{Ecosystem: ecosystem, Name: "web", Version: version}}})
	}
	found := check("npm", "1.0.0")
	must.PrintAlike(r.t, []any{found.Checked, found.Vulnerabilities[0].Fixed, found.New, check("npm", "1.0.0").New, len(hook.got())}, "[1 2.0.0 1 0 1]")
	must.PrintAlike(r.t, len(check("unknown", "2.0.0").Skipped), 1)
	r.holds(r.get("/risks")+r.get("/monitor?show=dependencies"), "latest check", "GHSA-1 in web@1.0.0")
	must.PrintAlike(r.t, len(check("npm", "2.0.0").Vulnerabilities), 0)
	r.holds(r.get("/risks")+r.get("/monitor"), "None is known", "Fixed")
	check("npm", "1.0.0")
	must.PrintAlike(r.t, len(hook.got()), 2)
}

func TestARuleForOneFlawSparesNoOther(t *testing.T) {
	r := newRig(t)
	shop, hook := r.addApp("shop"), r.addWebhook("pager")
	check := func(ids ...string) (risks int, alerts int) {
		c := apps.Check{Complete: true}
		for _, id := range ids {
			c.Found = append(c.Found, audit.Vulnerability{Vulnerability: advisory.Vulnerability{
				ID: id, Severity: finding.High, Package: advisory.Package{Ecosystem: "npm", Name: "web", Version: "1.0.0"},
			}})
		}
		ask[apps.Checked](shop, apps.PostCheck, c)
		r.deliver()
		return len(must.Get(apps.Findings(t.Context(), r.Store.Read(), apps.Filter{Unfixed: true, Limit: 9}))), len(hook.got())
	}
	check("GHSA-1")
	page := "/monitor/findings/" + slices.Collect(maps.Values(shop.stored()))[0].Key
	r.post(page+"/rule", "action", "ignore", "place", regexp.MustCompile(`name="place"><option value="(\w+)`).FindStringSubmatch(r.get(page))[1])
	must.PrintAlike(r.t, fmt.Sprint(check("GHSA-1", "GHSA-2")), "1 2")
	r.holds(r.get("/monitor/rules")+r.get("/monitor/attacks"), "GHSA-1 in web@1.0.0", "No attack was reported")
	r.post("/monitor/rules/" + must.Get(apps.Rules(t.Context(), r.Store.Read()))[0].ID + "/remove")
	must.PrintAlike(r.t, fmt.Sprint(check("GHSA-1", "GHSA-2")), "2 3")
}
