package registry

import (
	"context"
	"errors"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/core/packages/names"
)

// Tagged returns the version that an npm tag stands for. Its answer is small, where Lookup's can be tens of megabytes,
// but not every registry gives it.
func (c *Client) Tagged(ctx context.Context, name, tag string) (string, error) {
	at := c.addresses(names.NPM, name)[0]
	if at.untrusted {
		return "", ErrProjectRegistry
	} else if !ValidName(names.NPM, name) {
		return "", errNotFound
	}
	response, err := c.get(ctx, strings.TrimSuffix(at.url, "/")+"/"+name+"/"+url.PathEscape(tag), "application/json", outbound.Limits{})
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var manifest struct {
		Version string `json:"version"`
	}
	if err := json.UnmarshalRead(response.Body, &manifest, Lenient()); err != nil || manifest.Version == "" {
		return "", errors.New("the registry's answer names no version")
	}
	return manifest.Version, nil
}
