//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
)

type object = map[string]any

// call is one tool call of a script, in an agent's own terms.
type call struct {
	tool  string
	input object
}

// transcript is a session as the model saw it.
type transcript struct {
	// results holds what each call of the script gave back.
	results []string
	// requests is everything that the agent sent.
	requests string
}

// anthropicModel speaks the Messages API. It makes the script's calls one a turn, whatever comes of them.
type anthropicModel struct {
	t      *testing.T
	url    string
	script []call

	mutex    sync.Mutex
	results  map[string]string
	requests strings.Builder
}

func startAnthropicModel(t *testing.T, script []call) *anthropicModel {
	model := &anthropicModel{t: t, script: script, results: map[string]string{}}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/messages", model.answer)
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	model.url = server.URL
	return model
}

func callID(step int) string { return fmt.Sprint("toolu_", step) }

func (m *anthropicModel) answer(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Model    string `json:"model"`
		Tools    []any  `json:"tools"`
		Messages []struct {
			Content any `json:"content"`
		} `json:"messages"`
	}
	body, err := io.ReadAll(r.Body)
	if err == nil {
		err = json.Unmarshal(body, &request)
	}
	if err != nil {
		m.t.Error("the model could not read a request:", err)
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.requests.Write(body)
	for _, message := range request.Messages {
		blocks, _ := message.Content.([]any)
		for _, item := range blocks {
			if block, _ := item.(object); block["type"] == "tool_result" {
				m.results[fmt.Sprint(block["tool_use_id"])] = fmt.Sprint(block["content"])
			}
		}
	}

	step := len(m.results)
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "Finished."}, "end_turn"
	// A request with no tools is a side task, such as naming the session.
	if len(request.Tools) > 0 && step < len(m.script) {
		block = object{"type": "tool_use", "id": callID(step), "name": m.script[step].tool, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": m.encode(m.script[step].input)}, "tool_use"
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range []object{
		{"type": "message_start", "message": object{"id": fmt.Sprint("msg_", step), "type": "message",
			"role": "assistant", "model": request.Model, "content": []any{}, "usage": usage}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		{"type": "message_stop"},
	} {
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], m.encode(event))
	}
}

func (m *anthropicModel) encode(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		m.t.Error(err)
	}
	return string(text)
}

// transcript fails the test unless the agent went through the whole script.
func (m *anthropicModel) transcript() transcript {
	m.t.Helper()
	m.mutex.Lock()
	defer m.mutex.Unlock()
	seen := transcript{requests: m.requests.String()}
	for step, call := range m.script {
		result, ok := m.results[callID(step)]
		if !ok {
			m.t.Fatalf("the model never heard back about %v", call)
		}
		m.t.Logf("%v gave: %s", call, result)
		seen.results = append(seen.results, result)
	}
	return seen
}
