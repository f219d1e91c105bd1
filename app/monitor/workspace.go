package monitor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/app/device"
	"github.com/beamguard/beam/app/network"
	"github.com/beamguard/beam/core/audit"
	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/apps"
	"github.com/beamguard/beam/core/fleet/report"
	"github.com/beamguard/beam/core/fleet/token"
	"github.com/beamguard/beam/core/monitor/pause"
	"github.com/beamguard/beam/mdm"
	"github.com/beamguard/beam/platform/files"
)

const workspacePart = "workspace"

// Workspace returns a client that reports as the app whose token is set, or else as this device. It is nil with neither.
func (c *Config) Workspace(ctx context.Context) (*fleet.Client, error) {
	secret := c.Variable(report.TokenVariable)
	if secret == "" {
		client, err := device.Client(ctx, c.StateDir)
		if errors.Is(err, device.ErrNotConnected) {
			return nil, nil
		}
		return client, err
	}
	client, err := network.For(c.Settings)
	if err != nil {
		return nil, err
	}
	joined, _ := device.Connected(c.StateDir) // It is only the last place to look for an address.
	return report.AsApp(cmp.Or(c.Variable(report.URLVariable), c.text(mdm.WorkspaceURL), joined.URL), secret, client)
}

// lockedByIT reports whether a setting holds even against the workspace.
func (c *Config) lockedByIT(key string) bool {
	lock := c.Entry(key).LockedBy
	return lock != nil && lock.Layer == mdm.Managed
}

// ReportAudit tells the workspace what a check of target found. Names of packages with no flaw are not sent.
func ReportAudit(ctx context.Context, client *fleet.Client, target string, r *audit.Report) (checked apps.Checked, err error) {
	path, err := filepath.Abs(target)
	if err != nil {
		return checked, err
	}
	// An app is built in a new place each time, while a person may have two folders of one name.
	project := filepath.Base(path)
	if !token.App.Starts(client.Token) {
		project += " (" + token.Hash(path)[:6] + ")"
	}
	check := apps.Check{Project: project, Found: r.Vulnerabilities, Complete: len(r.Errors) == 0}
	err = report.Call(ctx, client, apps.PostCheck, check, &checked)
	return checked, err
}

// told is what the workspace last said. With it a monitor that restarts during an outage goes on as it was.
type told struct {
	Version int    `json:"v"`
	URL     string `json:"url"`
	report.State
}

const toldVersion = 1

func readTold(stateDir string) (t told) {
	data, err := files.ReadLimited(runFile(stateDir, "workspace.json"), 16<<20)
	if err != nil || json.Unmarshal(data, &t) != nil || t.Version != toldVersion {
		return told{} // The workspace will say it again.
	}
	return t
}

// link is a running monitor's tie to a workspace.
type link struct {
	*report.Reporter
	client *fleet.Client
	// said is the last notice of what the workspace wants, and shown holds the automatic pauses that have been told of.
	said  string
	shown []pause.Pause
}

// connect prepares to report, if there is a workspace. It sends nothing yet.
func (r *run) connect(ctx context.Context) error {
	client, err := r.config.Workspace(ctx)
	if client == nil || err != nil {
		return err
	}
	options := report.Options{Changed: r.obey, Trouble: r.workspaceTrouble}
	if last := readTold(r.config.StateDir); last.URL == client.URL {
		options.Known = last.State
	}
	r.link = &link{Reporter: report.New(client, options), client: client, shown: options.Known.Pauses.Pauses}
	r.status.Workspace, r.status.AsApp, r.status.Waiting = client.URL, token.App.Starts(client.Token), true
	if options.Known.Config.Level != "" {
		r.adopt(options.Known.Config)
	}
	return nil
}

