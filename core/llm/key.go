package llm

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/beamguard/beam/core/keys"
)

// KeyVariable holds a key for whichever provider the monitor uses.
const KeyVariable = "BEAM_LLM_API_KEY"

// KeySearch says where a key may be found. Any part but Getenv may be left out.
type KeySearch struct {
	Getenv func(name string) string
	// Variables are read first: the feature's own, such as KeyVariable, and one that the settings name.
	Variables []string
	// Stored is keys.Store.Get. It is asked for the provider's name.
	Stored func(ctx context.Context, name string) (string, error)
	// Login is AntLogin, the last resort for Anthropic.
	Login func(ctx context.Context) (string, error)
}

// FindKey fills in the key, and says where it came from in words that are safe to show. The place is empty for a
// provider that has no key and needs none.
func (c *Config) FindKey(ctx context.Context, search KeySearch) (place string, err error) {
	provider, err := Lookup(c.Provider)
	if err != nil || provider.Name == ollama {
		return "", err
	}
	if c.Key, place = search.inEnvironment(search.Variables); c.Key != "" {
		return place, nil
	}
	storeErr := keys.ErrNotFound
	if search.Stored != nil {
		if c.Key, storeErr = search.Stored(ctx, provider.Name); storeErr == nil {
			return "the stored key " + provider.Name, nil
		}
	}
	if c.Key, place = search.inEnvironment(provider.KeyVariables); c.Key != "" {
		return place, nil
	}
	if provider.Name == anthropic && search.Login != nil {
		if _, err := search.Login(ctx); err == nil {
			c.Login = search.Login
			return "the profile of ant auth login", nil
		}
	}
	if !errors.Is(storeErr, keys.ErrNotFound) {
		return "", fmt.Errorf("read the stored key %s: %w", provider.Name, storeErr)
	}
	return "", provider.missingKey()
}

func (s KeySearch) inEnvironment(names []string) (key, place string) {
	for _, name := range names {
		if key := strings.TrimSpace(s.Getenv(name)); key != "" {
			return key, "$" + name
		}
	}
	return "", ""
}

// missingKey returns the error for having no key, which is nil where none is needed.
func (p Provider) missingKey() error {
	if len(p.KeyVariables) == 0 {
		return nil
	}
	return fmt.Errorf("there is no key for %s; set %s, or run: beam key set %[1]s", p.Name, p.KeyVariables[0])
}

// AntLogin returns a short-lived token from Anthropic's own program, which renews it when it must.
func AntLogin(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	command := exec.CommandContext(ctx, "ant", "auth", "print-credentials", "--access-token")
	command.WaitDelay = time.Second
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("ant gave no token (%w); run: ant auth login", err)
	}
	token := strings.TrimSpace(string(output))
	if token == "" || !fitsHeader(token) {
		return "", errors.New("ant printed something other than a token; run: ant auth login")
	}
	return token, nil
}

func fitsHeader(key string) bool {
	return !strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' })
}
