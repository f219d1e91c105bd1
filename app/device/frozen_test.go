package device

import (
	"os"
	"testing"

	"github.com/beamguard/beam/platform/must"
	"github.com/beamguard/beam/platform/versioned/samples"
)

func TestFrozenFiles(t *testing.T) {
	_, state := samples.Copy(t)
	f := folder(state)
	sample := func(name string) []byte { return must.Get(os.ReadFile(f.path(name))) }
	c := must.Get(Connected(state))
	samples.Whole(t, c, sample(connectionFile), "value")
	samples.Whole(t, f.contact(), sample(contactFile), "value")
	samples.Whole(t, f.storedQueue(), sample(queueFile), "value")
	bundle := f.cached(c.Member) // It is empty unless its signature holds.
	must.PrintAlike(t, bundle.Policy+bundle.Settings, string(sample("policy.json"))+string(sample("settings.json")))

	for _, name := range []string{connectionFile, contactFile, queueFile, bundleFile} {
		samples.Refused(t, f.path(name), func() error { return f.read(name, new(any)) }, func() error { return f.write(name, 1) })
	}
}
