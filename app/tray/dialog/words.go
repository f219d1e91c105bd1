package dialog

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/beamguard/beam/core/agents"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/policy"
)

// AgentTitle returns the name by which people know an agent.
func AgentTitle(name string) string {
	return cmp.Or(plain.Shorten(plain.Line(agents.Title(name)), 40), "An agent")
}

// Headline says who asks.
func Headline(p approval.Pending) string {
	if p.Live {
		return AgentTitle(p.Agent) + " needs your approval"
	}
	return AgentTitle(p.Agent) + " asked while you were away"
}

// whereabouts names the project first, so that a long path never pushes it out of sight.
func whereabouts(p approval.Pending) string {
	if p.Project == "" {
		return "Outside any project"
	}
	return filepath.Base(p.Project) + "  ·  " + fromHome(p.Project)
}

// source says what the text in the well is, and names the folder if that is not the project's own.
func source(p approval.Pending) string {
	tool := cmp.Or(p.Tool, "Call")
	if p.Dir == "" || p.Dir == p.Project {
		return tool
	}
	return tool + ", in " + fromHome(p.Dir)
}

func fromHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil {
		if inside, err := filepath.Rel(home, path); err == nil && filepath.IsLocal(inside) {
			return filepath.Join("~", inside)
		}
	}
	return path
}

func timeWords(p approval.Pending, now time.Time) string {
	if !p.Live {
		return humanize.RelTime(p.Asked, now, "ago", "from now")
	}
	seconds := int(max(0, p.Deadline.Sub(now)+time.Second-1) / time.Second)
	return fmt.Sprintf("Auto-deny in %d:%02d", seconds/60, seconds%60)
}

func rowsBelow(count int) string {
	if count == 0 {
		return ""
	}
	return english.Plural(count, "more line", "") + " below"
}

func omitted(bytes int) string {
	return "This call is too long to show whole. Allowing it also allows the " + humanize.Comma(int64(bytes)) + " bytes that are left out."
}

func covers(p approval.Pending) string {
	first, size := utf8.DecodeRuneInString(p.Covers)
	return "A session or project grant allows " + plain.Line(string(unicode.ToLower(first))+p.Covers[size:])
}

// rules has a line for each rule that stops the call, the deciding one first.
func rules(p approval.Pending) string {
	var lines []string
	for _, id := range append([]string{p.Rule}, p.Rules...) {
		line := plain.Line(id)
		if i := slices.IndexFunc(policy.Builtin, func(r policy.Rule) bool { return r.ID == id }); i >= 0 {
			line += "  ·  " + policy.Builtin[i].About
		}
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

// Receipt says what the call would do. Backticks are for terminals, but in a file's name they have to stay.
func Receipt(p approval.Pending) string {
	return strings.ReplaceAll(plain.Line(p.Receipt), "`beam undo`", "“beam undo”")
}

// sentence gives a clause a capital and a full stop.
func sentence(clause string) string {
	if clause == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(clause)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(clause[size:], ".") + "."
}
