package window

import (
	"context"
	"slices"
	"strings"

	"github.com/beamguard/beam/app/tray/look"
	"github.com/beamguard/beam/app/wording"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/assistant"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/mdm"
)

func (v *assistantView) face(era int) assistant.Face {
	var panes []string
	for _, setting := range v.w.table {
		if group, _, _ := strings.Cut(setting.Key, "."); !slices.Contains(panes, group) {
			panes = append(panes, group)
		}
	}
	return assistant.Face{
		Show: func(e assistant.Event) {
			v.output.later(func() {
				if era == v.era {
					v.show(e)
				}
			})
		},
		Approve: v.approve,
		Timers:  v.timers,
		Panes:   panes,
		OpenSettings: func(pane string) error {
			return v.await(func() { v.w.showSettings(pane) })
		},
		Themes: []string{"system", "light", "dark"},
		SetTheme: func(name string) error {
			if _, err := v.w.table.Set(v.w.life, v.w.folders(), mdm.User, mdm.WindowTheme, name); err != nil {
				return err
			}
			inForce := v.w.settings().Value(mdm.WindowTheme)
			return v.await(func() { v.w.useTheme(inForce) })
		},
	}
}

// await has the UI thread do something, and waits for it.
func (v *assistantView) await(do func()) error {
	done := make(chan struct{})
	v.output.later(func() {
		do()
		close(done)
	})
	select {
	case <-done:
		return nil
	case <-v.w.life.Done():
		return v.w.life.Err()
	}
}

func (v *assistantView) show(e assistant.Event) {
	if e.Kind == assistant.Text {
		v.output.extend(e.Text, look.Body)
		return
	}
	if e.Kind == assistant.Calling || v.step == nil {
		v.step = look.NewText("", look.Caption)
		v.output.add(look.TopRow(look.Gap, look.NewBadge(plain.Shorten(e.Tool, 40), look.Neutral), look.Grow(look.Inset(0, 2, v.step))))
	}
	if v.step.Text = plain.Shorten(plain.Line(e.Text), 600); e.Failed {
		v.step.Style, v.failures = look.Caption.In(look.Bad), append(v.failures, e.Text)
	}
	if e.Kind == assistant.Called {
		v.step = nil
	}
}

// approve asks on a sheet, which shows on any page. Esc, or anything else that takes the sheet away, denies.
func (v *assistantView) approve(ctx context.Context, r approval.Request) bool {
	answer := make(chan bool, 1)
	var asked *sheet
	v.output.later(func() {
		if !v.w.shown || ctx.Err() != nil {
			answer <- false
			return
		}
		q := question{title: "Allow the assistant to use " + plain.Line(r.Tool) + "?", text: plain.Line(r.Receipt), verb: "Allow", refusal: "Deny", unbidden: true,
			declined: func() { answer <- false }}
		if r.Subject != "" {
			q.more = append(q.more, well(withoutTabs(plain.EachLine(r.Subject, plain.Exact))))
		}
		if omitted := wording.Omitted(approval.Pending{Request: r}); omitted != "" {
			q.more = append(q.more, look.Notice(look.Bad, omitted))
		}
		v.w.confirm(q, func() { answer <- true })
		asked = v.w.sheet
	})
	select {
	case allowed := <-answer:
		return allowed && ctx.Err() == nil
	case <-ctx.Done():
		v.output.later(func() {
			if v.w.sheet == asked {
				v.w.closeSheet()
			}
		})
		return false
	}
}
