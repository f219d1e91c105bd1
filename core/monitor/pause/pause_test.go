package pause

import (
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

const attacker = "203.0.113.9"

type fixture struct {
	List
	t   *testing.T
	now time.Time
}

func newFixture(t *testing.T, mode Mode) *fixture {
	list := List{Path: filepath.Join(t.TempDir(), "pauses.json"), Mode: mode, Allow: []netip.Prefix{netip.MustParsePrefix("198.51.100.7/32")}}
	return &fixture{List: list, t: t, now: time.Date(2027, 1, 2, 10, 0, 0, 0, time.UTC)}
}

func (f *fixture) auto(target string, scope Scope) Outcome {
	f.t.Helper()
	outcome, err := f.Auto(f.t.Context(), Request{Target: target, Scope: scope, At: f.now})
	if err != nil {
		f.t.Error(err)
	}
	return outcome
}

func (f *fixture) add(target string, scope Scope) error {
	_, err := f.Add(f.t.Context(), target, scope, time.Hour, "by hand;\ninclude /etc/passwd", f.now)
	return err
}

func (f *fixture) wantDenied(scope Scope, want string) {
	f.t.Helper()
	active, err := f.Active(f.now)
	if got := strings.Join(strings.Fields(string(DenyFile{Format: Plain, Scopes: []Scope{scope}}.Render(active))), " "); err != nil || got != want {
		f.t.Errorf("denied from %s: %q, want %q (%v)", scope, got, want, err)
	}
}

func TestARepeatWithinADayLastsFourTimesAsLong(t *testing.T) {
	for scope, lengths := range map[Scope][]float64{Auth: {15, 60, 240, 960, 1440, 1440}, LLM: {15, 60}, All: {60, 240, 960, 1440}} {
		f := newFixture(t, On)
		for _, minutes := range lengths {
			p := f.auto(attacker, scope).Paused
			if p.Until.Sub(f.now).Minutes() != minutes || f.auto(attacker, scope).Paused != nil {
				t.Errorf("%s: %+v, want %v minutes, once", scope, p, minutes)
			}
			f.wantDenied(scope, attacker)
			f.now = p.Until
			f.wantDenied(scope, "")
		}
		f.now = f.now.Add(day)
		if p := f.auto(attacker, scope).Paused; p.Until.Sub(f.now) != scope.First() {
			t.Errorf("a day later: %+v", p)
		}
	}
}

func TestModes(t *testing.T) {
	f := newFixture(t, "")
	if p := f.auto(attacker, All).Paused; p == nil || !p.DryRun || f.add("192.0.2.1", All) != nil {
		t.Fatalf("the default gave %+v", p)
	}
	f.wantDenied(All, "192.0.2.1")
	f.Mode = On
	f.wantDenied(All, "192.0.2.1")
	if p := f.auto(attacker, All).Paused; p.Until.Sub(f.now) != time.Hour {
		t.Errorf("a dry run lengthened %+v", p)
	}
	f.wantDenied(All, "192.0.2.1 "+attacker)
	for _, f.Mode = range []Mode{DryRun, Off} {
		f.wantDenied(All, "192.0.2.1")
	}
	if f.auto("192.0.2.2", All).Paused != nil {
		t.Error("paused while off")
	}
}

func TestWhatIsNeverPaused(t *testing.T) {
	f := newFixture(t, On)
	for _, target := range []string{"127.0.0.1", "::1", "10.0.0.1", "::ffff:192.168.1.1", "100.64.0.1", "169.254.1.1", "fd00::1", "0.0.0.0", "64:ff9b::cb00:7109",
		"172.70.1.1", "2606:4700::1", "173.245.0.0/16", "198.51.100.7", "198.51.100.0/24", "203.0.0.0/15", "2001:db8::/31", "::ffff:0:0/96",
		"all", "", "user:", "user:a\nb", attacker + ";", attacker + "\nallow all"} {
		if f.auto(target, All) != (Outcome{}) || f.add(target, All) == nil {
			t.Errorf("%q was paused", target)
		}
	}
	for _, length := range []time.Duration{0, LongestManual + 1} {
		if _, err := f.Add(t.Context(), attacker, All, length, "", f.now); err == nil {
			t.Errorf("paused for %v", length)
		}
	}
	if f.add(attacker, "some") == nil {
		t.Error("paused from an unknown scope")
	}
	f.auto(attacker, All)
	f.Allow = append(f.Allow, netip.MustParsePrefix("203.0.113.0/24"))
	f.wantDenied(All, "")
}

func TestTooManyAtOnceStopsPausing(t *testing.T) {
	f := newFixture(t, On)
	for i := range breakerSenders {
		if f.auto(fmt.Sprint("198.18.0.", i), All).Paused == nil {
			t.Fatalf("sender %d was not paused", i)
		}
	}
	if outcome := f.auto(attacker, All); outcome.Stopped == nil || outcome.Paused != nil {
		t.Fatalf("%+v", outcome)
	}
	if f.now = f.now.Add(breakerRest - 1); f.auto(attacker, All) != (Outcome{}) || f.add("192.0.2.1", All) != nil {
		t.Error("only manual pauses should work now")
	}
	if f.now = f.now.Add(1); f.auto(attacker, All).Paused == nil {
		t.Error("pausing did not start again")
	}
}

func TestAutomaticPausesAreLimited(t *testing.T) {
	now, b := time.Now(), &book{}
	for i := range maxAutomatic {
		b.put(Pause{Target: fmt.Sprint("user:", i), Scope: LLM, Since: now.Add(-time.Hour), Until: now.Add(time.Hour)})
	}
	if outcome := b.auto(target{user: "one more"}, Request{Scope: LLM, At: now}, false); outcome.Paused != nil {
		t.Errorf("%+v", outcome.Paused)
	}
}

func TestLift(t *testing.T) {
	f := newFixture(t, On)
	f.auto(attacker, Auth)
	f.auto(attacker, All)
	if lifted, err := f.Lift(t.Context(), "::ffff:"+attacker, f.now); len(lifted) != 2 || err != nil {
		t.Fatal(lifted, err)
	}
	f.wantDenied(Auth, "")
	if f.now = f.now.Add(day - 1); f.auto(attacker, All).Paused != nil {
		t.Error("paused again within a day")
	}
	if f.now = f.now.Add(1); f.auto(attacker, All).Paused == nil || f.add("203.0.113.0/24", All) != nil {
		t.Error("not paused after a day")
	}
	if _, err := f.Lift(t.Context(), attacker, f.now); err == nil || !strings.Contains(err.Error(), "203.0.113.0/24") {
		t.Errorf("lifting part of a range gave %v", err)
	}
}

func TestWritersDoNotLoseEachOthersPauses(t *testing.T) {
	f := newFixture(t, On)
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() { f.auto(fmt.Sprint("198.18.0.", i), All) })
	}
	group.Wait()
	if active, err := f.Active(f.now); len(active) != 8 {
		t.Error(active, err)
	}
}

