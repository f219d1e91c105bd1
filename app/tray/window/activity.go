package window

import (
	"context"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"github.com/beamguard/beam/app/tray/look"
	"github.com/beamguard/beam/core/agents/install"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/store"
	"github.com/beamguard/beam/platform/sleep"
)

const (
	// firstEntries is how many are read at first. Scrolling to the last of them doubles it.
	firstEntries = 200
	// typingPause is how long a search waits for the next letter.
	typingPause = 120 * time.Millisecond
)

var verdictFilters = []struct {
	label    string
	verdicts []policy.Verdict
}{
	{"All calls", nil},
	{"Asked or blocked", []policy.Verdict{policy.Ask, policy.Deny}},
	{"Blocked", []policy.Verdict{policy.Deny}},
	{"Asked", []policy.Verdict{policy.Ask}},
	{"Redacted", []policy.Verdict{policy.Redact}},
	{"Logged", []policy.Verdict{policy.Log}},
	{"Allowed", []policy.Verdict{policy.Allow}},
}

var (
	ageLabels = []string{"Any time", "Last hour", "Last 24 hours", "Last 7 days", "Last 30 days"}
	ages      = []time.Duration{0, time.Hour, 24 * time.Hour, 7 * 24 * time.Hour, 30 * 24 * time.Hour}
)

type activityView struct {
	w                   *Window
	root                fyne.CanvasObject
	search              *field
	verdict, agent, age *picker
	list                *browser

	entries   []journal.Entry
	limit     int
	stopQuery context.CancelFunc
}

func newActivityView(w *Window) *activityView {
	v := &activityView{w: w, search: w.field("Search commands, paths and rules"), stopQuery: func() {}}
	v.list = w.newBrowser(func(i int) (fyne.CanvasObject, []fyne.CanvasObject) { return w.receipt(v.entries[i]) })
	v.list.reachedEnd = func() {
		if len(v.entries) == v.limit {
			v.query(2*v.limit, 0)
		}
	}
	v.search.Icon = theme.SearchIcon()
	v.search.OnChanged = func(string) { v.restart(typingPause) }
	v.search.down = func() {
		if len(v.entries) > 0 {
			w.focus(v.list)
			v.list.choose(0)
		}
	}
	v.search.OnSubmitted = func(string) { v.search.down() }

	var verdicts []string
	for _, filter := range verdictFilters {
		verdicts = append(verdicts, filter.label)
	}
	agents := []string{"All agents"}
	for _, agent := range install.Agents() {
		agents = append(agents, agent.Title)
	}
	picked := func(int) { v.restart(0) }
	v.verdict, v.agent, v.age = w.picker(verdicts, picked), w.picker(agents, picked), w.picker(ageLabels, picked)
	v.root = look.Inset(margin, margin, look.Column(look.GapWide,
		heading("Activity", look.NewText("What your agents tried, and what Beam decided.", look.Muted)),
		look.Row(look.Gap, look.Grow(v.search), v.verdict, v.agent, v.age),
		v.list.root))
	v.list.showInstead(look.Column(0, gap(96), centredText("Reading the log…", look.Muted, pageWidth)))
	return v
}

func (v *activityView) content() fyne.CanvasObject { return v.root }
func (v *activityView) scrolling() *scroller       { return v.list.body }
func (v *activityView) searchField() *field        { return v.search }
func (v *activityView) open(context.Context)       { v.query(max(v.limit, firstEntries), 0) }

func (v *activityView) escape() {
	if v.list.chosen != "" {
		v.list.closeDetail()
	} else {
		v.search.SetText("")
	}
}

func (v *activityView) filter() store.Filter {
	filter := store.Filter{Search: strings.TrimSpace(v.search.Text), Limit: v.limit}
	for _, verdict := range verdictFilters[v.verdict.SelectedIndex()].verdicts {
		filter.Verdicts = append(filter.Verdicts, string(verdict))
	}
	if i := v.agent.SelectedIndex(); i > 0 {
		filter.Agents = []string{install.Agents()[i-1].Name}
	}
	if age := ages[v.age.SelectedIndex()]; age > 0 {
		filter.Since = time.Now().Add(-age)
	}
	return filter
}

func (v *activityView) filtered() bool {
	return v.filter().Search != "" || v.verdict.SelectedIndex()+v.agent.SelectedIndex()+v.age.SelectedIndex() > 0
}

func (v *activityView) clearFilters() {
	v.verdict.set(0)
	v.agent.set(0)
	v.age.set(0)
	v.search.SetText("")
	v.w.focus(v.search)
	v.restart(0)
}

func (v *activityView) restart(wait time.Duration) {
	if len(v.entries) > 0 {
		v.list.ScrollToTop()
	}
	v.query(firstEntries, wait)
}

// query follows what the filters pick, in place of whatever was followed before.
func (v *activityView) query(limit int, wait time.Duration) {
	if v.stopQuery(); v.w.visit == nil || v.w.page != Activity {
		return
	}
	ctx, stop := context.WithCancel(v.w.visit)
	v.limit, v.stopQuery = limit, stop
	filter := v.filter()
	v.w.running.Go(func() {
		for ; sleep.For(ctx, wait); wait = v.w.rereadEvery {
			err := follow(ctx, v.w.deps.StateDir, filter, func(entries []journal.Entry) { v.w.post(ctx, func() { v.show(entries) }) })
			v.w.post(ctx, func() {
				v.entries = nil
				v.list.showInstead(failedState("The log cannot be read", err))
			})
		}
	})
}

func (v *activityView) show(entries []journal.Entry) {
	v.entries = entries
	switch {
	case len(entries) > 0:
		v.list.show(len(entries), func(i int) line { return entryLine(&entries[i]) })
	case v.filtered():
		v.list.showInstead(emptyState(theme.SearchIcon(), look.Neutral, "Nothing matches",
			"A call must hold every word of the search, and pass each filter.", v.w.button("Show all calls", v.clearFilters)))
	default:
		v.list.showInstead(emptyState(theme.ListIcon(), look.Accent, "No activity yet",
			"Give an agent some work. Each of its calls appears here as it is made, with what Beam decided."))
	}
}
