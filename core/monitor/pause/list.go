package pause

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/secrets"
)

// List is the pauses in one file, which the running monitor and the commands share. It holds nothing in memory.
type List struct {
	Path string
	// Held, if set, is read and changed in place of the file. Whoever set it does the locking and the saving.
	Held *[]byte
	// Mode is DryRun if empty.
	Mode Mode
	// Allow is never paused. It should include the trusted proxies.
	Allow []netip.Prefix
}

// Outcome is what came of a Request. It is empty if the sender is paused already, or may not be.
type Outcome struct {
	Paused *Pause
	// Stopped is the finding to raise when this request was one too many, and pausing has stopped.
	Stopped *finding.Finding
}

// Auto pauses a sender that the monitor caught, if the mode and the limits allow it.
func (l List) Auto(ctx context.Context, r Request) (Outcome, error) {
	if err := r.Scope.check(); err != nil {
		return Outcome{}, err
	}
	t, never := l.pausable(r.Target)
	if never != nil || l.Mode == Off {
		return Outcome{}, nil
	}
	var outcome Outcome
	err := l.change(ctx, r.At, func(b *book) (bool, error) {
		outcome = b.auto(t, r, l.Mode != On)
		return outcome != Outcome{}, nil
	})
	if err != nil {
		return Outcome{}, err
	}
	return outcome, nil
}

func (b *book) auto(t target, r Request, dry bool) Outcome {
	// What a dry run recorded must not lengthen or hold back a real pause.
	if !dry {
		b.Pauses = slices.DeleteFunc(b.Pauses, func(p Pause) bool { return p.DryRun })
	}
	if r.At.Before(b.StoppedUntil) && (dry || !b.StoppedDry) || slices.ContainsFunc(b.Lifted, func(l lift) bool { return covers(l.Target, t) }) {
		return Outcome{}
	}
	name, length, running, recent := t.String(), r.Scope.First(), 0, map[string]bool{}
	for _, p := range b.Pauses {
		active := p.Until.After(r.At)
		if active && (p.Scope == All || p.Scope == r.Scope) && covers(p.Target, t) {
			return Outcome{}
		}
		if p.Manual {
			continue
		}
		if active {
			running++
		}
		if r.At.Sub(p.Since) < breakerWindow {
			recent[p.Target] = true
		}
		if p.Target == name && p.Scope == r.Scope {
			length = min(4*p.Until.Sub(p.Since), day)
		}
	}
	if recent[name] = true; len(recent) > breakerSenders {
		b.StoppedUntil, b.StoppedDry = r.At.Add(breakerRest), dry
		return Outcome{Stopped: stopped(r.At)}
	}
	if running >= maxAutomatic {
		return Outcome{}
	}
	p := Pause{Target: name, Scope: r.Scope, Reason: tidy(r.Reason), Since: r.At, Until: r.At.Add(length), DryRun: dry}
	b.put(p)
	return Outcome{Paused: &p}
}

func stopped(at time.Time) *finding.Finding {
	return &finding.Finding{
		Version: finding.Version, ID: fmt.Sprintf("%024x", at.UnixNano()), Rule: "pause.stopped", Family: "monitor",
		Severity: finding.Critical, Title: "Automatic pausing has stopped for 30 minutes", Count: 1, First: at, Last: at,
		Excerpt: "More than 50 senders would have been paused within 10 minutes. That is a wide attack, or a fault that makes visitors look like attackers.",
	}
}

// WithoutSecrets returns a person's reason for a pause as it may be stored, and refuses a target that may not be.
func WithoutSecrets(detector secrets.Detector, target, reason string) (string, error) {
	if len(detector.Find(target)) > 0 {
		return "", errors.New("that id holds a secret, and Beam stores none; pause the user by the name in their findings, which starts with user:#")
	}
	return detector.Redact(reason), nil
}

// Add pauses a target at a person's word. It replaces an earlier manual pause of that target from that scope.
func (l List) Add(ctx context.Context, text string, scope Scope, length time.Duration, reason string, now time.Time) (Pause, error) {
	t, err := l.pausable(text)
	reason, secret := WithoutSecrets(nil, text, reason)
	if err = cmp.Or(err, secret, scope.check()); err != nil {
		return Pause{}, err
	}
	if length <= 0 || length > LongestManual {
		return Pause{}, fmt.Errorf("a pause must last more than no time and at most 30 days, not %v", length)
	}
	p := Pause{Target: t.String(), Scope: scope, Reason: tidy(reason), Since: now, Until: now.Add(length), Manual: true}
	return p, l.change(ctx, now, func(b *book) (bool, error) {
		b.put(p)
		manual := 0
		for _, other := range b.Pauses {
			if other.Manual {
				manual++
			}
		}
		if manual > maxManual {
			return false, fmt.Errorf("there are already %d manual pauses: lift some, or pause a range", maxManual)
		}
		return true, nil
	})
}

// Lift ends every pause of a target, or within a range, and returns them. The target is then not paused automatically
// for a day. It is an error if a wider pause would go on refusing the target.
func (l List) Lift(ctx context.Context, text string, now time.Time) ([]Pause, error) {
	t, err := parseTarget(text)
	if err != nil {
		return nil, err
	}
	var lifted []Pause
	err = l.change(ctx, now, func(b *book) (bool, error) {
		var kept []Pause
		for _, p := range b.Pauses {
			other, _ := parseTarget(p.Target) // Checked when the file was read.
			switch active := p.Until.After(now); {
			case t.covers(other):
				if active {
					lifted = append(lifted, p)
				}
			case active && other.covers(t):
				return false, fmt.Errorf("%s is paused as part of %s: lift that range", t, other)
			default:
				kept = append(kept, p)
			}
		}
		b.Pauses, b.Lifted = kept, append(b.Lifted, lift{Target: t.String(), At: now})
		return len(lifted) > 0, nil
	})
	if err != nil {
		return nil, err
	}
	return lifted, nil
}

// Active returns the pauses in force, sorted by target. Automatic ones follow the mode: none when it is off, no dry
// runs when it is on, and only dry runs otherwise.
func (l List) Active(now time.Time) ([]Pause, error) {
	b, err := l.read(now)
	if err != nil {
		return nil, err
	}
	var active []Pause
	for _, p := range b.Pauses {
		if !p.Until.After(now) || !p.Manual && (l.Mode == Off || l.Mode == On && p.DryRun) {
			continue
		}
		// The allowlist may have grown since.
		if _, never := l.pausable(p.Target); never == nil {
			p.DryRun = !p.Manual && l.Mode != On
			active = append(active, p)
		}
	}
	slices.SortFunc(active, func(a, b Pause) int { return cmp.Or(cmp.Compare(a.Target, b.Target), cmp.Compare(a.Scope, b.Scope)) })
	return active, nil
}

// Spares reports whether a target is one that is never paused.
func (l List) Spares(target string) bool {
	_, never := l.pausable(target)
	return never != nil
}

// Touches reports whether any of the pauses that are in force holds a target, or a part of it.
func Touches(pauses []Pause, text string, now time.Time) bool {
	t, err := parseTarget(text)
	return err == nil && slices.ContainsFunc(pauses, func(p Pause) bool {
		other, err := parseTarget(p.Target)
		return err == nil && p.Until.After(now) && (t.covers(other) || other.covers(t))
	})
}

func covers(text string, t target) bool {
	outer, err := parseTarget(text)
	return err == nil && outer.covers(t)
}

func tidy(reason string) string {
	return plain.Shorten(plain.Line(reason), maxReason)
}
