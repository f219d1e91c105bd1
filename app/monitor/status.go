package monitor

import (
	"fmt"
	"io"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/core/monitor/pause"
	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/versioned"
)

const (
	statusVersion = 1
	// silence is how long a monitor may write no status before it is taken for dead.
	silence = 30 * time.Second
)

// Status is what a monitor has done since it started.
type Status struct {
	Version int        `json:"v"`
	Running bool       `json:"running"`
	Started time.Time  `json:"started"`
	Updated time.Time  `json:"updated"`
	Level   string     `json:"level"`
	Stack   string     `json:"stack,omitempty"`
	Mode    pause.Mode `json:"pause_mode"`
	Sources []string   `json:"sources"`
	// Enforced lists the scopes that have a deny file.
	Enforced []pause.Scope  `json:"enforced_scopes"`
	Allow    []netip.Prefix `json:"allow"`
	LLM      string         `json:"llm,omitempty"`
	// Workspace is where it reports, with an app's token if AsApp. It is Waiting while that has it capture nothing.
	Workspace string `json:"workspace,omitempty"`
	AsApp     bool   `json:"as_app,omitzero"`
	Waiting   bool   `json:"waiting,omitzero"`
	// Dependencies says when they were last checked, and with what result.
	Dependencies string `json:"dependencies,omitempty"`
	Counts
}

// Enforces reports whether one of the monitor's deny files would hold a pause.
func (s Status) Enforces(p pause.Pause) bool {
	return !strings.HasPrefix(p.Target, "user:") && (slices.Contains(s.Enforced, p.Scope) || p.Scope == pause.All && len(s.Enforced) > 0)
}

// Counts are a monitor's totals.
type Counts struct {
	// Lines were examined, and Skipped were not.
	Lines    int64 `json:"lines"`
	Skipped  int64 `json:"skipped"`
	Findings int64 `json:"findings"`
	RollUps  int64 `json:"roll_ups"`
	Alerts   int64 `json:"alerts"`
	Pauses   int64 `json:"pauses"`
	// Delivered and Undelivered count an alert once for each webhook.
	Delivered   int64   `json:"delivered"`
	Undelivered int64   `json:"undelivered"`
	CPUSeconds  float64 `json:"cpu_seconds"`
}

func runFile(stateDir, name string) string { return filepath.Join(stateDir, "monitor", name) }

// ReadStatus returns what the last monitor to use the folder said of itself. It is zero if there was none.
func ReadStatus(stateDir string) (s Status, err error) {
	path := runFile(stateDir, "status.json")
	data, err := files.ReadLimited(path, 1<<20)
	if err != nil && !files.Missing(err) {
		return s, err
	}
	// A power cut may leave the file empty, and the next monitor writes it anew.
	if json.Unmarshal(data, &s) != nil || s.Version != statusVersion {
		return Status{}, versioned.Check(path, s.Version, statusVersion)
	}
	s.Running = s.Running && time.Since(s.Updated) < silence
	return s, nil
}

// JSON returns plain data as JSON.
func JSON(value any) string {
	data, _ := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)) // Plain data always encodes.
	return string(data)
}

// writeMetrics writes Prometheus's text format. No label holds anything from a log.
func (c Counts) writeMetrics(w io.Writer) {
	for _, metric := range []struct {
		name, help string
		value      any
	}{
		{"lines", "Lines examined.", c.Lines},
		{"skipped_lines", "Lines skipped to stay under the CPU cap.", c.Skipped},
		{"findings", "Findings raised.", c.Findings},
		{"roll_ups", "Roll-ups of attacks that could not have worked.", c.RollUps},
		{"alerts", "Findings that the level alerts on.", c.Alerts},
		{"pauses", "Automatic pauses, with dry runs.", c.Pauses},
		{"delivered_alerts", "Alerts that a webhook took.", c.Delivered},
		{"undelivered_alerts", "Alerts that were given up.", c.Undelivered},
		{"cpu_seconds", "Processor time used.", c.CPUSeconds},
	} {
		fmt.Fprintf(w, "# HELP %[1]s %[2]s\n# TYPE %[1]s counter\n%[1]s %[3]v\n", "beam_monitor_"+metric.name+"_total", metric.help, metric.value)
	}
}
