package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/words"
)

const (
	// mostOrigins and mostCommits end a step whose page keeps moving, or keeps changing what it would commit.
	mostOrigins = 32
	mostCommits = 8
	// sitesRule is the journal's name for a refusal by the site lists.
	sitesRule = "browser.sites"
	// hookName keeps a step from counting as a sign that the agent's own hook works.
	hookName = "hub"
)

// carryOut sends a step's command until nothing is left for the gate to decide.
func (j *job) carryOut(ctx context.Context, s Step) (Result, error) {
	c, err := j.prepare(ctx, s)
	if err != nil {
		return Result{}, err
	}
	// done is what the operation reported before a commit that it caused was released.
	var done *Result
	var barred error
	for commits := 0; ; {
		r, err := j.send(ctx, s, &c)
		r = merge(done, r)
		switch {
		case err != nil:
			return r, err
		case r.Error != nil && r.Error.Code == Uncleared:
			origin := r.Error.Origin
			if slices.Contains(c.Cleared, origin) || slices.Contains(c.Barred, origin) || len(c.Cleared)+len(c.Barred) == mostOrigins {
				return r, cmp.Or(barred, errors.New("the page keeps moving from site to site, so nothing was done"))
			}
			if err := j.visit(s, c, origin); err == nil {
				c.Cleared = append(c.Cleared, origin)
			} else if barred, c.Barred = err, append(c.Barred, origin); len(c.Cleared) == 0 {
				return r, err
			}
		case len(r.Commits) > 0:
			held := slices.ContainsFunc(r.Commits, func(commit Commit) bool { return commit.Held })
			tokens, err := j.approve(s, c, r)
			if commits++; err == nil && commits > mostCommits {
				tokens, err = nil, &Failure{Code: Stopped, Message: "what the page would commit keeps changing, so it was not done"}
			}
			if c.Approved = append(c.Approved, tokens...); held {
				done, c = &r, Command{Op: Release, Session: c.Session, Tab: c.Tab, Frame: c.Frame, Timeout: c.Timeout, Force: c.Force,
					Cleared: c.Cleared, Barred: c.Barred, Approved: tokens}
			}
			if err = cmp.Or(err, ctx.Err()); err != nil {
				if c.Approved = nil; held {
					_, _ = j.driver.Send(context.WithoutCancel(ctx), c) // If this is lost, the page goes on holding it.
				}
				return r, err
			}
		case r.Error != nil && r.Error.Code == NotFound && barred != nil:
			r.Notes = append(r.Notes, "A frame was not searched. "+barred.Error())
			return r, r.Error
		case r.Error != nil:
			return r, r.Error
		case c.Limit < MaxMessage && j.fellShort(s, r):
			c.Limit *= 4
		default:
			return r, nil
		}
	}
}

// send spares a reader the round trip that only learns the tab's origin, by taking it for the last that was cleared. Reading
// changes nothing, so the gate can decide afterwards, before anything is shown.
func (j *job) send(ctx context.Context, s Step, c *Command) (Result, error) {
	last := j.session.cleared
	if !c.Op.among(readers) || len(c.Cleared) > 0 || last == "" || j.Sites.Check(last) != nil {
		return j.driver.Send(ctx, *c)
	}
	hopeful := *c
	hopeful.Cleared = []string{last}
	r, err := j.driver.Send(ctx, hopeful)
	if err != nil || r.Error != nil && (r.Error.Code == Uncleared || r.Tab == nil) {
		return r, err
	}
	if err := j.visit(s, *c, last); err != nil {
		return Result{}, err
	}
	c.Cleared = hopeful.Cleared
	return r, nil
}

// fellShort reports whether a text that was cut is so full of secrets that, without them, it ends too near what is shown.
func (j *job) fellShort(s Step, r Result) bool {
	return s.Op.among("text html") && slices.ContainsFunc(r.Parts, func(p Part) bool {
		return p.More && utf8.RuneCountInString(j.scrubber().text(p.Text)) < s.From+s.count()+secretMargin
	})
}

// merge adds to what an operation reported what came of releasing its commits.
func merge(done *Result, released Result) Result {
	if done == nil {
		return released
	}
	r := *done
	r.Error, r.Commits = cmp.Or(released.Error, r.Error), released.Commits
	r.Tab, r.Navigated = cmp.Or(released.Tab, r.Tab), r.Navigated || released.Navigated
	r.Dialogs, r.Notes = slices.Concat(r.Dialogs, released.Dialogs), slices.Concat(r.Notes, released.Notes)
	return r
}

