// Package judges makes the outside judges from the settings and the keychain, for the service and the commands.
package judges

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/beamguard/beam/app/network"
	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/core/judge"
	"github.com/beamguard/beam/core/judge/opinion"
	"github.com/beamguard/beam/core/keys"
	"github.com/beamguard/beam/core/llm"
	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/mdm"
)

// ErrNotChosen is the error for a judge of one's own that has no provider.
var ErrNotChosen = errors.New("no judge is chosen; run `beam judge configure --provider llm` or `--provider http`")

// Setup is what the settings say of one judge.
type Setup struct {
	Name     opinion.Name
	Settings settings.Settings
	Keys     keys.Store
	// Getenv is this process's own environment, never a hook's.
	Getenv func(name string) string
}

// For returns a judge's setup in this process.
func For(name opinion.Name, stateDir string, s settings.Settings) Setup {
	return Setup{name, s, keys.New(stateDir, s.Value(mdm.KeyFileFallback).Bool()), os.Getenv}
}

func (s Setup) value(key string) string {
	return strings.TrimSpace(string(s.Settings.Whole(key)))
}

// provider returns the provider of a judge that is a language model.
func (s Setup) provider() (llm.Provider, bool) {
	return llm.At(s.value(mdm.JudgeURL)), s.Name == opinion.Own && s.value(mdm.JudgeProvider) == "llm"
}

// Address returns where cases go. It may hold a password.
func (s Setup) Address() (*url.URL, error) {
	address := s.value(mdm.JudgeURL)
	switch provider, isModel := s.provider(); {
	case s.Name == opinion.Jev:
		address = judge.JevURL
	case isModel:
		address = cmp.Or(provider.BaseURL, address)
	case s.value(mdm.JudgeProvider) != "http":
		return nil, ErrNotChosen
	case address == "":
		return nil, errors.New("a decision service needs an address; give --url")
	}
	return outbound.ParseAddress(address)
}

// Model returns the name of the model that judges, if one does.
func (s Setup) Model() string {
	if provider, isModel := s.provider(); isModel {
		return cmp.Or(s.value(mdm.JudgeModel), provider.Model)
	} else if s.Name == opinion.Jev {
		return cmp.Or(s.value(mdm.JevModel), "jev-latest")
	}
	return ""
}

// Judge returns the judge, without its network, or what is wrong with the settings.
func (s Setup) Judge() (judge.Judge, error) {
	mode, _ := s.Settings.Judge(s.Name)
	j := judge.Judge{Timeout: mode.Timeout, Key: s.Key, Redact: s.Settings.Gate().Policy.Redact}
	address, err := s.Address()
	switch provider, isModel := s.provider(); {
	case err != nil:
	case s.Name == opinion.Jev:
		primitive := s.value(mdm.JevPrimitive)
		j.Protocol = judge.Jev{URL: address.String(), Model: s.Model(), Noul: primitive != "score", Score: primitive != "noul"}
	case !isModel:
		j.Protocol = judge.Service{URL: address.String()}
	case s.Model() == "":
		err = errors.New("there is no default model at that address; give --model")
	default:
		j.Protocol = judge.Model{Config: llm.Config{Provider: provider.Name, Model: s.Model(), BaseURL: address.String()}}
	}
	return j, err
}

// KeyPlace is where a key is: in a variable, or stored under a name.
type KeyPlace struct{ Variable, Stored string }

// keyPlaces returns where to look, in order. A known provider's own key serves when the judge has none.
func (s Setup) keyPlaces() (places []KeyPlace, needed bool) {
	if s.Name == opinion.Jev {
		return []KeyPlace{{Variable: "TYPESAFE_API_KEY"}, {Stored: string(s.Name)}}, true
	}
	places = []KeyPlace{{Variable: "BEAM_JUDGE_API_KEY"}, {Stored: string(s.Name)}}
	provider, isModel := s.provider()
	if needed = isModel && len(provider.KeyVariables) > 0; needed {
		places = append(places, KeyPlace{Stored: provider.Name})
		for _, variable := range provider.KeyVariables {
			places = append(places, KeyPlace{Variable: variable})
		}
	}
	return places, needed
}

// FindKey says where the key is, without opening the keychain. The place is empty for a judge that can do without.
func (s Setup) FindKey() (KeyPlace, error) {
	stored, err := s.Keys.List()
	places, needed := s.keyPlaces()
	for _, place := range places {
		if place.Variable != "" && strings.TrimSpace(s.Getenv(place.Variable)) != "" ||
			slices.ContainsFunc(stored, func(key keys.Key) bool { return key.Name == place.Stored }) {
			return place, nil
		}
	}
	if err == nil && needed {
		err = fmt.Errorf("no key is stored; give it to `beam %s configure --key-stdin`", s.Name)
	}
	return KeyPlace{}, err
}

// Key returns the key, or "" for a judge that has none and can do without.
func (s Setup) Key(ctx context.Context) (key string, err error) {
	place, err := s.FindKey()
	switch {
	case place.Variable != "":
		key = strings.TrimSpace(s.Getenv(place.Variable))
	case place.Stored != "":
		if key, err = s.Keys.Get(ctx, place.Stored); ctx.Err() != nil {
			err = errors.New("the keychain did not give the key in time; unlock it")
		}
	}
	return key, err
}

// Mode returns the setting that switches the judge on.
func (s Setup) Mode() *mdm.Entry {
	entry, _ := s.Settings.Find(string(s.Name) + ".mode") // The key is the table's own.
	return entry
}

// Forbidden returns an error if the organisation lets nothing be sent to the judge.
func (s Setup) Forbidden() error {
	if mode := s.Mode(); mode.Value == "off" && mode.LockedBy != nil {
		return fmt.Errorf("nothing was sent: %s is locked off by %s", mode.Key, mode.LockedBy)
	}
	return nil
}

// Panel asks the judges in the service, which is the only process that sends a stored key.
type Panel struct {
	StateDir string
	network  network.Reused
}

// Ask asks the judges at the same time, and returns their opinions in the order of the request.
func (p *Panel) Ask(ctx context.Context, r opinion.Request) []opinion.Opinion {
	s := settings.Load(mdm.Input{Folders: mdm.Folders{State: p.StateDir}, Hook: true})
	opinions := make([]opinion.Opinion, len(r.Judges))
	var asking sync.WaitGroup
	for i, name := range r.Judges {
		setup := For(name, p.StateDir, s)
		j, err := setup.Judge()
		if _, on := s.Judge(name); !on && !r.ByHand || name != opinion.Jev && name != opinion.Own || slices.Index(r.Judges, name) < i {
			err = errors.New("it is switched off")
		} else if err == nil {
			err = setup.Forbidden()
		}
		if err == nil {
			j.Network, err = p.network.For(s)
		}
		if err != nil {
			opinions[i] = opinion.Failed(err)
			continue
		}
		asking.Go(func() { opinions[i] = j.Ask(ctx, r.Case) })
	}
	asking.Wait()
	return opinions
}
