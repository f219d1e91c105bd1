package apps

import (
	"context"
	"errors"
	"slices"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/report"
	"github.com/beamguard/beam/core/fleet/token"
	"github.com/beamguard/beam/core/monitor"
	"github.com/beamguard/beam/core/monitor/review"
	"github.com/beamguard/beam/core/store"
)

// Take takes in what an app has seen.
func (s *Service) Take(ctx context.Context, a App, b report.Batch) (receipt report.Receipt, err error) {
	if max(len(b.Findings), len(b.Pauses), len(b.Hosts)) > report.MaxBatch {
		return receipt, fleet.Problemf("A batch holds at most %d findings, and as many pauses and hosts.", report.MaxBatch)
	}
	var sound []finding.Finding
	for _, f := range b.Findings {
		if f, ok := admit(f, s.Now()); ok {
			sound = append(sound, f)
		}
	}
	err = s.metered(ctx, a, func(in *intake) error {
		defer func() { receipt = in.receipt }()
		if !in.settings.Enabled {
			in.receipt.Refused = len(sound)
			return nil
		}
		for _, f := range sound {
			if err := in.take(f, ""); err != nil {
				return err
			}
		}
		if err := in.pause(b.Pauses); err != nil {
			return err
		}
		return in.learn(b.Hosts)
	})
	if err == nil {
		receipt.Rejected = len(b.Findings) - len(sound)
		receipt.Config, err = s.Config(ctx, a)
	}
	return receipt, err
}

// take stores a finding that has been admitted. project is where it is, if it is about a dependency.
func (in *intake) take(f finding.Finding, project string) error {
	id := token.Hash(in.app.ID + " " + f.ID)[:32]
	known, err := GetFinding(in, in.tx, id)
	if err == nil {
		return in.repeat(known, f, project)
	} else if !errors.Is(err, store.ErrNotFound) {
		return err
	}
	rule, err := in.applyRules(f.Rule, placeOf(f))
	switch {
	case err != nil:
		return err
	case rule != nil && !rule.Mute:
		in.receipt.Ignored++
		return nil
	case f.RollUp:
	case in.usage.Findings.Spent():
		in.receipt.Refused++
		return nil
	default:
		in.usage.Findings.Used++
	}
	in.receipt.Stored++
	stored := Finding{Key: id, AppID: in.app.ID, AppName: in.app.Name, Project: project, Finding: f, Fate: Muted}
	if rule == nil {
		if err := in.decide(&stored); err != nil {
			return err
		}
	}
	if err := in.tally(stored, 1, f.Count); err != nil {
		return err
	}
	return stored.save(in, in.tx)
}

// placeOf returns what a rule's Path is compared with.
func placeOf(f finding.Finding) string {
	if f.Family == dependencyFamily {
		return f.Title
	}
	return f.Path
}

// repeat brings a known finding up to date. Batches may come late and twice, so counts and times only grow.
func (in *intake) repeat(known Finding, f finding.Finding, project string) error {
	in.receipt.Repeats++
	more := max(0, f.Count-known.Count)
	known.Count += more
	if f.Last.After(known.Last) {
		known.Last = f.Last
	}
	if known.Review.Verdict == "" {
		known.Review = f.Review
	}
	if project != "" {
		if err := in.stillVulnerable(&known, f, project); err != nil {
			return err
		}
	}
	if err := in.tally(known, 0, more); err != nil {
		return err
	}
	return known.save(in, in.tx)
}

// decide sets a finding's fate, and queues its alert unless the model is to see it first.
func (in *intake) decide(f *Finding) error {
	mildest, err := monitor.MildestAlert(in.settings.Level)
	switch {
	case err != nil:
		return err
	case f.RollUp || !f.Severity.AtLeast(mildest) && f.Rule != finding.TestRule:
		f.Fate = Listed
	case f.Review.Verdict == "" && in.Model != nil && in.settings.Review && review.Wanted(in.settings.Level, f.Finding):
		f.Fate, f.reviewAt = InReview, in.now.UnixMicro()
	default:
		return in.alert(f)
	}
	return nil
}

func (in *intake) alert(f *Finding) error {
	if f.Fate, f.reviewAt = Alerted, 0; review.Silences(f.Finding) {
		f.Fate = Benign
		return nil
	}
	message := f.Finding
	message.App = f.AppName
	for _, w := range in.webhooks {
		if !w.Hears(f.AppID) || !f.Severity.AtLeast(w.Severity) && f.Rule != finding.TestRule {
			continue
		}
		in.receipt.Webhooks++
		err := exec(in, in.tx, `INSERT INTO app_deliveries (id, webhook_id, finding_id, severity, body, state, queued_us) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
			token.ID(), w.ID, f.Key, rank(f.Severity), asBody(&message), Waiting, in.now.UnixMicro())
		if err != nil {
			return err
		}
	}
	return nil
}

// tally counts attacks. What is muted is a false alarm, and dependencies and tests are no attacks.
func (in *intake) tally(f Finding, findings, requests int64) error {
	if requests == 0 || f.Fate == Muted || f.Project != "" || f.Rule == finding.TestRule {
		return nil
	}
	return exec(in, in.tx, `INSERT INTO app_tallies (day, app_id, rule, severity, roll_up, title, findings, requests, last_us) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
		ON CONFLICT (day, app_id, rule, severity, roll_up) DO UPDATE SET findings = app_tallies.findings + $7, requests = app_tallies.requests + $8,
			last_us = CASE WHEN app_tallies.last_us > $9 THEN app_tallies.last_us ELSE $9 END`,
		dayOf(f.Last), f.AppID, f.Rule, rank(f.Severity), f.RollUp, f.Title, findings, requests, f.Last.UnixMicro())
}

func rank(severity finding.Severity) int { return max(0, slices.Index(finding.Severities, severity)) }
