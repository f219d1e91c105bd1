package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/monitor"
	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/keys"
	"github.com/beamguard/beam/core/monitor/alert"
	"github.com/beamguard/beam/mdm"
)

type configureOptions struct {
	monitorOptions
	model, baseURL, keyVariable string
	webhooks                    []string
	webhookSeverity             finding.Severity
	keyStdin, check             bool
}

func newMonitorConfigure(a *app) *cobra.Command {
	var o configureOptions
	cmd := &cobra.Command{
		Use:   "configure",
		Short: "Save the monitor's settings, or show them with the layer that each came from",
		Long: `Save the flags in your monitor.json, so that a plain "beam monitor" runs with them. Each flag replaces its whole setting.
With no flags, show the settings and the layer that each came from. "beam config unset KEY" removes one.`,
		Example: `  beam monitor configure --file /var/log/nginx/access.log --app /srv/app
  beam monitor configure --llm anthropic --key-env TEAM_ANTHROPIC_KEY
  beam monitor configure --webhook https://hooks.example.com/beam
  beam monitor configure --check`,
		Annotations: agentMayRun(false),
		Args:        noArguments,
		RunE:        func(cmd *cobra.Command, _ []string) error { return a.runMonitorConfigure(cmd.Context(), &o) },
	}
	o.addTo(cmd)
	flags := cmd.Flags()
	flags.StringVar(&o.model, "model", "", "with --llm, ask the model with this `NAME`")
	flags.StringVar(&o.baseURL, "llm-url", "", "with --llm, reach the provider at `URL`")
	flags.StringVar(&o.keyVariable, "key-env", "", "with --llm, read the key from `VARIABLE`")
	flags.BoolVar(&o.keyStdin, "key-stdin", false, "with --llm, read the key from standard input, and keep it as \"beam key set\" does")
	flags.StringArrayVar(&o.webhooks, "webhook", nil, "send alerts to `URL`: Slack's, Discord's or your own; may be repeated")
	addSeverityFlag(cmd, &o.webhookSeverity, "webhook-severity", finding.Low, "with --webhook, send only alerts of")
	flags.BoolVar(&o.check, "check", false, "save nothing, and exit with 1 if any layer has a mistake")
	return cmd
}

// toSave returns the settings that the flags give.
func (o *configureOptions) toSave() (map[string]string, error) {
	given, err := o.given()
	if err != nil {
		return nil, err
	}
	if chosen, ok := given[mdm.MonitorLLM]; ok {
		fields := map[string]string{"provider": mdm.Value(chosen).LLM().Provider, "model": o.model, "baseUrl": o.baseURL, "apiKeyEnv": o.keyVariable}
		maps.DeleteFunc(fields, func(_, value string) bool { return value == "" })
		given[mdm.MonitorLLM] = monitor.JSON(fields)
	} else if o.keyStdin || o.model+o.baseURL+o.keyVariable != "" {
		return nil, errors.New("--model, --llm-url, --key-env and --key-stdin need --llm")
	}
	if len(o.webhooks) == 0 {
		return given, nil
	}
	hooks := map[string]map[string]string{}
	for i, address := range o.webhooks {
		if err := (alert.Webhook{URL: address, Secret: "any"}).Check(); err != nil {
			return nil, fmt.Errorf("--webhook: %w", err)
		}
		parsed, err := url.Parse(strings.TrimSpace(address))
		if err != nil {
			return nil, errors.New("--webhook is not an address") // The error would repeat it.
		}
		name := parsed.Hostname()
		if hooks[name] != nil {
			name += " " + strconv.Itoa(i+1)
		}
		hooks[name] = map[string]string{"url": address, "minSeverity": string(o.webhookSeverity)}
	}
	given[mdm.MonitorWebhooks] = monitor.JSON(hooks)
	return given, nil
}

func (a *app) runMonitorConfigure(ctx context.Context, o *configureOptions) error {
	given, err := o.toSave()
	if err != nil {
		return err
	}
	if len(given) > 0 && !o.check {
		if err := a.saveMonitorSettings(ctx, o, given); err != nil {
			return err
		}
		given = nil
	}
	c, mistake := a.monitorConfig(&o.monitorOptions, given)
	if c == nil || mistake != nil && o.check {
		return mistake
	}
	if o.check && len(c.Problems) > 0 {
		return errors.New(c.Problems[0].String())
	}
	a.noteAmiss(c, mistake)
	switch {
	case o.json:
		return printJSON(a.Out, map[string]any{"settings": shownMonitorSettings(c), "problems": c.Problems})
	case o.check:
		a.note("No problems in the monitor's settings.")
		return nil
	}
	return a.printSettings(monitorEntries(c)...)
}

// saveMonitorSettings tries all the values before it saves any.
func (a *app) saveMonitorSettings(ctx context.Context, o *configureOptions, given map[string]string) error {
	c, err := a.monitorConfig(&o.monitorOptions, given)
	if c == nil {
		return err
	}
	if mistake := c.FlagMistake(); mistake != nil {
		return mistake
	}
	for key := range given {
		if lock := c.Entry(key).LockedBy; lock != nil {
			a.note("beam: nothing was saved: %s is locked by %s", key, lock)
			return errRefused
		}
	}
	if o.keyStdin {
		if err := a.runKeySet(ctx, mdm.Value(given[mdm.MonitorLLM]).LLM().Provider); err != nil {
			return err
		}
	}
	var path string
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if path, err = mdm.Settings.Set(ctx, mdm.Folders{State: c.StateDir}, mdm.User, key, given[key]); err != nil {
			return err
		}
	}
	a.note("Saved %s. A running monitor takes it up when it is restarted.", path)
	if !slices.ContainsFunc(o.webhooks, func(address string) bool { return alert.Webhook{URL: address}.Check() != nil }) {
		return nil
	}
	if _, err := c.Keys().Get(ctx, monitor.SecretKey); !errors.Is(err, keys.ErrNotFound) || c.Variable(monitor.SecretVariable) != "" {
		return nil //nolint:nilerr // There is a secret, even if it is out of reach now.
	}
	secret := rand.Text()
	if _, err := c.Keys().Set(ctx, monitor.SecretKey, secret); err != nil {
		return fmt.Errorf("keep the secret that signs alerts; set %s instead: %w", monitor.SecretVariable, err)
	}
	a.note("Alerts are signed with this secret, which is not shown again: %s", secret)
	return nil
}

func (a *app) noteAmiss(c *monitor.Config, mistake error) {
	for _, warning := range c.Warnings {
		a.note("%s", warning)
	}
	if mistake != nil {
		a.note("The monitor will not start: %v", mistake)
	}
}

func monitorEntries(c *monitor.Config) []mdm.Entry {
	return slices.DeleteFunc(slices.Clone(c.Entries), func(e mdm.Entry) bool { return e.File != mdm.MonitorFile })
}

func shownMonitorSettings(c *monitor.Config) (shown []shownSetting) {
	for _, e := range monitorEntries(c) {
		shown = append(shown, shownSettingOf(&e))
	}
	return shown
}
