package monitor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/beamguard/beam/app/advisories"
	"github.com/beamguard/beam/core/audit"
	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/store"
	"github.com/beamguard/beam/mdm"
	"github.com/beamguard/beam/platform/sleep"
)

const (
	dependencyPart = "dependencies"
	// A check that was incomplete is made again sooner.
	auditEvery, auditAgainAfter = 24 * time.Hour, time.Hour
)

var errWaiting = errors.New("the workspace has the monitor wait")

// watchDependencies checks the app's dependencies now and then daily, beside the reading of logs. finish waits a little
// for a check that is under way, unless ctx has ended.
func (r *run) watchDependencies(ctx context.Context) (finish func()) {
	app := r.config.text(mdm.MonitorApp)
	if app == "" {
		return func() {}
	}
	app = r.config.resolve(mdm.MonitorApp, app)
	ctx, cancel := context.WithCancel(ctx)
	ending, ended := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(ended)
		repeat(ending, func() error {
			if !r.capturing() {
				return errWaiting
			}
			err := r.checkDependencies(ctx, app)
			r.trouble(dependencyPart, err)
			return err
		})
	}()
	return func() {
		close(ending)
		late := time.AfterFunc(closing, cancel)
		<-ended
		late.Stop()
		cancel()
	}
}

func repeat(ending <-chan struct{}, check func() error) {
	for {
		wait := auditEvery
		if err := check(); errors.Is(err, errWaiting) {
			wait = time.Second
		} else if err != nil {
			wait = auditAgainAfter
		}
		if !sleep.Unless(ending, wait) {
			return
		}
	}
}

func (r *run) checkDependencies(ctx context.Context, app string) error {
	options, err := advisories.Audit(r.config.StateDir, r.config.Settings)
	if err != nil {
		return err
	}
	report, err := audit.Check(ctx, app, options)
	if err != nil {
		return err
	}
	if ctx.Err() != nil {
		return errors.New("the monitor stopped before they were checked")
	}
	fresh, err := r.raiseDependencies(ctx, app, report)
	if r.link != nil {
		if _, failure := ReportAudit(ctx, r.link.client, app, report); failure != nil {
			err = errors.Join(err, fmt.Errorf("the check was not reported: %w", failure))
		}
	}
	summary := fmt.Sprintf("Checked: %d, not checked: %d. Vulnerabilities: %d, of which new: %d.", report.Checked, len(report.Skipped), len(report.Vulnerabilities), fresh)
	if !report.Complete(finding.Critical) {
		summary = "Incomplete. " + summary
		err = errors.Join(err, fmt.Errorf("%s Why: %s", summary, strings.Join(append(report.Errors, report.Warnings...), "; ")))
	} else {
		for _, text := range append(report.Warnings, summary) {
			r.Notice(dependencyPart, text)
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.status.Dependencies = time.Now().Format(time.DateTime) + ". " + summary
	return err
}

// raiseDependencies reports what is new, or has become graver. The rest is only marked as still there, so that neither
// a new day nor a restart repeats an alert.
func (r *run) raiseDependencies(ctx context.Context, app string, report *audit.Report) (fresh int, err error) {
	known := map[string]finding.Finding{}
	for _, rule := range []string{audit.VulnerableRule, audit.MalwareRule} {
		stored, failure := r.store.Findings(ctx, store.FindingFilter{Rule: rule})
		err = errors.Join(err, failure) // An alert too many is better than none.
		for _, f := range stored {
			known[f.ID] = f
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, v := range report.Vulnerabilities {
		f := v.Finding(app, time.Now())
		before, seen := known[f.ID]
		if seen {
			f.First = before.First
		}
		if seen && before.Severity.AtLeast(f.Severity) {
			f.Severity = before.Severity // A day without CISA's list must not make the next one alert again.
			r.unsaved[f.ID] = f
			continue
		}
		fresh++
		r.report(f, r.engine.AlertsOn(f.Severity))
	}
	return fresh, err
}
