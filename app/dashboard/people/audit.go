package people

import (
	"net/http"

	"github.com/google/uuid"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/core/fleet/audit"
)

var auditPage = dashboard.NewPage(files, "audit.html", "shared.html")

func (s *section) showAudit(c *dashboard.Call) error {
	entries, next, err := audit.Search(c, s.Store.Read(), c.Form("q"), c.Form("after"), dashboard.PageSize)
	if err != nil {
		return err
	}
	return c.Render(auditPage, "Audit log", map[string]any{"Entries": entries, "Next": next})
}

const exportSize = 1000

func (s *section) exportAudit(c *dashboard.Call) error {
	cursor := c.Form("cursor")
	if id, err := uuid.Parse(cursor); cursor != "" && (err != nil || id.String() != cursor) {
		return dashboard.Refuse(http.StatusBadRequest, "The cursor is not the id of an entry.")
	}
	entries, err := audit.After(c, s.Store.Read(), cursor, exportSize)
	if err != nil {
		return err
	}
	return dashboard.Lines[audit.Entry](entries).Send(c)
}
