package alert

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/core/words"
)

// Format is the form of a webhook's messages.
type Format string

// The formats.
const (
	JSON    Format = "json"
	Slack   Format = "slack"
	Discord Format = "discord"
)

// Webhook is a receiver of alerts. Its URL is as secret as its Secret.
type Webhook struct {
	// Name is for notices. Without one, a webhook goes by its place in the list.
	Name string
	URL  string
	// Secret signs each request. A JSON webhook must have one.
	Secret string
	// Severity is the mildest that is sent. Empty is every alert.
	Severity finding.Severity
	// Format is taken from the URL if it is empty.
	Format Format
}

// String describes a webhook without its secrets.
func (w Webhook) String() string {
	return fmt.Sprintf("%s, %s and above", w.format(), cmp.Or(w.Severity, finding.Low))
}

// Check returns what is wrong with a webhook.
func (w Webhook) Check() error {
	address, err := outbound.ParseAddress(w.URL)
	switch {
	case err != nil:
		return err
	case w.Severity != "" && !slices.Contains(finding.Severities, w.Severity):
		return errors.New("the severity is not low, medium, high or critical")
	case !slices.Contains([]Format{JSON, Slack, Discord}, w.format()):
		return errors.New("the format is not json, slack or discord")
	case w.format() == JSON && w.Secret == "":
		return errors.New("a JSON webhook needs a secret to sign its requests with; make one with: openssl rand -hex 32")
	}
	return outbound.CheckPrivate(address)
}

func (w Webhook) format() Format {
	address, err := outbound.ParseAddress(w.URL)
	if w.Format != "" || err != nil {
		return cmp.Or(w.Format, JSON)
	}
	switch host := strings.ToLower(address.Hostname()); {
	case words.Has("hooks.slack.com hooks.slack-gov.com", host):
		return Slack
	case words.Match("discord.com *.discord.com discordapp.com *.discordapp.com", host):
		return Discord
	}
	return JSON
}

// address returns where the requests go.
func (w Webhook) address() (*url.URL, error) {
	address, err := outbound.ParseAddress(w.URL)
	if err != nil || w.format() != Discord {
		return address, err
	}
	// Discord's imitation of Slack has no way to forbid mentions.
	address.Path = strings.TrimSuffix(address.Path, "/slack")
	// Without wait, a message that Discord failed to save is answered as a success.
	query := address.Query()
	query.Set("wait", "true")
	address.RawQuery = query.Encode()
	return address, nil
}
