// Package registry asks an npm registry or a Python index about a package, at the address and with the key that the
// user's own package manager would use. It runs no program.
//
// A key goes only to the address that it was written for. A registry that only a project's files name is contacted only
// if the caller says so, since such a file could otherwise send any variable to any host.
package registry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/core/packages/names"
	"github.com/beamguard/beam/core/words"
)

// Place is where a package manager would run.
type Place struct {
	// Dir is the working folder, or "" for a global install.
	Dir, Home string
	// Env is the environment, as NAME=value.
	Env []string
	// Manager is "yarn", "bun" or "uv" for one that has settings of its own. Any other reads npm's or pip's.
	Manager string
	// TrustProject lets the project's files name a host and a key.
	TrustProject bool
}

// Source is the registry that serves a name.
type Source struct {
	// Address has no user or password.
	Address string
	// Public is true for npmjs.org and PyPI.
	Public bool
}

// Package is what a registry says about a name.
type Package struct {
	Source
	Exists bool
	// Created is the first publication. Like every time here, it is zero if the registry does not say.
	Created time.Time
	// Tags holds npm's dist-tags. For Python, "latest" is the last version that the index lists.
	Tags     map[string]string
	Versions map[string]Version
}

// Version is one release.
type Version struct {
	// Published is the time of its first file.
	Published time.Time
	Files     []File
	// Dependencies maps the names that npm would install with it to their ranges.
	Dependencies map[string]string
	OS, CPU      Names
}

// File is an archive of a release.
type File struct {
	Name, URL string
	// Integrity is in the form "sha512-BASE64", or "".
	Integrity      string
	Published      time.Time
	Yanked         bool
	RequiresPython string
}

// ErrProjectRegistry is the error for a registry that only the project names, when the project is not trusted.
var ErrProjectRegistry = errors.New("only the project's own files name this registry")

// errNotFound is a registry's word that it has no such thing.
var errNotFound = errors.New("the registry does not have it")

// Client asks registries. It may be shared.
type Client struct {
	web *outbound.Client
	settings
}

// New reads the package managers' settings for a place.
func New(web *outbound.Client, place Place) (*Client, error) {
	s, err := readSettings(place)
	return &Client{web, s}, err
}

// Source says which registry serves a name, with no request. With several Python indexes it is public only if all are.
func (c *Client) Source(ecosystem names.Ecosystem, name string) Source {
	addresses := c.addresses(ecosystem, name)
	source := sourceAt(addresses[0].url)
	for _, other := range addresses[1:] {
		source.Public = source.Public && sourceAt(other.url).Public
	}
	return source
}

func sourceAt(address string) Source {
	parsed, err := outbound.ParseAddress(address)
	if err != nil {
		return Source{}
	}
	parsed.User = nil
	const public = "registry.npmjs.org registry.npmjs.com registry.yarnpkg.com pypi.org pypi.python.org"
	return Source{strings.TrimSuffix(parsed.String(), "/"), words.Has(public, strings.ToLower(parsed.Host))}
}

// Lookup asks about a name. One that does not exist is no error.
func (c *Client) Lookup(ctx context.Context, ecosystem names.Ecosystem, name string) (Package, error) {
	found := Package{Source: c.Source(ecosystem, name), Tags: map[string]string{}, Versions: map[string]Version{}}
	if !ValidName(ecosystem, name) {
		return found, fmt.Errorf("%q is not the name of a package", name)
	}
	read := c.readPackument
	if ecosystem == names.PyPI {
		read = c.readProject
	}
	for _, at := range c.addresses(ecosystem, name) {
		err := ErrProjectRegistry
		if !at.untrusted {
			err = read(ctx, strings.TrimSuffix(at.url, "/"), name, &found)
		}
		if err != nil && !errors.Is(err, errNotFound) {
			return found, fmt.Errorf("look up %s at %s: %w", name, sourceAt(at.url).Address, err)
		}
	}
	for _, version := range found.Versions {
		found.Created = earliest(found.Created, version.Published)
	}
	found.Exists = len(found.Versions) > 0
	return found, nil
}

// MaxDownload bounds an archive.
const MaxDownload = 2 << 30

// Download copies an archive to w.
func (c *Client) Download(ctx context.Context, address string, w io.Writer) error {
	response, err := c.get(ctx, address, "*/*", outbound.Limits{Time: 30 * time.Minute, Bytes: MaxDownload})
	if err == nil {
		defer response.Body.Close()
		_, err = io.Copy(w, response.Body)
	}
	if err != nil {
		return fmt.Errorf("download %s: %w", sourceAt(strings.Split(address, "?")[0]).Address, err)
	}
	return nil
}

var documentLimits = outbound.Limits{Time: 2 * time.Minute, Bytes: 256 << 20}

func (c *Client) get(ctx context.Context, address, accept string, limits outbound.Limits) (*http.Response, error) {
	parsed, err := outbound.ParseAddress(address)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, parsed.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", accept)
	if accept == "*/*" {
		// Go would unzip an archive that a server labels as gzipped, and its hash would then be wrong.
		request.Header.Set("Accept-Encoding", "identity")
	}
	if key := c.keyFor(parsed); key != "" {
		request.Header.Set("Authorization", key)
	}
	response, err := c.web.Do(request, limits)
	if err != nil || response.StatusCode == http.StatusOK {
		return response, err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusNotFound, http.StatusGone:
		return nil, errNotFound
	case http.StatusUnauthorized, http.StatusForbidden:
		return nil, fmt.Errorf("the registry answered %s; check its key in your package manager's settings", response.Status)
	}
	return nil, fmt.Errorf("the registry answered %s", response.Status)
}

// keyFor returns the Authorization header that was written for the longest start of an address.
func (s settings) keyFor(address *url.URL) string {
	for prefix := outbound.Place(address); prefix != ""; prefix = prefix[:max(strings.LastIndex(prefix, "/"), 0)] {
		if key, ok := s.keys[prefix]; ok {
			return key
		}
	}
	return ""
}

// ValidName reports whether a registry could have a name.
func ValidName(ecosystem names.Ecosystem, name string) bool {
	parts, marks := []string{name}, "-_."
	if ecosystem == names.NPM {
		marks = "-_.~!*'()"
		if scoped, ok := strings.CutPrefix(name, "@"); ok {
			scope, rest, _ := strings.Cut(scoped, "/")
			parts = []string{scope, rest}
		}
	}
	for _, part := range parts {
		if strings.Trim(part, ".") == "" || strings.ContainsFunc(part, func(r rune) bool {
			return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune(marks, r)
		}) {
			return false
		}
	}
	return len(name) <= 214 && name[0] != '-' && name[0] != '.'
}

func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// parseTime returns zero for anything but a time.
func parseTime(value any) time.Time {
	text, _ := value.(string)
	parsed, err := time.Parse(time.RFC3339, text)
	if err != nil {
		parsed, _ = time.Parse("2006-01-02T15:04:05", text) // Some Python indexes leave out the zone.
	}
	return parsed
}
