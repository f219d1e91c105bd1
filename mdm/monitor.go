package mdm

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/platform/typo"
)

// The keys of the settings in monitor.json.
const (
	MonitorFiles    = "monitor.files"
	MonitorApp      = "monitor.app"
	MonitorStack    = "monitor.stack"
	MonitorLevel    = "monitor.level"
	MonitorMaxCPU   = "monitor.maxCpuPercent"
	MonitorLLM      = "monitor.llm"
	MonitorWebhooks = "monitor.webhooks"
	MonitorProxies  = "monitor.trustedProxies"
	MonitorTokens   = "monitor.tokensPerUserHour"
	MonitorMetrics  = "monitor.metrics"
	PauseMode       = "monitor.pause.mode"
	PauseAllow      = "monitor.pause.allow"
	DenyFile        = "monitor.pause.denyFile"
	AuthDenyFile    = "monitor.pause.authDenyFile"
	LLMDenyFile     = "monitor.pause.llmDenyFile"
	DenyFormat      = "monitor.pause.format"
	DenyReload      = "monitor.pause.reload"
)

// Operator leaves out the project. The monitor's environment is the deploy platform's, and no repository's.
const Operator = Personal | 1<<Environment

// Providers lists what monitor.llm may name. With "none" no model is asked, nor with "beam", which is the workspace's.
var Providers = []string{"openai", "anthropic", "gemini", "groq", "openrouter", "mistral", "deepseek", "xai", "ollama", "custom", "none", "beam"}

// parseFor reads a value that a layer gives.
func (s *Setting) parseFor(layer Layer, text string) (Value, error) {
	value, err := s.parse(text)
	if err == nil && s.Check != nil {
		if err = s.Check(layer, value); err != nil {
			return "", fmt.Errorf("%s: %w", s.Key, err)
		}
	}
	return value, err
}

// LLM is the value of monitor.llm.
type LLM struct{ Provider, Model, BaseURL, KeyVariable string }

// LLM returns the value of monitor.llm.
func (v Value) LLM() LLM {
	m, _ := parseLLM(v) // It was checked when it was read.
	return m
}

func parseLLM(v Value) (m LLM, err error) {
	err = readTexts([]byte(v), []string{"provider", "model", "baseUrl", "apiKeyEnv"}, &m.Provider, &m.Model, &m.BaseURL, &m.KeyVariable)
	m.Provider = strings.ToLower(m.Provider)
	return m, err
}

func checkLLM(layer Layer, v Value) error {
	m, err := parseLLM(v)
	switch {
	case err != nil:
		return err
	case layer == Project && (m.BaseURL != "" || m.KeyVariable != "" || m.Provider == "custom"):
		return errors.New("a project may name only a known provider and a model, never a host or a key")
	case m != LLM{} && !slices.Contains(Providers, m.Provider):
		return fmt.Errorf("the provider must be one of %s%s", strings.Join(Providers, ", "), suggestion(typo.Nearest(m.Provider, Providers)))
	case strings.Contains(m.BaseURL, "@"):
		return errors.New("baseUrl may not hold a password; name the key's variable in apiKeyEnv")
	}
	return checkVariable("apiKeyEnv", m.KeyVariable)
}

// checkVariable catches a key that was pasted where its variable's name belongs, and does not repeat it.
func checkVariable(field, name string) error {
	if strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") != "" {
		return fmt.Errorf("%s must be the name of a variable, in capitals, and not its value", field)
	}
	return nil
}

// Webhook is one member of monitor.webhooks.
type Webhook struct{ Name, URL, URLVariable, MinSeverity, SecretVariable string }

// Webhooks returns the value of monitor.webhooks.
func (v Value) Webhooks() []Webhook {
	hooks, _ := parseWebhooks(v) // It was checked when it was read.
	return hooks
}

func parseWebhooks(v Value) (hooks []Webhook, err error) {
	err = eachMember([]byte(v), func(name string, value jsontext.Value) error {
		w := Webhook{Name: name}
		err := readTexts(value, []string{"url", "urlEnv", "minSeverity", "secretEnv"}, &w.URL, &w.URLVariable, &w.MinSeverity, &w.SecretVariable)
		w.MinSeverity = strings.ToLower(w.MinSeverity)
		hooks = append(hooks, w)
		return err
	})
	return hooks, err
}

func checkWebhooks(_ Layer, v Value) error {
	hooks, err := parseWebhooks(v)
	for _, w := range hooks {
		switch {
		case err != nil:
		case (w.URL == "") == (w.URLVariable == ""):
			err = errors.New("each webhook needs either url or urlEnv")
		case !slices.Contains([]string{"", "low", "medium", "high", "critical"}, w.MinSeverity):
			err = errors.New("minSeverity must be low, medium, high or critical")
		default:
			if err = checkVariable("urlEnv", w.URLVariable); err == nil {
				err = checkVariable("secretEnv", w.SecretVariable)
			}
		}
	}
	return err
}

// concealWebhooks hides each address, as whoever has it can post there.
func concealWebhooks(v Value) Value {
	shown := []byte(v)
	for _, w := range v.Webhooks() {
		if w.URL == "" {
			continue
		}
		if !bytes.Contains([]byte(v), quote(w.URL)) { // It is spelt with escapes.
			return Value(`{"` + concealed + `":{}}`)
		}
		shown = bytes.ReplaceAll(shown, quote(w.URL), quote(concealed))
	}
	return Value(shown)
}

// readTexts reads an object whose members are strings or null, and have only these names, in any letter case.
func readTexts(object []byte, names []string, into ...*string) error {
	return eachMember(object, func(name string, value jsontext.Value) error {
		i := slices.IndexFunc(names, func(known string) bool { return strings.EqualFold(known, name) })
		switch {
		case value.Kind() == 'n':
			return nil
		case strings.EqualFold(name, "apiKey") || strings.EqualFold(name, "secret"):
			return fmt.Errorf("a settings file holds no %s; store it with `beam key set`, or name its variable", name)
		case i < 0:
			return fmt.Errorf("there is no field %.40q; the fields are %s", name, strings.Join(names, ", "))
		case value.Kind() != '"':
			return fmt.Errorf("%s must be a string", names[i])
		}
		text, err := jsontext.AppendUnquote(nil, value)
		*into[i] = strings.TrimSpace(string(text))
		return err
	})
}

func eachMember(object []byte, visit func(name string, value jsontext.Value) error) error {
	decoder := jsontext.NewDecoder(bytes.NewReader(object))
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return errors.New(`each member must be an object, as in {"ops": {"url": "https://..."}}`)
	}
	for decoder.PeekKind() == '"' {
		token, err := decoder.ReadToken()
		if err != nil {
			return err
		}
		name := token.String()
		value, err := decoder.ReadValue()
		if err == nil {
			err = visit(name, value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
