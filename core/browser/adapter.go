package browser

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/core/injection"
	"github.com/beamguard/beam/core/secrets"
	"github.com/beamguard/beam/platform/files"
)

// Adapters is the folder of notes on how each site is driven, in HOST.json. Agents write and read them; Beam acts on none.
type Adapters string

// MaxAdapter is the most bytes that one site's notes may take.
const MaxAdapter = 64 << 10

// AdaptersIn returns the adapters of a state folder.
func AdaptersIn(stateDir string) Adapters { return Adapters(filepath.Join(stateDir, "adapters")) }

func (a Adapters) path(address string) (host, path string, err error) {
	at, err := siteOf(withScheme(address))
	return at.host, filepath.Join(string(a), strings.ReplaceAll(at.host, ":", "_")+".json"), err
}

// For returns the host of an address, and whether there are notes on it.
func (a Adapters) For(address string) (host string, found bool) {
	host, path, err := a.path(address)
	if err == nil {
		_, err = os.Stat(path)
	}
	return host, err == nil
}

// Hosts lists the sites that have notes.
func (a Adapters) Hosts() (hosts []string, err error) {
	entries, err := os.ReadDir(string(a))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if host, ok := strings.CutSuffix(entry.Name(), ".json"); ok {
			hosts = append(hosts, host)
		}
	}
	return hosts, err
}

// Read returns the notes on a site, redacted, as a person may have edited them.
func (a Adapters) Read(address string, detector secrets.Detector) (string, error) {
	host, path, err := a.path(address)
	if err != nil {
		return "", err
	}
	data, err := files.ReadLimited(path, 4*MaxAdapter)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("there are no notes on %s; `beam adapter %[1]s @FILE` saves some", host)
	}
	return detector.Redact(strings.TrimPrefix(string(data), "\ufeff")), err
}

// Save replaces the notes on a site. Later agents will trust them, so they may hold neither a secret nor an injection.
func (a Adapters) Save(address string, notes []byte, detector secrets.Detector) (path string, err error) {
	_, path, err = a.path(address)
	value := jsontext.Value(notes).Clone()
	switch text := string(notes); {
	case err != nil:
		return "", err
	case len(notes) > MaxAdapter:
		return "", fmt.Errorf("a site's notes are at most %d KB", MaxAdapter>>10)
	case value.Kind() != '{' || value.Indent(jsontext.WithIndent("  ")) != nil:
		return "", errors.New("the notes must be one JSON object, with no comments")
	case detector.Redact(redactLinks(text)) != text:
		return "", errors.New("the notes hold a secret or a link's token; take it out")
	case len(injection.Check(text)) > 0:
		return "", errors.New("the notes hold text that gives orders to an AI agent; take it out")
	}
	if err := os.MkdirAll(string(a), 0o700); err != nil {
		return "", err
	}
	return path, files.Replace(path, append(value, '\n'), 0o600)
}
