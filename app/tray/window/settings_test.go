package window

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"github.com/beamguard/beam/mdm"
)

const userSettings = ".beam/settings.json"

func (d *desk) applies(key string, want mdm.Value) {
	d.t.Helper()
	d.until(key+" to be "+string(want), func() bool { return d.setting(key).value == want })
	if got := d.settings().Value(key); got != want {
		d.t.Fatalf("%s is shown as %s, but the files say %s", key, want, got)
	}
}

func (d *desk) enter(key, text string) {
	f, _ := d.setting(key).control.(*field)
	d.focus(f)
	f.SetText(text)
	d.press(fyne.KeyReturn)
}

func (d *desk) pick(key, label string) {
	p, _ := d.setting(key).control.(*picker)
	p.SetSelected(label)
}

func TestEveryTypeCanBeSet(t *testing.T) {
	d := newDesk(t)
	d.table = append(slices.Clone(mdm.Settings),
		mdm.Setting{Key: "extra.baseAddress", Type: mdm.String, Default: "a", Layers: mdm.Personal},
		mdm.Setting{Key: "extra.token", Type: mdm.String, Secret: true, Layers: mdm.Personal},
		mdm.Setting{Key: "extra.hosts", Type: mdm.List, Default: "[]", Layers: mdm.Personal},
		mdm.Setting{Key: "extra.limits", Type: mdm.Object, Default: "{}", Layers: mdm.Personal})
	d.write(userSettings, "{\n  // mine\n}\n")
	d.Show(Settings)
	d.see("Extra", "Base address")
	d.flip(mdm.LastingGrants)
	d.applies(mdm.LastingGrants, "false")
	d.pick(mdm.PolicyPreset, "Strict")
	d.applies(mdm.PolicyPreset, "strict")
	for key, c := range map[string][2]string{
		mdm.UndoDays: {" 30 ", "30"}, "extra.baseAddress": {`b "c"`, `b "c"`}, "extra.hosts": {"x, y", `["x","y"]`}, "extra.limits": {`{"n": 1}`, `{"n":1}`},
	} {
		d.enter(key, c[0])
		d.applies(key, mdm.Value(c[1]))
	}
	d.enter("extra.token", "hush")
	d.applies("extra.token", mdm.Hidden)
	if token, _ := d.setting("extra.token").control.(*field); token.Text != "" || !strings.Contains(d.read(userSettings), `"hush"`) {
		t.Errorf("the secret's field holds %q, and the file %s", token.Text, d.read(userSettings))
	}
	d.seeNo("[Save]")
	d.enter(mdm.UndoDays, "soon")
	d.see(`“Days to keep” must be a whole number from 1 to 365, not "soon".`, "[Save]")
	d.applies(mdm.UndoDays, "30")
	if !strings.Contains(d.read(userSettings), "// mine") {
		t.Errorf("the comment is gone: %s", d.read(userSettings))
	}
}

func TestAMaskOrAnEscapeIsNeverSaved(t *testing.T) {
	const saved = `{"network.proxy": "http://me:hush@proxy.example:8080", "network.extraCA": "two\nlines"}`
	d := newDesk(t)
	d.write(userSettings, saved)
	d.Show(Settings)
	for _, key := range []string{mdm.Proxy, mdm.ExtraCA} {
		f, _ := d.setting(key).control.(*field)
		if f.Text != "" || f.PlaceHolder == "Not set" || strings.Contains(f.PlaceHolder, "hush") {
			t.Errorf("the field of %s holds %q over %q", key, f.Text, f.PlaceHolder)
		}
		d.enter(key, "")
	}
	if d.Close(); d.read(userSettings) != saved {
		t.Errorf("the file became %s", d.read(userSettings))
	}
}

func TestFindingASetting(t *testing.T) {
	d := newDesk(t)
	d.Show(Settings)
	d.typedShortcut(shortcut(fyne.KeyF))
	d.typeText("DAYS copies")
	d.see("Days to keep")
	d.seeNo("Preset")
	d.typeText("x")
	d.see("No setting matches")
	d.press(fyne.KeyEscape)
	d.see("Preset", "[Add a key…]")
}

