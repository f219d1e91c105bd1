package update

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"aead.dev/minisign"
	"github.com/Masterminds/semver/v3"

	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/programs"
)

// Platform names this build's archive.
const Platform = runtime.GOOS + "_" + runtime.GOARCH

const downloadTime = 30 * time.Minute

// ErrBusy is returned while another process updates the same programs.
var ErrBusy = errors.New("another update is under way")

// Updater updates the programs in one folder.
type Updater struct {
	Folder programs.Folder
	// Feed is where releases are fetched from, and BuiltFeed the feed that the build names, if any.
	Feed, BuiltFeed *url.URL
	Keys            []minisign.PublicKey
	Client          *outbound.Client
	Wishes          Wishes
	// OnDownload, if set, is told of the release that is about to be fetched.
	OnDownload func(Offer)
}

// Offer is what the feed has for this machine. To is empty if there is nothing to install.
type Offer struct {
	Change
	// Link is the archive's address, without any password.
	Link    string
	archive Archive
}

// Check looks at the feed, and changes nothing.
func (u Updater) Check(ctx context.Context) (Offer, error) {
	s, err := loadState(u.Folder)
	if err != nil {
		return Offer{}, err
	}
	return u.look(ctx, s)
}

// look asks the folder for its version, as this process may be from before an update.
func (u Updater) look(ctx context.Context, s state) (Offer, error) {
	installed, err := versionOf(ctx, u.Folder, programs.CLI)
	if err != nil {
		return Offer{}, fmt.Errorf("this Beam is not a release, so it does not update itself: %w", err)
	}
	var signed bytes.Buffer
	if err := u.Client.Get(ctx, u.Feed.JoinPath(ManifestName).String(), outbound.Limits{Bytes: maxManifestSize}, &signed); err != nil {
		return Offer{}, fmt.Errorf("fetch the manifest: %w", err)
	}
	m, signer, err := verify(signed.Bytes(), u.Keys)
	if err == nil {
		err = m.checkFeed(u.Feed, u.BuiltFeed)
	}
	if err == nil {
		err = s.admit(m, signer, u.Keys, time.Now())
	}
	if err != nil {
		return Offer{}, err
	}
	offer := Offer{Change: Change{From: installed.String()}}
	release := u.Wishes.choose(m, installed, s.RolledBack, Platform, time.Now())
	if own := m.find(installed); release == nil && own != nil && !own.Withdrawn && own.Archives[Platform].Name != "" {
		// A tray's package that is added after an update has the version from before it.
		if tray, err := versionOf(ctx, u.Folder, programs.Tray); err == nil && !tray.Equal(installed) {
			release, offer.From = own, tray.String()
		}
	}
	if release != nil {
		offer.To, offer.Notes, offer.archive = release.Version.String(), release.Notes, release.Archives[Platform]
		link := u.Feed.JoinPath(offer.archive.Name)
		link.User, link.RawQuery = nil, ""
		offer.Link = link.String()
	}
	return offer, nil
}

// Update installs what the feed offers, and returns that.
func (u Updater) Update(ctx context.Context) (offer Offer, err error) {
	err = changing(u.Folder, func(s state) error {
		s.Failure = ""
		if offer, err = u.install(ctx, s); err != nil {
			s.Failure = err.Error()
			_ = s.save(u.Folder) // The disk may be what failed.
		}
		return err
	})
	return offer, err
}

func (u Updater) install(ctx context.Context, s state) (Offer, error) {
	offer, err := u.look(ctx, s)
	if err == nil {
		err = s.save(u.Folder)
	}
	if err != nil || offer.To == "" {
		return offer, err
	}
	if u.OnDownload != nil {
		u.OnDownload(offer)
	}
	staged, err := u.stage(ctx, offer)
	if err != nil {
		return offer, fmt.Errorf("release %s was not installed: %w", offer.To, err)
	}
	if s.Last = offer.Change; s.RolledBack == offer.To {
		s.RolledBack = ""
	}
	return offer, swap(ctx, u.Folder, s, staged)
}

// stage returns a folder of programs that have been verified and tried.
func (u Updater) stage(ctx context.Context, offer Offer) (programs.Folder, error) {
	staged, err := u.Folder.Stage()
	if err != nil {
		return "", err
	}
	archive := filepath.Join(string(staged), offer.archive.Name)
	if err := u.download(ctx, offer.archive, archive); err != nil {
		return "", err
	}
	if err := eachProgram(archive, u.Folder.Installed(), staged.Write); err != nil {
		return "", fmt.Errorf("unpack %s: %w", offer.archive.Name, err)
	}
	if err := os.Remove(archive); err != nil {
		return "", err
	}
	version, err := try(ctx, staged, u.Folder)
	if err == nil && version.String() != offer.To {
		err = fmt.Errorf("its beam says that it is %s", version)
	}
	return staged, err
}

func (u Updater) download(ctx context.Context, archive Archive, to string) error {
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	hash := sha256.New()
	err = u.Client.Get(ctx, u.Feed.JoinPath(archive.Name).String(), outbound.Limits{Time: downloadTime, Bytes: archive.Size}, io.MultiWriter(file, hash))
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	if hex.EncodeToString(hash.Sum(nil)) != archive.SHA256 {
		return fmt.Errorf("%s does not have the hash that the manifest gives", archive.Name)
	}
	return nil
}

// Rollback goes back to the version before the last change. It needs no feed. pin is nil if any version will do.
func Rollback(ctx context.Context, folder programs.Folder, pin *semver.Constraints) (change Change, err error) {
	err = changing(folder, func(s state) error {
		previous, ok := folder.Previous()
		if !ok {
			return errors.New("there is no previous version to go back to")
		}
		version, err := try(ctx, previous, folder)
		if err != nil {
			return fmt.Errorf("the previous version was not put back: %w", err)
		}
		if !(Wishes{Pin: pin}).allows(version) {
			return fmt.Errorf("the previous version, %s, is outside the pinned range %s", version, pin)
		}
		change.To = version.String()
		// That the installed one does not start may be the very reason.
		if installed, err := versionOf(ctx, folder, programs.CLI); err == nil {
			change.From = installed.String()
		} else {
			change.From = s.Last.To
		}
		s.Last, s.RolledBack = change, change.From
		return swap(ctx, folder, s, previous)
	})
	return change, err
}

// changing runs work under the folder's lock, and clears up before and after.
func changing(folder programs.Folder, work func(state) error) error {
	lock, err := folder.Lock()
	if errors.Is(err, files.ErrLocked) {
		return ErrBusy
	} else if err != nil {
		return err
	}
	defer lock.Close()
	folder.Tidy()
	defer folder.Tidy()
	s, err := loadState(folder)
	if err != nil {
		return err
	}
	return work(s)
}

func swap(ctx context.Context, folder programs.Folder, s state, version programs.Folder) error {
	err := s.save(folder)
	if err == nil {
		err = folder.Activate(ctx, version)
	}
	if err != nil {
		return fmt.Errorf("put %s in place: %w", s.Last.To, err)
	}
	return nil
}
