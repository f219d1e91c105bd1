package studio

import (
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/beamguard/beam/app/dashboard"
	"github.com/beamguard/beam/core/fleet/token"
	"github.com/beamguard/beam/platform/process"
)

const (
	linkLife   = 2 * time.Minute
	cookieName = "beam_studio"
	enterPath  = "/enter"
)

var signInPage = dashboard.NewPage(templates, "signin.html")

// door lets in the browser that brings a link, and nothing else.
type door struct {
	address *url.URL
	session string
	// userAtPort is process.UserAtPort.
	userAtPort func(from, to int) (uid int, known bool)

	mutex sync.Mutex
	// links has the time at which each unused one expires, by its hash.
	links map[string]time.Time
}

func newDoor(address *url.URL) *door {
	return &door{address: address, session: token.Session.New(), userAtPort: process.UserAtPort, links: map[string]time.Time{}}
}

func (d *door) newLink() string {
	secret := token.Link.New()
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.links[token.Hash(secret)] = time.Now().Add(linkLife)
	return d.address.String() + enterPath + "?link=" + secret
}

func (d *door) spend(secret string) bool {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	defer delete(d.links, token.Hash(secret))
	return time.Now().Before(d.links[token.Hash(secret)])
}

func (d *door) section() dashboard.Section {
	return dashboard.Section{Identify: d.identify, Routes: []dashboard.Route{
		{Pattern: "GET " + enterPath, Who: dashboard.Anyone, Handle: d.enter},
		{Pattern: "GET " + dashboard.SignInPath, Who: dashboard.Anyone, Handle: func(c *dashboard.Call) error {
			return c.RenderStatus(http.StatusUnauthorized, signInPage, "Open Studio from Beam", "")
		}},
	}}
}

// fromAnotherUser is true for an account that may have read the link in the browser's command line. Root can read the
// store anyway, and relays a browser under WSL.
func (d *door) fromAnotherUser(r *http.Request) bool {
	from, _ := netip.ParseAddrPort(r.RemoteAddr) // The server wrote both.
	to, _ := netip.ParseAddrPort(d.address.Host)
	uid, known := d.userAtPort(int(from.Port()), int(to.Port()))
	return known && uid != 0 && uid != os.Getuid()
}

func (d *door) enter(c *dashboard.Call) error {
	if d.fromAnotherUser(c.R) {
		return c.RenderStatus(http.StatusUnauthorized, signInPage, "Open Studio from Beam", "This link is for another account on this machine.")
	}
	if !d.spend(c.Form("link")) {
		return c.RenderStatus(http.StatusUnauthorized, signInPage, "Open Studio from Beam", "This link has been used, or has expired.")
	}
	c.SignIn(cookieName, d.session, 0)
	return c.Redirect("/", "")
}

func (d *door) identify(r *http.Request) (dashboard.Caller, error) {
	// Another server on this host may have set a cookie of the same name.
	if slices.ContainsFunc(r.CookiesNamed(cookieName), func(c *http.Cookie) bool { return subtle.ConstantTimeCompare([]byte(c.Value), []byte(d.session)) == 1 }) {
		return dashboard.Caller{Who: dashboard.Local}, nil
	}
	return dashboard.Caller{}, nil
}

// keepOwnCookies drops the rest, since any server on this host can set one, and a page would show it as a notice.
func keepOwnCookies(r *http.Request) {
	own := r.CookiesNamed(cookieName)
	r.Header.Del("Cookie")
	for _, cookie := range own {
		r.AddCookie(cookie)
	}
}

// guard turns away a name that was rebound to loopback, and whatever another page asks for, even one on this host.
func (d *door) guard(site http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		keepOwnCookies(r)
		// A terminal or an editor may open the link from a page of its own. What that page cannot do is read the answer.
		private, page := dashboard.CutPrivatePath(r.URL.Path)
		opened := r.Header.Get("Sec-Fetch-Dest") == "document" && (r.URL.Path == enterPath || private != "" && page == "/")
		if from := r.Header.Get("Sec-Fetch-Site"); r.Host != d.address.Host || from != "" && from != "none" && from != "same-origin" && !opened {
			http.Error(w, "Beam Studio answers only to its own pages. Open it with `beam studio`.", http.StatusForbidden)
			return
		}
		site.ServeHTTP(w, r)
	})
}
