package monitor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/beamguard/beam/app/network"
	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/keys"
	"github.com/beamguard/beam/core/llm"
	"github.com/beamguard/beam/core/monitor/alert"
	"github.com/beamguard/beam/core/monitor/review"
	"github.com/beamguard/beam/mdm"
)

// Where the secret that signs alerts is found, unless a webhook names a variable of its own.
const (
	SecretVariable = "BEAM_WEBHOOK_SECRET"
	SecretKey      = "webhook"
)

// Keys returns the store of keys.
func (c *Config) Keys() keys.Store { return keys.New(c.StateDir, c.Value(mdm.KeyFileFallback).Bool()) }

// Model returns the model that gives second opinions and where its key came from, or nil if none is chosen.
func (c *Config) Model(ctx context.Context) (model *llm.Client, keyFrom string, err error) {
	entry := c.Entry(mdm.MonitorLLM)
	chosen := entry.Value.LLM()
	if chosen.Provider == "" || chosen.Provider == "none" || chosen.Provider == "beam" {
		return nil, "", nil
	}
	config := llm.Config{Provider: chosen.Provider, Model: chosen.Model, BaseURL: chosen.BaseURL}
	search := llm.KeySearch{Getenv: c.Variable, Stored: c.Keys().Get, Login: llm.AntLogin}
	// What the environment holds for one provider must not reach another that a project or a flag picks.
	meant := c.Variable("BEAM_LLM_PROVIDER")
	if strings.EqualFold(meant, chosen.Provider) || meant == "" && entry.From.Layer != mdm.Project {
		search.Variables = []string{llm.KeyVariable}
		if entry.LockedBy == nil {
			config.Model, config.BaseURL = cmp.Or(c.Variable("BEAM_LLM_MODEL"), config.Model), cmp.Or(c.Variable("BEAM_LLM_BASE_URL"), config.BaseURL)
		}
	}
	if chosen.KeyVariable != "" {
		search.Variables = append(search.Variables, chosen.KeyVariable)
	}
	if keyFrom, err = config.FindKey(ctx, search); err != nil {
		return nil, "", err
	}
	client, err := network.For(c.Settings)
	if err == nil {
		model, err = llm.New(config, client)
	}
	return model, keyFrom, err
}

// Webhooks returns where alerts go, with the secrets.
func (c *Config) Webhooks(ctx context.Context) (hooks []alert.Webhook, err error) {
	for _, named := range c.Whole(mdm.MonitorWebhooks).Webhooks() {
		hook, err := c.webhook(ctx, named)
		if err != nil {
			return nil, fmt.Errorf("the webhook %q: %w", named.Name, err)
		}
		hooks = append(hooks, hook)
	}
	return hooks, nil
}

func (c *Config) webhook(ctx context.Context, named mdm.Webhook) (hook alert.Webhook, err error) {
	for _, name := range []string{named.URLVariable, named.SecretVariable} {
		if name != "" && c.Variable(name) == "" {
			return hook, fmt.Errorf("%s is not set", name)
		}
	}
	hook = alert.Webhook{Name: named.Name, URL: named.URL, Severity: finding.Severity(named.MinSeverity), Secret: c.Variable(cmp.Or(named.SecretVariable, SecretVariable))}
	if named.URLVariable != "" {
		hook.URL = c.Variable(named.URLVariable)
	}
	if hook.Secret == "" {
		if hook.Secret, err = c.Keys().Get(ctx, SecretKey); err != nil && !errors.Is(err, keys.ErrNotFound) {
			return hook, err
		}
	}
	if err = hook.Check(); err != nil && hook.Secret == "" && (alert.Webhook{URL: hook.URL, Secret: "any"}).Check() == nil {
		err = fmt.Errorf("it needs a secret to sign with; set %s, or run `beam key set %s`", SecretVariable, SecretKey)
	}
	return hook, err
}

// Alerts returns what a sender needs, and the model if there is one.
func (c *Config) Alerts(ctx context.Context) (config alert.Config, model *llm.Client, err error) {
	if model, _, err = c.Model(ctx); err != nil {
		return config, nil, err
	}
	if config.Webhooks, err = c.Webhooks(ctx); err != nil {
		return config, nil, err
	}
	if model != nil {
		config.Review = func(ctx context.Context, all []finding.Finding) []finding.Finding {
			return review.Review(ctx, model, all)
		}
	}
	config.Host, _ = os.Hostname() // Messages can do without.
	config.Client, err = network.For(c.Settings)
	return config, model, err
}
