package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/beamguard/beam/core/advisory"
	"github.com/beamguard/beam/core/audit"
	"github.com/beamguard/beam/core/finding"
)

// mostNamed is how many skipped packages are named for one reason. The JSON has them all.
const mostNamed = 30

func (s Streams) printAudit(r *audit.Report, failOn finding.Severity) error {
	var page bytes.Buffer
	s.writeVulnerabilities(&page, r.Vulnerabilities)
	if len(r.Ignored) > 0 {
		fmt.Fprintln(&page, s.paint(bold, "Ignored"))
		for _, v := range r.Ignored {
			fmt.Fprintln(&page, " ", s.hang(2, faint, fmt.Sprintf("%s in %s (%s), until %s: %s", v.ID, v, v.Severity, v.Ignore.Expires, v.Ignore.Reason)))
		}
		fmt.Fprintln(&page)
	}
	s.writeSkipped(&page, r.Skipped)
	if len(r.Files) > 0 {
		fmt.Fprintln(&page, s.hang(0, bold, auditSummary(r, failOn)))
	}
	if r.Database != "" {
		fmt.Fprintln(&page, s.hang(0, faint, fmt.Sprintf("Read %s, and asked %s.", english.Plural(len(r.Files), "file", ""), r.Database)))
	}
	_, err := page.WriteTo(s.Out)
	return err
}

// groupInOrder keeps the order in which each key first comes.
func groupInOrder[T any, K comparable](all []T, key func(T) K) (groups [][]T) {
	places := map[K]int{}
	for _, item := range all {
		k := key(item)
		if _, known := places[k]; !known {
			places[k], groups = len(groups), append(groups, nil)
		}
		groups[places[k]] = append(groups[places[k]], item)
	}
	return groups
}

func (s Streams) writeVulnerabilities(page io.Writer, all []audit.Vulnerability) {
	const margin = 12
	indent := strings.Repeat(" ", margin)
	for _, group := range groupInOrder(all, func(v audit.Vulnerability) advisory.Package { return v.Identity() }) {
		first := group[0]
		fmt.Fprintf(page, "%s  %s\n", s.paint(bold, first.String()), s.paint(faint, first.Ecosystem+", in "+strings.Join(first.Files, ", ")))
		for _, v := range group {
			fmt.Fprintf(page, "  %s%s\n", s.paint(severityStyle(v.Severity), fmt.Sprintf("%-*s", margin-2, v.Severity)), s.hang(margin, normal, cmp.Or(v.Title, v.ID)))
			fmt.Fprintln(page, indent+s.hang(margin, normal, v.Advice()))
			cves := slices.DeleteFunc(slices.Clone(v.Aliases), func(name string) bool { return !strings.HasPrefix(name, "CVE-") })
			fmt.Fprintln(page, indent+s.paint(faint, strings.Join(append([]string{v.URL}, cves...), "  ")))
		}
		fmt.Fprintln(page)
	}
}

func (s Streams) writeSkipped(page io.Writer, all []audit.Skipped) {
	for _, group := range groupInOrder(all, func(skipped audit.Skipped) string { return skipped.Reason }) {
		var names []string
		for _, skipped := range group[:min(len(group), mostNamed)] {
			names = append(names, skipped.String())
		}
		list := strings.Join(names, ", ")
		if len(group) > mostNamed {
			list += fmt.Sprintf(" and %d more, which --json lists", len(group)-mostNamed)
		}
		fmt.Fprintf(page, "%s\n  %s\n\n", s.hang(0, yellow, "Not checked: "+group[0].Reason), s.hang(2, normal, list))
	}
}

func auditSummary(r *audit.Report, failOn finding.Severity) string {
	checked := english.Plural(r.Checked, "package", "")
	text := "No known vulnerabilities in the " + checked + " checked"
	switch {
	case len(r.Vulnerabilities) > 0:
		var counts []string
		for _, group := range groupInOrder(r.Vulnerabilities, func(v audit.Vulnerability) finding.Severity { return v.Severity }) {
			counts = append(counts, fmt.Sprintf("%d %s", len(group), group[0].Severity))
		}
		text = fmt.Sprintf("%s (%s) in the %s checked", english.Plural(len(r.Vulnerabilities), "vulnerability", "vulnerabilities"), strings.Join(counts, ", "), checked)
		if r.Failing(failOn) == 0 {
			text += "; none is " + string(failOn) + " or above"
		}
	case r.Checked == 0:
		text = "No package was checked"
	case !r.Complete(failOn):
		text = "Only " + checked + " could be checked"
	case len(r.Ignored) > 0:
		text = "No other known vulnerabilities in the " + checked + " checked"
	}
	if len(r.Ignored) > 0 {
		text += fmt.Sprintf("; %d ignored", len(r.Ignored))
	}
	if len(r.Skipped) > 0 {
		text += fmt.Sprintf("; %d not checked", len(r.Skipped))
	}
	return text + "."
}
