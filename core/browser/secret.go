package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/keys"
	"github.com/beamguard/beam/platform/versioned"
)

// Secret is a value that may be typed on one site. Both are in one keychain entry, so the site cannot be changed alone.
type Secret struct {
	Version int    `json:"v"`
	Origin  string `json:"origin"`
	Value   string `json:"value"`
}

const secretVersion = 1

// SecretPrefix begins the name of each such entry, which keeps Beam's other keys from being typed into a page.
const SecretPrefix = "site."

// SaveSecret stores a value for one origin, in place of any of that name.
func SaveSecret(ctx context.Context, store keys.Store, name, origin, value string) (keys.Key, error) {
	if value == "" {
		return keys.Key{}, errors.New("the secret is empty")
	}
	entry, err := json.Marshal(Secret{secretVersion, origin, value})
	if err != nil {
		return keys.Key{}, errors.New("the secret is not UTF-8 text")
	}
	return store.Set(ctx, SecretPrefix+name, string(entry))
}

// LoadSecret returns a saved secret. It may wait for the person to unlock the keychain.
func LoadSecret(ctx context.Context, store keys.Store, name string) (s Secret, err error) {
	entry, err := store.Get(ctx, SecretPrefix+name)
	if errors.Is(err, keys.ErrNotFound) || err == nil && (json.Unmarshal([]byte(entry), &s) != nil || s.Version != secretVersion || s.Origin == "" || s.Value == "") {
		if newer := versioned.Check("the secret "+name, s.Version, secretVersion); newer != nil {
			return Secret{}, newer
		}
		return Secret{}, &Failure{Code: NotFound,
			Message: fmt.Sprintf("no secret is saved as %.40q. The person can save one, in their own terminal, with `beam browser secret NAME SITE`", name)}
	}
	return s, err
}

// secret returns a value to type, and has it masked in all that is read from now on.
func (j *job) secret(ctx context.Context, name string) (value, origin string, err error) {
	s, err := j.Secret(ctx, name)
	if err != nil {
		return "", "", err
	}
	j.driver.mutex.Lock()
	defer j.driver.mutex.Unlock()
	for _, spelling := range spellings(s.Value) {
		if !slices.Contains(j.driver.typed, spelling) {
			j.driver.typed = append(j.driver.typed, spelling)
		}
	}
	// One secret may be the start of another.
	slices.SortStableFunc(j.driver.typed, func(a, b string) int { return len(b) - len(a) })
	return s.Value, s.Origin, nil
}
