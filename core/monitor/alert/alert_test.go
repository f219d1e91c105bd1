package alert

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/monitor/review"
	"github.com/beamguard/beam/platform/must"
)

func TestEachWebhookGetsWhatItAskedFor(t *testing.T) {
	all, high, critical := newFake(t, JSON, nil), newFake(t, Slack, nil), newFake(t, Discord, nil)
	high.Severity, critical.Severity = finding.High, finding.Critical
	s := run(t, quick, Config{}, all, high, critical)
	for _, severity := range slices.Backward(finding.Severities) {
		s.Send(alertOf(string(severity), severity))
	}
	s.Send(finding.Finding{Rule: "rolled", Severity: finding.Critical, RollUp: true})
	s.drain()
	expect(t, [][]string{all.rules.all(), high.rules.all(), critical.rules.all()}, "[[critical high medium low] [critical high] [critical]]")
	expect(t, s.Stats(), "{Waiting:0 Sent:7 Dropped:0 Silenced:0 Failures:0}")
}

func TestABurstOfLargeFindingsArrivesWholeAndInOrder(t *testing.T) {
	fakes := []*fake{newFake(t, JSON, nil), newFake(t, Slack, nil), newFake(t, Discord, nil)}
	s := run(t, quick, Config{}, fakes...)
	var want []string
	for i := range 250 {
		f := alertOf(fmt.Sprint(i), finding.High)
		f.Excerpt = strings.Repeat("<`&", i)
		s.Send(f)
		want = append(want, f.Rule)
	}
	s.drain()
	for _, f := range fakes {
		expect(t, f.rules.all(), fmt.Sprint(want))
	}
}

func TestStrangersTextStaysTextWithinEachServicesLimits(t *testing.T) {
	piece := rapid.SampledFrom([]string{"<!channel>", "@everyone", "<@1>", "[a](https://evil.example)", "```", "`", "\\", "*_~|", "&", "😀",
		"\nRule: forged", "\r", "\x1b[2J", "\u202e", "\xff", ":", "//", " ", "x"})
	text := rapid.Custom(func(t *rapid.T) string {
		return strings.Repeat(strings.Join(rapid.SliceOfN(piece, 0, 4).Draw(t, "pieces"), ""), rapid.SampledFrom([]int{1, 40, 700}).Draw(t, "times"))
	})
	rapid.Check(t, func(t *rapid.T) {
		var findings []finding.Finding
		for range rapid.IntRange(1, 12).Draw(t, "count") {
			f := alertOf("sql.union", finding.High)
			f.Review.Verdict = review.Malicious
			for _, field := range []*string{&f.Title, &f.Source, &f.Sender, &f.Method, &f.Path, &f.Excerpt, &f.Review.Reason, &f.Review.Model} {
				*field = text.Draw(t, "text")
			}
			findings = append(findings, asText(f))
		}
		for _, format := range []Format{JSON, Slack, Discord} {
			message, n := compose(format, "web1", findings)
			body, err := json.Marshal(message)
			if err != nil {
				t.Fatal(err)
			}
			if rules, err := read(format, body); err != nil || len(rules) != n {
				t.Fatalf("%s: %d of %d findings, %v", format, len(rules), n, err)
			}
		}
	})
}

func TestAMessageSaysWhatHappened(t *testing.T) {
	f := finding.Finding{Rule: "ssrf", Source: "access.log", Sender: "203.0.113.7", Method: "GET", Path: "/get", Status: 200, Count: 3,
		First: time.Date(2027, 1, 2, 10, 0, 0, 0, time.UTC), Excerpt: "GET /get?u=http://inner.example",
		Review: finding.Review{Verdict: review.Malicious, Reason: "It fetches an inner host.", Model: "small"}}
	expect(t, details("web1", f), `Rule: ssrf
Host: web1
Log: access.log
From: 203.0.113.7
Request: GET /get, answered 200
Seen: 3 times since 2027-01-02 10:00:00 UTC
Second opinion: malicious (small). It fetches an inner host.
Excerpt: GET /get?u=http[:]//inner.example`)
}

