package approval

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/beamguard/beam/core/secrets"
)

func request(name string) Request {
	return Request{ID: NewID(name), Call: name, Kind: name, Agent: "claude", Session: "s", Project: "/p", Repository: "/p", Subject: name,
		Rule: "loss.delete", Rules: []string{"loss.delete"}, Covers: "This.", Asked: time.Now(), Deadline: time.Now().Add(time.Hour)}
}

type desk struct {
	*Broker
	t       *testing.T
	rules   Rules
	prompts []string
	refusal error
}

func newDesk(t *testing.T) *desk {
	d := &desk{t: t, rules: DefaultRules()}
	d.Broker = NewBroker(Folder(t.TempDir()), func(string) Rules { return d.rules }, func(_ context.Context, reason string, _ int) error {
		d.prompts = append(d.prompts, reason)
		return d.refusal
	})
	d.Attend(func() bool { return true })
	return d
}

// ask returns once the request is on show.
func (d *desk) ask(ctx context.Context, r Request) <-chan Answer {
	askers := func() (n int) {
		d.mu.Lock()
		defer d.mu.Unlock()
		for _, t := range d.live {
			n += t.askers
		}
		return n
	}
	before, answer := askers(), make(chan Answer, 1)
	go func() { answer <- d.Ask(ctx, r) }()
	for askers() == before && len(answer) == 0 {
		time.Sleep(time.Millisecond)
	}
	return answer
}

func (d *desk) answer(r Request, choice Choice, code string, want error) {
	d.t.Helper()
	if err := d.Answer(d.t.Context(), r.ID, Reply{Answer{Choice: choice}, code}, 0); !errors.Is(err, want) {
		d.t.Fatalf("%s: got %v, want %v", choice, err, want)
	}
}

func wantChoice(t *testing.T, answer <-chan Answer, want Choice) {
	t.Helper()
	if got := <-answer; got.Choice != want {
		t.Errorf("got %+v, want %s", got, want)
	}
}

func TestEachOfManyRequestsGetsItsOwnAnswer(t *testing.T) {
	d := newDesk(t)
	var answers []<-chan Answer
	for i := range 50 {
		answers = append(answers, d.ask(t.Context(), request(strconv.Itoa(i))))
	}
	for _, p := range d.Pending() {
		if err := d.Answer(t.Context(), p.ID, Reply{Answer: Answer{Deny, p.Subject}}, 0); err != nil {
			t.Fatal(err)
		}
	}
	for i, answer := range answers {
		if got := <-answer; got != (Answer{Deny, strconv.Itoa(i)}) {
			t.Errorf("request %d got %+v", i, got)
		}
	}
}

func TestIdenticalRequestsMergeAndCloseWithTheirLastAsker(t *testing.T) {
	d, r := newDesk(t), request("a")
	ctx, leave := context.WithCancel(t.Context())
	gone, stays, staysToo := d.ask(ctx, r), d.ask(t.Context(), r), d.ask(t.Context(), r)
	leave()
	wantChoice(t, gone, Unattended)
	if pending := d.Pending(); len(pending) != 1 || !pending[0].Live {
		t.Fatalf("%+v", pending)
	}
	d.answer(r, Once, "", nil)
	wantChoice(t, stays, Once)
	wantChoice(t, staysToo, Once)
	if _, kept := d.folder.TakeAnswer(r); kept {
		t.Error("an answer that was delivered was kept too")
	}

	ctx, leave = context.WithCancel(t.Context())
	gone = d.ask(ctx, r)
	leave()
	<-gone
	d.answer(r, Once, "", ErrGone)
}

func TestWithNobodyThereNothingWaits(t *testing.T) {
	d := newDesk(t)
	d.Attend(func() bool { return false })
	wantChoice(t, d.ask(t.Context(), request("a")), Unattended)
}

