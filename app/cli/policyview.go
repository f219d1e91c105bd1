package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/beamguard/beam/core/policy"
)

func (a *app) runPolicyShow(opts policyOptions) error {
	p, err := a.policy()
	if err != nil {
		return err
	}
	if opts.json {
		return printJSON(a.Out, p)
	}
	var page bytes.Buffer
	from := func(value string, layer policy.Layer) string {
		if layer == policy.Default {
			return value
		}
		return fmt.Sprintf("%s, by the %s settings", value, layer)
	}
	a.field(&page, "Mode", bold, from(p.Mode, p.ModeFrom))
	a.field(&page, "Preset", bold, from(p.Preset, p.PresetFrom))
	if !p.UserMayRelax {
		a.field(&page, "Relaxing", normal, "only the organisation may relax a built-in rule")
	}
	if len(p.Files) == 0 {
		a.field(&page, "Files", normal, "none; `beam policy rules` lists the built-in rules")
	}
	for _, f := range p.Files {
		fmt.Fprintf(&page, "\n%s\n", a.paint(bold, fmt.Sprintf("%s: %s", f.Layer, f.Origin)))
		a.field(&page, "Message", normal, strings.TrimSpace(f.Message+" "+f.HelpURL))
		for _, rule := range f.Rules {
			a.field(&page, "Rule", normal, fmt.Sprintf("%s: %s %s", rule.ID, rule.Verdict, conditions(rule)))
		}
		for _, e := range f.Exceptions {
			look, when := normal, "until"
			if e.Expired(time.Now()) {
				look, when = faint, "ended on"
			}
			a.field(&page, "Exception", look, fmt.Sprintf("%s; %s %s: %s", e.Match, when, e.Expires, e.Reason))
		}
		a.field(&page, "Off", normal, strings.Join(f.Off, ", "))
		for _, d := range f.Detectors {
			a.field(&page, "Detector", normal, d.ID+": "+d.Pattern)
		}
		a.field(&page, "Production", normal, strings.Join(f.Production, ", "))
		for _, problem := range f.Problems {
			a.field(&page, "Problem", red, problem.String())
		}
	}
	_, err = page.WriteTo(a.Out)
	return err
}

func conditions(rule policy.CustomRule) string {
	if rule.Unless == nil {
		return "for " + rule.Match.String()
	}
	return fmt.Sprintf("for %s; unless %s", rule.Match, rule.Unless)
}

type listedRule struct {
	ID      string         `json:"id"`
	Verdict policy.Verdict `json:"verdict"`
	Layer   policy.Layer   `json:"layer"`
	About   string         `json:"about"`
	// Note says what a preset or a file has done to a built-in rule.
	Note string `json:"note,omitempty"`
}

func listRules(p *policy.Policy) (list []listedRule) {
	for _, rule := range policy.Builtin {
		listed := listedRule{ID: rule.ID, Verdict: rule.Under(p.Preset), About: rule.About}
		if p.Preset == policy.Container && listed.Verdict != rule.Verdict {
			listed.Verdict, listed.Note = rule.Verdict, "only logged for what ends with the container"
		}
		if at := slices.IndexFunc(p.Files, func(f *policy.File) bool { return slices.Contains(f.Off, rule.ID) }); at >= 0 {
			listed.Verdict, listed.Note = policy.Allow, fmt.Sprintf("switched off by the %s policy", p.Files[at].Layer)
		}
		list = append(list, listed)
	}
	for _, f := range p.Files {
		for _, rule := range f.Rules {
			list = append(list, listedRule{ID: f.Qualify(rule.ID), Verdict: rule.Verdict, Layer: f.Layer, About: cmp.Or(rule.Reason, conditions(rule))})
		}
	}
	return list
}

func (a *app) runPolicyRules(opts policyOptions) error {
	p, err := a.policy()
	if err != nil {
		return err
	}
	a.warnOfPolicy(p)
	list := listRules(p)
	if opts.json {
		return printJSON(a.Out, map[string][]listedRule{"rules": list})
	}
	width := 0
	for _, rule := range list {
		width = max(width, len(rule.ID))
	}
	var page bytes.Buffer
	for _, rule := range list {
		start := fmt.Sprintf("%-*s  %-9s ", width, rule.ID, rule.Layer)
		if rule.Note != "" {
			rule.About += " (" + rule.Note + ")"
		}
		verdict := fmt.Sprintf("%-7s", rule.Verdict)
		fmt.Fprintln(&page, start+a.paint(verdictStyle(rule.Verdict), verdict), a.hang(len(start)+len(verdict)+1, normal, rule.About))
	}
	_, err = page.WriteTo(a.Out)
	return err
}
