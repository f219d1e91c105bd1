// Package profile decodes the preferences that a macOS configuration profile forces. It is portable so that any system
// can test it, and a package of its own so that only the macOS hook links it.
package profile

import (
	"fmt"
	"maps"
	"strings"

	"github.com/go-json-experiment/json"
	"howett.net/plist"
)

// Domain is Beam's preference domain.
const Domain = "com.beamguard.beam"

// ToJSON turns a binary or XML property list into a JSON object, without the keys that describe the profile itself.
func ToJSON(data []byte) ([]byte, error) {
	var values map[string]any
	format, err := plist.Unmarshal(data, &values)
	if err != nil {
		return nil, fmt.Errorf("not a property list: %w", err)
	}
	// The library takes an empty file for the old text format, in which macOS never writes these.
	if format != plist.BinaryFormat && format != plist.XMLFormat {
		return nil, fmt.Errorf("not a binary or XML property list, but %s", plist.FormatNames[format])
	}
	maps.DeleteFunc(values, func(name string, _ any) bool { return strings.HasPrefix(name, "Payload") })
	return json.Marshal(values, json.Deterministic(true))
}
