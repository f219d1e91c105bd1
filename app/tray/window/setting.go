package window

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/app/tray/look"
	"github.com/beamguard/beam/app/wording"
	"github.com/beamguard/beam/core/plain"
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
			labels = append(labels, wording.Capital(choice))
		}
		p := w.picker(labels, func(i int) { r.set(r.Choices[i]) })
		r.control, r.showValue = p, func() { p.set(max(0, slices.Index(r.Choices, string(r.value)))) }
		return sized(max(132, p.MinSize().Width), p)
	}
	return r.newField()
}

func (r *settingRow) newField() fyne.CanvasObject {
	w := r.view.w
	f := w.field("")
	save := w.mainButton("Save", func() {
		w.focus(f)
		r.set(f.Text)
	})
	save.Hide()
	if f.Password = r.Secret; r.Secret {
		f.ActionItem = gap(0) // It takes the place of the button that would reveal the text.
	}
	f.OnSubmitted = func(text string) {
		if r.typed {
			r.set(text)
		}
	}
	f.OnChanged = func(text string) {
		if r.typed = text != r.fieldText(); r.typed != save.Visible() {
			save.Hidden = !r.typed
			r.view.fit()
		}
	}
	// Fyne's disabled field looks more inviting than one that works, so a flat box stands in for it.
	fixedText := look.NewLine("", look.Muted)
	fixed := look.Inset(0, 0, look.NewPanel(theme.ColorNameDisabledButton, look.ColorBorder, theme.InputRadiusSize()),
		look.Inset(look.Gap, 0, look.Row(0, look.Grow(fixedText))))
	r.control, r.showValue = f, func() {
		r.typed, save.Hidden, f.Hidden, fixed.Hidden = false, true, f.Disabled(), !f.Disabled()
		f.SetText(r.fieldText())
		f.SetPlaceHolder(r.placeholder())
		fixedText.SetText(cmp.Or(r.fieldText(), r.placeholder()))
	}
	width := float32(260)
	if r.Type == mdm.Int {
		width = 132
	}
	return look.Row(look.Gap, sized(width, look.Inset(0, 0, f, fixed)), save)
}

// mustBeRetyped is true if a field cannot hold the value as it is. An edit would save its mask or its escapes.
func (r *settingRow) mustBeRetyped() bool {
	return r.Secret || r.concealed || plain.Line(string(r.value)) != string(r.value)
}

func (r *settingRow) fieldText() string {
	if r.mustBeRetyped() {
		return ""
	}
	// A list is written with commas where that reads back the same.
	var items []string
	special := func(item string) bool {
		return item == "" || item != plain.Line(strings.TrimSpace(item)) || strings.ContainsAny(item, ",[{")
	}
	if r.Type == mdm.List && json.Unmarshal([]byte(r.value), &items) == nil && !slices.ContainsFunc(items, special) {
		return strings.Join(items, ", ")
	}
	return string(r.value)
}

func (r *settingRow) placeholder() string {
	if r.Secret && r.value != "" {
		return "Set, and not shown"
	}
	if r.mustBeRetyped() && r.value != "" {
		return plain.Shorten(plain.Line(string(r.value)), 100)
	}
	return map[mdm.Type]string{mdm.String: "Not set", mdm.List: "None", mdm.Object: `{"key": "value"}`}[r.Type]
}

func (r *settingRow) draw(now standing) {
	changed := now.value != r.value
	r.standing = now
	mine := r.Layers.Has(mdm.User) && r.lockedBy == nil
	if look.SetEnabled(r.control, mine); changed || !r.typed || !mine {
		r.showValue()
	}
	r.managed.Hidden = mine || r.lockedBy == nil && r.from.Layer == mdm.Default
	if r.reset.Hidden = !mine || r.from.Layer != mdm.User; r.reset.Hidden && r.view.w.hasFocus(r.reset) {
		if control, ok := r.control.(fyne.Focusable); ok {
			r.view.w.focus(control)
		}
	}

	r.notes.Objects = nil
	note := func(tone look.Tone, text string) { r.notes.Add(look.NewText(plain.Line(text), look.Caption.In(tone))) }
	switch {
	case r.lockedBy != nil:
		note(look.Accent, "Locked by "+who(*r.lockedBy)+".")
	case !mine && r.from.Layer == mdm.Default:
		note(look.Neutral, "Only your organisation can set this.")
	case !mine:
		note(look.Accent, "Set by "+who(r.from)+".")
	case mdm.Organisation.Has(r.from.Layer):
		note(look.Neutral, "Set by "+who(r.from)+". You may change it.")
	}
	if r.note != "" {
		note(look.Warn, wording.Sentence(r.note))
	}
	for _, u := range r.unapplied {
		why := u.Why
		if r.lockedBy != nil && strings.HasPrefix(why, "locked by") {
			why = "the setting is locked"
		}
		note(look.Warn, fmt.Sprintf("%s, set by %s, does not apply: %s.", r.spoken(u.Value), who(u.Source), why))
	}
	if r.failure != nil {
		r.notes.Add(look.Notice(look.Bad, wording.Sentence(strings.Replace(r.failure.Error(), r.Key, "“"+titleOf(r.Key)+"”", 1))))
	}
	r.notes.Hidden = len(r.notes.Objects) == 0
}

func who(source mdm.Source) string {
	name := map[mdm.Layer]string{mdm.Managed: "your organisation", mdm.Workspace: "your team's workspace", mdm.User: "you"}[source.Layer]
	return cmp.Or(name, source.Layer.String()) + " in " + wording.ShortPath(source.Origin)
}

// spoken is a value as its control shows it.
func (r *settingRow) spoken(value mdm.Value) string {
	switch {
	case r.Secret:
		return "A secret"
	case value == "":
		return "Not set"
	case r.Type == mdm.Bool && value.Bool():
		return "On"
	case r.Type == mdm.Bool:
		return "Off"
	case r.Type == mdm.Enum:
		return wording.Capital(string(value))
	}
	return "“" + plain.Shorten(string(value), 100) + "”"
}
