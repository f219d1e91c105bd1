package update

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"aead.dev/minisign"
	"github.com/Masterminds/semver/v3"

	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/programs"
)

// Feed is a feed's folder as its maintainer edits it.
type Feed struct {
	Manifest
	dir string
	key minisign.PrivateKey
}

// OpenFeed reads the feed in a folder, or starts one. So that nobody else's edit gets signed, its manifest must be
// signed by this key or one of the earlier ones.
func OpenFeed(dir string, key minisign.PrivateKey, earlier []minisign.PublicKey) (*Feed, error) {
	feed := &Feed{Manifest{Version: formatVersion}, dir, key}
	signed, err := files.ReadLimited(filepath.Join(dir, ManifestName), maxManifestSize)
	if files.Missing(err) {
		return feed, nil
	}
	if err == nil {
		public, _ := key.Public().(minisign.PublicKey)
		feed.Manifest, _, err = verify(signed, append(earlier, public))
	}
	if errors.Is(err, errNotSigned) {
		err = fmt.Errorf("%s was changed, or signed with another key. If you are changing keys, give the old public key with --old-key", filepath.Join(dir, ManifestName))
	}
	return feed, err
}

// ServeAt replaces the addresses that the feed is signed for.
func (f *Feed) ServeAt(addresses []string) error {
	f.Feeds = nil
	for _, text := range addresses {
		address, err := outbound.ParseAddress(text)
		if err != nil {
			return err
		}
		f.Feeds = append(f.Feeds, outbound.Place(address))
	}
	return nil
}

// Release returns the release of a version.
func (f *Feed) Release(version string) (*Release, error) {
	parsed, err := ParseVersion(version)
	if err != nil {
		return nil, err
	}
	if release := f.find(parsed); release != nil {
		return release, nil
	}
	return nil, fmt.Errorf("the feed in %s has no release %s", f.dir, parsed)
}

// Add copies in the archives that are in a folder, which must be of one version, and returns their release.
func (f *Feed) Add(from string, now time.Time) (*Release, error) {
	entries, err := os.ReadDir(from)
	if err != nil {
		return nil, err
	}
	var version *semver.Version
	names := map[string]string{}
	for _, entry := range entries {
		if v, platform, ok := splitArchiveName(entry.Name()); ok && version != nil && !v.Equal(version) {
			return nil, fmt.Errorf("%s has archives of both %s and %s; add one release at a time", from, version, v)
		} else if ok {
			version, names[platform] = v, entry.Name()
		}
	}
	if version == nil {
		return nil, fmt.Errorf("%s has no file named beam_VERSION_OS_ARCH.tar.gz or .zip; `make dist` builds them", from)
	}
	if f.find(version) == nil {
		release := Release{Version: version, Channel: Stable, Published: now.UTC().Truncate(time.Second), Rollout: 100, Archives: map[string]Archive{}}
		if version.Prerelease() != "" {
			release.Channel = Beta
		}
		f.Releases = append(f.Releases, release)
		slices.SortFunc(f.Releases, func(a, b Release) int { return b.Version.Compare(a.Version) })
	}
	release := f.find(version)
	for platform, name := range names {
		if release.Archives[platform], err = f.copyIn(filepath.Join(from, name), release.Archives[platform]); err != nil {
			return nil, fmt.Errorf("add %s: %w", name, err)
		}
	}
	return release, nil
}

func (f *Feed) copyIn(file string, listed Archive) (Archive, error) {
	data, err := files.ReadLimited(file, maxArchiveSize)
	if err != nil {
		return listed, err
	}
	sum := sha256.Sum256(data)
	archive := Archive{filepath.Base(file), int64(len(data)), hex.EncodeToString(sum[:])}
	if listed.Name != "" && listed != archive {
		return listed, errors.New("the feed has other content for that version, and machines may have installed it; release a new version")
	}
	if err := eachProgram(file, []string{programs.CLI, programs.Hook}, func(string, io.Reader) error { return nil }); err != nil {
		return listed, err
	}
	if err := os.MkdirAll(f.dir, 0o755); err != nil {
		return listed, err
	}
	return archive, files.Replace(filepath.Join(f.dir, archive.Name), data, 0o644)
}

// Sign writes the manifest. Its sequence follows the clock, so that a feed made anew still comes after the old one.
func (f *Feed) Sign(now time.Time, validFor time.Duration) error {
	if len(f.Releases) == 0 {
		return fmt.Errorf("there is no feed in %s; start one with `beam release add`", f.dir)
	}
	if len(f.Feeds) == 0 {
		return errors.New("a new feed needs the address that machines will fetch it from; give that with --url")
	}
	f.Sequence, f.Expires = max(f.Sequence+1, now.Unix()), now.Add(validFor).UTC().Truncate(time.Second)
	signed, err := f.sign(f.key)
	if err != nil {
		return err
	}
	if len(signed) > maxManifestSize {
		return errors.New("the manifest would be larger than the 4 MB that machines read; start a new feed")
	}
	return files.Replace(filepath.Join(f.dir, ManifestName), signed, 0o644)
}
