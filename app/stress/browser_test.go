//go:build stress && linux

package stress

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/gorilla/websocket"

	"github.com/beamguard/beam/app/hub"
	"github.com/beamguard/beam/core/browser"
	"github.com/beamguard/beam/extension/chrome"
)

// pairWithHub plays an extension that has one tab, until it is closed.
func (m *machine) pairWithHub() *websocket.Conn {
	address := fmt.Sprint("ws://127.0.0.1:", browser.DefaultPort, browser.SocketPath)
	conn, response, err := websocket.DefaultDialer.Dial(address, http.Header{"Origin": {"chrome-extension://" + chrome.ID}})
	m.must(err)
	defer response.Body.Close()
	var challenge, welcome browser.Message
	m.must(conn.WriteJSON(browser.Message{Type: browser.Hello, Version: browser.Version, Nonce: "n", Profile: "stress"}))
	m.must(conn.ReadJSON(&challenge))
	key := strings.TrimSpace(content(".beam/browser/pairing.key"))
	m.must(conn.WriteJSON(browser.Message{Type: browser.Prove, Proof: browser.Proof(key, "extension", browser.DefaultPort, "n", challenge.Nonce)}))
	m.must(conn.ReadJSON(&welcome))
	go func() {
		for asked := (browser.Message{}); conn.ReadJSON(&asked) == nil; {
			answer := browser.Message{Type: browser.Done, ID: asked.ID, Result: &browser.Result{Tabs: []browser.Tab{{ID: 7, Title: "Notes"}}}}
			if asked.Type == browser.Ping {
				answer = browser.Message{Type: browser.Pong}
			}
			_ = conn.WriteJSON(answer) // The next read fails too.
		}
	}()
	return conn
}

func hubTraffic(m *machine) (*process, func(int)) {
	service, ok := m.startService()
	m.need(ok && m.does("extension"))
	agent := hub.Client{Folder: hub.Folder(stateDir), Port: browser.DefaultPort}
	return service, func(int) {
		extension := m.pairWithHub()
		defer func() { m.must(extension.Close()) }()
		for range 60 {
			reports, err := agent.Do(m.t.Context(), browser.Order{Version: browser.Version, Session: "stress", Steps: []browser.Step{{Op: browser.Tabs}}})
			m.must(err)
			m.need(strings.Contains(strings.Join(reports[0].Lines, ""), "Notes"))
		}
	}
}
