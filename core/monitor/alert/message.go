package alert

import (
	"fmt"
	"strings"
	"time"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/monitor/review"
	"github.com/beamguard/beam/core/plain"
)

// Sizes are counted in bytes, which are never fewer than the characters that the services count.
const (
	maxJSONFindings = 100
	maxChatFindings = 10

	maxSlackSection = 3000
	// Slack also limits all the blocks together, at a size that it does not state.
	maxSlackMessage = 10000

	maxDiscordTitle       = 256
	maxDiscordDescription = 4096
	maxDiscordMessage     = 6000
)

// compose returns a message that holds the first n of the findings, at least one.
func compose(format Format, host string, findings []finding.Finding) (message any, n int) {
	switch format {
	case Slack:
		return slackMessage(host, findings[:min(len(findings), maxChatFindings)])
	case Discord:
		return discordMessage(host, findings[:min(len(findings), maxChatFindings)])
	}
	return struct {
		Version  int               `json:"v"`
		Host     string            `json:"host,omitempty"`
		Findings []finding.Finding `json:"findings"`
	}{finding.Version, host, findings}, len(findings)
}

// asText makes the hidden characters in a finding visible, and bounds its size.
func asText(f finding.Finding) finding.Finding {
	for _, text := range f.ShortTexts() {
		*text = plain.Shorten(plain.Line(*text), 300)
	}
	f.Excerpt = plain.Shorten(plain.Line(f.Excerpt), 2400)
	return f
}

func headline(f finding.Finding) string {
	return defang(strings.ToUpper(string(f.Severity)) + ": " + f.Title)
}

// details puts the excerpt last, so that a cut takes nothing else.
func details(host string, f finding.Finding) string {
	var lines []string
	add := func(label, value string) {
		if value = strings.TrimSpace(value); value != "" {
			lines = append(lines, label+": "+value)
		}
	}
	add("Rule", f.Rule)
	add("App", f.App)
	add("Host", host)
	add("Log", f.Source)
	add("From", f.Sender)
	add("Client", f.Client.String())
	if f.Status != 0 {
		add("Request", fmt.Sprintf("%s %s, answered %d", f.Method, f.Path, f.Status))
	} else {
		add("Request", f.Method+" "+f.Path)
	}
	if when := f.First.UTC().Format(time.DateTime + " MST"); f.Count > 1 {
		add("Seen", fmt.Sprintf("%d times since %s", f.Count, when))
	} else {
		add("Seen", when)
	}
	switch f.Review.Verdict {
	case "":
	case review.Human:
		add("Needs a person", f.Review.Reason)
	case review.Failed, review.Declined:
		add("Second opinion", "none was given")
	default:
		add("Second opinion", fmt.Sprintf("%s (%s). %s", f.Review.Verdict, f.Review.Model, f.Review.Reason))
	}
	add("Excerpt", f.Excerpt)
	return defang(strings.Join(lines, "\n"))
}

// defang writes addresses so that no client makes links of them, even one that shows a message without its formatting.
func defang(text string) string { return strings.ReplaceAll(text, "://", "[:]//") }

func slackMessage(host string, findings []finding.Finding) (message any, n int) {
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace
	text := func(s string) any { return map[string]any{"type": "plain_text", "text": s, "emoji": false} }
	var blocks []any
	size := 0
	for _, f := range findings {
		title, body := plain.Shorten(escape(headline(f)), 150), plain.Shorten(escape(details(host, f)), maxSlackSection)
		if size += len(title) + len(body); size > maxSlackMessage {
			break
		}
		blocks = append(blocks, map[string]any{"type": "header", "text": text(title)}, map[string]any{"type": "section", "text": text(body)})
		n++
	}
	// The notification's text is the one place where Slack looks for links by itself, so it has nothing from a log.
	notification := fmt.Sprintf("Beam: %s finding, %s", findings[0].Severity, strings.ReplaceAll(findings[0].Rule, ".", " "))
	if n > 1 {
		notification += fmt.Sprintf(", and %d more", n-1)
	}
	return map[string]any{"text": escape(notification), "blocks": blocks, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false}, n
}

func discordMessage(host string, findings []finding.Finding) (message any, n int) {
	const opening, closing = "```\n", "\n```"
	colours := map[finding.Severity]int{finding.Critical: 0xb71c1c, finding.High: 0xef6c00, finding.Medium: 0xf9a825, finding.Low: 0x78909c}
	var embeds []any
	size := 0
	for _, f := range findings {
		title := plain.Shorten(escapeMarkdown(headline(f)), maxDiscordTitle)
		// Nothing is markup inside a code block, and only a backtick can end one.
		body := strings.ReplaceAll(details(host, f), "`", `\x60`)
		body = opening + plain.Shorten(body, maxDiscordDescription-len(opening+closing)) + closing
		if size += len(title) + len(body); size > maxDiscordMessage {
			break
		}
		embeds = append(embeds, map[string]any{"title": title, "description": body, "color": colours[f.Severity]})
	}
	return map[string]any{"embeds": embeds, "allowed_mentions": map[string]any{"parse": []string{}}}, len(embeds)
}

func escapeMarkdown(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		if strings.ContainsRune("\\*_~`|[]<>@#", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}
