// Package advisories makes the checker of packages from the settings.
package advisories

import (
	"os"
	"path/filepath"
	"time"

	"github.com/beamguard/beam/app/network"
	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/core/advisory"
	"github.com/beamguard/beam/core/audit"
	"github.com/beamguard/beam/core/lockfile"
	"github.com/beamguard/beam/mdm"
)

// New returns a checker that keeps its files in the state folder. It reads and sends nothing until it is used.
func New(stateDir string, s settings.Settings) (*advisory.Checker, error) {
	client, err := network.For(s)
	if err != nil {
		return nil, err
	}
	return &advisory.Checker{
		Dir: filepath.Join(stateDir, "advisories"), Client: client,
		API: string(s.Whole(mdm.AdvisoryAPI)), Downloads: string(s.Whole(mdm.AdvisoryDownloads)), KEV: string(s.Whole(mdm.AdvisoryKEV)),
		NPM:     advisory.NPMRegistry,
		Offline: s.Value(mdm.AdvisoryOffline).Bool(),
		MaxAge:  time.Duration(s.Value(mdm.AdvisoryMaxAge).Int()) * 24 * time.Hour,
		Privacy: Privacy(s),
	}, nil
}

// Privacy returns which packages are the organisation's own, and whether their names may be sent.
func Privacy(s settings.Settings) advisory.Privacy {
	return advisory.Privacy{
		Names: s.Value(mdm.PrivatePackages).List(), Mirrors: s.Value(mdm.PackageMirrors).List(), Send: s.Value(mdm.SendPrivateNames).Bool(),
	}
}

// Audit returns how a project is checked by default, for the user who runs this process.
func Audit(stateDir string, s settings.Settings) (audit.Options, error) {
	checker, err := New(stateDir, s)
	home, _ := os.UserHomeDir() // A service may have none, and then has no package manager's settings either.
	return audit.Options{Checker: checker, Search: lockfile.Search{Depth: lockfile.DefaultDepth, Home: home, Env: os.Environ()}}, err
}
