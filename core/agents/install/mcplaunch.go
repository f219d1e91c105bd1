package install

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/words"
)

// Launch is how to reach a server, with the variables in its entry filled in.
type Launch struct {
	Argv, Env []string
	Dir, URL  string
	// Headers are of the form "Name: value".
	Headers []string
	// Keyed is true if the entry brings a key of its own.
	Keyed bool
}

// Launch fills in variables as most agents do: ${NAME}, ${NAME:-default}, ${env:NAME} and {env:NAME}.
func (e MCPEntry) Launch(host Host) Launch {
	own := unproxied(e.value)
	fill := func(text string) string {
		if e.Agent == "codex" {
			return text
		}
		return os.Expand(strings.ReplaceAll(strings.ReplaceAll(text, "${env:", "${"), "{env:", "${"), func(name string) string {
			if words.Has("CLAUDE_PLUGIN_ROOT PLUGIN_ROOT extensionPath", name) {
				return strings.TrimSuffix(filepath.Dir(e.file), string(filepath.Separator)+".claude-plugin")
			}
			name, fallback, _ := strings.Cut(name, ":-")
			if value := cmp.Or(host.Getenv(name), fallback); value != "" || strings.Contains(text, name+"}") || strings.Contains(text, name+":-") {
				return value
			}
			return "$" + name
		})
	}
	l := Launch{URL: fill(addressOf(own)), Dir: cmp.Or(fill(as[string](own["cwd"])), e.Project)}
	for _, word := range commandOf(own) {
		l.Argv = append(l.Argv, fill(word))
	}
	for _, holder := range []string{"env", "environment"} {
		for name, value := range as[object](own[holder]) {
			l.Env = append(l.Env, name+"="+fill(as[string](value)))
		}
	}
	headers := map[string]string{}
	for name, value := range as[object](own[headersMember(e.Agent)]) {
		headers[name] = fill(as[string](value))
	}
	for name, variable := range as[object](own["env_http_headers"]) {
		headers[name] = host.Getenv(as[string](variable))
	}
	if variable := as[string](own["bearer_token_env_var"]); variable != "" {
		headers["Authorization"] = "Bearer " + host.Getenv(variable)
	}
	for name, value := range headers {
		l.Headers = append(l.Headers, name+": "+value)
		l.Keyed = l.Keyed || words.Match("*auth* *key* *token* *secret* cookie", strings.ToLower(name))
	}
	l.Keyed = l.Keyed || own["oauth"] == false || slices.Contains(e.PlaintextKeys, "url")
	return l
}
