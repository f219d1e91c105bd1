package dashboard

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/beamguard/beam/core/lazy"
	"github.com/beamguard/beam/core/outbound"
)

// Browsers do not keep cookies apart by port, so one for 127.0.0.1 is handed to any server that an agent starts there.
// A site that may share its host therefore gives each sign-in a private path, which cannot be guessed, and confines the
// cookie to it. Every page is served under any such path, so the server need not remember them.

// privatePrefix lets redaction find the path, as in a list of the browser's tabs.
const privatePrefix = "/beam_path_"

var privatePattern = lazy.Regexp(`^(` + privatePrefix + `[A-Z2-7]{26})(/|$)`)

// CutPrivatePath returns the private path that a page's path starts with, if any, and the rest.
func CutPrivatePath(path string) (private, rest string) {
	if match := privatePattern().FindStringSubmatch(path); match != nil {
		private = match[1]
	}
	return private, cmp.Or(path[len(private):], "/")
}

func (s *Site) sharesHost() bool { return s.URL.Scheme != "https" || outbound.IsLoopback(s.URL) }

type privatePathKey struct{}

// underPrivatePaths serves pages under a private path as it does at the root.
func underPrivatePaths(pages http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		private, rest := CutPrivatePath(r.URL.Path)
		switch from := referringPath(r); {
		case private != "":
			within := r.Clone(context.WithValue(r.Context(), privatePathKey{}, private))
			within.URL.Path, within.URL.RawPath = rest, strings.TrimPrefix(r.URL.RawPath, private)
			pages.ServeHTTP(w, within)
			r.Pattern = within.Pattern // For the metrics.
		case from != "" && !strings.HasPrefix(rest, "/static/"):
			// The links and forms of a page start at the root.
			w.Header().Set("Cache-Control", "no-store")
			http.Redirect(w, r, from+r.URL.RequestURI(), http.StatusTemporaryRedirect)
		default:
			pages.ServeHTTP(w, r)
		}
	})
}

// referringPath returns the private path of the site's own page that made a request, or "".
func referringPath(r *http.Request) (private string) {
	if page, err := url.Parse(r.Referer()); err == nil && page.Host == r.Host {
		private, _ = CutPrivatePath(page.Path)
	}
	return private
}

// CookieName returns a cookie's name in the browser. With the prefix, no other host of the domain can set it.
func (s *Site) CookieName(name string) string {
	if s.sharesHost() {
		return name
	}
	return "__Host-" + name
}

// Cookie returns the value that a cookie was given, or "".
func (s *Site) Cookie(r *http.Request, name string) string {
	if cookie, err := r.Cookie(s.CookieName(name)); err == nil {
		return cookie.Value
	}
	return ""
}

// SignIn gives the browser its credential. Whoever sent it here may have chosen the present path, so it moves to a new one.
func (c *Call) SignIn(name, secret string, life time.Duration) {
	if c.private != "" {
		c.SetCookie(name, "", -time.Second)
	}
	if c.private = ""; c.site.sharesHost() {
		c.private = privatePrefix + rand.Text()
	}
	c.SetCookie(name, secret, life)
}

// SetCookie sets a cookie that scripts cannot read, or with a negative life deletes it.
func (c *Call) SetCookie(name, value string, life time.Duration) {
	c.setCookie(c.private+"/", name, value, life)
}

// SetRootCookie is SetCookie for a request that will come from another site, and so under no private path. Other
// servers on the host may be sent it, so it must be of no use alone.
func (c *Call) SetRootCookie(name, value string, life time.Duration) {
	c.setCookie("/", name, value, life)
}

func (c *Call) setCookie(path, name, value string, life time.Duration) {
	http.SetCookie(c.W, &http.Cookie{
		Name: c.site.CookieName(name), Value: value, Path: path, MaxAge: int(life.Seconds()),
		HttpOnly: true, Secure: c.site.URL.Scheme == "https", SameSite: http.SameSiteLaxMode,
	})
}
