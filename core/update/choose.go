package update

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
)

// Wishes says which releases a machine takes, and when.
type Wishes struct {
	Channel string
	// Pin is nil if any version will do.
	Pin *semver.Constraints
	// Automatic is true if nobody asked for this update. It then waits for the machine's turn, and leaves out a version
	// that was rolled back.
	Automatic bool
	// A machine's turn comes Delay after a release was published, and at its own point of the Spread after that.
	Delay, Spread time.Duration
	// Machine is any name that lasts. It is never sent.
	Machine string
}

// ParsePin reads a range of versions. It is nil for blank text.
func ParsePin(text string) (*semver.Constraints, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	pin, err := semver.NewConstraint(text)
	if err != nil {
		return nil, fmt.Errorf("%.60q is not a range of versions, such as 1.4.2, ~1.4 or \">=1.2 <2\"", text)
	}
	pin.IncludePrerelease = true // The channel decides about those.
	return pin, nil
}

func (w Wishes) allows(version *semver.Version) bool { return w.Pin == nil || w.Pin.Check(version) }

// hasTurn is drawn anew for each release, so that the same machines are not always the first.
func (w Wishes) hasTurn(r Release, now time.Time) bool {
	sum := sha256.Sum256([]byte(w.Machine + " " + r.Version.String()))
	place := float64(binary.BigEndian.Uint32(sum[:])) / (1 << 32)
	wait := w.Delay + time.Duration(place*float64(w.Spread))
	return place*100 < float64(r.Rollout) && (wait == 0 || now.Sub(r.Published) >= wait)
}

// choose returns the release to install, or nil. It goes back only from a version that is withdrawn or outside the pin,
// so no manifest that was ever signed can otherwise lower a version.
func (w Wishes) choose(m Manifest, installed *semver.Version, rolledBack, platform string, now time.Time) (best *Release) {
	own := m.find(installed)
	mustLeave := own != nil && own.Withdrawn || !w.allows(installed)
	for _, r := range m.Releases {
		_, built := r.Archives[platform]
		newer := r.Version.GreaterThan(installed)
		switch {
		case !built, r.Withdrawn, !w.allows(r.Version), r.Channel != Stable && r.Channel != w.Channel:
		case !newer && !mustLeave:
		case w.Automatic && (r.Version.String() == rolledBack || newer && !w.hasTurn(r, now)):
		case best == nil || r.Version.GreaterThan(best.Version):
			best = &r
		}
	}
	return best
}
