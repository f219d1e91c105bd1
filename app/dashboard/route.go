// Package dashboard is what a workspace's pages and routes are built on, and those of `beam studio`. Each topic is a
// Section in a package below this one.
//
// Every route says who may call it, and Site alone enforces that, so a route that says nothing is closed. Pages are
// rendered here by html/template, under a content policy that allows no inline script or style and no other host.
// All that is stored came from strangers.
package dashboard

import (
	"context"
	"net/http"
	"time"
)

// Who is a set of kinds of caller.
type Who uint16

// The kinds of caller. A caller is of exactly one.
const (
	Stranger Who = 1 << iota // has shown no valid credential
	Member
	Admin
	Owner
	Device
	App
	Exporter // holds a token for a SIEM
	Scraper  // holds a token for metrics
	Local    // the person at this machine, in `beam studio`
)

// The usual sets.
const (
	Admins = Admin | Owner
	People = Member | Admins
	Anyone = ^Who(0)
)

// Caller is who made a request.
type Caller struct {
	Who Who
	// ID is that of the person, device, app or token, and Name is how the audit log and the pages call it.
	ID, Name string
	// User is the id of the person, or of the person whose device this is.
	User string
}

// Is reports whether the caller is in the set.
func (c Caller) Is(set Who) bool { return c.Who&set != 0 }

// IsAdmin is for templates.
func (c Caller) IsAdmin() bool { return c.Is(Admins) }

// IsPerson is for templates.
func (c Caller) IsPerson() bool { return c.Is(People) }

// MaySee reports whether the caller may see what belongs to a user, or with "" to nobody.
func (c Caller) MaySee(user string) bool { return c.IsAdmin() || user != "" && user == c.User }

// Route is one thing that can be asked of the server. Paths under /v1/ are for programs, and answer in JSON.
type Route struct {
	// Pattern is a method and a path, as http.ServeMux takes them.
	Pattern string
	Who     Who
	Handle  func(*Call) error
	// MaxBody is the largest request that is read, in bytes, if that is not DefaultMaxBody.
	MaxBody int64
	// Menu names a page in the menu, which shows it to those who may call it.
	Menu string
	// Summary, and a value of the type of each body, describe a route under /v1/ in OpenAPI.
	Summary string
	In, Out any
	// Query names its parameters.
	Query []string
}

// DefaultMaxBody is room for any form.
const DefaultMaxBody = 256 << 10

// Section is one topic of the dashboard.
type Section struct {
	// Heading stands over its pages in the menu.
	Heading string
	Routes  []Route
	// Identify, if it is not nil, returns the caller whose credential a request holds, or the zero Caller for one
	// that is not valid or not this section's.
	Identify func(*http.Request) (Caller, error)
	Chores   []Chore
}

// Chore is work that is done again and again while the server runs. Every replica does it, at times of its own.
type Chore struct {
	Name  string
	Every time.Duration
	Do    func(context.Context) error
}