// prepare makes a step's command, and puts to the gate what can be known without the page.
func (j *job) prepare(ctx context.Context, s Step) (c Command, err error) {
	if c, err = s.command(); err != nil {
		return c, err
	}
	c.Session, c.Force = j.Session, j.Force
	switch {
	case s.Op.among("open nav"):
		err = j.fetch(s, c.URL)
	case s.Op == Use:
		err = j.checkTab(ctx, s, c)
	case s.Op.among(pageless) && s.Op != Alive:
		err = j.ask(j.action(s, ""))
	case s.Secret != "":
		c.Value, c.SecretFor, err = j.secret(ctx, s.Secret)
	case s.Op == Upload:
		c.File, err = j.file(ctx, s)
	}
	return c, err
}

// action begins the gate's view of a step. What is typed is left out of its text, which goes into the journal.
func (j *job) action(s Step, where string) action.Action {
	text := strings.Fields(strings.Join([]string{string(s.Op), s.Target, s.Selector, j.scrubber().text(where)}, " "))
	if s.Secret != "" {
		text = append(text, "with the saved secret", s.Secret)
	}
	return action.Action{Kind: action.Browser, Tool: "browser", Command: strings.Join(text, " "), Hook: hookName, CannotAsk: true,
		Agent: j.Agent, Session: cmp.Or(j.AgentSession, "browser-"+j.Session), Dir: j.Dir}
}

// ask returns nil if the gate lets the action go ahead. The decision holds even if it could not be recorded.
func (j *job) ask(a action.Action) error {
	j.asked = a
	if d, _ := j.Gate.Check(a); stops(d) {
		return &Failure{Code: Stopped, Message: d.Reason()}
	}
	return nil
}

func stops(d policy.Decision) bool { return d.Verdict.Stops() && !d.Outcome.Passes() }

// permit applies the site lists, and records a refusal.
func (j *job) permit(s Step, address string) error {
	why := j.Sites.Check(address)
	if why == nil {
		return nil
	}
	a := j.action(s, "")
	d := policy.Decision{Verdict: policy.Deny, Rule: sitesRule, Receipt: plain.Line(j.Redact(why.Error())) + "."}
	_ = j.Record(journal.Entry{Kind: journal.Decision, Time: time.Now(), Agent: a.Agent, Session: a.Session, Dir: a.Dir, Tool: a.Tool,
		Subject: plain.Shorten(j.Redact(a.Command), 4<<10), Verdict: string(d.Verdict), Rule: d.Rule, Receipt: d.Receipt}) // It is refused either way.
	return &Failure{Code: Stopped, Message: d.Reason()}
}

// fetch decides on going to an address.
func (j *job) fetch(s Step, address string) error {
	if err := j.permit(s, address); err != nil {
		return err
	}
	a := j.action(s, address)
	if !isBlank(address) {
		a.URLs = []string{address}
	}
	if origin, err := Origin(address); err == nil && s.Op != Upload && deletesByAddress(address) {
		a.Page = &action.Page{Origin: origin, Commit: string(Deletes)}
	}
	return j.ask(a)
}

// deletesByAddress reports whether going to an address is like clicking a link that deletes: ?action=trash, /posts/3/delete
// or /delete?id=3. /mail/trash and /docs/delete are only places.
func deletesByAddress(address string) bool {
	const verbs = "delete destroy remove trash purge"
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	named := false
	for key, values := range u.Query() {
		if words.Has("action _action _method op cmd do task", strings.ToLower(key)) && words.AnyOf(verbs, strings.Join(values, " ")) {
			return true
		}
		named = named || words.AnyOf("id ids", key)
	}
	above, last := path.Split(strings.TrimSuffix(strings.TrimSuffix(u.Path, "/"), ".php"))
	_, notNumber := strconv.Atoi(path.Base(above))
	return words.Has(verbs, strings.ToLower(last)) && last != "trash" && (named || notNumber == nil)
}

// visit decides on reading or working a page of an origin.
func (j *job) visit(s Step, c Command, origin string) error {
	if err := j.permit(s, origin); err != nil {
		return err
	}
	a := j.action(s, "on "+origin)
	a.Page = &action.Page{Origin: origin}
	if c.SecretFor == "" && !c.Dry {
		a.Page.Typed = c.Value
		for _, v := range c.Values {
			a.Page.Typed += fmt.Sprintln("", v.Value)
		}
	}
	err := j.ask(a)
	if j.session.cleared = ""; err == nil {
		j.session.cleared = cmp.Or(cmp.Or(c.Cleared...), origin)
	}
	return err
}

func (j *job) checkTab(ctx context.Context, s Step, c Command) error {
	all, err := j.driver.Send(ctx, Command{Op: Tabs, Session: c.Session, Timeout: c.Timeout})
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(all.Tabs, func(t Tab) bool { return t.ID == c.Tab }); i >= 0 {
		return j.fetch(s, originOf(all.Tabs[i].URL))
	}
	return &Failure{Code: NoTab, Message: fmt.Sprintf("there is no tab %d; `beam tabs` lists them", c.Tab)}
}
