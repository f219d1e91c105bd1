package dialog

import (
	"cmp"
	"fmt"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/beamguard/beam/app/wording"
	"github.com/beamguard/beam/core/approval"
)

// whereabouts names the project first, so that a long path never pushes it out of sight.
func whereabouts(p approval.Pending) string {
	if p.Project == "" {
		return "Outside any project"
	}
	return filepath.Base(p.Project) + "  ·  " + wording.ShortPath(p.Project)
}

// source says what the text in the well is, and names the folder if that is not the project's own.
func source(p approval.Pending) string {
	tool := cmp.Or(p.Tool, "Call")
	if p.Dir == "" || p.Dir == p.Project {
		return tool
	}
	return tool + ", in " + wording.ShortPath(p.Dir)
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
