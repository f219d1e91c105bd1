package devices

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/core/fleet/activity"
	"github.com/beamguard/beam/core/fleet/audit"
	"github.com/beamguard/beam/core/fleet/people"
	"github.com/beamguard/beam/core/fleet/policies"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/policy/trial"
	"github.com/beamguard/beam/mdm"
)

var editorPage = page("editor.html")

const (
	// maxPolicyForm has room for both texts at their largest, with every byte escaped.
	maxPolicyForm = 1 << 20
	maxNote       = 200
	// previewed is how many recent decisions a draft is tried on. shownCalls of each change are listed.
	previewed  = 1000
	shownCalls = 5
)

// policyTabs is what every page of policy has at its top.
type policyTabs struct {
	// Person is the zero User for the organisation's policy.
	Person people.User
	Tab    string
}

// editor is the page's data.
type editor struct {
	policyTabs
	Latest, Draft policies.Version
	Problem       string
	// Conflict is true if Latest was published after the draft was begun.
	Conflict bool
	Changes  []diffLine
	Preview  *trial.Result
}

// Rules and Settings are the reference under the editor.
func (editor) Rules() []policy.Rule { return policy.Builtin }

func (editor) Settings() (settings []mdm.Setting) {
	for _, setting := range mdm.Settings {
		if setting.WorkspaceMaySet() {
			settings = append(settings, setting)
		}
	}
	return settings
}

func (s *section) openEditor(c *dashboard.Call) (e editor, err error) {
	e.Tab = "editor"
	if e.Person, err = s.person(c, c.Form("user")); err == nil {
		e.Latest, err = policies.Latest(c, s.Store.Read(), e.Person.ID)
	}
	return e, err
}

func policyTitle(person people.User) string {
	if person.ID == "" {
		return "Policy"
	}
	return "Policy for " + person.Email
}

func policyPath(path string, person people.User) string {
	if person.ID == "" {
		return path
	}
	return path + "?user=" + url.QueryEscape(person.ID)
}

// editPolicy starts a draft from the latest version, or from one that is to be restored.
func (s *section) editPolicy(c *dashboard.Call) error {
	e, err := s.openEditor(c)
	if err != nil {
		return err
	}
	e.Draft.Document = e.Latest.Document
	if c.Form("restore") == "" {
		return c.Render(editorPage, policyTitle(e.Person), e)
	}
	old, err := policies.Get(c, s.Store.Read(), e.Person.ID, number(c.Form("restore")))
	if err != nil {
		return err
	}
	e.Draft = policies.Version{Scope: old.Scope, Document: old.Document, Note: fmt.Sprintf("Restore version %d", old.Number)}
	return s.renderDraft(c, e, s.check(c, &e.Draft))
}

// number is 0, which no version has, for what is not one.
func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

func (s *section) submitPolicy(c *dashboard.Call) error {
	e, err := s.openEditor(c)
	if err != nil {
		return err
	}
	typed := func(name string) string {
		return plain.Normalize(c.Form(name))
	}
	e.Draft = policies.Version{
		Scope: e.Person.ID, Number: number(c.Form("base")) + 1, Author: c.Name, Note: plain.Shorten(c.Form("note"), maxNote),
		Document: policies.Document{Policy: typed("policy"), Settings: typed("settings")},
	}
	e.Conflict = e.Draft.Number != e.Latest.Number+1
	if err = s.check(c, &e.Draft); err != nil || e.Conflict || c.Form("do") != "publish" {
		return s.renderDraft(c, e, err)
	}
	if e.Draft.Policy == e.Latest.Policy && e.Draft.Settings == e.Latest.Settings {
		return c.Redirect(policyPath("/policy", e.Person), "Nothing was changed, so nothing was published.")
	}
	err = c.Change("policy.publish", func(tx *sql.Tx, entry *audit.Entry) error {
		entry.Target, entry.Detail = cmp.Or(e.Person.Email, "organisation"), strings.TrimSuffix(fmt.Sprintf("version %d: %s", e.Draft.Number, e.Draft.Note), ": ")
		return policies.Publish(c, tx, e.Draft)
	})
	if e.Conflict = errors.Is(err, policies.ErrConflict); e.Conflict {
		e.Latest, err = policies.Latest(c, s.Store.Read(), e.Person.ID)
	} else if err == nil {
		return c.Redirect(policyPath("/policy", e.Person), fmt.Sprintf("Version %d is published. Devices that are online have it within seconds.", e.Draft.Number))
	}
	return s.renderDraft(c, e, err)
}

// check returns every mistake in a draft, and works out what its settings mean.
func (s *section) check(c *dashboard.Call, draft *policies.Version) error {
	err := policies.Check(c, s.Store.Read(), draft.Scope, draft.Policy)
	mistakes, isMistake := errors.AsType[policies.Mistakes](err)
	if err != nil && !isMistake {
		return err
	}
	settings, problems := mdm.Settings.ForWorkspace(draft.Settings)
	for _, p := range problems {
		mistakes = append(mistakes, policies.Mistake("Settings", draft.Settings, p.Line, p.Message))
	}
	if len(mistakes) > 0 {
		return mistakes
	}
	draft.Resolved = policies.Settings{Values: map[string]jsontext.Value{}, Locked: settings.Locked}
	for _, setting := range mdm.Settings {
		if value, set := settings.Values[setting.Key]; set {
			draft.Resolved.Values[setting.Key] = setting.JSON(value)
		}
	}
	return nil
}

// renderDraft shows a draft with its mistakes, or else with what it would change.
func (s *section) renderDraft(c *dashboard.Call, e editor, failure error) error {
	status, message, err := problem(failure)
	if err != nil {
		return err
	}
	if e.Problem = message; failure == nil {
		if e.Preview, err = s.preview(c, e.Draft); err != nil {
			return err
		}
	}
	if failure == nil || e.Conflict {
		e.Changes = changes(e.Latest.Document, e.Draft.Document)
	}
	if e.Conflict {
		status = http.StatusConflict
	}
	return c.RenderStatus(status, editorPage, policyTitle(e.Person), e)
}

func (s *section) preview(c *dashboard.Call, draft policies.Version) (*trial.Result, error) {
	recent, findErr := activity.Find(c, s.Store, activity.Filter{User: draft.Scope, Kind: string(journal.Decision), Limit: previewed})
	inForce, err := s.feed.Now(c)
	if err = errors.Join(findErr, err); err != nil {
		return nil, err
	}
	var decisions []journal.Entry
	for _, event := range recent.Events {
		decisions = append(decisions, event.Entry)
	}
	result, err := inForce.Preview(draft, decisions)
	for _, group := range result.Groups {
		group.Calls = group.Calls[:min(len(group.Calls), shownCalls)]
		for _, call := range group.Calls {
			call.Subject = plain.Shorten(call.Subject, 200)
		}
	}
	return &result, err
}
