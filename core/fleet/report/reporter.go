package report

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/token"
	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/platform/sleep"
)

// Where an app finds its token and its workspace.
const (
	TokenVariable = "BEAM_APP_TOKEN"
	URLVariable   = "BEAM_DASHBOARD_URL"
)

// AsApp returns a client that calls a workspace with an app's token. It refuses plain HTTP to another machine.
func AsApp(address, secret string, network *outbound.Client) (*fleet.Client, error) {
	if secret = strings.TrimSpace(secret); !token.App.Starts(secret) {
		return nil, fmt.Errorf("%s is not an app's token, which starts with %s; an admin makes one in the dashboard, under App monitoring", TokenVariable, token.App)
	}
	if strings.TrimSpace(address) == "" {
		return nil, fmt.Errorf("%s is set, but not the workspace's address; put that in %s", TokenVariable, URLVariable)
	}
	address, err := fleet.CleanURL(address)
	if err != nil {
		return nil, fmt.Errorf("the workspace's address: %w", err)
	}
	return &fleet.Client{URL: address, Token: secret, HTTP: network}, nil
}

const (
	callTime = 5 * time.Second
	// pollEvery is also how long a count that has grown may wait, and pace is the least time between two batches.
	pollEvery, pace       = 10 * time.Second, time.Second
	firstRetry, lastRetry = 2 * time.Second, 5 * time.Minute
	rejectedFor           = 15 * time.Minute
)

// ErrRejected is the error for a token that the workspace does not know.
var ErrRejected = errors.New("the workspace rejected the token; it may have been rotated or removed, or the device revoked")

// Call is Client.Call for the routes of this package, with their time limit.
func Call(ctx context.Context, client *fleet.Client, route string, in, out any) error {
	ctx, cancel := context.WithTimeout(ctx, callTime)
	defer cancel()
	err := client.Call(ctx, route, in, out)
	if fleet.Refused(err, http.StatusUnauthorized) {
		return ErrRejected
	}
	return err
}

// Options are a Reporter's. Any may be left out. The functions are called by Run and Flush, one at a time.
type Options struct {
	// Known is what the workspace last said, to go on with until it answers. Without it nothing is captured until then.
	Known State
	// Changed is called when the workspace has said something new, other than its usage.
	Changed func(State)
	// Trouble is given the outcome of each exchange that Run makes, which is nil for a success.
	Trouble func(error)
}

// Reporter sends what an app sees to its workspace in the background, and keeps what the workspace wants of it. Only
// Run and Flush ever wait on the network. It may be shared.
type Reporter struct {
	client  *fleet.Client
	options Options
	known   atomic.Pointer[Index]
	tried   chan struct{}
	urgent  chan struct{}

	// exchanging is held for a whole exchange, and mu only to look at the queue.
	exchanging sync.Mutex
	answered   bool
	mu         sync.Mutex
	queue
}

// New returns a Reporter, which does nothing until it is Run or flushed.
func New(client *fleet.Client, options Options) *Reporter {
	r := &Reporter{client: client, options: options, tried: make(chan struct{}), urgent: make(chan struct{}, 1), queue: newQueue()}
	r.known.Store(NewIndex(options.Known))
	return r
}

// Tried is closed once Run's first exchange has ended, well or badly.
func (r *Reporter) Tried() <-chan struct{} { return r.tried }

// Run reports until ctx ends. Call it once, and Flush after it.
func (r *Reporter) Run(ctx context.Context) {
	tried := sync.OnceFunc(func() { close(r.tried) })
	defer tried()
	for failures := 0; ctx.Err() == nil; {
		more, err := r.exchange(ctx, time.Now())
		if ctx.Err() == nil && r.options.Trouble != nil {
			r.options.Trouble(err)
		}
		tried()
		if err != nil {
			failures++
			wait(ctx, retryAfter(err, failures), nil)
			continue
		}
		failures = 0
		if wait(ctx, pace, nil); !more {
			wait(ctx, pollEvery-pace, r.urgent)
		}
	}
}

func retryAfter(err error, failures int) time.Duration {
	if errors.Is(err, ErrRejected) {
		return rejectedFor
	}
	return sleep.BackOff(firstRetry, lastRetry, failures)
}

func wait(ctx context.Context, length time.Duration, wake <-chan struct{}) {
	select {
	case <-ctx.Done():
	case <-wake:
	case <-time.After(length):
	}
}

// Flush sends all that waits, even for a review, and stops at the first failure.
func (r *Reporter) Flush(ctx context.Context) (err error) {
	for more := true; more && err == nil; {
		more, err = r.exchange(ctx, time.Now().Add(reviewWait))
	}
	return err
}

// exchange sends one batch of what is due by a time, or with none asks for the configuration.
func (r *Reporter) exchange(ctx context.Context, by time.Time) (more bool, err error) {
	r.exchanging.Lock()
	defer r.exchanging.Unlock()
	batch, done := r.next(by)
	var receipt Receipt
	if len(batch.Findings)+len(batch.Pauses)+len(batch.Hosts) == 0 {
		err = Call(ctx, r.client, GetConfig, nil, &receipt.Config)
	} else {
		err = Call(ctx, r.client, PostFindings, batch, &receipt)
	}
	if err == nil && receipt.Config.Level == "" {
		err = &fleet.Refusal{Status: http.StatusOK} // Some other server's JSON.
	}
	if hopeless := fleet.Refused(err, http.StatusBadRequest) || fleet.Refused(err, http.StatusRequestEntityTooLarge); err == nil || hopeless {
		done(err == nil)
	}
	if err != nil {
		return false, err
	}
	return max(len(batch.Findings), len(batch.Pauses), len(batch.Hosts)) == MaxBatch, r.learn(ctx, receipt.Config)
}

// learn keeps a configuration, and fetches the pauses if they have changed.
func (r *Reporter) learn(ctx context.Context, c Config) (err error) {
	old := r.State()
	state := State{Config: c, Pauses: old.Pauses}
	if !r.answered || c.PausesVersion != old.Pauses.Version {
		var list Pauses
		if err = Call(ctx, r.client, GetPauses, nil, &list); err == nil {
			state.Pauses = list
		}
	}
	r.known.Store(NewIndex(state))
	// The version of the pauses also moves with every setting.
	changed := !r.answered || state.Pauses.Version != old.Pauses.Version || c.Capture != old.Config.Capture || c.App != old.Config.App
	if changed && r.options.Changed != nil {
		r.options.Changed(state)
	}
	r.answered = r.answered || err == nil
	return err
}
