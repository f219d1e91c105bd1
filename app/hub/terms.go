package hub

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"path"
	"time"

	"github.com/beamguard/beam/app/device"
	"github.com/beamguard/beam/app/network"
	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/app/wiring"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/browser"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/keys"
	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/mdm"
)

// KeepOff tells the hub where studio is, whose pages it then never drives. Call it before Run.
func (h *Hub) KeepOff(studioPort func() int) { h.studioPort = studioPort }

// sitesOf returns what may be driven. A dashboard at an address that is not known here is told by its answers: see dashboard.Site.
func (h *Hub) sitesOf(s settings.Settings, hubPort int) browser.Sites {
	local := func(port int) string { return fmt.Sprint("http://127.0.0.1:", port) }
	joined, _ := device.Connected(string(h.folder)) // Without a workspace it has no address.
	return browser.Sites{Allowed: s.Value(mdm.AllowedSites).List(), Blocked: s.Value(mdm.BlockedSites).List(),
		Own: []string{local(hubPort), local(h.studioPort()), joined.URL, string(s.Value(mdm.WorkspaceURL))}}
}

// terms reads the settings as the hook would for the same agent: its project and environment may only tighten them.
func (h *Hub) terms(ctx context.Context, order browser.Order, port int) (browser.Terms, error) {
	stateDir := string(h.folder)
	folders := mdm.Folders{State: stateDir, Project: settings.ProjectAt(stateDir, nil, order.Dir)}
	s := settings.Load(mdm.Input{Folders: folders, Env: order.Env, Hook: true})
	if !s.Value(mdm.BrowserEnabled).Bool() {
		return browser.Terms{}, errTurnedOff
	}
	gate, sites := wiring.GateContext(ctx, stateDir, order.Env), h.sitesOf(s, port)
	gate.Ask = func(r approval.Request) approval.Answer { return h.broker.Ask(ctx, r) }
	return browser.Terms{
		Gate: gate, Sites: sites, Redact: s.Gate().Policy.Redact, Adapters: browser.AdaptersIn(stateDir),
		Record:   func(e journal.Entry) error { return journal.Append(stateDir, e) },
		Download: func(ctx context.Context, url string) (browser.File, error) { return download(ctx, s, sites, url) },
		Secret: func(ctx context.Context, name string) (browser.Secret, error) {
			return browser.LoadSecret(ctx, keys.New(stateDir, s.Value(mdm.KeyFileFallback).Bool()), name)
		},
	}, nil
}

// download fetches a file with none of the browser's cookies, and follows no redirect to a site that may not be driven.
func download(ctx context.Context, s settings.Settings, sites browser.Sites, url string) (browser.File, error) {
	client, err := network.For(s)
	if err != nil {
		return browser.File{}, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return browser.File{}, err
	}
	fetcher := client.HTTP(outbound.Limits{Time: 2 * time.Minute, Bytes: browser.MaxUpload})
	usualCheck := fetcher.CheckRedirect
	fetcher.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if err := sites.Check(next.URL.String()); err != nil {
			return err
		}
		return usualCheck(next, via)
	}
	response, err := fetcher.Do(request)
	if err != nil {
		return browser.File{}, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return browser.File{}, fmt.Errorf("%s answered %d %s", response.Request.URL.Host, response.StatusCode, http.StatusText(response.StatusCode))
	}
	data, err := io.ReadAll(response.Body)
	return browser.File{Name: path.Base("/" + request.URL.Path), Type: response.Header.Get("Content-Type"), Data: data}, err
}