func TestADamagedListIsLeftAlone(t *testing.T) {
	for _, content := range []string{"{", `{"version":2}`, `{"version":1,"pauses":[{"target":"all","scope":"all"}]}`} {
		f := newFixture(t, On)
		if err := os.WriteFile(f.Path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		err := f.add(attacker, All)
		if after, _ := os.ReadFile(f.Path); err == nil || !strings.Contains(err.Error(), f.Path) || string(after) != content {
			t.Errorf("%s became %s: %v", content, after, err)
		}
	}
}

func TestTheDenyFileHoldsOnlyAddresses(t *testing.T) {
	file := DenyFile{Path: filepath.Join(t.TempDir(), "deny.conf"), Format: Nginx, Scopes: []Scope{Auth}}
	pauses := []Pause{{Target: attacker, Scope: All, Reason: "x;"}, {Target: attacker, Scope: Auth}, {Target: "2001:db8::1%a;allow all", Scope: Auth},
		{Target: "192.0.2.77/24", Scope: Auth}, {Target: "192.0.2.1", Scope: LLM}, {Target: "192.0.2.2", Scope: Auth, DryRun: true},
		{Target: "user:ann", Scope: Auth}, {Target: "all", Scope: All}, {Target: "0.0.0.0/0", Scope: All}}
	for _, want := range []bool{true, false} {
		changed, err := file.Write(pauses)
		if got, _ := os.ReadFile(file.Path); changed != want || string(got) != "deny 192.0.2.0/24;\ndeny 2001:db8::/64;\ndeny 203.0.113.9;\n" {
			t.Errorf("%q, %v, %v", got, changed, err)
		}
	}
	const theirs = "server { listen 80; }\n"
	if err := os.WriteFile(file.Path, []byte(theirs), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := file.Write(nil)
	if got, _ := os.ReadFile(file.Path); err == nil || string(got) != theirs {
		t.Errorf("someone's configuration became %q: %v", got, err)
	}
}

func FuzzTarget(f *testing.F) {
	f.Add("2001:db8::1%eth0")
	f.Add("::ffff:203.0.113.0/120")
	f.Fuzz(func(t *testing.T, text string) {
		if line := (DenyFile{Format: Plain}).Render([]Pause{{Target: text, Scope: All}}); strings.Trim(strings.TrimSuffix(string(line), "\n"), "0123456789abcdef.:/") != "" {
			t.Errorf("%q became %q", text, line)
		}
		if first, err := parseTarget(text); err == nil {
			if again, err := parseTarget(first.String()); err != nil || again != first {
				t.Errorf("%q became %v, then %v: %v", text, first, again, err)
			}
		}
	})
}

func TestSettingTheClockBackDoesNotProlongAPause(t *testing.T) {
	f := newFixture(t, On)
	f.auto(attacker, All)
	f.now = f.now.Add(-time.Minute)
	f.wantDenied(All, attacker)
	f.now = f.now.AddDate(-1, 0, 0)
	f.wantDenied(All, "")
}
