// Package finding is the one form of what Beam reports about a server or a package.
package finding

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// Severity is how much a finding matters.
type Severity string

// The severities.
const (
	Low      Severity = "low"
	Medium   Severity = "medium"
	High     Severity = "high"
	Critical Severity = "critical"
)

// Severities lists the severities, the mildest first.
var Severities = []Severity{Low, Medium, High, Critical}

// AtLeast reports whether s matters as much as other, or more.
func (s Severity) AtLeast(other Severity) bool {
	return slices.Index(Severities, s) >= slices.Index(Severities, other)
}

// Version is the format of a finding.
const Version = 1

// Finding is something that looks like an attack or a compromise. Its texts are redacted, and were written by strangers.
type Finding struct {
	Version int `json:"v"`
	// ID stays the same while repeats fold into the finding.
	ID       string   `json:"id"`
	Rule     string   `json:"rule"`
	Family   string   `json:"family"`
	Severity Severity `json:"severity"`
	Title    string   `json:"title"`
	// App is set by a workspace, in what it sends to webhooks.
	App string `json:"app,omitempty"`
	// Source is the file that the lines came from.
	Source string `json:"source,omitempty"`
	// Sender is the client's address or network, or "user:" and an id.
	Sender string `json:"sender,omitempty"`
	Method string `json:"method,omitempty"`
	Path   string `json:"path,omitempty"`
	Status int    `json:"status,omitzero"`
	Client Client `json:"client,omitzero"`
	// Excerpt has at most 600 characters.
	Excerpt string    `json:"excerpt,omitempty"`
	Count   int64     `json:"count"`
	First   time.Time `json:"first"`
	Last    time.Time `json:"last"`
	// RollUp is true for attacks that could not have worked. They are counted, and never alerted on.
	RollUp bool `json:"roll_up,omitzero"`
	// Review is a model's second opinion, if one was asked for.
	Review Review `json:"review,omitzero"`
}

// Client is what a finding's first request showed of the program that sent it. Only the Node SDK sees that.
type Client struct {
	// Host is the site that it asked for.
	Host    string `json:"host,omitempty"`
	Country string `json:"country,omitempty"`
	// Kind is "verified bot", "signed agent", "unverified agent", "browser" or "script".
	Kind string `json:"kind,omitempty"`
	// BotScore is Cloudflare's, from 1 for a bot to 99 for a person.
	BotScore int    `json:"bot_score,omitzero"`
	JA4      string `json:"ja4,omitempty"`
}

// String lists what is known, or is empty.
func (c Client) String() string {
	var known []string
	add := func(label, value string) {
		if value != "" && value != "0" {
			known = append(known, label+value)
		}
	}
	add("", c.Kind)
	add("in ", c.Country)
	add("calling ", c.Host)
	add("bot score ", strconv.Itoa(c.BotScore))
	add("JA4 ", c.JA4)
	return strings.Join(known, ", ")
}

// ShortTexts returns the fields that a stranger may have written, other than the excerpt.
func (f *Finding) ShortTexts() []*string {
	c := &f.Client
	return []*string{&f.Title, &f.App, &f.Source, &f.Sender, &f.Method, &f.Path, &f.Review.Reason, &f.Review.Model, &c.Host, &c.Country, &c.Kind, &c.JA4}
}

// TestRule is that of a test finding.
const TestRule = "monitor.test"

// Test returns a finding that proves a setup. sentBy is a sentence.
func Test(sentBy string, now time.Time) Finding {
	return Finding{
		Version: Version, ID: "test-" + strconv.FormatInt(now.UnixNano(), 36), Rule: TestRule, Family: "test", Severity: Low,
		Title: "A test of Beam's monitor", Excerpt: sentBy + " Nothing is wrong.", Count: 1, First: now, Last: now,
	}
}

// Review is a second opinion on a finding.
type Review struct {
	// Verdict is "benign", "suspicious", "malicious"; "human" for a line that no model may judge; or "declined" or "error".
	Verdict string `json:"verdict"`
	Reason  string `json:"reason,omitempty"`
	Model   string `json:"model,omitempty"`
}
