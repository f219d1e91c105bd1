package monitor

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/monitor/alert"
	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/versioned"
)

const unsentVersion = 1

// unsentFile holds the alerts that wait, so that they outlast the process.
type unsentFile struct {
	Version int            `json:"v"`
	Alerts  []alert.Unsent `json:"alerts"`
}

func (r *run) unsentPath() string { return runFile(r.config.StateDir, "unsent") }

// readUnsent notes the alerts that the last run left.
func (r *run) readUnsent() error {
	data, err := files.ReadLimited(r.unsentPath(), 64<<20)
	if !r.owner || files.Missing(err) {
		return nil
	} else if err != nil {
		return err
	}
	var file unsentFile
	switch err = json.Unmarshal(data, &file, jsontext.AllowInvalidUTF8(true)); {
	case file.Version > unsentVersion:
		return fmt.Errorf("%w, or delete the file to give up the alerts in it", versioned.Check(r.unsentPath(), file.Version, unsentVersion))
	case err != nil:
		r.Notice(r.unsentPath(), "is damaged, so the alerts that waited are lost; see `beam monitor findings`")
	default:
		r.resumed = file.Alerts
	}
	return nil
}

// wasResumed reports whether a finding's alert is the last run's. A kill can have its line read again.
func (r *run) wasResumed(f finding.Finding) bool {
	return slices.ContainsFunc(r.resumed, func(u alert.Unsent) bool { return u.Finding.ID == f.ID })
}

// saveUnsent writes down what the sender has, and what it is about to be given. It is called with mu held.
func (r *run) saveUnsent() error {
	if !r.owner {
		return nil
	}
	file := unsentFile{unsentVersion, r.sender.Unsent()}
	for _, f := range r.alerts {
		file.Alerts = append(file.Alerts, alert.Unsent{Finding: f})
	}
	if text := JSON(file); text != r.savedUnsent {
		if err := files.Replace(r.unsentPath(), []byte(text), 0o600); err != nil {
			return err
		}
		r.savedUnsent = text
	}
	return nil
}

// delivered is called by the sender, so that a kill is unlikely to repeat what has gone.
func (r *run) delivered() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.trouble("alerts", r.saveUnsent())
}
