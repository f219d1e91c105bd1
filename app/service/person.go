package service

import (
	"fmt"

	"github.com/beamguard/beam/app/service/wire"
	"github.com/beamguard/beam/core/agents/install"
	"github.com/beamguard/beam/platform/process"
)

// CheckPerson returns wire.ErrNotPerson unless the process could be a person's. It takes nothing from the request.
func CheckPerson(pid int) error {
	lineage, err := process.Lineage(pid)
	if err != nil {
		return fmt.Errorf("%w, and the service cannot see which process is asking", wire.ErrNotPerson)
	}
	if agent, ok := install.Behind(lineage); ok {
		return fmt.Errorf("%w, and %s started it. Run it in a terminal of your own", wire.ErrNotPerson, agent.Title)
	}
	if !lineage[0].Terminal {
		return fmt.Errorf("%w, and it has no terminal. Run it in one; no flag stands in for that", wire.ErrNotPerson)
	}
	return nil
}
