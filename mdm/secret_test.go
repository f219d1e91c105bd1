package mdm

import (
	"fmt"
	"strings"
	"testing"

	"github.com/beamguard/beam/platform/managed"
)

func TestASecretIsOnlyRevealed(t *testing.T) {
	store := func(value string) managed.Store {
		return managed.Store{Origin: "store", JSON: []byte(`{"workspace.enrolmentToken": ` + value + `}`)}
	}
	m := thisMachine()
	m.stores = []managed.Store{store(`"hush-1"`), store(`["hush-2"]`), store(`"hush-3"`)}
	c := Settings.load(Input{Flags: []string{EnrolmentToken + "=hush-4"}}, m, Project)
	entry, _ := c.Find(EnrolmentToken)
	if entry.Value != Hidden || entry.Whole() != "hush-3" || len(entry.Unapplied) != 1 || len(c.Problems) != 2 {
		t.Errorf("%+v reveals %q, with the problems %v", entry, entry.Whole(), c.Problems)
	}
	if dump := fmt.Sprintf("%+v", *c); strings.Contains(dump, "hush") {
		t.Errorf("the secret is in %s", dump)
	}
}