func TestLocksAndProblems(t *testing.T) {
	d := newDesk(t)
	d.write(userSettings, `{"secrets.maskOutput": false, "undo.keepDay": 3}`)
	d.Show(Settings)
	d.applies(mdm.MaskOutput, "false")
	d.see("did you mean undo.keepDays?")
	d.write(".beam/policy.json", `{"rules": [`)
	d.see("policy.json")
	d.write(".beam/workspace/settings.json", `{"secrets.maskOutput": true, "policy.userMayRelax": true, "locked": ["secrets.maskOutput"]}`)
	d.see("Locked by your team's workspace in ~", "Off, set by you in ~", "does not apply: the setting is locked.")
	for _, key := range []string{mdm.MaskOutput, mdm.UserMayRelax} {
		if d.flip(key); d.sheet != nil || !d.setting(key).control.Disabled() || !d.setting(key).managed.Visible() || d.setting(key).reset.Visible() {
			t.Errorf("%s can be changed, or is not marked as managed", key)
		}
	}

	d.write(userSettings, `{"broken`)
	d.flip(mdm.CapturePromptText)
	d.click("Change it")
	d.see("was left alone")
}

func TestLooseningTakesConsent(t *testing.T) {
	d := newDesk(t)
	d.write(userSettings, `{"policy.preset": "strict"}`)
	d.Show(Settings)
	d.pick(mdm.PolicyMode, "Observe")
	d.see("from Enforce to Observe", "Beam will stop nothing")
	d.press(fyne.KeyReturn)
	if p, _ := d.setting(mdm.PolicyMode).control.(*picker); p.Selected != "Enforce" {
		t.Errorf("after Cancel the control shows %s", p.Selected)
	}
	d.click("Reset")
	d.see("from Strict to Balanced")
	d.click("Change it")
	d.applies(mdm.PolicyPreset, "balanced")
	d.applies(mdm.PolicyMode, "enforce")
	if len(d.asked) > 0 {
		t.Errorf("the system was asked %q, though the setting is off", d.asked)
	}

	d.refusal = errors.New("there is no polkit agent")
	d.flip(mdm.OSAuthentication)
	d.see("there is no polkit agent")
	d.applies(mdm.OSAuthentication, "false")
	d.refusal = nil
	d.flip(mdm.OSAuthentication)
	d.applies(mdm.OSAuthentication, "true")

	d.refusal = errors.New("it was cancelled")
	d.flip(mdm.OSAuthentication)
	d.click("Change it")
	d.see("Nothing was changed: it was cancelled.")
	d.applies(mdm.OSAuthentication, "true")
	d.flip(mdm.AllowPause)
	d.applies(mdm.AllowPause, "false")
}

func TestWhatLoosens(t *testing.T) {
	for _, c := range []struct {
		key      string
		from, to mdm.Value
		want     bool
	}{
		{mdm.PolicyPreset, "relaxed", "container", true},
		{mdm.PolicyPreset, "relaxed", "balanced", false},
		{mdm.UndoEnabled, "true", "false", true},
		{mdm.UndoDays, "7", " +01", true},
		{mdm.UndoDays, "7", "007", false},
		{mdm.UndoDays, "7", "0", false},
		{mdm.UndoMegabytes, "2048", "10", true},
		{mdm.ExtraCA, "", "/etc/ca.pem", true},
		{mdm.ExtraCA, "/etc/ca.pem", "", false},
		{mdm.ApprovalTimeout, "120", "10", false},
	} {
		setting := &mdm.Settings[slices.IndexFunc(mdm.Settings, func(s mdm.Setting) bool { return s.Key == c.key })]
		if got := setting.Loosens(c.from, string(c.to)); got != c.want {
			t.Errorf("%s from %s to %q loosens: %v, want %v", c.key, c.from, c.to, got, c.want)
		}
	}
}

func TestKeys(t *testing.T) {
	const value = "value-for-the-test"
	d := newDesk(t)
	d.Show(Settings)
	d.see("No keys yet")
	add := func() {
		d.click("Add a key…")
		d.typeText("OpenAI")
		d.press(fyne.KeyTab)
		d.typeText(value)
		d.press(fyne.KeyReturn)
	}
	add()
	d.see("Saved openai in the private file", "\nopenai\n")
	store := d.keys(d.deps.StateDir, true)
	if got, err := store.Get(t.Context(), "openai"); got != value || strings.Contains(d.text(), value) {
		t.Errorf("the key is %q (%v), and the window says %s", got, err, d.text())
	}
	d.click("Remove…")
	d.click("Remove the key")
	d.see("No keys yet")

	d.flip(mdm.KeyFileFallback)
	d.applies(mdm.KeyFileFallback, "false")
	add()
	d.see("no keychain", "[Save]")
	if kept, err := store.List(); err != nil || len(kept) > 0 {
		t.Errorf("the keys are %v (%v), want none", kept, err)
	}
}
