package programs_test

import (
	"strings"
	"testing"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/guard/guardtest"
)

// A policy's rule on a host can hold only where the host is an effect.
func TestHostsOnACommandLineAreContacted(t *testing.T) {
	f := guardtest.New(t)
	for command, want := range map[string]string{
		"git clone https://user:pass@A.example/x.git /tmp/x":           "a.example",
		"git push git@b.example:me/app.git main":                       "b.example",
		"pip install --index-url=https://c.example/simple requests":    "c.example",
		"npm install @scope/a@1.2 b@git+ssh://git@d.example/b.git":     "d.example",
		"git commit -m 'See https://e.example' && npm install a@npm:b": "",
	} {
		var hosts []string
		for _, effect := range f.Explain(command).Effects {
			if effect.Kind == effects.Fetch {
				hosts = append(hosts, effect.Target)
			}
		}
		if got := strings.Join(hosts, " "); got != want {
			t.Errorf("%s contacts %q, want %q", command, got, want)
		}
	}
}
