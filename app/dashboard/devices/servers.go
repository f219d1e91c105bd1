package devices

import (
	"cmp"
	"database/sql"
	"errors"
	"net/url"
	"strings"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/audit"
	"github.com/beamguard/beam/core/fleet/devices"
	"github.com/beamguard/beam/core/fleet/policies"
)

var (
	serversPage = page("servers.html")
	serverPage  = page("server.html")
	blocksPage  = page("blocks.html")
)

func (s *section) listServers(c *dashboard.Call) error {
	type row struct {
		devices.Server
		Blocked      bool
		BlockedUsers int
	}
	list, listErr := devices.Servers(c, s.Store.Read(), c.Whose(), c.Form("q"), c.Form("after"), dashboard.PageSize+1)
	policy, err := s.feed.Now(c)
	if err = errors.Join(listErr, err); err != nil {
		return err
	}
	var data struct {
		Servers []row
		Next    string
	}
	list, data.Next = dashboard.Paged(c, "/mcp", list, func(s devices.Server) string { return s.Name })
	users := policy.BlockedUsers()
	for _, server := range list {
		data.Servers = append(data.Servers, row{server, policy.Blocked(c.Whose(), server.Name), users[server.Name]})
	}
	return c.Render(serversPage, "MCP servers", data)
}

func (s *section) showServer(c *dashboard.Call) error {
	type row struct {
		devices.Device
		Entries []fleet.Server
		Blocked bool
	}
	name := policies.ServerName(c.Form("name"))
	if name == "" {
		return c.Redirect("/mcp", "")
	}
	list, listErr := devices.List(c, s.Store.Read(), devices.Filter{User: c.Whose(), Server: name, After: c.Form("after")}, dashboard.PageSize+1)
	policy, err := s.feed.Now(c)
	if err = errors.Join(listErr, err); err != nil {
		return err
	}
	data := struct {
		Name, Next string
		Blocked    bool
		Devices    []row
	}{Name: name, Blocked: policy.Blocked(policies.Organisation, name)}
	list, data.Next = dashboard.Paged(c, "/mcp/server", list, func(d devices.Device) string { return d.ID })
	for _, d := range list {
		entries, err := devices.Entries(c, s.Store.Read(), d.ID, name)
		if err != nil {
			return err
		}
		data.Devices = append(data.Devices, row{d, entries, policy.Blocked(d.User, name)})
	}
	return c.Render(serverPage, name, data)
}

func (s *section) listBlocks(c *dashboard.Call) error { return s.renderBlocks(c, nil) }

func (s *section) renderBlocks(c *dashboard.Call, failure error) error {
	status, message, err := problem(failure)
	if err != nil {
		return err
	}
	var after policies.Block
	after.Scope, after.Name, _ = strings.Cut(c.Form("after"), "/")
	list, err := policies.Blocks(c, s.Store.Read(), c.Whose(), after, dashboard.PageSize+1)
	if err != nil {
		return err
	}
	data := struct {
		Blocks                     []policies.Block
		Name, Email, Problem, Next string
	}{Name: c.Form("name"), Email: c.Form("email"), Problem: message}
	data.Blocks, data.Next = dashboard.Paged(c, "/mcp/blocks", list, func(b policies.Block) string { return b.Scope + "/" + b.Name })
	return c.RenderStatus(status, blocksPage, "MCP servers", data)
}

func (s *section) block(c *dashboard.Call) error {
	return s.changeBlock(c, "mcp.block", "is blocked", func(tx *sql.Tx, name, scope string) error {
		return policies.AddBlock(c, tx, policies.Block{Name: name, Scope: scope, Author: c.Name})
	})
}

func (s *section) unblock(c *dashboard.Call) error {
	return s.changeBlock(c, "mcp.unblock", "no longer has a block", func(tx *sql.Tx, name, scope string) error {
		return policies.RemoveBlock(c, tx, name, scope)
	})
}

// changeBlock acts on the server that a form names, for the user that it names or else for everyone.
func (s *section) changeBlock(c *dashboard.Call, action, outcome string, change func(tx *sql.Tx, name, scope string) error) error {
	user, err := s.typedPerson(c)
	name, whom := policies.ServerName(c.Form("name")), "for "+cmp.Or(user.Email, "everyone")
	if err == nil {
		err = c.Change(action, func(tx *sql.Tx, entry *audit.Entry) error {
			entry.Target, entry.Detail = name, whom
			return change(tx, name, user.ID)
		})
	}
	if err != nil {
		return s.renderBlocks(c, err)
	}
	to := "/mcp/blocks"
	if c.Form("from") == "server" {
		to = "/mcp/server?name=" + url.QueryEscape(name)
	}
	return c.Redirect(to, name+" "+outcome+" "+whom+". Devices that are online have the change within seconds.")
}