func TestAFailingWebhookIsTriedUntilItWorks(t *testing.T) {
	statuses := []int{500, 404, 401, 302, 0}
	f := newFake(t, JSON, func(n int, header http.Header, _ string) int {
		header.Set("Location", "/sign-in")
		return statuses[n-1]
	})
	f.Name = "ops"
	s := run(t, quick, Config{}, f)
	s.Send(alertOf("a", finding.High))
	must.WaitUntil(t, "sent", func() bool { return s.Stats().Sent == 1 })
	s.drain()
	expect(t, s.Stats(), "{Waiting:0 Sent:1 Dropped:0 Silenced:0 Failures:4}")
	expect(t, s.notices.all(), "[webhook ops (json): it answered 500 Internal Server Error; its alerts wait, and will be sent again webhook ops (json): works again]")
}

func TestBackOffDoublesWithJitterUpToFiveMinutes(t *testing.T) {
	for failures, longest := range map[int]time.Duration{1: 2 * time.Second, 4: 16 * time.Second, 9: 5 * time.Minute, 1000: 5 * time.Minute} {
		seen := map[time.Duration]bool{}
		for range 100 {
			wait := realTiming.backOff(failures)
			if seen[wait] = true; wait > longest || wait < longest/2 {
				t.Fatalf("after %d failures: %s", failures, wait)
			}
		}
		if len(seen) < 50 {
			t.Errorf("after %d failures, only %d different waits", failures, len(seen))
		}
	}
}

func TestRateLimitsAreKeptEvenWhileClosing(t *testing.T) {
	f := newFake(t, Slack, func(n int, header http.Header, _ string) int {
		if n > 1 {
			return 0
		}
		header.Set("Retry-After", "0.2")
		return http.StatusTooManyRequests
	})
	paced := quick
	paced.slack = 50 * time.Millisecond
	s := run(t, paced, Config{}, f)
	for range 25 {
		s.Send(alertOf("a", finding.High))
	}
	s.drain()
	at := f.requests.all()
	if len(at) < 4 || s.Stats().Sent != 25 || at[1].Sub(at[0]) < 200*time.Millisecond || at[2].Sub(at[1]) < paced.slack {
		t.Errorf("%+v at %v", s.Stats(), at)
	}
}

