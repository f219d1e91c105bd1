// Package network makes the outbound client from the settings. It is apart from package settings, which the hook links.
package network

import (
	"fmt"
	"strings"

	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/mdm"
)

// Config returns how the settings say that the network is reached. It names no version, so a server learns none.
func Config(s settings.Settings) outbound.Config {
	proxy := s.Entry(mdm.Proxy)
	return outbound.Config{
		Proxy: string(proxy.Whole()), NoProxy: strings.Join(s.Value(mdm.NoProxy).List(), ","), ExtraCA: string(s.Value(mdm.ExtraCA)),
		// An organisation that locks the proxy, even to none, leaves the environment no say.
		UseEnvironment: proxy.LockedBy == nil,
		UserAgent:      "beam",
	}
}

// For returns a client that goes by the settings.
func For(s settings.Settings) (*outbound.Client, error) { return Client(Config(s)) }

// Client returns a client, or says which setting to look at.
func Client(config outbound.Config) (*outbound.Client, error) {
	client, err := outbound.New(config)
	if err != nil {
		return nil, fmt.Errorf("%w. See the network settings in `beam config show`, and HTTPS_PROXY", err)
	}
	return client, nil
}
