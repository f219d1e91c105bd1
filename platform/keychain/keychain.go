// Package keychain keeps secrets in the system's store: the Secret Service, the macOS keychain or Windows' Credential
// Manager. No call waits longer than Patience. The hook must not use it.
package keychain

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/zalando/go-keyring"
)

// Patience is how long a call may take, most of it for a person to unlock the keychain.
const Patience = 20 * time.Second

// service is what Beam's items are filed under.
const service = "beam"

var (
	// ErrAbsent means that the machine has no keychain. One that is locked, slow or out of reach is never absent.
	ErrAbsent = errors.New("this machine has no keychain")
	// ErrLocked means that the keychain was not unlocked in time.
	ErrLocked = errors.New("the keychain is locked; unlock it and try again")
	// ErrNotFound means that the keychain holds nothing of that name.
	ErrNotFound = keyring.ErrNotFound
)

// System is the current user's keychain.
type System struct{}

// Name is what the system calls its keychain.
func (System) Name() string { return systemName }

// Check returns nil if there is a keychain, locked or not. It never prompts.
func (System) Check(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	return reach(ctx, false)
}

// Set stores a secret, in place of any of that name.
func (System) Set(ctx context.Context, name, secret string) error {
	_, err := call(ctx, func() (string, error) { return "", keyring.Set(service, name, secret) })
	return err
}

// Get returns a secret.
func (System) Get(ctx context.Context, name string) (string, error) {
	return call(ctx, func() (string, error) { return keyring.Get(service, name) })
}

// Remove deletes a secret.
func (System) Remove(ctx context.Context, name string) error {
	_, err := call(ctx, func() (string, error) { return "", keyring.Delete(service, name) })
	return err
}

// call bounds an operation of go-keyring's, which takes no context.
func call(ctx context.Context, operation func() (string, error)) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	if err := reach(ctx, true); err != nil {
		return "", err
	}
	var secret string
	done := make(chan error, 1)
	go func() {
		var err error
		secret, err = operation()
		done <- err
	}()
	select {
	case err := <-done:
		if err != nil {
			return "", fmt.Errorf("%s: %w", systemName, err)
		}
		return secret, nil
	case <-ctx.Done():
		return "", fmt.Errorf("%s did not answer; if it is locked, unlock it and try again: %w", systemName, ctx.Err())
	}
}
