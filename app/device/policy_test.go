package device

import (
	"context"
	"crypto/ed25519"
	"encoding/hex"
	"errors"
	"html"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/people"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/mdm"
	"github.com/beamguard/beam/platform/must"
)

func TestTheServiceFollowsEveryKindOfChange(t *testing.T) {
	r := newRig(t)
	ana := r.person("ana@example.com", people.Member, dashboard.Member)
	link, others := r.enrolled(), r.enrolled()
	ctx, stop := context.WithCancel(t.Context())
	var group sync.WaitGroup
	group.Go(func() { Run(ctx, link.stateDir, "1.0", slog.New(slog.NewTextHandler(t.Output(), nil))) })
	defer group.Wait()
	defer stop()
	becomes := func(server string, want policy.Verdict) {
		t.Helper()
		must.WaitUntil(t, server+" gets "+string(want), func() bool { return verdictOn(link, server) == want })
	}

	r.post(r.admin, "/mcp/blocks", "name", "Slack", "email", ana.Name)
	r.post(r.admin, "/mcp/blocks", "name", "github")
	becomes("github", policy.Deny)
	becomes("slack", policy.Allow)
	r.post(r.admin, "/devices/"+link.Device+"/assign", "email", ana.Name)
	becomes("slack", policy.Deny)
	if r.sync(others); verdictOn(others, "slack") != policy.Allow || verdictOn(others, "github") != policy.Deny {
		t.Error("another's device has the wrong blocks")
	}
	r.post(r.admin, "/devices/"+link.Device+"/assign", "email", "")
	becomes("slack", policy.Allow)

	r.post(r.admin, "/devices/"+link.Device+"/revoke")
	must.WaitUntil(t, "it learns that it is revoked", func() bool { return link.folder.contact().Revoked })
	if _, err := link.Sync(t.Context()); !errors.Is(err, ErrRevoked) || verdictOn(link, "github") != policy.Deny {
		t.Errorf("once revoked: got %v, %s", err, verdictOn(link, "github"))
	}
}

func TestAUsersSettingsLieOverTheOrganisationsAndLocksHold(t *testing.T) {
	r := newRig(t)
	r.publish("", "", `{"policy": {"preset": "strict"}, "undo.keepDays": 30, "locked": ["policy.preset", "undo.keepDays"]}`)
	r.publish(r.admin.User, "", `{"Undo": {"keepDays": 60}}`)
	link := r.signIn(t.TempDir(), r.admin)
	write(t, link.stateDir+"/settings.json", `{"policy.preset": "relaxed", "undo.keepDays": 1}`)
	if s := settings.ForUser(link.stateDir); s.Value(mdm.PolicyPreset) != "strict" || s.Value(mdm.UndoDays) != "60" || len(s.Problems) > 0 {
		t.Errorf("got %s, %s, %v", s.Value(mdm.PolicyPreset), s.Value(mdm.UndoDays), s.Problems)
	}
}

func TestOnlyAGoodNewerBundleForThisDeviceIsTaken(t *testing.T) {
	r := newRig(t)
	r.post(r.admin, "/mcp/blocks", "name", "github")
	link := r.enrolled()
	seed, err := hex.DecodeString(r.column(`SELECT signing_key FROM policy_state`)[0])
	must.Succeed(t, err)
	serial := link.folder.cached(link.Member).Serial
	offer := func(spoil func(*fleet.Bundle, *ed25519.PrivateKey)) error {
		key := ed25519.NewKeyFromSeed(seed)
		b := fleet.Bundle{Device: link.Device, Serial: serial + 1, Expires: time.Now().Add(time.Hour), Policy: `{"version": 1}`, Settings: `{"version": 1}`}
		spoil(&b, &key)
		signed, err := b.Sign(key)
		must.Succeed(t, err)
		r.interfere(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			_ = json.MarshalWrite(w, fleet.PolicyReply{Policy: signed})
		})
		_, err = link.FetchPolicy(t.Context(), false)
		return err
	}
	for want, spoil := range map[string]func(*fleet.Bundle, *ed25519.PrivateKey){
		"not signed with the key": func(_ *fleet.Bundle, key *ed25519.PrivateKey) { *key = ed25519.NewKeyFromSeed(make([]byte, 32)) },
		"another device":          func(b *fleet.Bundle, _ *ed25519.PrivateKey) { b.Device = "other" },
		"no newer":                func(b *fleet.Bundle, _ *ed25519.PrivateKey) { b.Serial = serial },
		"expired":                 func(b *fleet.Bundle, _ *ed25519.PrivateKey) { b.Expires = time.Now().Add(-time.Hour) },
		"reads version 1":         func(b *fleet.Bundle, _ *ed25519.PrivateKey) { b.Policy = `{"version": 2}` },
		"no setting":              func(b *fleet.Bundle, _ *ed25519.PrivateKey) { b.Settings = `{"later.thing": true}` },
		"cut devices off":         func(b *fleet.Bundle, _ *ed25519.PrivateKey) { b.Settings = `{"network.proxy": "http://127.0.0.1:1"}` },
	} {
		err := offer(spoil)
		if !errors.Is(err, ErrUntaken) || !strings.Contains(err.Error(), want) || verdictOn(link, "github") != policy.Deny {
			t.Errorf("%s: got %v, and then %s", want, err, verdictOn(link, "github"))
		}
		if problems := report(link.stateDir, "1.0").Problems; len(problems) != 1 || !strings.Contains(problems[0], want) {
			t.Errorf("%s: it reports %q", want, problems)
		}
	}
	must.Succeed(t, offer(func(*fleet.Bundle, *ed25519.PrivateKey) {}))
	if verdictOn(link, "github") != policy.Allow || link.folder.contact().Untaken != "" {
		t.Error("a sound bundle was not taken")
	}
}

