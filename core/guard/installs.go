package guard

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/packages/names"
	"github.com/beamguard/beam/core/packages/wanted"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/policy"
)

const (
	// MaxWanted bounds the packages that are checked in one call. A call that names more is not checked.
	MaxWanted = 200

	day = 24 * time.Hour
)

func (h *hearing) want(p wanted.Package) {
	// A key that was pasted in the wrong place is sent to no registry.
	if p.Name = h.Policy.Redact(p.Name); h.Policy.Redact(p.Version) != p.Version {
		p.Version = wanted.Unknown
	}
	if len(h.wanted) <= MaxWanted && !slices.Contains(h.wanted, p) {
		h.wanted = append(h.wanted, p)
	}
}

// decideWithInstalls decides on a call's effects, and on what is known against the packages that it names.
func (h *hearing) decideWithInstalls(found []effects.Effect, o *outside) policy.Decision {
	if len(h.wanted) > MaxWanted {
		return h.decide(append(found, effects.Effect{Kind: effects.Unchecked, Text: "Not checked: it installs more than " + strconv.Itoa(MaxWanted) + " packages by name"}))
	}
	facts := make([]wanted.Facts, len(h.wanted))
	// No name leaves the machine for a call that is refused anyway.
	if len(h.wanted) > 0 && o != nil && h.decide(slices.Clone(found)).Verdict != policy.Deny {
		facts = h.lookUp(o)
	}
	for i, p := range h.wanted {
		if e := h.against(p, facts[i]); e.Traits != 0 {
			found = append(found, e)
		}
	}
	return h.decide(found)
}

// lookUp returns the facts on each package, and remarks on what could not be found out.
func (h *hearing) lookUp(o *outside) []wanted.Facts {
	if !slices.Equal(o.asked, h.wanted) {
		err := errors.New("lookups are off")
		if h.LookUpInstalls && o.gate.LookUp != nil {
			o.facts, err = o.gate.LookUp(h.wanted)
		}
		if err == nil && len(o.facts) != len(h.wanted) {
			err = errors.New("the answer was incomplete")
		}
		if o.asked = h.wanted; err != nil {
			o.facts = slices.Repeat([]wanted.Facts{{Unchecked: "malware, existence and age (" + err.Error() + ")"}}, len(h.wanted))
		}
	}
	var gaps []string
	namesWith := map[string][]string{}
	for i, facts := range o.facts {
		if gap := facts.Unchecked; gap != "" {
			if namesWith[gap] = append(namesWith[gap], h.wanted[i].Name); len(namesWith[gap]) == 1 {
				gaps = append(gaps, gap)
			}
		}
	}
	for _, gap := range gaps {
		h.remarks = append(h.remarks, "Not checked for "+plain.Shorten(strings.Join(namesWith[gap], ", "), maxName)+": "+gap+".")
	}
	return o.facts
}

// against returns the install of a package, with a trait and a clause for each thing that speaks against it.
func (h *hearing) against(p wanted.Package, facts wanted.Facts) effects.Effect {
	e := effects.Effect{Kind: effects.Install, Target: p.Name, Program: p.Program}
	var evidence []string
	add := func(trait effects.Traits, clause string) {
		e.Traits, evidence = e.Traits|trait, append(evidence, clause)
	}
	if facts.Malware != "" && facts.Version != "" {
		add(effects.Malicious, "is known malware in version "+facts.Version+" ("+facts.Malware+")")
	} else if facts.Malware != "" {
		add(effects.Malicious, "is known malware ("+facts.Malware+")")
	}
	if popular, ok := names.NearMiss(p.Ecosystem, p.Name); ok && !p.Declared {
		add(effects.Lookalike, "is a near miss of the popular "+popular)
		e.Safer = "install " + popular + ", if that is what was meant"
	}
	if facts.MissingFrom != "" && !p.Declared && !p.MayBeLocal {
		add(effects.Unregistered, "does not exist on "+facts.MissingFrom)
	}
	if age := time.Since(facts.Created); !facts.Created.IsZero() && h.NewPackageAge > 0 && age < h.NewPackageAge && !p.Declared {
		add(effects.Young, "was first published "+daysAgo(age))
	}
	e.Text = "Installs the " + string(p.Ecosystem) + " package " + p.Name + ", which " + strings.Join(evidence, " and ")
	return e
}

func daysAgo(age time.Duration) string {
	switch days := int(age / day); {
	case days < 1:
		return "less than a day ago"
	case days == 1:
		return "a day ago"
	default:
		return strconv.Itoa(days) + " days ago"
	}
}
