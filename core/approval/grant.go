package approval

import (
	"slices"
	"time"

	"github.com/beamguard/beam/core/repo"
	"github.com/beamguard/beam/platform/files"
)

// Grant is an answer that was given before the call that it is for.
type Grant struct {
	ID string `json:"id"`
	// Scope is Once, ForSession, ForProject or ForRule. A refusal whose note has yet to reach the agent is kept as Deny.
	Scope Choice `json:"scope"`
	// Covers says in plain words what it lets through, and Subject is the call for which it was given, if one was.
	Covers  string `json:"covers"`
	Subject string `json:"subject,omitempty"`
	Rule    string `json:"rule"`
	Note    string `json:"note,omitempty"`

	Agent   string `json:"agent,omitempty"`
	Session string `json:"session,omitempty"`
	Project string `json:"project,omitempty"`

	Given time.Time `json:"given"`
	// Expires is zero for a grant that lasts until it is revoked.
	Expires time.Time `json:"expires,omitzero"`
}

// ForRule is the scope of a grant for whatever one rule asks about in one project.
const ForRule Choice = "rule"

const (
	// sessionGrantLife ends a session's grant, as agents do not always say when a session has ended.
	sessionGrantLife = 24 * time.Hour
	// MaxRuleGrant is the longest that a whole rule may be granted for. What is meant to stay belongs in a policy.
	MaxRuleGrant = 30 * 24 * time.Hour
)

// grantID names the grant of a scope that would cover the request, so that finding it takes no search.
func (r Request) grantID(scope Choice) string {
	switch scope {
	case ForSession:
		return NewID("session", r.Agent, r.Session, r.Repository, r.Kind)
	case ForProject:
		return NewID("project", r.Repository, r.Kind)
	default:
		return NewID("call", r.Agent, r.Call)
	}
}

func ruleGrantID(repository, rule string) string { return NewID("rule", repository, rule) }

// grantFor returns the grant that keeps an answer to the request.
func grantFor(r Request, answer Answer, subject string) Grant {
	g := Grant{ID: r.grantID(answer.Choice), Scope: answer.Choice, Covers: r.Covers, Subject: subject, Rule: r.Rule, Note: answer.Note,
		Project: r.Project, Given: time.Now()}
	switch answer.Choice {
	case ForProject:
	case ForSession:
		g.Agent, g.Session, g.Expires = r.Agent, r.Session, g.Given.Add(sessionGrantLife)
	default:
		g.Agent, g.Covers, g.Expires = r.Agent, "This exact call, once.", g.Given.Add(Patience)
	}
	return g
}

// Grants returns the grants in force, the newest first.
func (f Folder) Grants() []Grant {
	all := slices.DeleteFunc(list[Grant](f, grants), func(g Grant) bool { return g.Scope == Deny })
	slices.SortFunc(all, func(a, b Grant) int { return b.Given.Compare(a.Given) })
	return all
}

// TakeAnswer returns the answer that the person gave to this very call while no agent was waiting. It is given out once.
func (f Folder) TakeAnswer(r Request) (Answer, bool) {
	g, ok := get[Grant](f, grants, r.grantID(Once))
	if !ok || !f.remove(grants, g.ID) {
		return Answer{}, false
	}
	return Answer{Choice: g.Scope, Note: g.Note}, true
}

// Covering returns the id of a lasting grant that covers the request.
func (f Folder) Covering(r Request) (id string, ok bool) {
	if r.Covers == "" {
		return "", false
	}
	for _, scope := range []Choice{ForSession, ForProject} {
		if g, ok := get[Grant](f, grants, r.grantID(scope)); ok {
			return g.ID, true
		}
	}
	for _, rule := range r.Rules {
		id = ruleGrantID(r.Repository, rule)
		if _, ok := get[Grant](f, grants, id); !ok {
			return "", false
		}
	}
	return id, id != ""
}

// RepositoryOf returns the name that a project shares with its worktrees: the folder of the first of them.
func RepositoryOf(project string) string {
	r := repo.At(project, "")
	if r == nil {
		return project
	}
	defer r.Close()
	return files.RealPath(r.Worktrees()[0])
}
