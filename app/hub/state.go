package hub

import "github.com/beamguard/beam/core/browser"

// State is what the hub says of itself.
type State struct {
	Version string `json:"version"`
	// Port is 0 while it is closed.
	Port      int  `json:"port"`
	Connected bool `json:"connected"`
	// Extension is the version of the one that is connected, and Problem says why none is.
	Extension string `json:"extension,omitzero"`
	Problem   string `json:"problem,omitzero"`
	// Sessions are those that have a tab.
	Sessions []Session `json:"sessions"`
}

// Session is one agent's place in the browser.
type Session struct {
	Name string `json:"name"`
	// Site is the origin of its tab. It is empty for a page that may not be driven.
	Site string `json:"site,omitzero"`
}

// Port is 0 while the hub is closed.
func (h *Hub) Port() int {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return h.port
}

// State returns how things are now.
func (h *Hub) State() State {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	state := State{Version: h.version, Port: h.port, Connected: h.link != nil}
	if h.link == nil {
		if h.server != nil {
			state.Problem = h.whyAlone().Error()
		}
		return state
	}
	state.Extension = h.link.build
	sites := h.sitesOf(h.settings(), h.port)
	for _, tab := range h.link.boundTabs() {
		session := Session{Name: tab.Session}
		if origin, err := browser.Origin(tab.URL); err == nil && sites.Check(origin) == nil {
			session.Site = origin
		}
		state.Sessions = append(state.Sessions, session)
	}
	return state
}
