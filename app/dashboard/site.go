package dashboard

import (
	"cmp"
	"embed"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/advisory"
	"github.com/beamguard/beam/core/fleet/sso"
	"github.com/beamguard/beam/core/llm"
	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/core/store"
	"github.com/beamguard/beam/resources/icons"
)

// SignInPath is where a stranger who asks for a page is sent.
const SignInPath = "/sign-in"

// MetricsPath is where Prometheus looks by default.
const MetricsPath = "/metrics"

// SessionCookie holds a person's sign-in to a workspace.
const SessionCookie = "beam_session"

//go:embed static
var static embed.FS

// Site is a dashboard and its API. Sections are given it, and take what they need.
type Site struct {
	// Name is what the pages call it.
	Name    string
	Version string
	// URL is the address at which people reach it, from which links are made.
	URL   *url.URL
	Store *store.Store
	Log   *slog.Logger
	// Outbound makes the server's own requests.
	Outbound *outbound.Client
	// TrustedProxies may say in X-Forwarded-For whom they call for.
	TrustedProxies []netip.Prefix
	// WebhookNetworks are the internal addresses that the operator lets webhooks reach.
	WebhookNetworks []netip.Prefix
	// Reviewer checks apps' findings, and Advisories their packages. Either may be nil.
	Reviewer   *llm.Client
	Advisories *advisory.Checker
	// SSO has no issuer without single sign-on.
	SSO sso.Config
	// Stopping is closed when the server starts to shut down. A request that is only waiting should then end.
	Stopping <-chan struct{}

	Sections []Section
}

// Routes returns every route of the site.
func (s *Site) Routes() []Route {
	routes := []Route{{Pattern: "GET /static/{file}", Who: Anyone, Handle: serveStatic}}
	for _, section := range s.Sections {
		routes = append(routes, section.Routes...)
	}
	return routes
}

func serveStatic(c *Call) error {
	c.W.Header().Set("Cache-Control", "max-age=3600") // Pages add the version to the address.
	if file := c.R.PathValue("file"); file == "beam.svg" {
		c.send(http.StatusOK, "image/svg+xml", icons.App)
	} else {
		http.ServeFileFS(c.W, c.R, static, "static/"+file)
	}
	return nil
}

// Handler returns the handler for the site's sections.
func (s *Site) Handler() http.Handler {
	mux := http.NewServeMux()
	missing := Route{Pattern: "/", Who: Anyone, Handle: func(*Call) error { return store.ErrNotFound }}
	for _, route := range append(s.Routes(), missing) {
		mux.HandleFunc(route.Pattern, func(w http.ResponseWriter, r *http.Request) { s.serve(route, w, r) })
	}
	return http.NewCrossOriginProtection().Handler(underPrivatePaths(mux))
}

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

func (s *Site) serve(route Route, w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", contentPolicy)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Referrer-Policy", "same-origin")
	w.Header().Set("Cache-Control", "no-store")
	// Beam's extension lets no agent into a page with this mark. It is the one header that a page's scripts can read.
	w.Header().Set("Server-Timing", "beam-dashboard")
	r.Body = http.MaxBytesReader(w, r.Body, cmp.Or(route.MaxBody, DefaultMaxBody))
	c := &Call{Context: r.Context(), W: w, R: r, site: s}
	c.private, _ = c.Value(privatePathKey{}).(string)
	err := c.admit(route)
	if err == nil {
		err = route.Handle(c)
	}
	if err != nil {
		c.fail(err)
	}
}

var (
	errStranger  = Refuse(http.StatusUnauthorized, "This needs a valid credential.")
	errBinary    = Refuse(http.StatusBadRequest, "The request holds a NUL, or bytes that are not UTF-8.")
	errForbidden = Refuse(http.StatusForbidden, "You do not have access to this.")
)

// admit finds out who is calling, and lets them in or not.
func (c *Call) admit(route Route) (err error) {
	for _, section := range c.site.Sections {
		if section.Identify != nil && c.Who == 0 {
			if c.Caller, err = section.Identify(c.R); err != nil {
				return err
			}
		}
	}
	switch c.Who = cmp.Or(c.Who, Stranger); {
	case c.Is(route.Who):
		return c.parseForm()
	case c.Is(Stranger):
		return errStranger
	}
	return errForbidden
}

// parseForm is here because FormValue hides errors, and a form that was cut short would be taken for an empty one.
func (c *Call) parseForm() error {
	values := c.R.URL.Query()
	if !c.forProgram() {
		if err := c.R.ParseForm(); err != nil {
			return Invalid(err)
		}
		values = c.R.Form
	}
	for _, texts := range values {
		if slices.ContainsFunc(texts, isBinary) {
			return errBinary
		}
	}
	if isBinary(c.R.URL.Path) {
		return errBinary
	}
	return nil
}

// isBinary is true for what PostgreSQL will not take as text.
func isBinary(text string) bool { return !plain.IsText(text) }

func (c *Call) forProgram() bool {
	return strings.HasPrefix(c.R.URL.Path, "/v1/") || c.R.URL.Path == MetricsPath
}

// Bearer returns the token in a request's Authorization header, or "".
func Bearer(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}
