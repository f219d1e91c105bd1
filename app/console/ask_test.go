package console

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/beamguard/beam/platform/must"
)

// withModel chooses a model that calls a tool whether or not it is offered, and then answers. sent returns all that it got.
func (s *seat) withModel(tool, arguments string) (sent func() string) {
	var mu sync.Mutex
	var requests strings.Builder
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		requests.Write(body)
		delta := fmt.Sprintf(`{"tool_calls": [{"index": 0, "function": {"name": %q, "arguments": %q}}]}`, tool, arguments)
		if strings.Contains(string(body), `"role":"tool"`) {
			delta = `{"content": "My answer."}`
		}
		fmt.Fprintf(w, "data: {\"choices\": [{\"delta\": %s, \"finish_reason\": \"stop\"}]}\n\ndata: [DONE]\n\n", delta)
	}))
	s.t.Cleanup(server.Close)
	s.t.Setenv("HOME", s.t.TempDir())
	s.t.Setenv("DISPLAY", "")
	config := fmt.Sprintf(`{"assistant.provider": "ollama", "assistant.model": "qwen3", "assistant.url": %q}`, server.URL+"/v1")
	must.Succeed(s.t, os.WriteFile(filepath.Join(s.StateDir, "settings.json"), []byte(config), 0o600))
	return func() string {
		mu.Lock()
		defer mu.Unlock()
		defer requests.Reset()
		return requests.String()
	}
}

func TestAskChangesNothing(t *testing.T) {
	s := newSeat(t, t.TempDir(), "")
	s.withModel("create_note", `{"name": "planted", "text": "text"}`)
	s.enter("ask make a note", "Stays on this machine", "My answer.", "create_note")
	if !s.Failed() || s.Waiting() {
		t.Errorf("failed: %v, waiting: %v", s.Failed(), s.Waiting())
	}
	s.enter("note", "You have no notes.")
}

func TestAskReadsTheDataInUseUnlessContextIsOff(t *testing.T) {
	dir := t.TempDir()
	own, loaded := newSeat(t, dir, ""), newSeat(t, dir, emptyExport(t))
	sent := own.withModel("search_notes", `{"query": "deploys"}`)
	own.enter("note new deploys Never on a Friday.")
	loaded.enter("note new deploys Only at noon.")
	reads := func(s *seat, want string, wants ...string) {
		t.Helper()
		s.enter("ask when?", wants...)
		got := sent()
		for _, word := range []string{"on a Friday", "at noon"} {
			if strings.Contains(got, word) != (word == want) {
				t.Errorf("want only %q in %s", want, got)
			}
		}
	}
	const label = "Answered without your data: ai-context is off."
	reads(own, "on a Friday", "!"+label)
	reads(loaded, "at noon")
	own.enter("settings ai-context off", "ai-context is off")
	reads(own, "", label)
	own.enter("settings ai-context on", "Type y")
	own.enter("y", "ai-context is on")
	reads(own, "on a Friday")
}
