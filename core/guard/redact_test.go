package guard_test

import (
	"fmt"
	"testing"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/core/guard/guardtest"
	"github.com/beamguard/beam/core/packages/wanted"
	"github.com/beamguard/beam/platform/must"
)

func TestASecretIsFollowedIntoTheEffectsOfItsCommand(t *testing.T) {
	f := guardtest.New(t)
	for _, command := range []string{
		"echo " + ownKey + " | docker login --password-stdin -u me",
		"export DEPLOY_TOKEN=" + ownKey + "; ./deploy $DEPLOY_TOKEN",
		"PASSWORD=" + ownKey + "; kubectl --context prod delete namespace a $PASSWORD",
	} {
		d := checkWith(t, f, f.Gate(), command)
		must.Contain(t, fmt.Sprint(d.Receipt, d.Effects), "[redacted:", "!"+ownKey)
	}
	_, journal := recorded(f)
	must.Contain(t, journal, "docker login", "!"+ownKey)

	// A weak password is often also the name of what is at stake.
	must.Contain(t, checkWith(t, f, f.Gate(), "PGPASSWORD=postgres dropdb -h prod.example.com postgres").Receipt, "postgres")
}

func TestNoIDOrNameCarriesASecretIntoTheJournal(t *testing.T) {
	f := guardtest.New(t)
	for _, id := range []string{"a " + liveKey, "a " + liveKey + "2"} {
		a := action.Action{Agent: "claude", Session: id, CallID: id, Dir: f.Dir}
		must.Succeed(t, f.Gate().Observe(action.Event{Stage: action.SessionStart, Action: a, Model: id}))
	}
	entries, journal := recorded(f)
	if must.Contain(t, journal, "!"+liveKey); entries[0].Session == entries[1].Session {
		t.Error("two sessions have become one")
	}
}

func TestASecretIsNotLookedUpAsAPackage(t *testing.T) {
	f := guardtest.New(t)
	g, asked := gateWith(f, guard.DefaultConfig(), "enforce", ""), ""
	g.LookUp = func(packages []wanted.Package) ([]wanted.Facts, error) {
		asked += fmt.Sprint(packages)
		return make([]wanted.Facts, len(packages)), nil
	}
	checkWith(t, f, g, "npm install "+liveKey+" left-pad@"+liveKey+"; pip install "+liveKey)
	must.Contain(t, asked, "left-pad", "!x7Kq9", "!x7kq9")
}
