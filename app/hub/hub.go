// Package hub joins Beam's commands to the extension. It listens on 127.0.0.1 only, and not before the browser has been
// set up or used.
//
// Every program and web page on the machine can reach the port, so it trusts none. A client shows the token, and the
// extension and the hub prove to each other a key that the browser's native messaging hands over. Neither can approve
// anything: what needs a person goes to the broker.
package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/browser"
	"github.com/beamguard/beam/extension/chrome"
	"github.com/beamguard/beam/mdm"
)

// Hub is one state folder's hub. It is safe for concurrent use.
type Hub struct {
	folder  Folder
	version string
	broker  *approval.Broker
	driver  browser.Driver
	// heartbeat and patience are how often the extension is pinged, and how long it has to answer.
	heartbeat, patience time.Duration
	// studioPort returns where `beam studio` listens, or 0.
	studioPort func() int

	mutex  sync.Mutex
	memory memory
	// server is nil while the hub is closed.
	server *http.Server
	port   int
	// ended is true once the service is stopping.
	ended bool
	// link is nil while no extension is connected, which it has been since alone. linked is closed when one connects.
	link   *link
	alone  time.Time
	linked chan struct{}
	// turnedAway is why the last extension that came was refused.
	turnedAway string
}

// New returns a hub that is closed.
func New(stateDir, version string, broker *approval.Broker) *Hub {
	h := &Hub{folder: Folder(stateDir), version: version, broker: broker, linked: make(chan struct{}),
		heartbeat: browser.Heartbeat, patience: 10 * time.Second, studioPort: func() int { return 0 }}
	h.driver.Send = h.send
	return h
}

func (h *Hub) settings() settings.Settings {
	return settings.ForUser(string(h.folder))
}

var errTurnedOff = errors.New("driving the browser is turned off; `beam config show` says who set browser.enabled")

// Run opens the hub if it was open when the service last ran, or if the organisation deploys the extension, and closes
// it when ctx ends. It is a task of the service.
func (h *Hub) Run(ctx context.Context) error {
	end := func() {
		h.mutex.Lock()
		defer h.mutex.Unlock()
		h.ended = true
		h.shut()
	}
	if err := h.resume(); err != nil {
		context.AfterFunc(ctx, end) // A command may still open it.
		return err
	}
	<-ctx.Done()
	end()
	return nil
}

func (h *Hub) resume() error {
	s := h.settings()
	if !s.Value(mdm.BrowserEnabled).Bool() {
		return nil
	}
	remembered, found := h.folder.recall()
	deployed := string(s.Value(mdm.ExtensionID))
	if deployed != "" {
		if _, err := h.folder.Register(deployed); err != nil {
			return err
		}
	}
	if remembered.Open || !found && deployed != "" {
		_, err := h.Open(Wish{})
		return err
	}
	return nil
}

// Open returns the port on which the hub listens, once it does.
func (h *Hub) Open(wish Wish) (port int, err error) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.server == nil {
		h.memory, _ = h.folder.recall()
	}
	wish = Wish{cmp.Or(wish.Port, h.memory.Wish.Port), cmp.Or(wish.ExtensionID, h.memory.Wish.ExtensionID)}
	switch {
	case h.ended:
		return 0, errors.New("the service is stopping; try again")
	case h.server != nil && wish == h.memory.Wish:
		return h.port, nil
	case !h.settings().Value(mdm.BrowserEnabled).Bool():
		return 0, errTurnedOff
	}
	if _, err := h.folder.Token(); err != nil {
		return 0, fmt.Errorf("make the hub's token: %w", err)
	}
	if h.server == nil || wish.Port != 0 && wish.Port != h.port {
		listener, err := listen(wish.Port)
		if err != nil {
			return 0, err
		}
		h.shut()
		h.serve(listener)
	}
	h.memory.Open, h.memory.Wish = true, wish
	if h.link != nil && h.link.origin != extensionOrigin(h.extensionID()) {
		h.link.close()
	}
	return h.port, h.folder.remember(h.memory)
}

// listen takes any free port if none was named and the usual one is taken, as by another user's hub. The extension is told
// the port when it pairs.
func listen(port int) (*net.TCPListener, error) {
	at := &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: cmp.Or(port, browser.DefaultPort)}
	listener, err := net.ListenTCP("tcp4", at)
	if err != nil && port == 0 {
		listener, err = net.ListenTCP("tcp4", &net.TCPAddr{IP: at.IP})
	}
	if err != nil {
		return nil, fmt.Errorf("open the hub: %w. Name another port in BEAM_PORT", err)
	}
	return listener, nil
}

func (h *Hub) serve(listener *net.TCPListener) {
	address := listener.Addr().String()
	_, port, _ := net.SplitHostPort(address)
	h.port, _ = strconv.Atoi(port)
	server := &http.Server{Handler: h.handler(h.port), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute, MaxHeaderBytes: 64 << 10}
	h.server, h.alone, h.turnedAway = server, time.Now(), ""
	go func() { _ = server.Serve(listener) }() // It retries what is temporary, and ends when it is closed.
}

// shut stops listening, and ends every command that is under way. The mutex is held.
func (h *Hub) shut() {
	if h.server != nil {
		_ = h.server.Close() // There is nothing left to do with it.
	}
	if h.link != nil {
		h.link.close()
	}
	h.server, h.port, h.link = nil, 0, nil
}

// Close closes the hub until the next command, whether or not the service restarts meanwhile.
func (h *Hub) Close() error {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.shut()
	return h.folder.KeepClosed()
}

// extensionID is that of the one extension that may connect. The mutex is held.
func (h *Hub) extensionID() string { return ExtensionID(h.settings(), h.memory.Wish.ExtensionID) }

// ExtensionID returns the id that is wished for, unless the setting is locked.
func ExtensionID(s settings.Settings, wished string) string {
	entry := s.Entry(mdm.ExtensionID)
	if entry.LockedBy != nil {
		wished = ""
	}
	return cmp.Or(wished, string(entry.Value), chrome.ID)
}
