package window

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/beamguard/beam/app/tray/look"
	"github.com/beamguard/beam/mdm"
)

// settingRow shows one setting, with the control for its type. The control shows only what was read back from the files.
type settingRow struct {
	*mdm.Setting
	standing
	view *settingsView
	// failure is why the last change was not made.
	failure error

	root, notes *fyne.Container
	managed     *look.Badge
	reset       *button
	control     fyne.Disableable
	showValue   func()
	// typed is true while a text field holds an edit that is not saved.
	typed bool
}

func newSettingRow(v *settingsView, setting *mdm.Setting) *settingRow {
	r := &settingRow{Setting: setting, view: v, notes: look.Column(6), managed: look.NewBadge("Managed", look.Accent)}
	r.reset = v.w.quietButton("Reset", r.unset)
	control := r.newControl()
	r.control.Disable()
	r.managed.Hidden, r.reset.Hidden, r.notes.Hidden = true, true, true
	r.root = look.Column(look.Gap, look.Row(look.GapWide, look.Grow(look.Column(2,
		look.Row(look.Gap, look.NewLine(titleOf(r.Key), look.Body), r.managed),
		look.NewText(r.Description, look.Caption))), look.Row(look.Gap, r.reset, control)), r.notes)
	return r
}

func (r *settingRow) newControl() fyne.CanvasObject {
	w := r.view.w
	switch r.Type {
	case mdm.Bool:
		t := w.toggle(func(on bool) { r.set(strconv.FormatBool(on)) })
		r.control, r.showValue = t, func() { t.set(r.value.Bool()) }
		return t
	case mdm.Enum:
		var labels []string
		for _, choice := range r.Choices {
			labels = append(labels, capital(choice))
		}
		p := w.picker(labels, func(i int) { r.set(r.Choices[i]) })
		r.control, r.showValue = p, func() { p.set(max(0, slices.Index(r.Choices, string(r.value)))) }
		return sized(max(132, p.MinSize().Width), p)
	}
	f := w.field(map[mdm.Type]string{mdm.List: "one, two", mdm.Object: `{"key": "value"}`}[r.Type])
	save := w.mainButton("Save", func() {
		w.focus(f)
		r.set(f.Text)
	})
	save.Hide()
	f.OnSubmitted = r.set
	f.OnChanged = func(text string) {
		if r.typed = text != oneLine(string(r.value)); r.typed != save.Visible() {
			save.Hidden = !r.typed
			r.view.fit()
		}
	}
	r.control, r.showValue = f, func() {
		r.typed, save.Hidden = false, true
		f.SetText(oneLine(string(r.value)))
	}
	width := float32(260)
	if r.Type == mdm.Int {
		width = 132
	}
	return look.Row(look.Gap, sized(width, f), save)
}

func (r *settingRow) draw(now standing) {
	changed := now.value != r.value
	if r.standing = now; changed || !r.typed {
		r.showValue()
	}
	mine := r.Layers.Has(mdm.User) && r.lockedBy == nil
	setEnabled(r.control, mine)
	r.managed.Hidden = mine
	if r.reset.Hidden = !mine || r.from.Layer != mdm.User; r.reset.Hidden && r.view.w.hasFocus(r.reset) {
		if control, ok := r.control.(fyne.Focusable); ok {
			r.view.w.focus(control)
		}
	}

	r.notes.Objects = nil
	note := func(tone look.Tone, text string) { r.notes.Add(look.NewText(oneLine(text), look.Caption.In(tone))) }
	switch {
	case r.lockedBy != nil:
		note(look.Accent, "Locked by "+who(*r.lockedBy)+".")
	case !mine:
		note(look.Accent, "Only your organisation can set this.")
	case mdm.Organisation.Has(r.from.Layer):
		note(look.Neutral, "Set by "+who(r.from)+". You may change it.")
	}
	if r.note != "" {
		note(look.Warn, sentence(r.note))
	}
	for _, u := range r.unapplied {
		why := u.Why
		if r.lockedBy != nil && strings.HasPrefix(why, "locked by") {
			why = "the setting is locked"
		}
		note(look.Warn, fmt.Sprintf("%s, set by %s, does not apply: %s.", r.spoken(u.Value), who(u.Source), why))
	}
	if r.failure != nil {
		r.notes.Add(look.Notice(look.Bad, sentence(strings.Replace(r.failure.Error(), r.Key, "“"+titleOf(r.Key)+"”", 1))))
	}
	r.notes.Hidden = len(r.notes.Objects) == 0
}