func TestEditedFilesArePutBackWithTheServerOff(t *testing.T) {
	r := newRig(t)
	r.post(r.admin, "/mcp/blocks", "name", "github")
	link := r.enrolled()
	r.interfere(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { w.WriteHeader(http.StatusUnauthorized) })
	must.Succeed(t, os.Remove(link.folder.path("policy.json")))
	write(t, link.folder.path("settings.json"), `{"policy.mode": "observe"}`)
	if _, err := link.FetchPolicy(t.Context(), false); err == nil || verdictOn(link, "github") != policy.Deny {
		t.Errorf("got %v, and then %s", err, verdictOn(link, "github"))
	}
	if c := link.folder.contact(); c.Revoked || c.Failure == "" {
		t.Errorf("a proxy's 401 is no revocation: got %+v", c)
	}
}

func TestDevicesFollowARotatedKeyAndThenRefuseTheOldOne(t *testing.T) {
	r := newRig(t)
	online, away := r.enrolled(), r.enrolled()
	stale := r.open(online.stateDir) // As the service's is, when `beam sync` takes the rotation.
	seed, err := hex.DecodeString(r.column(`SELECT signing_key FROM policy_state`)[0])
	must.Succeed(t, err)
	r.post(r.admin, "/policy/key")
	if !r.sync(online).NewPolicy {
		t.Error("a rotation alone does not reach devices")
	}
	r.post(r.admin, "/policy/key")
	r.post(r.admin, "/mcp/blocks", "name", "github")
	page := html.UnescapeString(r.Do(r.admin, "GET /policy/key", nil).Body)
	for _, link := range []*Link{online, away, r.enrolled()} {
		r.sync(link)
		status, err := StatusOf(link.stateDir)
		if must.Succeed(t, err); !strings.Contains(page, fleet.Fingerprint(status.Key)) || status.Key.Equal(stale.Key) || verdictOn(link, "github") != policy.Deny {
			t.Errorf("got %+v, and the verdict %s", status, verdictOn(link, "github"))
		}
	}

	old, other := ed25519.NewKeyFromSeed(seed), ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	handover := fleet.HandOver(old, ed25519.PublicKey(other[ed25519.SeedSize:]))
	for name, key := range map[string]ed25519.PrivateKey{"the old key": old, "one that the old key names": other} {
		signed, err := fleet.Bundle{Device: online.Device, Serial: 1 << 62, Expires: time.Now().Add(time.Hour), Policy: `{"version": 1}`, Settings: `{"version": 1}`}.Sign(key)
		must.Succeed(t, err)
		if key.Equal(other) {
			signed.Handovers = []fleet.Handover{handover}
		}
		r.interfere(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			_ = json.MarshalWrite(w, fleet.PolicyReply{Policy: signed})
		})
		if _, err := stale.FetchPolicy(t.Context(), false); !errors.Is(err, ErrUntaken) || verdictOn(online, "github") != policy.Deny {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestDamagedSettingsDoNotShutOutTheSyncThatMendsThem(t *testing.T) {
	r := newRig(t)
	link := r.enrolled()
	write(t, link.folder.path("settings.json"), `{"version": 1, "keych`)
	r.sync(r.open(link.stateDir))
	write(t, link.folder.path("settings.json"), `{"version": 1, "keych`)
	_, err := Client(t.Context(), link.stateDir)
	must.Succeed(t, err)
}
