// Package sso signs people in through an OpenID Connect provider, by the code flow with PKCE. It keeps no state, so a
// sign-in may start on one replica and end on another.
package sso

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/beamguard/beam/core/fleet"
	"github.com/beamguard/beam/core/fleet/people"
	"github.com/beamguard/beam/core/outbound"
)

// Config is how the workspace is registered with its provider.
type Config struct {
	Issuer, ClientID, ClientSecret string
	// Domains are those whose people may join as members without an invitation.
	Domains []string
	// Only turns passwords off.
	Only bool
}

// Check says what is wrong with a configuration that names an issuer.
func (c Config) Check() error {
	issuer, err := outbound.ParseAddress(c.Issuer)
	if err == nil {
		err = outbound.CheckPrivate(issuer)
	}
	if err != nil {
		return fmt.Errorf("the identity provider's issuer: %w", err)
	}
	for _, domain := range c.Domains {
		if _, err := people.ParseEmail("name@" + domain); err != nil || strings.Contains(domain, "*") {
			return fmt.Errorf("%q is not a domain; give each in full, as example.com", domain)
		}
	}
	return nil
}

// Provider is an identity provider. It is first reached at the first sign-in, so a server starts while it is down.
type Provider struct {
	Config
	RedirectURL string
	Client      *http.Client

	discovered atomic.Pointer[oidc.Provider]
}

func (p *Provider) discover(ctx context.Context) (*oidc.Provider, *oauth2.Config, error) {
	found := p.discovered.Load()
	if found == nil {
		var err error
		if found, err = oidc.NewProvider(oidc.ClientContext(ctx, p.Client), p.Issuer); err != nil {
			return nil, nil, fmt.Errorf("discover the identity provider: %w", err)
		}
		p.discovered.Store(found)
	}
	return found, &oauth2.Config{
		ClientID: p.ClientID, ClientSecret: p.ClientSecret, RedirectURL: p.RedirectURL,
		Endpoint: found.Endpoint(), Scopes: []string{oidc.ScopeOpenID, "email", "profile"},
	}, nil
}

// Attempt is what a browser keeps while it is away at the provider.
type Attempt struct{ State, Nonce, Verifier string }

// Start returns the address at which to sign in.
func (p *Provider) Start(ctx context.Context) (string, Attempt, error) {
	_, client, err := p.discover(ctx)
	if err != nil {
		return "", Attempt{}, err
	}
	a := Attempt{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier()}
	return client.AuthCodeURL(a.State, oidc.Nonce(a.Nonce), oauth2.S256ChallengeOption(a.Verifier)), a, nil
}

// ErrStale is the error for an answer to a sign-in that this browser did not start, or started too long ago.
const ErrStale fleet.Problem = "That sign-in took too long, or was started in another browser. Try again."

// Finish returns whom the provider's answer vouches for.
func (p *Provider) Finish(ctx context.Context, a Attempt, state, code string) (people.Identity, error) {
	if a.State == "" || subtle.ConstantTimeCompare([]byte(a.State), []byte(state)) != 1 {
		return people.Identity{}, ErrStale
	}
	provider, client, err := p.discover(ctx)
	if err != nil {
		return people.Identity{}, err
	}
	ctx = oidc.ClientContext(ctx, p.Client)
	tokens, err := client.Exchange(ctx, code, oauth2.VerifierOption(a.Verifier))
	if err != nil {
		return people.Identity{}, fmt.Errorf("exchange the code: %w", err)
	}
	raw, _ := tokens.Extra("id_token").(string)
	id, err := provider.Verifier(&oidc.Config{ClientID: p.ClientID}).Verify(ctx, raw)
	if err != nil {
		return people.Identity{}, fmt.Errorf("verify the ID token: %w", err)
	}
	if id.Nonce != a.Nonce || id.Subject == "" {
		return people.Identity{}, errors.New("the ID token has another sign-in's nonce, or no subject")
	}
	c, err := readClaims(ctx, provider, id, tokens)
	return p.identity(id.Subject, c), err
}

type claims struct {
	Email string `json:"email"`
	Name  string `json:"name"`
	// Verified is a string at some providers.
	Verified any `json:"email_verified"`
	// DomainVerified is what Microsoft Entra has in place of Verified.
	DomainVerified any `json:"xms_edov"`
	// HostedDomain is the Google Workspace that manages the account.
	HostedDomain string `json:"hd"`
}

// readClaims asks the provider for what the ID token leaves out, as in the code flow it may.
func readClaims(ctx context.Context, provider *oidc.Provider, id *oidc.IDToken, tokens *oauth2.Token) (claims, error) {
	var inToken, asked claims
	err := id.Claims(&inToken)
	if complete := inToken.Email != "" && (inToken.Verified != nil || inToken.DomainVerified != nil); complete || err != nil || provider.UserInfoEndpoint() == "" {
		return inToken, err
	}
	info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err != nil {
		return claims{}, fmt.Errorf("read the user info: %w", err)
	}
	if info.Subject != id.Subject {
		return claims{}, errors.New("the user info is about someone else")
	}
	err = info.Claims(&asked)
	return asked, err
}

func isTrue(claim any) bool {
	value, _ := strconv.ParseBool(fmt.Sprint(claim))
	return value
}

const google = "https://accounts.google.com"

func (p *Provider) identity(subject string, c claims) people.Identity {
	id := people.Identity{Issuer: p.Issuer, Subject: subject, Name: c.Name}
	email, err := people.ParseEmail(c.Email)
	if err != nil || !isTrue(c.Verified) && !isTrue(c.DomainVerified) {
		return id
	}
	// Anyone who once had an address at work can keep a personal Google account under it.
	if p.Issuer == google && c.HostedDomain == "" && !strings.HasSuffix(email, "@gmail.com") {
		return id
	}
	id.VerifiedEmail = email
	for _, domain := range p.Domains {
		id.MayJoin = id.MayJoin || strings.HasSuffix(email, "@"+strings.ToLower(domain))
	}
	return id
}
