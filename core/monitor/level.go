package monitor

import (
	"fmt"
	"strings"
	"time"

	"github.com/beamguard/beam/core/finding"
)

// The levels.
const (
	Light    = "light"
	Standard = "standard"
	Strict   = "strict"
)

// level holds what alerts, how long repeats fold, and each signal's threshold. The windows are in newCounters.
type level struct {
	alerts finding.Severity
	fold   time.Duration

	failedSignIns, failuresBeforeSuccess, misses, paths, serverErrors, llmRequests, tokens int
}

func levelNamed(name string) (level, error) {
	switch strings.ToLower(name) {
	case Light:
		return level{alerts: finding.Critical, fold: time.Hour, failedSignIns: 50, failuresBeforeSuccess: 20,
			misses: 60, paths: 250, serverErrors: 50, llmRequests: 1500, tokens: 2_000_000}, nil
	case Standard, "":
		return level{alerts: finding.High, fold: 15 * time.Minute, failedSignIns: 20, failuresBeforeSuccess: 10,
			misses: 30, paths: 100, serverErrors: 20, llmRequests: 300, tokens: 500_000}, nil
	case Strict:
		return level{alerts: finding.Medium, fold: 5 * time.Minute, failedSignIns: 10, failuresBeforeSuccess: 5,
			misses: 15, paths: 50, serverErrors: 10, llmRequests: 120, tokens: 200_000}, nil
	}
	return level{}, fmt.Errorf("the level %q is not light, standard or strict", name)
}
