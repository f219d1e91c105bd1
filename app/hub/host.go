package hub

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/app/service/client"
	"github.com/beamguard/beam/core/browser"
	"github.com/beamguard/beam/platform/nativehost"
	"github.com/beamguard/beam/platform/sleep"
)

// lookEvery is how soon a waiting extension hears that the hub is open.
const lookEvery = 250 * time.Millisecond

// ServeHost is the native messaging host. It tells the extension the pairing key and the hub's port, and ends. The
// browser starts it only for the extension that was registered.
func (f Folder) ServeHost(ctx context.Context, in io.Reader, out io.Writer) error {
	message, err := nativehost.Read(in)
	if err != nil {
		return fmt.Errorf("only a browser runs this, and its message could not be read: %w", err)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, in)
		cancel() // The browser has gone.
	}()
	pairing, err := f.pair(ctx, message)
	if pairing.Version = browser.Version; err != nil {
		pairing.Error = err.Error()
	}
	answer, err := json.Marshal(pairing)
	if err != nil {
		return err
	}
	return nativehost.Write(out, answer)
}

func (f Folder) pair(ctx context.Context, message []byte) (p browser.Pairing, err error) {
	var request browser.PairRequest
	if json.Unmarshal(message, &request) != nil || request.Version != browser.Version {
		return p, errOtherVersion
	}
	for p.Port = f.openPort(); p.Port == 0 && request.Wait; p.Port = f.openPort() {
		if !sleep.For(ctx, lookEvery) {
			return p, ctx.Err()
		}
	}
	if p.Port == 0 {
		p.Port = browser.DefaultPort
	}
	p.Secret, err = f.pairingKey()
	return p, err
}

// openPort is 0 unless the service runs and its hub listens.
func (f Folder) openPort() int {
	if remembered, _ := f.recall(); !remembered.Open {
		return 0 // This may go on for days, so the service is not woken for it.
	}
	c, err := client.Dial(string(f))
	if err != nil {
		return 0
	}
	status, _ := c.Status()
	return status.HubPort
}
