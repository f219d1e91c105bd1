package service

import (
	"time"

	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/core/approval"
)

// PausedUntil returns the end of the pause that is in force, if one is. None is once the settings forbid pausing.
func PausedUntil(stateDir string) (time.Time, bool) {
	if until, paused := approval.Folder(stateDir).PausedUntil(); paused && settings.ForBroker(stateDir)("").Pause {
		return until, true
	}
	return time.Time{}, false
}
