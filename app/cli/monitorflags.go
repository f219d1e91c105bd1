package cli

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/app/monitor"
	"github.com/beamguard/beam/core/places"
	"github.com/beamguard/beam/mdm"
)

// monitorFlags are the flags that each stand for a setting.
var monitorFlags = []struct {
	name, key, usage string
	path             bool
}{
	{"file", mdm.MonitorFiles, "follow the log at `PATH`, which may be a glob; may be repeated", true},
	{"level", mdm.MonitorLevel, "alert at `LEVEL`: light, standard (default) or strict", false},
	{"stack", mdm.MonitorStack, "the app's `FRAMEWORK`, such as django or nextjs", false},
	{"app", mdm.MonitorApp, "detect the stack from the app in `DIR`, and check its dependencies daily", true},
	{"llm", mdm.MonitorLLM, "get second opinions from `PROVIDER`, with your own key, or from none", false},
	{"max-cpu", mdm.MonitorMaxCPU, "use at most `PERCENT` of one core (default 25)", false},
	{"trusted-proxy", mdm.MonitorProxies, "believe the proxy at this address or `RANGE` about the client; may be repeated", false},
	{"pause-mode", mdm.PauseMode, "pause attackers in `MODE`: off, dry-run (default) or on", false},
	{"allow", mdm.PauseAllow, "never pause this address or `RANGE`; may be repeated", false},
	{"deny-file", mdm.DenyFile, "list the addresses paused from the whole app in `FILE`", true},
	{"auth-deny-file", mdm.AuthDenyFile, "list those paused from sign-in routes in `FILE`, and not in --deny-file", true},
	{"llm-deny-file", mdm.LLMDenyFile, "list those paused from LLM routes in `FILE`", true},
	{"deny-format", mdm.DenyFormat, "write deny files in `FORMAT`: nginx (default) or plain", false},
	{"reload", mdm.DenyReload, "run the shell `COMMAND` after a deny file changes", false},
	{"metrics", mdm.MonitorMetrics, "serve Prometheus metrics on `HOST:PORT`", false},
}

// monitorOptions are the flags that say what the monitor's settings are.
type monitorOptions struct {
	config string
	values map[string]*flagValues
	json   bool
}

// flagValues holds each value that a flag was given.
type flagValues []string

func (v *flagValues) Set(text string) error { *v = append(*v, text); return nil }
func (*flagValues) String() string          { return "" }
func (*flagValues) Type() string            { return "string" }

// addTo gives a command --config, --json and the named flags, or with no names all of them.
func (o *monitorOptions) addTo(cmd *cobra.Command, names ...string) {
	o.values = map[string]*flagValues{}
	for _, flag := range monitorFlags {
		if len(names) == 0 || slices.Contains(names, flag.name) {
			o.values[flag.key] = new(flagValues)
			cmd.Flags().Var(o.values[flag.key], flag.name, flag.usage)
		}
	}
	cmd.Flags().StringVar(&o.config, "config", "", "read `FILE` as the project's settings, in place of beam.monitor.json")
	cmd.Flags().BoolVar(&o.json, "json", false, "print JSON")
}

// given returns the settings that the flags give, as a person would type them, by key.
func (o *monitorOptions) given() (map[string]string, error) {
	given := map[string]string{}
	for _, flag := range monitorFlags {
		if o.values[flag.key] == nil || len(*o.values[flag.key]) == 0 {
			continue
		}
		values := slices.Clone(*o.values[flag.key])
		for i, value := range values {
			if flag.path && value != "" {
				var err error
				if values[i], err = filepath.Abs(value); err != nil {
					return nil, err
				}
			}
		}
		switch last := values[len(values)-1]; flag.key {
		case mdm.MonitorFiles, mdm.MonitorProxies, mdm.PauseAllow:
			given[flag.key] = monitor.JSON(slices.DeleteFunc(values, func(value string) bool { return value == "" }))
		case mdm.MonitorLLM:
			given[flag.key] = monitor.JSON(map[string]string{"provider": last})
		default:
			given[flag.key] = last
		}
	}
	return given, nil
}

// monitorConfig reads every layer, with given as the flags'. If it is a layer that is wrong, the Config comes with the error.
func (a *app) monitorConfig(o *monitorOptions, given map[string]string) (*monitor.Config, error) {
	folders, err := a.folders()
	if err != nil {
		return nil, err
	}
	name := o.config
	if name == "" {
		name = "beam." + mdm.MonitorFile.Name()
	}
	if _, err := os.Stat(name); err == nil {
		if folders.Monitor, err = filepath.Abs(name); err != nil {
			return nil, err
		}
	} else if o.config != "" {
		return nil, fmt.Errorf("read --config: %w", err)
	}
	flags := slices.Clone(a.set)
	for _, key := range slices.Sorted(maps.Keys(given)) {
		flags = append(flags, key+"="+given[key])
	}
	c, err := monitor.Load(mdm.Input{Folders: folders, Env: os.Environ(), Flags: flags})
	for _, e := range c.Entries {
		for _, u := range e.Unapplied {
			if e.File == mdm.MonitorFile && e.LockedBy != nil && u.Layer > e.LockedBy.Layer {
				c.Warnings = append(c.Warnings, fmt.Sprintf("%s from the %s layer does not apply: %s", e.Key, u.Layer, u.Why))
			}
		}
	}
	for _, path := range []string{folders.Path(mdm.User, mdm.MonitorFile), filepath.Join(c.StateDir, ".env"), filepath.Join(c.StateDir, places.KeysFile)} {
		if othersCanRead(path) {
			c.Warnings = append(c.Warnings, "Others can read "+path+", which may hold secrets. Run chmod 600 on it.")
		}
	}
	return c, err
}

// soundMonitorConfig is monitorConfig for a command that must not go on past a mistake.
func (a *app) soundMonitorConfig(o *monitorOptions) (*monitor.Config, error) {
	given, err := o.given()
	if err != nil {
		return nil, err
	}
	c, err := a.monitorConfig(o, given)
	if err != nil {
		return nil, err
	}
	for _, warning := range c.Warnings {
		a.note("%s", warning)
	}
	return c, nil
}
