package service

import (
	"context"
	"fmt"
	"os"

	"github.com/beamguard/beam/app/advisories"
	"github.com/beamguard/beam/app/judges"
	"github.com/beamguard/beam/app/network"
	"github.com/beamguard/beam/app/service/wire"
	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/core/packages/lookup"
	"github.com/beamguard/beam/core/packages/wanted"
	"github.com/beamguard/beam/mdm"
)

// outside is what the service keeps for consulting judges, registries and advisories on the hook's behalf.
type outside struct {
	judges  judges.Panel
	lookups lookup.Cache
	network network.Reused
}

func (s *service) lookUp(ctx context.Context, packages []wanted.Package) ([]wanted.Facts, error) {
	ctx, cancel := context.WithTimeout(ctx, wire.LookUpWithin)
	defer cancel()
	current := settings.Load(mdm.Input{Folders: mdm.Folders{State: s.StateDir}, Hook: true})
	if len(packages) > guard.MaxWanted || !current.Value(mdm.InstallLookups).Bool() {
		return nil, fmt.Errorf("%s is off, or there are too many packages", mdm.InstallLookups)
	}
	checker, err := advisories.New(s.StateDir, current)
	if err == nil {
		checker.Client, err = s.outside.network.For(current)
	}
	if err != nil {
		return nil, err
	}
	checker.KEV = ""            // Only malware is looked for.
	home, _ := os.UserHomeDir() // Without one there are no settings to read.
	return s.outside.lookups.LookUp(ctx, lookup.Sources{Advisories: checker, Home: home, Env: os.Environ()}, packages), nil
}