func TestSilenceRefusesAndALaterAnswerPassesOnce(t *testing.T) {
	d, r := newDesk(t), request("a")
	r.Deadline = time.Now()
	if got := d.Ask(t.Context(), r); got.Choice != Unanswered {
		t.Fatalf("%+v", got)
	}
	if pending := d.Pending(); len(pending) != 1 || pending[0].Live || time.Until(pending[0].Deadline) < 23*time.Hour {
		t.Fatalf("%+v", pending)
	}
	d.answer(r, Once, "", nil)
	var passes atomic.Int32
	var racers sync.WaitGroup
	for range 20 {
		racers.Go(func() {
			if answer, _ := d.folder.TakeAnswer(r); answer.Choice.Allows() {
				passes.Add(1)
			}
		})
	}
	if racers.Wait(); passes.Load() != 1 || len(d.Pending()) != 0 {
		t.Errorf("%d calls passed, and %v wait", passes.Load(), d.Pending())
	}
}

func TestANoteKeepsNoSecret(t *testing.T) {
	d, r := newDesk(t), request("a")
	d.rules.Detector = secrets.Detector{secrets.NewCustom("badge", "badge-", "badge-[0-9]{6}")}
	answer := d.ask(t.Context(), r)
	if err := d.Answer(t.Context(), r.ID, Reply{Answer: Answer{Choice: Deny, Note: "Use badge-123456"}}, 0); err != nil {
		t.Fatal(err)
	}
	if got := (<-answer).Note; got != "Use [redacted:badge]" {
		t.Error(got)
	}
}

func TestDestructionForGoodTakesItsCode(t *testing.T) {
	d, r := newDesk(t), request("a")
	r.ForGood = true
	answer := d.ask(t.Context(), r)
	code := d.Pending()[0].Code
	for _, choice := range []Choice{Once, ForSession, ForProject} {
		d.answer(r, choice, "", ErrCode)
		d.answer(r, choice, "y", ErrCode)
	}
	if other := newDesk(t); len(code) != 4 || other.code(r) == code && newDesk(t).code(r) == code {
		t.Errorf("the code %q is not random", code)
	}
	d.answer(r, Once, " "+strings.ToUpper(code)+"\r\n", nil)
	wantChoice(t, answer, Once)
}

func TestOnlyAnAnswerIsAnAnswer(t *testing.T) {
	d, r := newDesk(t), request("a")
	answer := d.ask(t.Context(), r)
	for _, choice := range []Choice{"", "yes", Unattended, Reconsider, ForRule} {
		if d.Answer(t.Context(), r.ID, Reply{Answer: Answer{Choice: choice}}, 0) == nil {
			t.Errorf("%q was taken", choice)
		}
	}
	d.answer(r, Deny, "", nil)
	wantChoice(t, answer, Deny)
}

func TestTheSettingsForbidAndAuthenticate(t *testing.T) {
	d, r := newDesk(t), request("a")
	answer := d.ask(t.Context(), r)
	others := func(wantGrant, wantPause error) {
		t.Helper()
		d.answer(r, ForSession, "", wantGrant)
		_, err := d.Allow(t.Context(), "loss.delete", "/p", time.Hour, 0)
		if !errors.Is(err, wantGrant) || !errors.Is(d.Pause(t.Context(), time.Hour, 0), wantPause) {
			t.Errorf("a grant or a pause got past %+v", d.rules)
		}
	}
	d.rules = Rules{}
	others(ErrNoLasting, ErrNoPause)
	d.rules, d.refusal = Rules{Lasting: true, Pause: true, Authenticate: true}, errors.New("wrong password")
	others(d.refusal, d.refusal)
	forGood := request("b")
	forGood.ForGood = true
	d.ask(t.Context(), forGood)
	d.answer(forGood, Once, d.code(forGood), d.refusal)
	d.answer(forGood, Deny, "", nil)
	d.answer(r, Once, "", nil)
	wantChoice(t, answer, Once)
	if _, paused := d.folder.PausedUntil(); len(d.prompts) != 4 || paused || len(d.folder.Grants()) > 0 {
		t.Errorf("prompts %q, paused %v, grants %v", d.prompts, paused, d.folder.Grants())
	}
}

