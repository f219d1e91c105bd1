package workspace

import (
	"context"
	"crypto/tls"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/beamguard/beam/app/dashboard"
	pages "github.com/beamguard/beam/app/dashboard/people"
	"github.com/beamguard/beam/core/advisory"
	"github.com/beamguard/beam/core/fleet/people"
	"github.com/beamguard/beam/core/fleet/policies"
	"github.com/beamguard/beam/core/llm"
	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/core/store"
	"github.com/beamguard/beam/platform/sleep"
)

// Server is one replica of a workspace.
type Server struct {
	Options
	Version  string
	Store    *store.Store
	Outbound *outbound.Client
	Log      *slog.Logger
	// Reviewer checks apps' findings, and Advisories their packages. Either may be nil.
	Reviewer   *llm.Client
	Advisories *advisory.Checker
	// Ready is called once it listens, with the first owner's link if there is no owner.
	Ready func(address *url.URL, firstOwnerLink string)
}

// drainTime is how long the requests under way have to finish. Docker kills after 10 seconds.
const drainTime = 8 * time.Second

// Run serves until ctx ends, with Options that have passed Check.
func (s Server) Run(ctx context.Context) error {
	server := &http.Server{
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, WriteTimeout: 5 * time.Minute, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 64 << 10, ErrorLog: slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
	}
	serve := server.Serve
	var chores []dashboard.Chore
	if s.TLSCert != "" {
		certificate := &certificate{certFile: s.TLSCert, keyFile: s.TLSKey}
		if err := certificate.load(ctx); err != nil {
			return err
		}
		chores = append(chores, dashboard.Chore{Name: "read the certificate", Every: time.Minute, Do: certificate.load})
		server.TLSConfig = &tls.Config{GetCertificate: certificate.get}
		serve = func(l net.Listener) error { return server.ServeTLS(l, "", "") }
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()
	if s.URL == "" {
		s.Listen = listener.Addr().String() // Port 0 has become a real one.
	}
	address, err := s.Address()
	if err != nil {
		return err
	}
	if err := policies.MakeKey(ctx, s.Store); err != nil {
		return err
	}
	link, err := s.firstOwnerLink(ctx, address)
	if err != nil {
		return err
	}
	measures := newMeasures(s.Version)
	site := s.site(address, measures, ctx.Done())
	server.Handler = measures.count(s.guard(address, site.Handler()))
	for _, section := range site.Sections {
		chores = append(chores, section.Chores...)
	}

	var working sync.WaitGroup
	defer working.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	for _, chore := range chores {
		working.Go(func() { s.repeat(ctx, chore, measures) })
	}
	failed := make(chan error, 1)
	go func() { failed <- serve(listener) }()
	s.Ready(address, link)
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return s.drain(context.WithoutCancel(ctx), server)
	}
}

func (s Server) drain(ctx context.Context, server *http.Server) error {
	ctx, cancel := context.WithTimeout(ctx, drainTime)
	defer cancel()
	err := server.Shutdown(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		s.Log.Warn("stopping with requests unfinished")
		return server.Close()
	}
	return err
}

func (s Server) site(address *url.URL, measures measures, stopping <-chan struct{}) *dashboard.Site {
	site := &dashboard.Site{
		Name: "Beam", Version: s.Version, URL: address, Store: s.Store, Log: s.Log, Outbound: s.Outbound,
		TrustedProxies: s.TrustedProxies, WebhookNetworks: s.WebhookNetworks, SSO: s.SSO, Stopping: stopping,
		Reviewer: s.Reviewer, Advisories: s.Advisories,
	}
	site.Sections = append(sections(site), operations(site, measures))
	return site
}

// repeat does a chore now, and then at uneven times, so that replicas which start together drift apart.
func (s Server) repeat(ctx context.Context, chore dashboard.Chore, measures measures) {
	for {
		if err := chore.Do(ctx); err != nil && ctx.Err() == nil {
			s.Log.Error("a chore failed", "chore", chore.Name, "error", err)
			measures.choreFailed(chore.Name)
		}
		if !sleep.For(ctx, chore.Every-rand.N(chore.Every/10+1)) {
			return
		}
	}
}

func (s Server) firstOwnerLink(ctx context.Context, address *url.URL) (link string, err error) {
	err = s.Store.Write(ctx, func(tx *sql.Tx) error {
		secret, err := people.FirstOwnerLink(ctx, tx)
		if secret != "" {
			link = pages.JoinURL(address, secret)
		}
		return err
	})
	return link, err
}
