// Package nativehost registers a native messaging host with the Chromium browsers of one user, and frames its messages.
package nativehost

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/versioned"
)

// Host is a program that an extension may start.
type Host struct {
	Name, Description string
	// Dir is a folder of the host's own, for its launcher and its manifest.
	Dir string
}

// place is where one browser looks for hosts: a data folder, or on Windows a key of the registry.
type place struct {
	Browser string `json:"browser"`
	Where   string `json:"where"`
}

// record is the list of the places in which the host has been registered.
type record struct {
	Version int     `json:"v"`
	Places  []place `json:"places"`
}

const recordVersion = 1

type manifest struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Path        string   `json:"path"`
	Type        string   `json:"type"`
	Origins     []string `json:"allowed_origins"`
}

// usualPlaces returns those of each browser. The folders are below the user's configuration folder.
func usualPlaces(goos string) []place {
	switch goos {
	case "windows":
		return []place{{"Chrome", `Software\Google\Chrome`}, {"Chromium", `Software\Chromium`},
			{"Edge", `Software\Microsoft\Edge`}, {"Brave", `Software\BraveSoftware\Brave-Browser`}}
	case "darwin":
		return []place{{"Chrome", "Google/Chrome"}, {"Chromium", "Chromium"}, {"Edge", "Microsoft Edge"}, {"Brave", "BraveSoftware/Brave-Browser"},
			{"Chrome Beta", "Google/Chrome Beta"}, {"Chrome Canary", "Google/Chrome Canary"}, {"Chrome for Testing", "Google/Chrome for Testing"}}
	}
	return []place{{"Chrome", "google-chrome"}, {"Chromium", "chromium"}, {"Edge", "microsoft-edge"}, {"Brave", "BraveSoftware/Brave-Browser"},
		{"Chrome Beta", "google-chrome-beta"}, {"Chrome Dev", "google-chrome-unstable"}, {"Chrome for Testing", "google-chrome-for-testing"}}
}

// launcher returns a script that runs argv, since a manifest can name a program but give it no arguments.
func launcher(goos string, argv []string) (name, script string) {
	quoted := make([]string, len(argv))
	for i, arg := range argv {
		if quoted[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"; goos == "windows" {
			quoted[i] = `"` + strings.ReplaceAll(arg, "%", "%%") + `"`
		}
	}
	if goos == "windows" {
		// The script is UTF-8. With its input from nul, chcp cannot swallow the browser's message.
		return "host.bat", "@echo off\r\nchcp 65001 <nul >nul\r\n" + strings.Join(quoted, " ") + "\r\n"
	}
	return "host", "#!/bin/sh\nexec " + strings.Join(quoted, " ") + "\n"
}

func (h Host) launcherPath() string {
	name, _ := launcher(runtime.GOOS, nil)
	return filepath.Join(h.Dir, name)
}

func (h Host) manifestPath() string { return filepath.Join(h.Dir, h.Name+".json") }
func (h Host) recordPath() string   { return filepath.Join(h.Dir, "registered.json") }

func (h Host) recorded() ([]place, error) {
	var r record
	data, _ := os.ReadFile(h.recordPath())
	_ = json.Unmarshal(data, &r) // With no record there is nothing to take back.
	if err := versioned.Check(h.recordPath(), r.Version, recordVersion); err != nil {
		return nil, err
	}
	return r.Places, nil
}

// Register lets the extension of an origin run argv, and returns the browsers in which it can. dataDirs are the folders of
// browsers that are started with --user-data-dir.
func (h Host) Register(argv []string, origin string, dataDirs []string) ([]string, error) {
	places, err := presentPlaces(dataDirs)
	earlier, newer := h.recorded()
	if err = cmp.Or(err, newer); err != nil {
		return nil, err
	}
	for _, p := range earlier {
		if !slices.Contains(places, p) && h.isAt(p) {
			places = append(places, p)
		}
	}
	_, script := launcher(runtime.GOOS, argv)
	described, describeErr := json.Marshal(manifest{h.Name, h.Description, h.launcherPath(), "stdio", []string{origin}}, jsontext.WithIndent("  "))
	listed, listErr := json.Marshal(record{recordVersion, places})
	if err := errors.Join(describeErr, listErr, os.MkdirAll(h.Dir, 0o700)); err != nil {
		return nil, err
	}
	err = errors.Join(files.Replace(h.launcherPath(), []byte(script), 0o700), files.Replace(h.manifestPath(), described, 0o600),
		files.Replace(h.recordPath(), listed, 0o600))
	for _, p := range places {
		if err == nil {
			err = h.add(p, described)
		}
	}
	return h.Registered(), err
}

// Registered returns the browsers that would start this very host.
func (h Host) Registered() (browsers []string) {
	places, _ := h.recorded() // Register, which is the next step, says why there are none.
	for _, p := range places {
		if h.isAt(p) {
			browsers = append(browsers, p.Browser)
		}
	}
	return browsers
}

// Unregister leaves alone a registration that has since been made for a host in another folder.
func (h Host) Unregister() error {
	places, err := h.recorded()
	for _, p := range places {
		if h.isAt(p) {
			err = errors.Join(err, h.remove(p))
		}
	}
	return err
}

// maxMessage is far more than an extension has to say to this host.
const maxMessage = 64 << 10

// Read returns the next message from the browser.
func Read(r io.Reader) ([]byte, error) {
	var size uint32
	if err := binary.Read(r, binary.NativeEndian, &size); err != nil {
		return nil, err
	}
	if size > maxMessage {
		return nil, fmt.Errorf("it is longer than %d KB", maxMessage>>10)
	}
	message := make([]byte, size)
	_, err := io.ReadFull(r, message)
	return message, err
}

// Write sends the browser a message.
func Write(w io.Writer, message []byte) error {
	_, err := w.Write(append(binary.NativeEndian.AppendUint32(nil, uint32(len(message))), message...))
	return err
}
