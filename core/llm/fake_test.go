package llm

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/core/words"
)

const testKey = "made-up-key-4821"

// service is what a provider's documentation and its users' reports say that it accepts. It is written apart from the
// table of providers, so that a mistake there fails here.
type service struct {
	path, model string
	// fields are those allowed beside model and messages, and formats the allowed types of response_format.
	fields, formats string
	// errorBody has a place for the message.
	errorBody string
}

const usualError = `{"error":{"message":%q,"type":"invalid_request_error"}}`

var services = map[string]service{
	"openai":     {"/v1/chat/completions", "gpt-5.6-luna", "max_completion_tokens", "json_schema json_object", usualError},
	"anthropic":  {"/v1/messages", "claude-haiku-5-5", "max_tokens system output_config", "", `{"type":"error","error":{"type":"x","message":%q}}`},
	"gemini":     {"/v1beta/openai/chat/completions", "gemini-3.5-flash-lite", "max_tokens", "", `[{"error":{"code":400,"message":%q}}]`},
	"groq":       {"/openai/v1/chat/completions", "openai/gpt-oss-20b", "max_completion_tokens", "json_schema json_object", usualError},
	"openrouter": {"/api/v1/chat/completions", "openai/gpt-5.6-luna", "max_tokens", "json_schema json_object", usualError},
	"mistral":    {"/v1/chat/completions", "mistral-small-latest", "max_tokens", "json_schema json_object", `{"object":"error","message":{"detail":[{"msg":%q}]}}`},
	"deepseek":   {"/v1/chat/completions", "deepseek-flash", "max_tokens thinking", "json_object", usualError},
	"xai":        {"/v1/chat/completions", "grok-4.3", "max_completion_tokens", "json_schema json_object", `{"code":"Invalid argument","error":%q}`},
	"ollama":     {"/v1/chat/completions", "local", "max_tokens", "json_schema json_object", usualError},
	"custom":     {"/chat/completions", "local", "max_tokens", "", `{"detail":%q}`},
}

type received struct {
	Model, System       string
	Messages            []struct{ Role, Content string }
	MaxTokens           int `json:"max_tokens"`
	MaxCompletionTokens int `json:"max_completion_tokens"`
	Thinking            struct{ Type string }
	ResponseFormat      struct {
		Type       string
		JSONSchema struct {
			Name   string
			Strict bool
			Schema map[string]any
		} `json:"json_schema"`
	} `json:"response_format"`
	OutputConfig struct {
		Format struct {
			Type   string
			Schema map[string]any
		}
	} `json:"output_config"`
}

// objection returns why a provider would refuse a request, or could not do what it asks.
func objection(name string, r *http.Request) (status int, message string) {
	s := services[name]
	var raw json.RawMessage
	var fields map[string]any
	var body received
	if json.NewDecoder(r.Body).Decode(&raw) != nil || json.Unmarshal(raw, &fields) != nil || json.Unmarshal(raw, &body) != nil {
		return 400, "not JSON"
	}
	for field := range fields {
		if !words.Has("model messages "+s.fields, field) && (field != "response_format" || s.formats == "") {
			return 400, "unknown field " + field
		}
	}
	format, prompt := body.ResponseFormat, fmt.Sprint(body.Messages)
	switch {
	case r.Method != http.MethodPost || r.URL.Path != s.path:
		return 404, "no route " + r.URL.Path
	case r.Header.Get("Content-Type") != "application/json":
		return 415, "wrong content type"
	case name != "ollama" && r.Header.Get("Authorization") != "Bearer "+testKey:
		return 401, "Incorrect key provided: " + strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	case body.Model != s.model && body.Model != "other":
		return 404, "no model " + body.Model
	case body.MaxTokens+body.MaxCompletionTokens < 1024:
		return 400, "too few tokens to think and answer"
	case name == "deepseek" && body.Thinking.Type != "disabled":
		return 400, "thinking would spend the allowance"
	case name == "anthropic" && (r.Header.Get("Anthropic-Version") != "2026-10-21" || body.Messages[0].Role != "user"):
		return 400, "no version, or a system role"
	case name == "anthropic" && (body.OutputConfig.Format.Type != "json_schema" || body.OutputConfig.Format.Schema == nil):
		return 400, "no schema"
	case format.Type != "" && !words.Has(s.formats, format.Type),
		format.Type == "json_schema" && body.Model == "other" && (name == "groq" || name == "openrouter"):
		return 400, "this response_format is not supported"
	case format.Type == "json_schema" && (format.JSONSchema.Name == "" || !format.JSONSchema.Strict || format.JSONSchema.Schema == nil):
		return 400, "incomplete json_schema"
	case format.Type == "json_object" && !strings.Contains(prompt, "json"):
		return 400, "the prompt must contain the word json"
	case name != "anthropic" && format.Type != "json_schema" && !strings.Contains(prompt, testSchema):
		return 400, "the model was never told the schema"
	case !strings.Contains(body.System+body.Messages[0].Content, "Be brief."),
		!slices.Equal(body.Messages[len(body.Messages)-2:], []struct{ Role, Content string }{{"assistant", "Which?"}, {"user", "Seven."}}):
		return 400, "the conversation is not whole"
	}
	return 200, ""
}

func strictFake(name string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		const text = `{"prime":true}`
		status, message := objection(name, r)
		w.WriteHeader(status)
		switch {
		case status != http.StatusOK:
			fmt.Fprintf(w, services[name].errorBody, message)
		case name == "anthropic":
			fmt.Fprintf(w, `{"content":[{"type":"thinking","thinking":"{no}"},{"type":"text","text":%q}],"stop_reason":"end_turn",`+
				`"usage":{"input_tokens":30,"output_tokens":5}}`, text)
		default:
			fmt.Fprintf(w, `{"choices":[{"message":{"content":%q,"refusal":null},"finish_reason":"stop"}],"error":null,`+
				`"usage":{"prompt_tokens":30,"completion_tokens":5}}`, text)
		}
	}
}

func network(t testing.TB) *outbound.Client {
	client, err := outbound.New(outbound.Config{})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

// connect returns a client whose provider's host is replaced by a handler on loopback.
func connect(t *testing.T, config Config, handler http.HandlerFunc) *Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	provider, _ := Lookup(config.Provider)
	hosted, _ := url.Parse(provider.BaseURL)
	config.BaseURL = server.URL + hosted.Path
	if provider.Model == "" && config.Model == "" {
		config.Model = "local"
	}
	client, err := New(config, network(t))
	if err != nil {
		t.Fatal(err)
	}
	return client
}
