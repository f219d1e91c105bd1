package activity_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/core/fleet/activity"
	"github.com/beamguard/beam/core/fleet/activity/activitytest"
	"github.com/beamguard/beam/core/journal"
	"github.com/beamguard/beam/core/store"
	"github.com/beamguard/beam/core/store/storetest"
	"github.com/beamguard/beam/platform/must"
)

var (
	ann = activity.Sender{Device: "laptop", User: "ann"}
	bob = activity.Sender{Device: "desktop", User: "bob"}
)

type rig struct {
	*testing.T
	store  *store.Store
	intake *activity.Intake
}

func newRig(t *testing.T) rig {
	s := storetest.Store(t)
	return rig{t, s, activity.NewIntake(s)}
}

func take(intake *activity.Intake, from activity.Sender, batch activity.Batch) (activity.Receipt, error) {
	return intake.Take(from, func(into *activity.Batch) error {
		*into = batch
		return nil
	})
}

func (r rig) send(from activity.Sender, entries ...journal.Entry) activity.Receipt {
	r.Helper()
	receipt, err := take(r.intake, from, activitytest.Batch(entries...))
	must.Succeed(r, err)
	return receipt
}

// find goes through every page.
func (r rig) find(f activity.Filter) (events []activity.Event) {
	r.Helper()
	if f.Limit == 0 {
		f.Limit = 500
	}
	for more := true; more; more = f.Before != 0 {
		page, err := activity.Find(r.Context(), r.store, f)
		must.Succeed(r, err)
		events, f.Before = append(events, page.Events...), page.Older
	}
	return events
}

func (r rig) total(user string) (sum store.Tally) {
	r.Helper()
	days, err := r.store.Days(r.Context(), store.Span{User: user, Since: time.Now().AddDate(0, 0, -60)})
	must.Succeed(r, err)
	for _, day := range days {
		sum.Add(day)
	}
	return sum
}

func call(id, subject string) journal.Entry {
	return journal.Entry{Version: 1, ID: id, Time: time.Now(), Agent: "claude", Session: "s", Subject: subject, Verdict: "allow"}
}

