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

// call is one tool call of a script, in an agent's own terms. An input that is a string is sent as free text.
type call struct {
	tool  string
	input any
}

// transcript is a session as the model saw it.
type transcript struct {
	script []call
	// results holds what each call of the script gave back.
	results []string
	// requests is everything that the agent sent, and printed all that it showed the person.
	requests, printed string
}

// The tokens that every reply says it used.
const inputTokens, outputTokens = 1200, 34

// api is one vendor's way to talk to a model.
type api struct {
	// route is how the path of a request ends.
	route string
	// results returns the results of tools in a request, oldest first.
	results func(request object) []any
	// reply returns the events that make a call, or that end the turn if there is none.
	reply func(id, model string, next *call) []any
}

// model makes the script's calls one a turn, whatever comes of them.
type model struct {
	t      *testing.T
	api    api
	url    string
	script []call

	mutex    sync.Mutex
	replies  int
	results  []string
	requests strings.Builder
}

func startModel(t *testing.T, speaks api, script []call) *model {
	m := &model{t: t, api: speaks, script: script}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.requests.Write(body)
	// An agent that is done may drop a request halfway.
	if err != nil || r.Method != http.MethodPost || !strings.HasSuffix(r.URL.Path, m.api.route) {
		http.NotFound(w, r)
		return
	}
	var request object
	if err := json.Unmarshal(body, &request); err != nil {
		m.t.Error("the model could not read a request:", err)
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	results := m.api.results(request)
	for _, result := range results[min(len(m.results), len(results)):] {
		m.results = append(m.results, fmt.Sprint(result))
	}
	var next *call
	// A request with no tools is a side task, such as naming the session.
	if len(objects(request["tools"])) > 0 && len(results) < len(m.script) {
		next = &m.script[len(results)]
	}
	m.replies++
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range m.api.reply(fmt.Sprint("reply", m.replies), fmt.Sprint(request["model"]), next) {
		if fields, _ := event.(object); fields["type"] != nil {
			fmt.Fprintf(w, "event: %s\n", fields["type"])
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
}

// objects returns the objects in a decoded list.
func objects(value any) (list []object) {
	items, _ := value.([]any)
	for _, item := range items {
		if fields, ok := item.(object); ok {
			list = append(list, fields)
		}
	}
	return list
}

// encode returns a string as it is, and anything else as JSON.
func encode(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	text, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		return err.Error()
	}
	return string(text)
}

func (m *model) transcript(printed string) transcript {
	m.t.Helper()
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.t.Logf("the agent printed: %.3000s", printed)
	for step := range min(len(m.script), len(m.results)) {
		m.t.Logf("%q gave: %.600q", m.script[step], m.results[step])
	}
	return transcript{m.script, m.results, m.requests.String(), printed}
}

func (seen transcript) wantWholeScript(t *testing.T) {
	t.Helper()
	if len(seen.results) < len(seen.script) {
		t.Fatalf("the model never heard back about %v", seen.script[len(seen.results)])
	}
}
