package service

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/core/agents/install"
	"github.com/beamguard/beam/platform/desktop"
	"github.com/beamguard/beam/platform/paths"
	"github.com/beamguard/beam/platform/sleep"
)

const (
	keepEvery = 5 * time.Second
	// stillFor is how long the agents' files must be left alone first. One that is being saved may look empty.
	stillFor = 500 * time.Millisecond
	// retryAfter is for a failure that no change to those files would show the end of, such as a full disk.
	retryAfter = 10 * time.Minute
)

// keepHooks reports a hook that has been taken out. With automatic setup it puts that back, and guards each new agent.
// It reads an agent's files only when their size or time has changed.
func (s *service) keepHooks(ctx context.Context) error {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil //nolint:nilerr // With no home there are no agents.
	}
	host := install.NewHost(home, home, s.StateDir)
	var handled string
	var retry time.Time
	for pause := time.Duration(0); sleep.For(ctx, pause); pause = keepEvery {
		if s.isDismissed() {
			s.stop(errDismissed)
			break
		}
		sites, auto, look := glance(host)
		if look == handled && (retry.IsZero() || time.Now().Before(retry)) || !sleep.For(ctx, stillFor) {
			continue
		}
		if _, _, again := glance(host); again != look {
			continue
		}
		handled, retry = look, time.Time{}
		for _, site := range sites {
			if err := s.keep(ctx, host, site, auto); err != nil && ctx.Err() == nil {
				s.log.Error("could not guard an agent", "agent", site.Agent.Name, "error", err)
				retry = time.Now().Add(retryAfter)
			}
		}
	}
	return nil
}

// glance returns the sites of the agents that are here, whether setup is automatic, and a text that changes when any of that does.
func glance(host install.Host) (sites []install.Site, auto bool, look string) {
	auto = settings.ForUser(host.StateDir).AutoSetup()
	sites = slices.DeleteFunc(install.Sites(host, host.StateDir), func(site install.Site) bool {
		return !auto && !site.WasRegistered(host) || !site.Found(host)
	})
	var text strings.Builder
	for _, site := range sites {
		system, _ := site.Agent.SystemSite(host)
		for _, path := range append(site.Files(), system.File) {
			if info, err := os.Stat(path); err == nil {
				fmt.Fprint(&text, info.Size(), info.ModTime().UnixNano())
			}
			text.WriteString(path)
		}
	}
	return sites, auto, fmt.Sprint(auto, text.String())
}

func (s *service) keep(ctx context.Context, host install.Host, site install.Site, auto bool) error {
	hook, registered := site.Registered(host)
	removed := !registered && site.WasRegistered(host)
	if removed {
		s.log.Warn("the hook was taken out", "agent", site.Agent.Name, "file", site.Path())
	}
	if !auto || !isUsualService(host) {
		if removed && !site.Guarded(host) {
			notify(ctx, site.Agent.Title+" is no longer guarded", "Beam's hook was taken out of "+site.Path()+". Run `beam doctor`.")
		}
		return nil
	}
	// A hook that is there keeps its program and state folder, or two copies of Beam would take turns to change it.
	if _, err := os.Stat(hook.Path); err != nil || hook.AccountHome {
		if hook, err = install.FindHook(host, s.program.path, os.Args[0], s.StateDir); err != nil {
			return err
		}
	}
	if edit, err := site.Plan(host, hook); err != nil || !edit.Changes() {
		return err
	}
	// An agent refuses every tool while its hook is broken.
	if err := hook.Place(); err != nil {
		return err
	}
	if _, err := site.SendSample(ctx, host, hook); err != nil {
		return err
	}
	if _, err := site.Install(host, hook); err != nil {
		return err
	}
	what := "guarded an agent"
	if registered || removed {
		what = "repaired the hook"
		notify(ctx, "Beam repaired its hook in "+site.Agent.Title, "It was missing or changed in "+site.Path()+". Restart the agent if it is running.")
	}
	s.log.Info(what, "agent", site.Agent.Name, "file", site.Path())
	return nil
}

// notify may fail, as there may be no desktop. The log has the same news.
func notify(ctx context.Context, title, body string) { _ = desktop.Notify(ctx, title, body) }

// isUsualService is false for a trial with a state folder of its own, which must not take over the person's agents.
func isUsualService(host install.Host) bool {
	if host.StateDir == filepath.Join(host.Home, paths.StateName) {
		return true
	}
	return slices.ContainsFunc(install.Sites(host, host.StateDir), func(site install.Site) bool { return site.WasRegistered(host) })
}
