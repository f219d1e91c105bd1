package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/beamguard/beam/app/service"
	"github.com/beamguard/beam/app/service/client"
	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/app/setup"
	"github.com/beamguard/beam/core/agents/install"
	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/core/keys"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/store"
	"github.com/beamguard/beam/mdm"
)

// This file is how a command finds the machine: its folders, settings, policy, keys, store and service.

func workingDir() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", fmt.Errorf("find the current folder: %w", err)
	}
	return dir, nil
}

// noteOtherHome says so when the variable has moved the state folder away from that of the hooks.
func (a *app) noteOtherHome() {
	if os.Getenv(homeVariable) == "" || a.home != "" {
		return
	}
	m, err := a.machine()
	if err != nil {
		return // With no home there are no hooks to find.
	}
	for _, dir := range install.StateDirs(m.Host) {
		if dir != m.StateDir {
			a.note("%s is %s, but your agents' hooks use the settings and log in %s.", homeVariable, m.StateDir, dir)
		}
	}
}

// folders returns the state folder, and the project that the current folder is in.
func (a *app) folders() (mdm.Folders, error) {
	stateDir, err := a.stateDir()
	if err != nil {
		return mdm.Folders{}, err
	}
	dir, err := workingDir()
	if err != nil {
		return mdm.Folders{}, err
	}
	return mdm.Folders{State: stateDir, Project: settings.ProjectAt(stateDir, os.Environ(), dir)}, nil
}

// settings reads every layer, for the project that the current folder is in.
func (a *app) settings() (settings.Settings, error) {
	folders, err := a.folders()
	if err != nil {
		return settings.Settings{}, err
	}
	s := settings.Load(mdm.Input{Folders: folders, Env: os.Environ(), Flags: a.set})
	for _, problem := range s.Problems {
		if problem.Layer == mdm.Flags {
			return s, errors.New(problem.String())
		}
	}
	return s, nil
}

// machine returns this user's agents, as they are in the current folder's project.
func (a *app) machine() (setup.Machine, error) {
	dir, err := workingDir()
	if err != nil {
		return setup.Machine{}, err
	}
	stateDir, err := a.stateDir()
	if err != nil {
		return setup.Machine{}, err
	}
	return setup.ThisMachine(stateDir, dir)
}

// stateDirsOf returns this command's state folder and those that the hooks use, which may be others.
func stateDirsOf(m setup.Machine) []string {
	return slices.Compact(slices.Sorted(slices.Values(append(install.StateDirs(m.Host), m.StateDir))))
}

// configure is the hook's own reading of the layers, with what --set adds.
func (a *app) configure(stateDir string) func(project string) guard.Config {
	return func(project string) guard.Config {
		folders := mdm.Folders{State: stateDir, Project: project}
		return settings.Load(mdm.Input{Folders: folders, Env: os.Environ(), Flags: a.set, Hook: true}).Gate()
	}
}

// policy returns the policy that the hook would have in the project that the current folder is in.
func (a *app) policy() (*policy.Policy, error) {
	s, err := a.settings()
	if err != nil {
		return nil, err
	}
	a.warnOfProblems(s)
	a.warnOfFlags(s)
	folders, err := a.folders()
	if err != nil {
		return nil, err
	}
	return a.configure(folders.State)(folders.Project).Policy, nil
}

func (a *app) warnOfProblems(s settings.Settings) {
	for _, problem := range s.Problems {
		a.note("Problem: %s", problem)
	}
}

// warnOfFlags tells of each --set that was given in vain.
func (a *app) warnOfFlags(s settings.Settings) {
	for _, e := range s.Entries {
		for _, u := range e.Unapplied {
			if u.Layer == mdm.Flags {
				a.note("--set %s does not apply: %s", e.Key, u.Why)
			}
		}
	}
}

func (a *app) keyStore() (keys.Store, error) {
	stateDir, err := a.stateDir()
	if err != nil {
		return keys.Store{}, err
	}
	s, err := a.settings()
	if err != nil {
		return keys.Store{}, err
	}
	return keys.New(stateDir, s.Value(mdm.KeyFileFallback).Bool()), nil
}

// connect returns a client of the service, which it starts if need be.
func (a *app) connect(ctx context.Context) (*client.Client, error) {
	stateDir, err := a.stateDir()
	if err != nil {
		return nil, err
	}
	return service.Connect(ctx, stateDir, a.versionName())
}

func (a *app) withStore(ctx context.Context, use func(*store.Store) error) error {
	stateDir, err := a.stateDir()
	if err != nil {
		return err
	}
	s, err := store.Open(ctx, stateDir)
	if err != nil {
		return err
	}
	return errors.Join(use(s), s.Close())
}
