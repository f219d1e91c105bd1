package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/beamguard/beam/app/advisories"
	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/core/advisory"
	"github.com/beamguard/beam/core/llm"
	"github.com/beamguard/beam/core/outbound"
)

// workspaceCheckers returns the model that checks apps' findings, or nil if none is chosen, and what checks their packages.
func (a *app) workspaceCheckers(ctx context.Context, model llm.Config, s settings.Settings, client *outbound.Client) (*llm.Client, *advisory.Checker, error) {
	stateDir, err := a.stateDir()
	if err != nil {
		return nil, nil, err
	}
	checker, err := advisories.New(stateDir, s)
	if err != nil || model.Provider+model.Model+model.BaseURL == "" {
		return nil, checker, err
	}
	if model.Provider == "" {
		return nil, nil, errors.New("--model and --llm-url need --llm")
	}
	if _, err := llm.Lookup(model.Provider); err != nil {
		return nil, nil, err
	}
	if _, model.Key, err = workspaceVariable("llm-key"); err != nil {
		return nil, nil, err
	}
	if model.Key == "" {
		if _, err := model.FindKey(ctx, llm.KeySearch{Getenv: os.Getenv}); err != nil {
			return nil, nil, fmt.Errorf("there is no key for %s; put it in BEAM_WORKSPACE_LLM_KEY, or in the provider's usual variable", model.Provider)
		}
	}
	reviewer, err := llm.New(model, client)
	return reviewer, checker, err
}
