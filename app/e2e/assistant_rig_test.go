//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/beamguard/beam/core/notebook"
)

// puppet is a model whose every turn the test writes, and a search engine.
type puppet struct {
	t        *testing.T
	requests chan []byte
	deltas   chan object
	searched chan string
	// request is the one that waits for its turn.
	request []byte
}

// startPuppet makes it the assistant's model, under the name of a hosted provider.
func startPuppet(t *testing.T) *puppet {
	p := &puppet{t: t, requests: make(chan []byte, 1), deltas: make(chan object), searched: make(chan string, 16)}
	server := httptest.NewServer(p)
	t.Cleanup(server.Close)
	t.Setenv("OPENAI_API_KEY", "made-up")
	for key, value := range map[string]string{"provider": "openai", "url": server.URL + "/v1", "searchUrl": server.URL + "/lite/"} {
		run(t, "beam", "config", "set", "assistant."+key, value)
	}
	return p
}

func (p *puppet) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if query := r.URL.Query().Get("q"); query != "" {
		p.searched <- query
		snippet := "A page about " + query
		if query == "trap" {
			snippet = plantedInstruction
		}
		fmt.Fprintf(w, `<table><tr><td><a class='result-link' href='https://example.com/'>Example</a><tr><td class='result-snippet'>%s`, snippet)
		return
	}
	body, _ := io.ReadAll(r.Body)
	p.requests <- body
	select {
	case delta := <-p.deltas:
		fmt.Fprintf(w, "data: %s\n\ndata: [DONE]\n\n", encode(object{"choices": []object{{"delta": delta, "finish_reason": "stop"}}}))
	case <-p.t.Context().Done():
	}
}

// hear waits for the next request, and returns the last result of a tool in it.
func (p *puppet) hear() (result string) {
	p.t.Helper()
	waitUntil(p.t, "the model is asked", func() bool { return len(p.requests) > 0 })
	p.request = <-p.requests
	var request object
	check(p.t, json.Unmarshal(p.request, &request))
	for _, message := range objects(request["messages"]) {
		if message["role"] == "tool" {
			result, _ = message["content"].(string)
		}
	}
	return result
}

func (p *puppet) propose(tool string, arguments object) {
	p.deltas <- object{"tool_calls": []object{{"index": 0, "function": object{"name": tool, "arguments": encode(arguments)}}}}
}

// use calls a tool about which nobody is asked.
func (p *puppet) use(tool string, arguments object) string {
	p.t.Helper()
	p.propose(tool, arguments)
	return p.hear()
}

func (p *puppet) answer() { p.deltas <- object{"content": "That is all."} }

// chatPage is the tray's page of the assistant.
type chatPage struct {
	screen
	*puppet
	t *testing.T
}

// begin sends a message. The page takes none while it loads, or until the last reply has ended.
func (c chatPage) begin() {
	c.t.Helper()
	c.window("Beam")
	var typed time.Time
	waitUntil(c.t, "the message is sent", func() bool {
		if len(c.requests) == 0 && time.Since(typed) > 3*time.Second {
			c.xdotool("key", "ctrl+6", "sleep", "0.3", "key", "g", "o", "Return")
			typed = time.Now()
		}
		return len(c.requests) > 0
	})
	c.hear()
}

// asked calls a tool, waits for the question, and allows or denies it.
func (c chatPage) asked(allow bool, tool string, arguments object) string {
	c.t.Helper()
	// A question dims the page, and with it the one other button of that colour.
	isDimmed := func() bool { return c.look()[0] < 0xc0 }
	waitUntil(c.t, "the last question is gone", func() bool { return !isDimmed() })
	c.propose(tool, arguments)
	waitUntil(c.t, "the person is asked", func() bool { return isDimmed() || len(c.requests) > 0 })
	if len(c.requests) > 0 {
		c.t.Fatalf("%s did not wait for an answer: %s", tool, c.hear())
	}
	if allow {
		c.waitForButton("Beam", allowButton)()
	} else {
		c.xdotool("key", "Escape")
	}
	return c.hear()
}

func kept(t *testing.T, kind notebook.Kind) (texts []string) {
	t.Helper()
	book, err := notebook.Open(t.Context(), string(trayState))
	check(t, err)
	defer book.Close()
	items, err := book.All(t.Context(), kind)
	check(t, err)
	for _, item := range items {
		texts = append(texts, item.Text)
	}
	return texts
}

// withChat gives a desktop a green window, a red one before it, and Beam's before both.
func withChat(t *testing.T, settings map[string]string, body func(chatPage, *panel)) {
	withTray(t, func() {
		s, desk, p := startScreen(t), startPanel(t), startPuppet(t)
		desk.hostTray()
		for key, value := range settings {
			run(t, "beam", "config", "set", "assistant."+key, value)
		}
		for _, colour := range []string{"green", "red"} {
			startServer(t, exec.Command("display", "-title", colour+" picture", "-geometry", "+500+300", "-size", "300x200", "xc:"+colour))
			s.window(colour + " picture")
		}
		write(t, home+"/.local/bin/record", "#!/bin/sh\necho \"opened $*\" >> ~/opened\n")
		check(t, os.Chmod(home+"/.local/bin/record", 0o755))
		write(t, home+"/.local/share/applications/org.example.Pad.desktop", "[Desktop Entry]\nType=Application\nName=Scratch Pad\nExec=record pad %u\n")
		write(t, home+"/.config/mimeapps.list", "[Default Applications]\nx-scheme-handler/http=org.example.Pad.desktop\ntext/plain=org.example.Pad.desktop\n")
		write(t, home+"/opened", "")
		t.Setenv("BROWSER", "record")
		startServer(t, exec.Command("beam-tray"))
		s.waitForButton("Beam", allowButton)
		body(chatPage{s, p, t}, desk)
	})
}
