// Package device is this machine's side of a workspace: joining it, keeping its policy, and sending what may be sent.
//
// The hook knows nothing of it, and reads the workspace layer's two plain files like any others. Only a bundle that is
// signed for this device, newer than the last and free of mistakes gets into them, so whatever becomes of the server
// the last good policy stays. All that is kept here is the user's to edit; what must hold against them belongs in the
// managed layer.
package device

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/beamguard/beam/app/network"
	"github.com/beamguard/beam/app/settings"
	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/keys"
	"github.com/beamguard/beam/mdm"
)

// ErrNotConnected means that this machine has joined no workspace.
var ErrNotConnected = errors.New("this machine is not connected to a workspace; run `beam connect URL`")

// KeyName is the name of the device's token among the person's keys.
const KeyName = "beam-workspace"

// Connection is this machine's membership of a workspace. It holds no secret.
type Connection struct {
	URL string `json:"url"`
	fleet.Member
	Since time.Time `json:"since"`
}

// Connected returns this machine's connection, or ErrNotConnected. It touches neither the keychain nor the network.
func Connected(stateDir string) (c Connection, err error) {
	if err = folder(stateDir).read(connectionFile, &c); err == nil && c.Device == "" {
		err = ErrNotConnected
	}
	return c, err
}

// Client returns a client that calls the workspace as this device, or ErrNotConnected.
func Client(ctx context.Context, stateDir string) (*fleet.Client, error) {
	link, err := Open(ctx, stateDir, "")
	if err != nil {
		return nil, err
	}
	return newClient(stateDir, link.URL, link.token)
}

// tokenFor returns the device's token. It is stored with its workspace's address, so that no edit of a file sends it to another.
func tokenFor(ctx context.Context, stateDir, address string) (string, error) {
	value, err := keyStore(stateDir).Get(ctx, KeyName)
	token, ours := strings.CutPrefix(value, address+" ")
	if errors.Is(err, keys.ErrNotFound) || err == nil && !ours {
		return "", errNoToken
	} else if err != nil {
		return "", fmt.Errorf("read this device's token: %w", err)
	}
	return token, nil
}

var errNoToken = errors.New("this device's token is gone from its keys; run `beam connect`")

func newClient(stateDir, address, token string) (*fleet.Client, error) {
	client, err := network.For(settings.ForUser(stateDir))
	return &fleet.Client{URL: address, Token: token, HTTP: client}, err
}

// newKeys is a variable so that tests keep out of the person's keychain.
var newKeys = keys.New

func keyStore(stateDir string) keys.Store {
	return newKeys(stateDir, settings.ForUser(stateDir).Value(mdm.KeyFileFallback).Bool())
}