func TestAnEventIsStoredOnceAndNoDeviceCanSuppressAnothers(t *testing.T) {
	r := newRig(t)
	forged := call("1", "forged")
	forged.Device, forged.User = ann.Device, ann.User
	r.send(bob, forged, call("2@"+ann.Device, "forged"))
	if got := r.send(ann, call("1", "first"), call("1", "again"), call("2", "second")); got != (activity.Receipt{Stored: 2, Duplicates: 1}) {
		t.Errorf("got %+v", got)
	}
	if got := r.send(ann, call("2", "changed"), call("3", "third")); got != (activity.Receipt{Stored: 1, Duplicates: 1}) {
		t.Errorf("sent again: got %+v", got)
	}
	var got []string
	for _, e := range r.find(activity.Filter{}) {
		got = append(got, e.User+" "+e.Device+" "+e.Subject)
	}
	if want := []string{"ann laptop third", "ann laptop second", "ann laptop first", "bob desktop forged"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if all, hers := r.total("").Calls, r.total("ann").Calls; all != 4 || hers != 3 {
		t.Errorf("counted %d in all and %d of Ann's", all, hers)
	}
}

func TestWhatADeviceSendsIsRedactedAndBounded(t *testing.T) {
	r := newRig(t)
	key := "ghp_" + "Zq7Lm2Xw9Rt4Yb8Nc3Vd6Hf1Jk5Gs0Pa2EuQ"
	lines := []string{`7`, `null`, `{"v":1}`, `{"v":1,"id":"a b"}`, `{"v":1,"id":"x","subject":7}`,
		`{"v":1,"id":"nul","agent":"a\u0000b","rule":"\u0000","session":"` + strings.Repeat("é", 5000) + `","hook":"h","time":"0000-01-01T00:00:00+23:00"}`,
		"{\"v\":1,\"id\":\"\xff\",\"subject\":\"\xff\"}",
		`{"v":1,"id":"sum","kind":"usage","tokens":{"input":9223372036854775807,"output":-5}}`,
		`{"v":1,"id":"cut","subject":"` + strings.Repeat(" ", 16<<10-30) + key + strings.Repeat(" ", 100_000) + `"}`,
		strings.ReplaceAll(`{"v":2,"id":"key","new":"K","subject":"K","note":"K","tool":"K","dir":"K","effects":[{"kind":"K","target":"K"}]}`, "K", key)}
	var batch activity.Batch
	for _, line := range lines {
		batch.Events = append(batch.Events, jsontext.Value(line))
	}
	if got, err := take(r.intake, ann, batch); err != nil || got != (activity.Receipt{Stored: 4, Rejected: 6}) {
		t.Fatalf("got %+v, %v", got, err)
	}
	var leaks int
	must.Succeed(r, r.store.Read().QueryRowContext(t.Context(), `SELECT count(*) FROM events WHERE body LIKE $1 OR length(body) > 17000`, "%"+key[:10]+"%").Scan(&leaks))
	if total := r.total(""); leaks != 0 || total.Input > math.MaxInt32 || total.Output != 0 || len(r.find(activity.Filter{})) != 4 {
		t.Errorf("%d rows hold too much, and the total is %+v", leaks, total)
	}
	if _, err := take(r.intake, ann, activity.Batch{Events: make([]jsontext.Value, activity.MaxEvents+1)}); !errors.Is(err, activity.ErrTooMany) {
		t.Errorf("too many: got %v", err)
	}
}

func TestAWrongClockIsCorrected(t *testing.T) {
	r, now, day := newRig(t), time.Now(), 24*time.Hour
	for name, c := range map[string]struct{ event, sent, want time.Time }{
		"offline":        {now.Add(-3 * day), now, now.Add(-3 * day)},
		"fast":           {now.Add(9 * day), now.Add(10 * day), now.Add(-day)},
		"unset":          {time.Unix(0, 0), time.Unix(3600, 0), now.Add(-time.Hour)},
		"since set":      {time.Unix(0, 0), now, now},
		"since set back": {now.Add(day), now, now},
	} {
		e := call("1", "x")
		e.Time = c.event
		batch := activitytest.Batch(e)
		batch.Sent = c.sent
		_, err := take(r.intake, activity.Sender{Device: name}, batch)
		must.Succeed(r, err)
		got := r.find(activity.Filter{Device: name})[0]
		if got.Time.Sub(c.want).Abs() > time.Minute || got.DeviceTime.Equal(c.event) == (name == "offline") {
			t.Errorf("%s: got %v, and from the device %v", name, got.Time, got.DeviceTime)
		}
	}
}

func TestADeviceCannotFloodTheTallies(t *testing.T) {
	r := newRig(t)
	var entries []journal.Entry
	for i := range 600 {
		entries = append(entries, call(fmt.Sprint(i), "x"))
		entries[i].Agent, entries[i].Time = fmt.Sprint("agent", i), entries[0].Time
	}
	r.send(ann, entries[:300]...)
	r.send(ann, entries[300:]...)
	top, err := r.store.Top(t.Context(), store.Span{Since: entries[0].Time}, store.ByAgent, store.MostCalls, 1000)
	if must.Succeed(r, err); len(top) != 101 || top[0].Name != store.OtherNames || r.total("").Calls != 600 {
		t.Errorf("got %d names, and first %+v", len(top), top[0])
	}
}

func TestAnEchoIsCountedOnceInOneBatchOrTwo(t *testing.T) {
	r := newRig(t)
	told := func(id, hook, subject string) journal.Entry {
		e := call(id, subject)
		e.Hook = hook
		return e
	}
	r.send(ann, told("1", "a", "x"), told("2", "b", "x"), told("3", "a", "y"))
	r.send(ann, told("4", "b", "y"))
	r.send(bob, told("5", "c", "y"))
	exported, err := activity.Since(t.Context(), r.store, 0, 10)
	if must.Succeed(r, err); len(r.find(activity.Filter{})) != 3 || len(exported) != 3 || r.total("").Calls != 3 {
		t.Errorf("got %+v", exported)
	}
}

func TestWorkIsTurnedAwayWhileTheDiskIsBehind(t *testing.T) {
	r := newRig(t)
	held, release, results := make(chan struct{}), make(chan struct{}), make(chan error)
	var work sync.WaitGroup
	defer work.Wait()
	work.Go(func() {
		_ = r.store.Write(t.Context(), func(tx *sql.Tx) error {
			_, err := r.store.Append(t.Context(), tx, nil)
			close(held)
			<-release
			return err
		})
	})
	<-held
	batch := activity.Batch{Events: slices.Repeat([]jsontext.Value{jsontext.Value("0")}, activity.MaxEvents)}
	const devices = 21
	for i := range devices + 1 {
		work.Go(func() {
			_, err := take(r.intake, activity.Sender{Device: fmt.Sprint(i % devices)}, batch)
			results <- err
		})
	}
	// Twenty fill the queue, and none of those is answered before it is stored.
	for i := range devices + 1 {
		if i == 2 {
			close(release)
		}
		if err := <-results; i < 2 && !errors.Is(err, activity.ErrBusy) || i >= 2 && err != nil {
			t.Errorf("answer %d: %v", i, err)
		}
	}
	r.send(ann, call("1", "x"))
}

func TestTheExportMissesNothingWhileReplicasWrite(t *testing.T) {
	r := newRig(t)
	const replicas, batches, size = 4, 15, 10
	var writers sync.WaitGroup
	defer writers.Wait()
	for i := range replicas {
		// Two replicas are sent each batch, as when a device retries.
		intake, agents := activity.NewIntake(r.store), activitytest.New(uint64(i/2))
		writers.Go(func() {
			for range batches {
				if _, err := take(intake, ann, activitytest.Batch(agents.Session(time.Unix(1e9, 0), size)...)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writing, done := context.WithCancel(t.Context())
	go func() { writers.Wait(); done() }()
	var cursor int64
	seen, lines := map[string]bool{}, 0
	for last := false; !last; {
		last = writing.Err() != nil
		events, err := activity.Since(t.Context(), r.store, cursor, 1000)
		must.Succeed(r, err)
		for _, e := range events {
			cursor, seen[e.ID], lines = e.Seq, true, lines+1
		}
	}
	if want := replicas / 2 * batches * size; len(seen) != want || lines != want {
		t.Errorf("got %d lines of %d events, want %d", lines, len(seen), want)
	}
	if _, err := activity.Since(t.Context(), r.store, cursor+1, 1); !errors.Is(err, activity.ErrCursorAhead) {
		t.Errorf("a cursor from the future: got %v", err)
	}
}

// fill stores several blocks of events, the oldest first, and returns them as they should be found.
func (r rig) fill() (all []journal.Entry) {
	agents := activitytest.New(3)
	for i := range 40 {
		from, entries := []activity.Sender{ann, bob, bob}[i%3], agents.Session(time.Now().AddDate(0, 0, i-40), 100)
		if i == 1 {
			entries[0].Subject = `type "C:\Users\Zoë\Übersicht_100%.txt" 秘密鍵を削除`
		}
		r.send(from, entries...)
		for _, e := range entries {
			e.User, e.Device = from.User, from.Device
			all = append(all, e)
		}
	}
	slices.Reverse(all)
	return all
}

func TestSummariesChangeNoResult(t *testing.T) {
	r := newRig(t)
	all, day := r.fill(), time.Now().AddDate(0, 0, -30)
	holds := func(text string) func(journal.Entry) bool {
		return func(e journal.Entry) bool { return strings.Contains(strings.Join(e.Texts(), "\n"), text) }
	}
	none := func(journal.Entry) bool { return false }
	cases := []struct {
		activity.Filter
		picks func(journal.Entry) bool
	}{
		{activity.Filter{User: "ann", Verdict: "deny"}, func(e journal.Entry) bool { return e.User == "ann" && e.Verdict == "deny" }},
		{activity.Filter{Server: "sentry", Limit: 7}, func(e journal.Entry) bool { return e.Server == "sentry" }},
		{activity.Filter{Concern: store.Sensitive}, func(e journal.Entry) bool { return e.Rule == "secret.reveal" }},
		{activity.Filter{Kind: "usage", Until: day}, func(e journal.Entry) bool { return e.Kind == journal.Usage && e.Time.Before(day) }},
		{activity.Filter{Kind: "prompt", Since: day}, func(e journal.Entry) bool { return e.Kind == journal.Prompt && e.Time.After(day) }},
		{activity.Filter{Search: "RESET --hard", Patience: time.Nanosecond}, holds("reset --hard")},
		{activity.Filter{Search: `users\zoË übersicht_100%`}, holds("Zoë")},
		{activity.Filter{Search: "秘密"}, holds("Zoë")},
		{activity.Filter{Search: "密秘"}, none},
		{activity.Filter{Search: "rese"}, none},
		{activity.Filter{Search: "verdict"}, none},
		{activity.Filter{Agent: "\x00\xff"}, none},
	}
	for _, summarised := range []bool{false, true} {
		if summarised {
			must.Succeed(r, activity.Summarise(t.Context(), r.store))
		}
		for i, c := range cases {
			got, want := r.find(c.Filter), slices.DeleteFunc(slices.Clone(all), func(e journal.Entry) bool { return !c.picks(e) })
			if !slices.EqualFunc(got, want, func(a activity.Event, b journal.Entry) bool { return a.ID == b.ID }) || i < 8 && len(got) == 0 {
				t.Errorf("%+v, summarised %v: got %d events, want %d", c.Filter, summarised, len(got), len(want))
			}
		}
	}
	// With its summary saying no, a block is not read: a word that is smuggled into one stays unseen.
	must.Succeed(r, r.store.Write(t.Context(), func(tx *sql.Tx) error {
		_, err := tx.ExecContext(t.Context(), `UPDATE events SET body = replace(body, 'Users', 'zebra')`)
		return err
	}))
	if got := r.find(activity.Filter{Search: "zebra"}); len(got) != 0 {
		t.Error("a block was read against its summary")
	}
}

func TestASearchCrossesShelves(t *testing.T) {
	r := newRig(t)
	for i, from := range []activity.Sender{ann, bob, bob, ann, bob} {
		r.send(from, call(fmt.Sprint(i), fmt.Sprint("word", i)))
		must.Succeed(r, r.store.Write(t.Context(), func(tx *sql.Tx) error {
			_, err := tx.ExecContext(t.Context(), `UPDATE intake SET last_seq = last_seq + $1`, (store.Shelf-9)*activity.BlockBytes)
			return err
		}))
	}
	must.Succeed(r, activity.Summarise(t.Context(), r.store))
	for want, f := range map[string]activity.Filter{"43210": {}, "30": {User: "ann"}, "421": {User: "bob", Limit: 1, Patience: time.Nanosecond},
		"2": {Search: "word2"}, "": {User: "nobody"}} {
		got := ""
		for _, e := range r.find(f) {
			got += e.ID
		}
		if got != want {
			t.Errorf("%+v: got %q, want %q", f, got, want)
		}
	}
	if page, err := activity.Find(t.Context(), r.store, activity.Filter{User: "ann", Limit: 1, Patience: time.Nanosecond}); err != nil || len(page.Events) != 1 {
		t.Errorf("a user's latest event is not the first that is looked at: got %+v, %v", page, err)
	}
}

func TestRetentionGoesByArrival(t *testing.T) {
	r := newRig(t)
	r.fill()
	must.Succeed(r, activity.Summarise(t.Context(), r.store))
	between, late := time.Now(), call("late", "x")
	late.Time = late.Time.AddDate(0, 0, -50)
	r.send(ann, late, call("new", "y"))
	must.Succeed(r, activity.Prune(t.Context(), r.store, between))
	var blocks int
	must.Succeed(r, r.store.Read().QueryRowContext(t.Context(), `SELECT count(*) FROM event_blocks`).Scan(&blocks))
	if kept, calls := r.find(activity.Filter{}), r.total("ann").Calls; len(kept) != 2 || blocks != 0 || calls != 1 {
		t.Errorf("kept %d events, %d summaries and a tally of %d", len(kept), blocks, calls)
	}
}

func TestATimelineIsOneSessionInOrder(t *testing.T) {
	r := newRig(t)
	var entries []journal.Entry
	for i := range 7 {
		entries = append(entries, call(fmt.Sprint(i), ""))
		entries[i].Time = entries[i].Time.Add(time.Duration(i-10) * time.Minute)
	}
	r.send(ann, entries[4:]...)
	r.send(bob, entries...)
	r.send(activity.Sender{Device: ann.Device, User: "the next owner"}, call("7", ""))
	r.send(ann, entries[:4]...)
	timeline, err := activity.Around(t.Context(), r.store, r.find(activity.Filter{Limit: 1, User: "ann"})[4], 2)
	must.Succeed(r, err)
	got := ""
	for _, e := range timeline.Events {
		got += e.ID
	}
	earlier, err := activity.Get(t.Context(), r.store, "ann", timeline.Earlier)
	if must.Succeed(r, err); got != "456" || earlier.ID != "3" || timeline.Later != 0 {
		t.Errorf("got %s after %s, and later %d", got, earlier.ID, timeline.Later)
	}
}
