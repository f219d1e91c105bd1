package network

import (
	"sync"
	"time"

	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/core/outbound"
)

// Reused keeps a client between requests, so that a call which waits for one pays for no new handshake.
type Reused struct {
	mutex  sync.Mutex
	config outbound.Config
	client *outbound.Client
	made   time.Time
}

// renewAfter is how soon a changed file of certificate authorities is read.
const renewAfter = 5 * time.Minute

// For is the function For, but returns the last client while the settings of the network hold.
func (r *Reused) For(s settings.Settings) (client *outbound.Client, err error) {
	config := Config(s)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.client == nil || r.config != config || time.Since(r.made) > renewAfter {
		r.client, err = Client(config)
		r.config, r.made = config, time.Now()
	}
	return r.client, err
}
