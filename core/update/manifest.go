// Package update keeps Beam current from a feed: a folder on any static server, with archives and a signed manifest.
//
// Only the keys are trusted, never the server or the way to it. A manifest has an expiry and a sequence, so an old one
// cannot be served for ever or after a newer one, and it names its feed, so another feed's cannot stand in for it. Nothing
// that was downloaded is unpacked or run before its hash is the manifest's. Any failure leaves the installed programs as
// they were, and the guard never looks at a feed.
package update

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"time"

	"aead.dev/minisign"
	"github.com/Masterminds/semver/v3"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/platform/versioned"
)

// ManifestName is the file in a feed that holds the four lines of a minisign signature, and then the JSON that they
// sign. As one file it cannot be half uploaded, or cached apart from its signature.
const ManifestName = "beam.manifest"

const (
	formatVersion   = 1
	signatureLines  = 4
	maxManifestSize = 4 << 20
	maxArchiveSize  = 512 << 20
)

// The channels.
const (
	Stable = "stable"
	Beta   = "beta"
)

// Manifest lists a feed's releases.
type Manifest struct {
	Version int `json:"version"`
	// Feeds are the addresses that it was signed for, as outbound.Place writes them.
	Feeds    []string  `json:"feeds"`
	Sequence int64     `json:"sequence"`
	Expires  time.Time `json:"expires"`
	Releases []Release `json:"releases"`
}

// Release is one version of Beam.
type Release struct {
	Version   *semver.Version `json:"version"`
	Channel   string          `json:"channel"`
	Published time.Time       `json:"published"`
	// Rollout is the percentage of machines that take it automatically.
	Rollout int `json:"rollout"`
	// Withdrawn sends the machines that have it to another release, even an older one.
	Withdrawn bool   `json:"withdrawn,omitzero"`
	Notes     string `json:"notes,omitempty"`
	// Archives are by platform, as in linux_amd64.
	Archives map[string]Archive `json:"archives"`
}

// Archive is a file beside the manifest.
type Archive struct {
	Name   string `json:"name"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

// ParseKeys reads minisign public keys.
func ParseKeys(texts []string) ([]minisign.PublicKey, error) {
	keys := make([]minisign.PublicKey, len(texts))
	for i, text := range texts {
		if keys[i].UnmarshalText([]byte(strings.TrimSpace(text))) != nil {
			return nil, fmt.Errorf("key %d is not a minisign public key, which has 56 characters and starts with RW", i+1)
		}
	}
	return keys, nil
}

var errNotSigned = errors.New("the manifest is not signed by a trusted key")

// verify returns a manifest, and the key that signed it. Fields that it does not know are a later Beam's, and are ignored.
func verify(signed []byte, keys []minisign.PublicKey) (m Manifest, signer minisign.PublicKey, err error) {
	lines := bytes.SplitAfterN(signed, []byte("\n"), signatureLines+1)
	if len(lines) <= signatureLines {
		return m, signer, errNotSigned
	}
	content := lines[signatureLines]
	signature := signed[:len(signed)-len(content)]
	i := slices.IndexFunc(keys, func(key minisign.PublicKey) bool { return minisign.Verify(key, content, signature) })
	if i < 0 {
		return m, signer, errNotSigned
	}
	m, err = parse(content)
	return m, keys[i], err
}

func parse(content []byte) (m Manifest, err error) {
	err = json.Unmarshal(content, &m)
	switch {
	case m.Version > formatVersion:
		return m, fmt.Errorf("%w from a package", versioned.Check("the manifest", m.Version, formatVersion))
	case err != nil:
		return m, fmt.Errorf("read the manifest: %w", err)
	case m.Version != formatVersion:
		return m, errors.New("what is signed is not a manifest")
	}
	for _, release := range m.Releases {
		if release.Version == nil {
			return m, errors.New("a release in the manifest has no version")
		}
		for _, archive := range release.Archives {
			if _, _, ok := splitArchiveName(archive.Name); !ok || archive.Size <= 0 || archive.Size > maxArchiveSize {
				return m, fmt.Errorf("the manifest lists %.80q with a name or size that no archive has", archive.Name)
			}
		}
	}
	return m, nil
}

func (m Manifest) sign(key minisign.PrivateKey) ([]byte, error) {
	content, err := json.Marshal(m, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		return nil, err
	}
	content = append(content, '\n')
	hashed := minisign.NewReader(bytes.NewReader(content))
	_, err = io.Copy(io.Discard, hashed)
	return append(hashed.Sign(key), content...), err
}

// checkFeed refuses a manifest that was signed for another feed, such as a test feed with the same key. A mirror of the
// build's own feed may be anywhere.
func (m Manifest) checkFeed(feed, built *url.URL) error {
	if slices.Contains(m.Feeds, outbound.Place(feed)) || built != nil && slices.Contains(m.Feeds, outbound.Place(built)) {
		return nil
	}
	return fmt.Errorf("the manifest was signed for the feed at %.200q, not %s; if this is a mirror, the feed's owner can add it with `beam release renew --url`",
		strings.Join(m.Feeds, ", "), outbound.Place(feed))
}

// find returns the release of a version, or nil.
func (m Manifest) find(version *semver.Version) *Release {
	if i := slices.IndexFunc(m.Releases, func(r Release) bool { return r.Version.Equal(version) }); i >= 0 {
		return &m.Releases[i]
	}
	return nil
}

// ParseVersion reads a version of Beam's.
func ParseVersion(text string) (*semver.Version, error) {
	version, err := semver.StrictNewVersion(strings.TrimPrefix(text, "v"))
	if err != nil {
		return nil, fmt.Errorf("%.60q is not a version such as 1.4.2", text)
	}
	return version, nil
}
