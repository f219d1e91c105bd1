package device

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/app/setup"
	"github.com/beamguard/beam/core/agents/install"
	"github.com/beamguard/beam/core/amount"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/mcp"
	"github.com/beamguard/beam/core/mcp/inventory"
	"github.com/beamguard/beam/core/plain"
)

const (
	// lossToldFor is how long lost events count as a problem, and calledKeptFor how long a server is listed for having been called.
	lossToldFor   = 7 * 24 * time.Hour
	calledKeptFor = 30 * 24 * time.Hour
	maxText       = 500
	maxName       = 100
)

// report returns this machine's account of itself. What it cannot find out is among its problems.
func report(stateDir, version string) fleet.Report {
	s, f := settings.ForUser(stateDir), folder(stateDir)
	sharing := sharingOf(s)
	r := fleet.Report{Machine: thisMachine(version), Mode: s.Gate().Policy.Mode}
	addProblem := func(summary, detail string) {
		if detail = sharing.text(detail); detail != "" {
			summary += ": " + detail
		}
		if summary = plain.Shorten(summary, maxText); len(r.Problems) < fleet.MaxProblems && !slices.Contains(r.Problems, summary) {
			r.Problems = append(r.Problems, summary)
		}
	}
	if c, err := Connected(stateDir); err == nil {
		r.Serial = f.cached(c.Member).Serial
	}
	contact, q := f.contact(), f.storedQueue()
	if contact.Untaken != "" {
		addProblem(contact.Untaken, "")
	}
	if time.Since(q.LostAt) < lossToldFor {
		addProblem("at least "+amount.Size(q.Lost)+" of events were dropped before they could be sent", "")
	}
	for _, mistake := range setup.HealthOf(nil, s).Mistakes {
		addProblem("a mistake in its settings or policy", mistake)
	}
	m, err := setup.ThisMachine(stateDir, "")
	if err != nil {
		addProblem("its agents cannot be found", err.Error())
		return r
	}
	for _, status := range m.Statuses(m.Sites()) {
		if status.State != install.NotFound && len(r.Agents) < fleet.MaxAgents {
			r.Agents = append(r.Agents, fleet.Agent{Name: status.Agent, State: string(status.State), Guarded: status.State == install.Installed, LastFired: status.LastFired})
		}
	}
	if sharing.Servers {
		r.Servers = sharing.servers(m.Host, q.Called)
	}
	return r
}

// servers lists those in the agents' settings, and then those known only from calls, such as a project's. It does
// without the store, which would cost the service a third of its memory.
func (s Sharing) servers(host install.Host, called []fleet.Server) (list []fleet.Server) {
	entries, _ := install.MCPEntries(host, host.StateDir) // A file that cannot be read shows in its agent's state.
	pins, _ := mcp.NewPins(host.StateDir).Records()       // They only add the names of tools.
	inv := inventory.New(entries, nil, pins)
	var unlisted []fleet.Server
	for _, c := range called {
		for _, tool := range c.Tools {
			inv.Note(journal.Entry{Agent: c.Agent, Server: c.Name, Method: tool, Time: c.LastUsed})
		}
		noted := func(listed inventory.Server) bool {
			return listed.Agent == c.Agent && listed.LastUsed.Equal(c.LastUsed)
		}
		if !slices.ContainsFunc(inv.Servers, noted) && time.Since(c.LastUsed) < calledKeptFor {
			unlisted = append(unlisted, c)
		}
	}
	for _, i := range inv.Servers {
		list = append(list, fleet.Server{
			Name: i.Name, Agent: i.Agent, Scope: string(i.Scope), Transport: i.Transport, Target: plain.Shorten(s.text(i.Target), maxText),
			Disabled: i.Disabled, Proxied: i.Proxy != "", PlaintextKeys: i.PlaintextKeys, Tools: i.Tools, LastUsed: i.LastUsed,
		})
	}
	list = append(list, unlisted...)
	list = list[:min(len(list), fleet.MaxServers)]
	for i := range list {
		server := &list[i]
		server.Name, server.Tools, server.PlaintextKeys = s.name(server.Name), s.names(server.Tools), s.names(server.PlaintextKeys)
	}
	slices.SortStableFunc(list, func(a, b fleet.Server) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Agent, b.Agent)) })
	return list
}

func (s Sharing) name(name string) string { return plain.Shorten(s.redact(name), maxName) }

func (s Sharing) names(names []string) (short []string) {
	for _, name := range names[:min(len(names), fleet.MaxTools)] {
		short = append(short, s.name(name))
	}
	return short
}

func (l *Link) sendReport(ctx context.Context, r fleet.Report) error {
	var member fleet.Member
	if err := l.post(ctx, fleet.ReportPath, r, &member); err != nil {
		return err
	}
	return l.change(ctx, func() error {
		// An admin may have given the device to someone. Nothing else in the answer is taken, least of all its key.
		if c, err := Connected(l.stateDir); err == nil && c.User != member.User {
			c.User = member.User
			if err := l.folder.write(connectionFile, c); err != nil {
				return err
			}
		}
		return l.folder.note(func(c *Contact) { c.At = time.Now() })
	})
}

// timeless returns a report without what changes at every call, to tell whether there is news in it.
func timeless(r fleet.Report) fleet.Report {
	r.Agents, r.Servers = slices.Clone(r.Agents), slices.Clone(r.Servers)
	for i := range r.Agents {
		r.Agents[i].LastFired = r.Agents[i].LastFired.Truncate(24 * time.Hour)
	}
	for i := range r.Servers {
		r.Servers[i].LastUsed = r.Servers[i].LastUsed.Truncate(24 * time.Hour)
	}
	return r
}
