package fleet

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/platform/versioned"
)

// BundleVersion is the format of a Bundle.
const BundleVersion = 1

// BundleLife is how long a device takes a bundle after it was signed. It allows for a clock that is days out.
const BundleLife = 7 * 24 * time.Hour

// Bundle is one device's workspace layer.
type Bundle struct {
	Version int    `json:"v"`
	Device  string `json:"device"`
	// Serial grows with each change that bears on the device.
	Serial int64 `json:"serial"`
	// Expires is when it can no longer be installed. One that is installed stays in force until there is a newer one.
	Expires time.Time `json:"expires"`
	// Policy and Settings are the contents of the layer's two files.
	Policy   string `json:"policy"`
	Settings string `json:"settings"`
}

// Signed is a Bundle, as it is sent and as it is kept.
type Signed struct {
	Bundle    []byte `json:"bundle"`
	Signature []byte `json:"signature"`
	// Handovers lead from the workspace's first key to the one that signed, for a device that has missed any number.
	Handovers []Handover `json:"handovers,omitempty"`
}

// Handover is a key's word that another has taken its place.
type Handover struct {
	To        ed25519.PublicKey `json:"to"`
	Signature []byte            `json:"signature"`
}

// The purposes keep a signature from standing for anything else.
const (
	bundlePurpose   = "beam policy bundle\n"
	handoverPurpose = "beam policy key\n"
)

func verifies(key ed25519.PublicKey, purpose string, data, signature []byte) bool {
	return len(key) == ed25519.PublicKeySize && ed25519.Verify(key, append([]byte(purpose), data...), signature)
}

// HandOver returns the last thing that a key signs.
func HandOver(from ed25519.PrivateKey, to ed25519.PublicKey) Handover {
	return Handover{To: to, Signature: ed25519.Sign(from, append([]byte(handoverPurpose), to...))}
}

// Successor returns the key that the handovers lead to from a pinned one. Without any that it signed, that is itself.
func (s *Signed) Successor(key ed25519.PublicKey) ed25519.PublicKey {
	for _, h := range s.Handovers {
		if verifies(key, handoverPurpose, h.To, h.Signature) {
			key = h.To
		}
	}
	return key
}

// Sign returns the bundle under the workspace's signature.
func (b Bundle) Sign(key ed25519.PrivateKey) (*Signed, error) {
	b.Version = BundleVersion
	data, err := json.Marshal(b)
	return &Signed{Bundle: data, Signature: ed25519.Sign(key, append([]byte(bundlePurpose), data...))}, err
}

// Open returns the bundle, if the member's workspace signed it for that device.
func (s *Signed) Open(m Member) (b Bundle, err error) {
	if !verifies(s.Successor(m.Key), bundlePurpose, s.Bundle, s.Signature) {
		return b, errors.New("it is not signed with the key that this device has pinned, or a successor of it")
	}
	switch err = json.Unmarshal(s.Bundle, &b); {
	case b.Version > BundleVersion:
		return Bundle{}, versioned.Check("it", b.Version, BundleVersion)
	case err != nil:
		return Bundle{}, err
	case b.Device != m.Device:
		return Bundle{}, errors.New("it was signed for another device")
	}
	return b, nil
}

// Succeeds returns an error unless the bundle may take the place of the one with this serial.
func (b Bundle) Succeeds(serial int64, now time.Time) error {
	switch {
	case b.Serial <= serial:
		return errors.New("it is no newer than the one in force")
	case now.After(b.Expires):
		return fmt.Errorf("it expired on %s; check this machine's clock", b.Expires.Format(time.DateOnly))
	}
	return nil
}

// Fingerprint is the form in which people compare keys.
func Fingerprint(key ed25519.PublicKey) string {
	sum := sha256.Sum256(key)
	return "SHA256:" + base64.RawStdEncoding.EncodeToString(sum[:])
}
