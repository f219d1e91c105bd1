package settings

import (
	"time"

	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/core/judge/opinion"
	"github.com/beamguard/beam/mdm"
)

// Judge returns how the gate treats a judge, and whether it is switched on.
func (s Settings) Judge(name opinion.Name) (judge guard.Judge, on bool) {
	mode, timeout := s.Entry(mdm.JevMode), opinion.JevTimeout
	if name != opinion.Jev {
		mode, timeout = s.Entry(mdm.JudgeMode), time.Duration(s.Value(mdm.JudgeTimeout).Int())*time.Millisecond
	}
	return guard.Judge{Name: name, Enforce: mode.Value == "enforce", From: policyLayer(mode.From.Layer), Timeout: timeout}, mode.Value != "off"
}

func (s Settings) judges() (list []guard.Judge) {
	for _, name := range [...]opinion.Name{opinion.Jev, opinion.Own} {
		if judge, on := s.Judge(name); on {
			list = append(list, judge)
		}
	}
	return list
}