func TestAGrantAnswersWhatItCovers(t *testing.T) {
	d := newDesk(t)
	first, sameKind, leftOver, twoRules := request("a"), request("b"), request("c"), request("d")
	sameKind.Kind, twoRules.Rules = first.Kind, []string{"loss.delete", "secret.send"}
	answers := []<-chan Answer{d.ask(t.Context(), first), d.ask(t.Context(), sameKind)}
	if err := errors.Join(d.folder.Leave(leftOver), d.folder.Leave(twoRules)); err != nil {
		t.Fatal(err)
	}
	d.answer(first, ForSession, "", nil)
	wantChoice(t, answers[0], ForSession)
	wantChoice(t, answers[1], Reconsider)

	grant, err := d.Allow(t.Context(), "loss.delete", "/p", time.Hour, 0)
	if pending := d.Pending(); err != nil || len(pending) != 1 || pending[0].ID != twoRules.ID {
		t.Fatalf("%v: %+v", err, pending)
	}
	if err := d.Revoke(grant.ID); err != nil {
		t.Fatal(err)
	}
	if _, covered := d.folder.Covering(leftOver); covered || d.Revoke(grant.ID) == nil {
		t.Error("a grant outlived its revocation")
	}
}

func TestWhatHasExpiredOrIsDamagedAllowsNothing(t *testing.T) {
	f, r := Folder(t.TempDir()), request("a")
	g := grantFor(r, Answer{Choice: ForProject}, "")
	for name, spoil := range map[string]func(path, text string) error{
		"expired": func(string, string) error { return put(f, grants, g.ID, g, time.Now().Add(-time.Second)) },
		"cut":     func(path, text string) error { return os.WriteFile(path, []byte(text[:len(text)/2]), 0o600) },
		"newer": func(path, text string) error {
			return os.WriteFile(path, []byte(strings.Replace(text, `"v":1`, `"v":2`, 1)), 0o600)
		},
	} {
		f.remove(grants, g.ID) // A newer one is never replaced.
		err := put(f, grants, g.ID, g, time.Time{})
		text, _ := os.ReadFile(f.path(grants, g.ID))
		if _, covered := f.Covering(r); err != nil || !covered {
			t.Fatalf("the grant does not work: %v", err)
		}
		err = spoil(f.path(grants, g.ID), string(text))
		if _, covered := f.Covering(r); err != nil || covered {
			t.Errorf("%s: covered %v, %v", name, covered, err)
		}
	}
}

func TestAnIDNamesNoOtherFile(t *testing.T) {
	d, r := newDesk(t), request("a")
	r.ID = "../../abcdef"
	if d.folder.Leave(r) == nil || d.Revoke(r.ID) == nil {
		t.Error("the id was taken")
	}
	if found, _ := filepath.Glob(filepath.Join(string(d.folder), "*")); len(found) > 0 {
		t.Errorf("wrote %v", found)
	}
}

func TestWaitingRequestsAreBounded(t *testing.T) {
	f := Folder(t.TempDir())
	for i := range maxWaiting + 1 {
		if err := f.Leave(request(strconv.Itoa(i))); (err != nil) != (i == maxWaiting) {
			t.Fatalf("request %d: %v", i, err)
		}
	}
	if err := f.Leave(request("0")); err != nil {
		t.Errorf("a request that waits already: %v", err)
	}
}

func TestSettingTheClockBackDoesNotProlongAPause(t *testing.T) {
	for back, lasts := range map[time.Duration]bool{time.Minute: true, time.Hour: false, 400 * 24 * time.Hour: false} {
		f, then := Folder(t.TempDir()), time.Now().Add(back)
		if err := put(f, marks, pauseID(), then, then.Add(time.Hour)); err != nil {
			t.Fatal(err)
		}
		path := f.path(marks, pauseID())
		data, _ := os.ReadFile(path)
		data = regexp.MustCompile(`"written":"[^"]+"`).ReplaceAll(data, []byte(`"written":"`+then.Format(time.RFC3339)+`"`))
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, paused := f.PausedUntil(); paused != lasts {
			t.Errorf("set back by %v, it lasts: %v", back, paused)
		}
	}
}
