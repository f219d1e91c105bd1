package monitor

import (
	"os"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	engine "github.com/beamguard/beam/core/monitor"
	"github.com/beamguard/beam/platform/must"
	"github.com/beamguard/beam/platform/versioned/samples"
)

func TestFrozenFiles(t *testing.T) {
	_, state := samples.Copy(t)
	sample := func(name string) []byte { return must.Get(os.ReadFile(runFile(state, name))) }
	status := must.Get(ReadStatus(state))
	status.Running = true // It has been silent since.
	samples.Whole(t, status, sample("status.json"))
	samples.Whole(t, readTold(state), sample("workspace.json"))

	r := &run{config: &Config{StateDir: state}, owner: true}
	must.Succeed(t, r.readUnsent())
	samples.Whole(t, r.resumed, sample("unsent"), "alerts")

	m := must.Get(engine.New(engine.Config{Level: "standard"}))
	must.Succeed(t, m.Restore(sample("counters")))
	samples.Whole(t, jsontext.Value(m.State()), sample("counters"))

	samples.Refused(t, runFile(state, "unsent"), r.readUnsent)
	samples.Refused(t, runFile(state, "status.json"), func() error { return samples.Err(ReadStatus(state)) })
	samples.Refused(t, runFile(state, "counters"), func() error { return m.Restore(sample("counters")) })
}