func (r *run) workspaceTrouble(err error) {
	switch {
	case errors.Is(err, report.ErrRejected):
		err = fmt.Errorf("%w. It will be tried again every 15 minutes", err)
	case err != nil:
		err = fmt.Errorf("%w. It will be tried again", err)
	}
	if err != nil && r.link.Capturing() {
		err = fmt.Errorf("%w, and detection goes on", err)
	} else if err != nil {
		err = fmt.Errorf("%w, and until then nothing is captured", err)
	}
	r.trouble(workspacePart, err)
}

// adopt takes the workspace's level and mode. It is called with mu held, or before anything runs.
func (r *run) adopt(c report.Config) {
	if !r.config.lockedByIT(mdm.MonitorLevel) {
		err := r.engine.SetLevel(c.Level)
		if r.trouble("level", err); err == nil {
			r.status.Level = c.Level
		}
	}
	if !r.config.lockedByIT(mdm.PauseMode) {
		r.status.Mode = c.PauseMode
	}
	r.status.Waiting = !c.Capture
}

// obey acts on what the workspace has said.
func (r *run) obey(s report.State) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.adopt(s.Config)
	if r.owner {
		r.trouble("saving the workspace's word", files.Replace(runFile(r.config.StateDir, "workspace.json"), []byte(JSON(told{toldVersion, r.link.client.URL, s})), 0o640))
	}
	text := fmt.Sprintf("Reporting to %s as %s, at the %s level. Pausing: %s.", r.link.client.URL, s.Config.App, r.status.Level, r.status.Mode)
	if !s.Config.Capture {
		text = "Waiting, and capturing nothing: " + WhyClosed(s.Config) + "."
	}
	if text != r.link.said {
		r.link.said = text
		r.Notice("", text)
	}
	for _, p := range r.config.applicable(s.Pauses.Pauses, time.Now()) {
		same := func(old pause.Pause) bool { return old.Target == p.Target && old.Since.Equal(p.Since) }
		if !p.Manual && !slices.ContainsFunc(r.link.shown, same) {
			r.tellOfPause(p)
		}
	}
	r.link.shown = s.Pauses.Pauses
}

// WhyClosed says why a workspace has nothing captured.
func WhyClosed(c report.Config) string {
	if c.Enabled {
		return "the workspace's allowance of findings is spent until " + c.Usage.Resets.Format(time.DateOnly)
	}
	return "App monitoring is off in the workspace, and an admin can turn it on in the dashboard"
}

// capturing waits for the workspace's first answer or failure, so that the first lines are not judged without it.
func (r *run) capturing() bool {
	if r.link == nil {
		return true
	}
	<-r.link.Tried()
	return r.link.Capturing()
}

// forward queues what has changed since the last checkpoint. Dependencies go by their own route.
func (r *run) forward() {
	if r.link == nil {
		return
	}
	for _, f := range r.changed {
		alerts := slices.ContainsFunc(r.alerts, func(alert finding.Finding) bool { return alert.ID == f.ID })
		switch {
		case f.Family == "dependency":
		case alerts && r.wantsReview != nil && r.wantsReview(f):
			r.link.Hold(f)
		default:
			r.link.Report(f, alerts)
		}
	}
}

// startReporting returns the way to stop, which gives what waits a last chance.
func (r *run) startReporting(ctx context.Context) (stop func()) {
	if r.link == nil {
		r.Notice("", fmt.Sprintf("Watching at the %s level. Pausing: %s.", r.status.Level, r.status.Mode))
		return func() {}
	}
	running, cancel := context.WithCancel(ctx)
	ended := make(chan struct{})
	go func() { defer close(ended); r.link.Run(running) }()
	return func() {
		cancel()
		<-ended
		last, cancel := context.WithTimeout(ctx, closing)
		defer cancel()
		err := r.link.Flush(last)
		if waiting, dropped := r.link.Unsent(); waiting+dropped > 0 {
			r.Notice(workspacePart, fmt.Sprintf("findings that were never reported: %d; see beam monitor findings", waiting+dropped))
			r.trouble(workspacePart, err)
		}
	}
}
