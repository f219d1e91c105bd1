package operator

import (
	"strings"
	"testing"
)

func TestAFlagsValueIsNotTheMonitorsSubcommand(t *testing.T) {
	for line, want := range map[string]bool{
		"monitor status --json": true, "--home /var/lib/beam monitor paused": true, "monitor --home x findings": true, "monitor --help": true,
		"monitor --file status --reload x": false, "monitor --deny-file paused": false, "monitor unpause 203.0.113.9": false,
	} {
		if got := AgentMayRun(strings.Fields(line)); got != want {
			t.Errorf("beam %s: %v, want %v", line, got, want)
		}
	}
}
