// Package chat makes the assistant's conversations from the settings, for the terminal and the tray.
package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/beamguard/beam/app/network"
	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/app/wiring"
	"github.com/beamguard/beam/core/approval"
	"github.com/beamguard/beam/core/assistant"
	"github.com/beamguard/beam/core/guard"
	"github.com/beamguard/beam/core/keys"
	"github.com/beamguard/beam/core/llm"
	"github.com/beamguard/beam/core/mcp"
	"github.com/beamguard/beam/core/notebook"
	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/core/store"
	"github.com/beamguard/beam/docs"
	"github.com/beamguard/beam/mdm"
	"github.com/beamguard/beam/platform/desktop"
)

// Options say where a conversation takes place.
type Options struct {
	StateDir string
	Settings settings.Settings
	// Dir is the folder that the person is in. With none it is their home.
	Dir      string
	ReadOnly bool
	Face     assistant.Face
	// Notebook, if it is not nil, stands in for all of Beam's own records.
	Notebook *notebook.Notebook
}

func whole(s settings.Settings, key string) mdm.Value {
	return mdm.Value(strings.TrimSpace(string(s.Whole(key))))
}

// choice is the model that the settings name.
type choice struct{ provider, model, address string }

func chosen(s settings.Settings) (choice, error) {
	c := choice{string(whole(s, mdm.AssistantProvider)), string(whole(s, mdm.AssistantModel)), string(whole(s, mdm.AssistantURL))}
	enabled := s.Entry(mdm.AssistantEnabled)
	provider := s.Entry(mdm.AssistantProvider)
	known, _ := llm.Lookup(c.provider)
	switch {
	case !enabled.Value.Bool():
		return c, fmt.Errorf("%w: %s is false, as set by %s", assistant.ErrOff, enabled.Key, enabled.From)
	case c.provider == "none" && provider.LockedBy != nil:
		return c, fmt.Errorf("%w: %s is locked by %s", assistant.ErrOff, provider.Key, provider.LockedBy)
	case c.provider == "none":
		return c, fmt.Errorf("%w until a model is chosen; set %s, for example to ollama or openai", assistant.ErrOff, provider.Key)
	case cmp.Or(c.address, known.BaseURL) == "":
		return c, fmt.Errorf("%w until %s has the address of the model's API", assistant.ErrOff, mdm.AssistantURL)
	case cmp.Or(c.model, known.Model) == "":
		return c, fmt.Errorf("%w until a model is chosen; set %s", assistant.ErrOff, mdm.AssistantModel)
	}
	// A lock on the provider would mean nothing if its address could be anyone's.
	if address := s.Entry(mdm.AssistantURL); provider.LockedBy != nil && c.address != "" && !mdm.Organisation.Has(address.From.Layer) {
		return c, fmt.Errorf("%w: %s is locked by %s, so only the organisation may set %s", assistant.ErrOff, provider.Key, provider.LockedBy, address.Key)
	}
	return c, nil
}

func (c choice) config() llm.Config {
	return llm.Config{Provider: c.provider, Model: c.model, BaseURL: c.address}
}

// Place returns where a conversation's data would go. It reads and sends nothing.
func Place(s settings.Settings) (place assistant.Place, err error) {
	c, err := chosen(s)
	if err == nil {
		place.Model, place.Host, place.Local, err = llm.Destination(c.config())
	}
	return place, err
}

// Open begins a conversation, which the caller closes. Its error is assistant.ErrOff if the settings choose no model.
func Open(ctx context.Context, o Options) (*assistant.Conversation, error) {
	s := o.Settings
	place, err := Place(s)
	if err != nil {
		return nil, err
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(cmp.Or(o.Dir, home))
	if err != nil {
		return nil, err
	}
	config := assistant.Config{Place: place, Face: o.Face, ReadOnly: o.ReadOnly, Rules: o.rules(), Gate: o.gate, Dir: dir, Home: home,
		Notebook: o.Notebook, Manual: docs.Pages, Desktop: desktop.Can(ctx), Pins: mcp.NewPins(o.StateDir),
		Calendar: string(whole(s, mdm.AssistantCalendar)), SearchURL: string(whole(s, mdm.AssistantSearch))}
	for _, server := range whole(s, mdm.AssistantServers).Servers() {
		config.Servers = append(config.Servers, assistant.Server(server))
	}
	if config.Network, err = network.For(s); err != nil {
		return nil, err
	}
	if config.Model, err = o.model(ctx, config.Network); err != nil {
		return nil, err
	}
	if o.Notebook == nil {
		if config.Notebook, err = notebook.Open(ctx, o.StateDir); err != nil {
			return nil, err
		}
		config.Notebook.Detector = s.Detector()
		config.History, config.Closed = o.history, config.Notebook.Close
	}
	return assistant.New(config), nil
}

func (o Options) model(ctx context.Context, client *outbound.Client) (*llm.Client, error) {
	c, _ := chosen(o.Settings) // Place has checked it.
	config, stored := c.config(), keys.New(o.StateDir, o.Settings.Value(mdm.KeyFileFallback).Bool())
	if _, err := config.FindKey(ctx, llm.KeySearch{Getenv: os.Getenv, Stored: stored.Get, Login: llm.AntLogin}); err != nil {
		return nil, err
	}
	return llm.New(config, client)
}

// rules reads the settings anew each time, as a chat can stay open for days.
func (o Options) rules() func() (assistant.Rules, error) {
	first, _ := chosen(o.Settings) // Place has checked it.
	return func() (assistant.Rules, error) {
		s := settings.Settings{Config: o.Settings.Again()}
		now, err := chosen(s)
		if err == nil && now != first {
			err = errors.New("the settings now name another model; begin a new chat")
		}
		return assistant.Rules{Context: s.Value(mdm.AssistantContext).Bool(), AutoRun: s.Value(mdm.AssistantAutoRun).Bool(),
			IsOff: s.Value(mdm.AssistantToolsOff).NamesTool, Policy: s.Gate().Policy}, err
	}
}

// gate puts questions to the face. What destroys for good goes to Beam's own dialog, which has the code to type back.
func (o Options) gate(ctx context.Context) *guard.Gate {
	g := wiring.GateContext(ctx, o.StateDir, os.Environ())
	dialog := g.Ask
	g.Ask = func(r approval.Request) approval.Answer {
		switch {
		case r.ForGood && dialog != nil:
			return dialog(r)
		case r.ForGood || o.Face.Approve == nil:
			return approval.Answer{Choice: approval.Unattended}
		case o.Face.Approve(ctx, r) && ctx.Err() == nil:
			return approval.Answer{Choice: approval.Once}
		}
		return approval.Answer{Choice: approval.Deny}
	}
	return g
}

func (o Options) history(ctx context.Context) (*store.Store, error) {
	return store.OpenCurrent(ctx, o.StateDir)
}