func TestAskedWait(t *testing.T) {
	expect(t, askedWait(http.Header{"Retry-After": {"1"}}, []byte(`{"retry_after":1.5}`)), "1.5s")
	expect(t, askedWait(http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset-After": {"2.25"}}, nil), "2.25s")
	expect(t, askedWait(http.Header{"X-Ratelimit-Remaining": {"3"}, "X-Ratelimit-Reset-After": {"2.25"}}, nil), "0s")
	for value, want := range map[string]string{"Fri, 01 Jan 2100 00:00:00 GMT": "1h0m0s", "1e300": "1h0m0s", "NaN": "0s", "-5": "0s", "soon": "0s"} {
		expect(t, askedWait(http.Header{"Retry-After": {value}}, []byte("ok")), want)
	}
}

func TestADeletedChatWebhookIsLeftAlone(t *testing.T) {
	f := newFake(t, Discord, always(http.StatusNotFound))
	s := run(t, quick, Config{}, f)
	s.Send(alertOf("a", finding.High))
	must.WaitUntil(t, "given up", func() bool { return s.Stats().Dropped == 1 })
	s.Send(alertOf("b", finding.High))
	s.drain()
	expect(t, s.Stats(), "{Waiting:0 Sent:0 Dropped:2 Silenced:0 Failures:1}")
	expect(t, s.notices.all()[0], "webhook 1 (discord): not used again until the monitor restarts: it answered 404 Not Found")
}

func TestARefusedFindingTakesNoOtherWithIt(t *testing.T) {
	queued := make(chan struct{})
	f := newFake(t, JSON, func(_ int, _ http.Header, body string) int {
		if <-queued; strings.Contains(body, "odd") {
			return http.StatusBadRequest
		}
		return 0
	})
	s := run(t, quick, Config{}, f)
	for _, rule := range strings.Fields("a b c odd d e f") {
		s.Send(alertOf(rule, finding.High))
	}
	close(queued)
	s.drain()
	expect(t, f.rules.all(), "[a b c d e f]")
	expect(t, s.notices.all(), "[webhook 1 (json): an alert was dropped: it answered 400 Bad Request]")
}

func TestAHungWebhookHoldsUpNoOtherAndKeepsItsGravestFindings(t *testing.T) {
	mended := make(chan struct{})
	hung := newFake(t, JSON, func(int, http.Header, string) int {
		select {
		case <-mended:
		case <-t.Context().Done():
		}
		return 0
	})
	healthy := newFake(t, JSON, nil)
	s := run(t, quick, Config{}, hung, healthy)
	s.Send(alertOf("first", finding.High))
	must.WaitUntil(t, "hung", func() bool { return len(hung.requests.all()) == 1 })
	for i := range 3000 {
		if i == 5 {
			s.Send(alertOf("grave", finding.Critical))
		}
		s.Send(alertOf(fmt.Sprint(i), finding.High))
		if waiting := s.Stats().Waiting; waiting > maxWaiting {
			t.Fatalf("%d are waiting", waiting)
		}
		if i%200 == 199 {
			must.WaitUntil(t, "the healthy one keeps up", func() bool { return len(healthy.rules.all()) == i+3 })
		}
	}
	close(mended)
	s.drain()
	got := hung.rules.all()
	expect(t, []any{len(got), got[:3], got[len(got)-1]}, "[1000 [first grave 2002] 2999]")
	expect(t, s.Stats(), "{Waiting:0 Sent:4002 Dropped:2002 Silenced:0 Failures:0}")
	expect(t, s.notices.all(), "[webhook 1 (json): alerts dropped because 1000 were waiting: 2002; see beam monitor findings]")
}

func TestCloseTriesOnceMoreAndSaysWhatWasLost(t *testing.T) {
	slow := quick
	slow.firstRetry, slow.lastRetry = time.Hour, time.Hour
	s := run(t, slow, Config{}, newFake(t, JSON, always(http.StatusBadGateway)))
	s.Send(alertOf("a", finding.High))
	must.WaitUntil(t, "failed", func() bool { return len(s.notices.all()) == 1 })
	s.Close(context.Background())
	expect(t, s.Stats(), "{Waiting:0 Sent:0 Dropped:1 Silenced:0 Failures:2}")
	expect(t, s.notices.all()[1], "webhook 1 (json): alerts that were not sent: 1; see beam monitor findings")
}

func TestTheNextSenderGivesAnAlertOnlyToThoseThatLackIt(t *testing.T) {
	up, down, mended := newFake(t, JSON, nil), newFake(t, JSON, always(http.StatusBadGateway)), newFake(t, JSON, nil)
	up.Name, down.Name, mended.Name = "chat", "pager", "pager"
	s := run(t, quick, Config{}, up, down)
	s.Send(alertOf("a", finding.High))
	must.WaitUntil(t, "one has it", func() bool { return s.Stats().Sent == 1 })
	expect(t, s.Unsent()[0].Webhooks, "[pager]")
	s.drain()

	next := run(t, quick, Config{}, up, mended)
	next.Resume(s.Unsent()[0])
	next.drain()
	expect(t, next.Stats(), "{Waiting:0 Sent:1 Dropped:0 Silenced:0 Failures:0}")
	expect(t, next.Unsent(), "[]")
}

func TestAnAlertThatIsWithTheModelIsUnsent(t *testing.T) {
	answer := make(chan struct{})
	defer close(answer)
	s := run(t, quick, Config{Review: func(_ context.Context, all []finding.Finding) []finding.Finding {
		<-answer
		return all
	}}, newFake(t, JSON, nil))
	s.Send(alertOf("a", finding.High))
	expect(t, len(s.Unsent()), "1")
}

func TestErrorsNameTheCauseAndNotTheAddress(t *testing.T) {
	untrusted := httptest.NewUnstartedServer(nil)
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	rude := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer rude.Close()
	silent := newFake(t, JSON, func(int, http.Header, string) int { <-t.Context().Done(); return 0 })
	for want, w := range map[string]Webhook{
		"its certificate is not trusted": {URL: untrusted.URL + secretPath, Secret: secret},
		"the connection failed":          {URL: rude.URL + secretPath, Secret: secret},
		"did not answer within 50ms":     silent.Webhook,
		"403 Forbidden":                  newFake(t, Slack, always(http.StatusForbidden)).Webhook,
		"a redirect":                     newFake(t, JSON, always(http.StatusMovedPermanently)).Webhook,
		"not of the form":                {URL: "hush-path"},
	} {
		timing := quick
		if w == silent.Webhook {
			timing.request = 50 * time.Millisecond
		}
		text := fmt.Sprint(run(t, timing, Config{Webhooks: []Webhook{w}}).Test(t.Context(), alertOf("a", finding.Low)), w)
		if !strings.Contains(text, want) || strings.Contains(text, "hush") || strings.Contains(text, "127.0.0.1") {
			t.Errorf("want %q: %s", want, text)
		}
	}
}

func TestTestPassesEveryFilter(t *testing.T) {
	f := newFake(t, Slack, nil)
	f.Severity = finding.Critical
	expect(t, run(t, quick, Config{}, f).Test(t.Context(), alertOf("a", finding.Low)), "<nil>")
	expect(t, f.rules.all(), "[a]")
}

func TestAddresses(t *testing.T) {
	for address, want := range map[string]string{
		"https://Hooks.Slack.com/services/T/B/x":      "slack <nil>",
		"https://discord.com/api/webhooks/1/x":        "discord <nil>",
		"https://canary.discordapp.com/api/webhooks/": "discord <nil>",
		"https://discord.com.example/api/webhooks/1":  "json a JSON webhook needs a secret",
		"http://hooks.slack.com/services/T/B/x":       "slack a key is not sent over plain HTTP",
	} {
		w := Webhook{URL: " " + address + "\r\n"}
		if got := fmt.Sprint(w.format(), " ", w.Check()); !strings.HasPrefix(got, want) {
			t.Errorf("%s: %s", address, got)
		}
	}
	address, _ := Webhook{URL: "https://discord.com/api/webhooks/1/x/slack?thread_id=2"}.address()
	expect(t, address, "https://discord.com/api/webhooks/1/x?thread_id=2&wait=true")
}

// byRule gives each finding its rule's name as a verdict.
func byRule(_ context.Context, all []finding.Finding) []finding.Finding {
	for i := range all {
		all[i].Review = finding.Review{Verdict: all[i].Rule, Reason: "why", Model: "small"}
	}
	return all
}

func TestOnlyBenignKeepsAnAlertBack(t *testing.T) {
	f := newFake(t, JSON, nil)
	var reviewed atomic.Int32
	s := run(t, quick, Config{Review: byRule, Reviewed: func(finding.Finding) { reviewed.Add(1) }}, f)
	s.Send(alertOf(review.Benign, finding.Critical))
	for _, verdict := range []string{review.Benign, review.Failed, review.Failed, review.Declined, review.Human, review.Suspicious} {
		s.Send(alertOf(verdict, finding.High))
	}
	s.drain()
	expect(t, f.rules.all(), "[benign error error declined human suspicious]")
	expect(t, []any{reviewed.Load(), s.Stats().Silenced, s.notices.all()[0]}, "[7 1 llm: alerts go out with no second opinion: why]")
}

func TestAHungModelLosesNoAlert(t *testing.T) {
	hang := func(ctx context.Context, all []finding.Finding) []finding.Finding { <-ctx.Done(); return all }
	config := Config{Review: hang, Wanted: func(f finding.Finding) bool { return f.Severity == finding.High }}

	f := newFake(t, JSON, nil)
	s := run(t, quick, config, f)
	s.Send(alertOf("held", finding.High))
	s.Send(alertOf("unwanted", finding.Critical))
	must.WaitUntil(t, "an unwanted one goes ahead", func() bool { return s.Stats().Sent == 1 })
	expect(t, f.rules.all(), "[unwanted]")
	for range 600 {
		s.Send(alertOf("more", finding.High))
	}
	must.WaitUntil(t, "the overflow goes unreviewed", func() bool { return s.Stats().Sent > 600-2*maxReviewing })
	ctx, cancel := context.WithTimeout(t.Context(), 6*time.Second)
	defer cancel()
	s.Close(ctx)
	expect(t, s.Stats().Sent, "602")

	hasty := quick
	hasty.review = time.Millisecond
	s = run(t, hasty, config, f)
	s.Send(alertOf("late", finding.High))
	must.WaitUntil(t, "the deadline lets it go", func() bool { return s.Stats().Sent == 1 })
}
