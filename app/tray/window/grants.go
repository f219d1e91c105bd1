package window

import (
	"context"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"github.com/beamguard/beam/app/tray/look"
	"github.com/beamguard/beam/app/wording"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/plain"
)

type grantsView struct {
	cardPage
	reread func()
}

func newGrantsView(w *Window) *grantsView {
	return &grantsView{cardPage: w.newCardPage("Grants", "What you have allowed ahead of time. Beam does not ask about these.")}
}

// open watches the files and not the broker, as a grant also ends by being used or running out.
func (v *grantsView) open(visit context.Context) {
	v.reread = watch(visit, v.w, v.w.deps.Broker.Folder().Grants, v.draw)
}

func (v *grantsView) draw(grants []approval.Grant) {
	if len(grants) == 0 {
		v.fill(emptyState(theme.ConfirmIcon(), look.Accent, "No grants",
			"When you allow a call for a session or a project, the grant is listed here, and you can take it back."))
		return
	}
	var rows []fyne.CanvasObject
	for _, grant := range grants {
		rows = append(rows, v.row(grant))
	}
	v.fill(group(rows...))
}

var scopes = map[approval.Choice]struct {
	label string
	tone  look.Tone
}{
	approval.Once:       {"Once", look.Neutral},
	approval.ForSession: {"Session", look.Accent},
	approval.ForProject: {"Always", look.Good},
	approval.ForRule:    {"Whole rule", look.Warn},
}

func (v *grantsView) row(grant approval.Grant) fyne.CanvasObject {
	ends := "Until you revoke it"
	if !grant.Expires.IsZero() {
		ends = "Until " + clock(grant.Expires)
	}
	scope := scopes[grant.Scope]
	// Revoking only tightens, so it is not confirmed.
	revoke := v.w.button("Revoke", func() {
		v.w.act(func(context.Context) error { return v.w.deps.Broker.Revoke(grant.ID) }, func(err error) {
			v.w.report(err, "Revoked. Beam will ask about that again.")
			v.reread()
		})
	}).on(grant.ID)
	column := look.Column(look.Gap, look.Row(12, look.Grow(look.Column(look.GapTight,
		look.Row(look.Gap, look.NewBadge(scope.label, scope.tone), look.Grow(look.NewText(plain.Line(grant.Covers), look.Body))),
		look.NewText(plain.Line(dotted(wording.ShortPath(grant.Project), wording.AgentTitle(grant.Agent), grant.Rule, "Given "+clock(grant.Given), ends)), look.Caption))), revoke))
	if grant.Subject != "" {
		column.Add(well(grant.Subject))
	}
	return column
}
