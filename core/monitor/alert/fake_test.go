package alert

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/core/plain"
)

const (
	secret     = "hush-signing"
	secretPath = "/hooks/hush-path"
)

var quick = timing{request: time.Minute, review: time.Minute, firstRetry: 2 * time.Millisecond, lastRetry: 10 * time.Millisecond}

// list is a slice that goroutines share.
type list[T any] struct {
	mutex sync.Mutex
	items []T
}

func (l *list[T]) add(items ...T) int {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.items = append(l.items, items...)
	return len(l.items)
}

func (l *list[T]) all() []T {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return slices.Clone(l.items)
}

// fake is a webhook on loopback. It fails the test for any message that the real service would refuse or make live.
type fake struct {
	Webhook
	requests list[time.Time]
	rules    list[string]
}

// trouble answers the nth request, counted from 1, in the fake's place, or returns 0.
type trouble func(n int, header http.Header, body string) (status int)

func newFake(t *testing.T, format Format, trouble trouble) *fake {
	f := &fake{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		n := f.requests.add(time.Now())
		mac := hmac.New(sha256.New, []byte(secret))
		mac.Write([]byte(r.Header.Get("X-Beam-Timestamp") + "." + string(body)))
		seconds, _ := strconv.ParseInt(r.Header.Get("X-Beam-Timestamp"), 10, 64)
		rules, err := read(format, body)
		if err != nil || r.Method != http.MethodPost || r.URL.Path != secretPath || r.Header.Get("Content-Type") != "application/json" ||
			r.Header.Get("X-Beam-Signature") != "sha256="+hex.EncodeToString(mac.Sum(nil)) || time.Since(time.Unix(seconds, 0)).Abs() > time.Minute ||
			r.URL.Query().Has("wait") != (format == Discord) {
			t.Errorf("%s %s %v: %v", r.Method, r.URL, r.Header, err)
		}
		if trouble != nil {
			if status := trouble(n, w.Header(), string(body)); status != 0 {
				w.WriteHeader(status)
				fmt.Fprint(w, "Cannot POST ", r.URL)
				return
			}
		}
		f.rules.add(rules...)
	}))
	t.Cleanup(server.Close)
	f.Webhook = Webhook{URL: server.URL + secretPath, Secret: secret, Format: format}
	return f
}

func always(status int) trouble { return func(int, http.Header, string) int { return status } }

func characters(text string) int { return len(utf16.Encode([]rune(text))) }

var (
	ruleLine       = regexp.MustCompile(`(?m)^Rule: (.*)$`)
	markdownEscape = regexp.MustCompile(`\\.`)
)

// read returns the rules of the findings in a message, or why the message is wrong.
func read(format Format, body []byte) (rules []string, err error) {
	var message struct {
		V        int
		Findings []finding.Finding

		Text   string
		Blocks []struct {
			Type string
			Text struct{ Type, Text string }
		}

		Content         string
		Embeds          []struct{ Title, Description, URL string }
		AllowedMentions struct{ Parse []string } `json:"allowed_mentions"`
	}
	if err := json.Unmarshal(body, &message); err != nil {
		return nil, err
	}
	require := func(holds bool, what string) {
		if !holds {
			err = fmt.Errorf("%s: %.2000s", what, body)
		}
	}
	shown := ""
	switch format {
	case JSON:
		require(message.V == 1 && len(message.Findings) <= 100, "version or count")
		for _, f := range message.Findings {
			rules = append(rules, f.Rule)
		}
	case Slack:
		require(message.Text != "" && !strings.ContainsAny(message.Text, "<>@.") && len(message.Blocks) <= 50, "text or count")
		for _, block := range message.Blocks {
			text := block.Text.Text
			require(text != "" && characters(text) <= map[string]int{"header": 150, "section": 3000}[block.Type], "a block's size")
			require(block.Text.Type == "plain_text" && !strings.ContainsAny(text, "<>"), "markup")
			shown += text + "\n"
		}
	case Discord:
		require(message.AllowedMentions.Parse != nil && len(message.AllowedMentions.Parse) == 0 && message.Content == "", "mentions")
		total := 0
		for _, embed := range message.Embeds {
			total += characters(embed.Title + embed.Description)
			require(characters(embed.Title) <= 256 && characters(embed.Description) <= 4096, "an embed's size")
			require(!strings.ContainsAny(markdownEscape.ReplaceAllString(embed.Title, ""), "*_~`|[<@"), "markup in the title")
			require(strings.HasPrefix(embed.Description, "```\n") && strings.HasSuffix(embed.Description, "\n```") &&
				strings.Count(embed.Description, "`") == 6, "text outside the code block")
			shown += embed.Title + "\n" + embed.Description + "\n"
		}
		require(len(message.Embeds) <= 10 && total <= 6000, "the message's size")
	}
	for _, match := range ruleLine.FindAllStringSubmatch(shown, -1) {
		rules = append(rules, match[1])
	}
	for line := range strings.SplitSeq(shown, "\n") {
		require(!strings.Contains(line, "://") && !strings.ContainsAny(line, "\r\x1b\u202e") && plain.Line(line) == strings.ToValidUTF8(line, ""), "a link or a hidden character")
	}
	require(len(rules) > 0, "no finding")
	return rules, err
}

// running is a sender under test.
type running struct {
	*Sender
	notices list[string]
}

func run(t *testing.T, timing timing, config Config, fakes ...*fake) *running {
	r := &running{}
	config.Client, _ = outbound.New(outbound.Config{})
	config.Notice = func(source, text string) { r.notices.add(source + ": " + text) }
	for _, f := range fakes {
		config.Webhooks = append(config.Webhooks, f.Webhook)
	}
	r.Sender = start(config, timing)
	t.Cleanup(func() {
		r.Close(t.Context())
		if text := fmt.Sprint(r.notices.all()); strings.Contains(text, "hush") || strings.Contains(text, "127.0.0.1") {
			t.Errorf("a notice gives a webhook away: %s", text)
		}
		if stats := r.Stats(); stats.Waiting != 0 {
			t.Errorf("after Close: %+v", stats)
		}
	})
	return r
}

func (r *running) drain() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	r.Close(ctx)
}

func alertOf(rule string, severity finding.Severity) finding.Finding {
	return finding.Finding{Version: finding.Version, Rule: rule, Severity: severity, Title: "An attack", Excerpt: "GET /", Count: 1}
}

func expect[T any](t *testing.T, got T, want string) {
	t.Helper()
	if text := fmt.Sprintf("%+v", got); text != want {
		t.Errorf("got  %s\nwant %s", text, want)
	}
}
