package policy

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	fx "github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/core/words"
	"github.com/beamguard/beam/platform/mounts"
)

// The presets.
const (
	Relaxed   = "relaxed"
	Balanced  = "balanced"
	Strict    = "strict"
	Container = "container"
)

// The rules whose verdict a preset changes.
const (
	relaxedLogs  = "outside.write outside.delete code.hidden mcp.write"
	strictAsks   = "delete.unresolved code.unread change install"
	strictDenies = "secret.send code.downloaded code.hidden shell.interactive container.host"
	// containerLogs are logged only where the effect ends with the machine.
	containerLogs = "loss.delete loss.overwrite outside.write outside.delete persistence machine.disrupt"
)

// Under returns the rule's verdict in a preset. In Container it is that for what ends with the machine.
func (r *Rule) Under(preset string) Verdict {
	switch {
	case preset == Relaxed && words.Has(relaxedLogs, r.ID), preset == Container && words.Has(containerLogs, r.ID):
		return Log
	case preset == Strict && words.Has(strictAsks, r.ID):
		return Ask
	case preset == Strict && words.Has(strictDenies, r.ID):
		return Deny
	}
	return r.Verdict
}

func (p *Policy) presetVerdict(rule *Rule, call Call, e fx.Effect) Verdict {
	verdict := rule.Under(p.Preset)
	if p.Preset == Container && verdict != rule.Verdict && !p.endsWithMachine(call, e) {
		return rule.Verdict
	}
	return verdict
}

// keepers act on disks and key stores, which a machine may have been lent.
const keepers = "zfs zpool btrfs tmutil lvremove vgremove pvremove security secret-tool keyring gpg gpg2"

// endsWithMachine reports whether an effect touches only what goes when this machine does. In doubt it does not.
func (p *Policy) endsWithMachine(call Call, e fx.Effect) bool {
	table, err := p.mounts()
	target := e.Target
	switch {
	case err != nil, e.Is(fx.Unresolved):
		return false
	case e.Kind == fx.Change:
		return !words.Has(keepers, e.Program) && !e.Is(fx.Production)
	case e.Kind == fx.Persist:
		if e.System != "" || strings.Contains(e.Text, " on ") { // It is on another machine.
			return false
		}
		if strings.Contains(target, "/.git/") || places.Within(target, call.Project) {
			return false
		}
		if !filepath.IsAbs(target) {
			return target == e.Program // A scheduler or a service manager is named by itself.
		}
	case !e.Is(fx.Outside):
		return false
	case !filepath.IsAbs(target):
		target = call.Home // A tool's own settings are somewhere below it.
	}
	if target == "" || e.Kind == fx.Delete && places.Within(call.Project, target) {
		return false
	}
	return !slices.ContainsFunc(table, func(m mounts.Mount) bool {
		return isLent(m) && (places.Within(target, m.Point) || places.Within(m.Point, target))
	})
}

// isLent is true for all but the root, and the three files that a container engine makes for each container.
func isLent(m mounts.Mount) bool {
	made := words.Has("/etc/hosts /etc/hostname /etc/resolv.conf", m.Point) && strings.Contains(path.Dir(m.Root), "containers/")
	return m.Point != "/" && !made
}
