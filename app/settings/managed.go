package settings

import "github.com/beamguard/beam/mdm"

// AutoSetup reports whether every agent is to be guarded, and kept so, without anyone being asked.
func (s Settings) AutoSetup() bool {
	value := s.Value(mdm.AutoSetup)
	return value == "on" || value == "auto" && s.Managed
}
