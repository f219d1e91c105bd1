package window

import (
	"context"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/beamguard/beam/app/tray/look"
	"github.com/beamguard/beam/core/words"
	"github.com/beamguard/beam/mdm"
)

// titles has the names that a key does not give by itself. A setting that is not here is named from its key.
var titles = map[string]string{
	mdm.UserMayRelax:      "Users may relax rules",
	mdm.CapturePromptText: "Keep the text of prompts",
	mdm.MaskOutput:        "Mask secrets in output",
	mdm.StopPrompts:       "Stop prompts that hold a key",
	mdm.ApprovalTimeout:   "Seconds to answer",
	mdm.OSAuthentication:  "System authentication",
	mdm.AllowPause:        "Allow pausing",
	mdm.UndoEnabled:       "Save copies for undo",
	mdm.UndoMegabytes:     "Megabytes to keep",
	mdm.UndoDays:          "Days to keep",
	mdm.KeyFileFallback:   "Fall back to a file",
}

func titleOf(key string) string {
	if title, ok := titles[key]; ok {
		return title
	}
	_, name, _ := strings.Cut(key, ".")
	return capital(strings.Join(slices.Collect(words.Of(name)), " "))
}

type settingsView struct {
	cardPage
	problems *fyne.Container
	rows     []*settingRow
	keys     *keysSection
	reread   func()
}

func newSettingsView(w *Window) *settingsView {
	v := &settingsView{cardPage: w.newCardPage("Settings", "A change applies to an agent's next call. A project's own files may tighten these."),
		problems: look.Column(look.Gap)}
	v.keys = newKeysSection(v.scroller)
	var names []string
	groups := map[string][]fyne.CanvasObject{}
	for i := range w.table {
		row := newSettingRow(v, &w.table[i])
		name, _, _ := strings.Cut(w.table[i].Key, ".")
		if groups[name] == nil {
			names = append(names, name)
		}
		v.rows, groups[name] = append(v.rows, row), append(groups[name], row.root)
	}
	page := []fyne.CanvasObject{v.problems}
	for _, name := range names {
		page = append(page, section(capital(name), group(groups[name]...)))
	}
	v.problems.Hide()
	v.fill(append(page, v.keys.root)...)
	return v
}

// standing is what the layers say of one setting. Unlike an Entry it holds no function, so two can be compared.
type standing struct {
	value     mdm.Value
	from      mdm.Source
	lockedBy  *mdm.Source
	unapplied []mdm.Unapplied
	note      string
}

type layers struct {
	standings []standing
	problems  []mdm.Problem
}

func (v *settingsView) open(visit context.Context) {
	for _, row := range v.rows {
		row.failure = nil
	}
	v.reread = watch(visit, v.w, v.read, v.draw)
	v.keys.open(visit)
}

func (v *settingsView) read() layers {
	config := v.w.settings()
	read := layers{problems: config.Problems}
	for _, e := range config.Entries {
		read.standings = append(read.standings, standing{e.Value, e.From, e.LockedBy, e.Unapplied, e.Note})
	}
	return read
}

func (v *settingsView) draw(read layers) {
	v.problems.Objects, v.problems.Hidden = nil, len(read.problems) == 0
	for _, problem := range read.problems {
		v.problems.Add(look.Notice(look.Bad, sentence(problem.String())))
	}
	for i, row := range v.rows {
		row.draw(read.standings[i])
	}
	v.fit()
}
