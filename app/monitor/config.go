// Package monitor runs `beam monitor`: it joins the logs, the engine, the store, the webhooks and the deny files.
//
// Nothing slow stands between a log and its detection, or between a pipe's two ends. A store, webhook or reload command
// that fails is reported and tried again, and detection goes on.
package monitor

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/core/monitor/network"
	"github.com/beamguard/beam/core/monitor/pause"
	"github.com/beamguard/beam/core/monitor/rules"
	"github.com/beamguard/beam/mdm"
	"github.com/beamguard/beam/platform/environ"
	"github.com/beamguard/beam/platform/files"
)

// Config is what the settings say.
type Config struct {
	settings.Settings
	StateDir string
	Files    []string
	Stack    string
	Pauses   pause.List
	// Warnings are what is amiss but does not stop the monitor.
	Warnings []string

	env       []string
	unusable  error
	proxies   []netip.Prefix
	denyFiles []pause.DenyFile
}

// Load reads the layers. Its error names every mistake in the monitor's settings, since a slip in one of them could
// pause the wrong people or silence the alerts. The Config is then still good for showing.
func Load(in mdm.Input) (*Config, error) {
	env, err := withEnvFile(in.Env, filepath.Join(in.State, ".env"))
	mistakes := []error{err}
	c := &Config{StateDir: in.State, env: env}
	provider := c.Variable("BEAM_LLM_PROVIDER")
	if provider != "" {
		env = append(slices.Clone(env), "BEAM_MONITOR_LLM="+JSON(map[string]string{"provider": provider}))
	}
	in.Env = env
	c.Settings = settings.Load(in)
	for _, problem := range c.Problems {
		switch name := filepath.Base(problem.Origin); {
		case name == mdm.SettingsFile.Name() || name == "beam."+mdm.SettingsFile.Name():
			c.Warnings = append(c.Warnings, problem.String())
		case problem.Layer == mdm.Flags:
			mistakes = append(mistakes, errors.New(problem.Message))
		case problem.Line == 0 && filepath.IsAbs(problem.Origin):
			mistakes = append(mistakes, fmt.Errorf("%s; correct that file, or move it aside", problem))
		default:
			mistakes = append(mistakes, errors.New(problem.String()))
		}
	}
	for _, pattern := range c.Value(mdm.MonitorFiles).List() {
		c.Files = append(c.Files, c.resolve(mdm.MonitorFiles, pattern))
	}
	nameAsGiven := func(from *mdm.Source) {
		if from.Layer == mdm.Flags {
			from.Origin = "" // It need not have been --set.
		} else if from.Origin == "BEAM_MONITOR_LLM" && provider != "" {
			from.Origin = "BEAM_LLM_PROVIDER"
		}
	}
	for i := range c.Entries {
		nameAsGiven(&c.Entries[i].From)
		for j := range c.Entries[i].Unapplied {
			nameAsGiven(&c.Entries[i].Unapplied[j].Source)
		}
	}
	c.unusable = joinLine([]error{c.readStack(), c.readPausing()})
	return c, joinLine(append(mistakes, c.unusable))
}

// FlagMistake returns what is wrong with the flags, or with a value that applies. It leaves out mistakes in files that
// saving the flags may mend.
func (c *Config) FlagMistake() error {
	for _, problem := range c.Problems {
		if problem.Layer == mdm.Flags {
			return errors.New(problem.Message)
		}
	}
	return c.unusable
}

// joinLine joins errors on one line.
func joinLine(all []error) (joined error) {
	for _, err := range all {
		if joined == nil {
			joined = err
		} else if err != nil {
			joined = fmt.Errorf("%w; %w", joined, err)
		}
	}
	return joined
}

func (c *Config) text(key string) string { return string(c.Value(key)) }

// resolve makes a path absolute. One in a settings file starts from that file's folder.
func (c *Config) resolve(key, path string) string {
	if origin := c.Entry(key).From.Origin; !filepath.IsAbs(path) && filepath.IsAbs(origin) {
		return filepath.Join(filepath.Dir(origin), path)
	}
	absolute, _ := filepath.Abs(path)
	return cmp.Or(absolute, path)
}

func (c *Config) readStack() error {
	c.Stack = strings.ToLower(strings.TrimSpace(c.text(mdm.MonitorStack)))
	if c.Stack != "" && !slices.Contains(rules.Stacks(), c.Stack) {
		return fmt.Errorf("%s must be one of %s, not %.60q; it is set by %s",
			mdm.MonitorStack, strings.Join(rules.Stacks(), ", "), c.Stack, c.Entry(mdm.MonitorStack).From)
	}
	if app := c.text(mdm.MonitorApp); app != "" && c.Stack == "" {
		app = c.resolve(mdm.MonitorApp, app)
		if _, err := os.ReadDir(app); err != nil {
			return fmt.Errorf("%s must be the app's folder: %w", mdm.MonitorApp, err)
		}
		if c.Stack = rules.DetectStack(app); c.Stack == "" {
			c.Warnings = append(c.Warnings, "No stack was recognised in "+app+". Name it with --stack.")
		}
	}
	return nil
}

func (c *Config) readPausing() error {
	proxies, proxiesErr := c.ranges(mdm.MonitorProxies)
	allow, allowErr := c.ranges(mdm.PauseAllow)
	mistakes := []error{proxiesErr, allowErr}
	c.proxies = proxies
	c.Pauses = pause.List{
		Path: filepath.Join(c.StateDir, "pauses", "pauses.json"),
		Mode: pause.Mode(c.text(mdm.PauseMode)), Allow: append(allow, proxies...),
	}
	for key, scope := range map[string]pause.Scope{mdm.DenyFile: pause.All, mdm.AuthDenyFile: pause.Auth, mdm.LLMDenyFile: pause.LLM} {
		if c.text(key) == "" {
			continue
		}
		path := c.resolve(key, c.text(key))
		if slices.ContainsFunc(c.denyFiles, func(other pause.DenyFile) bool { return other.Path == path }) {
			mistakes = append(mistakes, fmt.Errorf("%s is the deny file of two scopes; give each its own", path))
		}
		scopes := []pause.Scope{scope}
		if scope == pause.All && c.text(mdm.AuthDenyFile) == "" {
			scopes = append(scopes, pause.Auth) // Otherwise nothing would stop a password guesser.
		}
		c.denyFiles = append(c.denyFiles, pause.DenyFile{Path: path, Format: pause.Format(c.text(mdm.DenyFormat)), Scopes: scopes})
	}
	if c.Pauses.Mode == pause.On && len(c.denyFiles) == 0 {
		c.Pauses.Mode = pause.DryRun
		c.Warnings = append(c.Warnings, "Pausing is on, but with no deny file it is a dry run. Name one with --deny-file.")
	}
	return joinLine(mistakes)
}

func (c *Config) ranges(key string) ([]netip.Prefix, error) {
	ranges, err := network.ParseRanges(c.Value(key).List())
	if err != nil {
		return nil, fmt.Errorf("%s %w", key, err)
	}
	return ranges, nil
}

// Variable returns the last value that the environment gives a name.
func (c *Config) Variable(name string) string {
	return strings.TrimSpace(environ.Last(c.env, name))
}

// withEnvFile puts the variables of the state folder's .env under those of the process. No other .env is ever read.
func withEnvFile(env []string, path string) ([]string, error) {
	data, err := files.ReadLimited(path, 64<<10)
	if files.Missing(err) {
		return env, nil
	}
	var all []string
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
		if name, value, ok := environ.ParseLine(line); ok {
			all = append(all, name+"="+value)
		}
	}
	return append(all, env...), err
}