func who(source mdm.Source) string {
	name := map[mdm.Layer]string{mdm.Managed: "your organisation", mdm.Workspace: "your team's workspace", mdm.User: "you"}[source.Layer]
	return cmp.Or(name, source.Layer.String()) + " in " + shortPath(source.Origin)
}

// spoken is a value as its control shows it.
func (r *settingRow) spoken(value mdm.Value) string {
	switch {
	case r.Type == mdm.Bool && value.Bool():
		return "On"
	case r.Type == mdm.Bool:
		return "Off"
	case r.Type == mdm.Enum:
		return capital(string(value))
	}
	return "“" + string(value) + "”"
}

func (r *settingRow) set(text string) {
	if to := mdm.Value(text); to != r.value {
		r.change(to, func(ctx context.Context) error {
			_, err := r.view.w.table.Set(ctx, r.view.w.folders(), mdm.User, r.Key, text)
			return err
		})
	}
}

func (r *settingRow) unset() {
	beneath := r.Default
	for _, u := range r.unapplied {
		if u.Layer < mdm.User {
			beneath = u.Value
		}
	}
	r.change(beneath, func(ctx context.Context) error {
		_, err := r.view.w.table.Unset(ctx, r.view.w.folders(), mdm.User, r.Key)
		return err
	})
}

func (r *settingRow) change(to mdm.Value, write func(context.Context) error) {
	w, visit := r.view.w, r.view.w.visit
	done := func(err error) {
		// What could not be saved stays in its field, to be corrected.
		r.failure, r.typed = err, r.typed && err != nil
		if r.view.reread(); err != nil && w.page != Settings {
			w.report(err, "")
		}
	}
	switch {
	case loosens(r.Setting, r.value, to):
		w.loosen(question{title: "Loosen Beam's protection?", verb: "Change it", declined: r.showValue,
			text: fmt.Sprintf("“%s” would go from %s to %s.", titleOf(r.Key), r.spoken(r.value), r.spoken(to)),
			more: []fyne.CanvasObject{look.Notice(look.Warn, cmp.Or(consequences[r.Key], r.Description))}},
			"change the setting "+r.Key, write, done)
	case r.Key == mdm.OSAuthentication && to.Bool():
		// Where the system cannot authenticate, the person would have no way to switch it off again here.
		w.act(func(ctx context.Context) error {
			if err := w.checkPerson(visit, "check that it can ask for your password"); err != nil {
				return err
			}
			return write(ctx)
		}, done)
	default:
		w.act(write, done)
	}
}

// consequences says what loosening a setting gives up.
var consequences = map[string]string{
	mdm.PolicyMode:        "Beam will stop nothing. It will only record what it would have done.",
	mdm.PolicyPreset:      "Some calls that Beam stops now will go ahead with no question.",
	mdm.CapturePromptText: "What you write to your agents will be kept in the log, with secrets redacted.",
	mdm.MaskOutput:        "A secret in a tool's output will reach the model.",
	mdm.StopPrompts:       "A key that you paste into a prompt will reach the model.",
	mdm.LastingGrants:     "One answer will be able to allow later calls too.",
	mdm.OSAuthentication:  "Any program that can click in your session will be able to answer for you.",
	mdm.AllowPause:        "Beam's questions can then be switched off for a time.",
	mdm.UndoEnabled:       "What an agent deletes or overwrites will be gone for good.",
	mdm.UndoMegabytes:     "The oldest copies will be deleted until the rest fit.",
	mdm.UndoDays:          "Copies that are older than that will be deleted.",
	mdm.KeyFileFallback:   "Without a keychain, keys will be kept in a file that any program of yours can read.",
}

// loosens reports whether a change, as it was typed, lowers protection.
func loosens(s *mdm.Setting, from, to mdm.Value) bool {
	if s.Type == mdm.Int {
		n, err := strconv.Atoi(strings.TrimSpace(string(to)))
		if err != nil || n < s.Min || n > s.Max {
			return false // It will be refused.
		}
		to = mdm.Value(strconv.Itoa(n))
	}
	switch {
	case from == to:
		return false
	case s.Key == mdm.UndoMegabytes, s.Key == mdm.UndoDays:
		return to.Int() < from.Int()
	case s.Type == mdm.List, s.Type == mdm.Object:
		// These have many spellings, and Tightens knows only one.
		return s.Tightens != nil
	}
	return s.Tightens != nil && !s.Tightens(from, to)
}
