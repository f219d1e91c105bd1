package managed

import (
	"os/user"
	"path/filepath"

	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/managed/profile"
)

const (
	preferencesDir = "/Library/Managed Preferences"
	maxProfile     = 2 << 20
)

func systemDir() (string, error) { return "/Library/Application Support/Beam", nil }

// stores reads the files in which macOS keeps forced preferences: the device's, then this user's.
// CFPreferences would need cgo.
func stores() []Store {
	if _, err := files.Lstat(preferencesDir); files.Missing(err) {
		return nil
	}
	var found []Store
	dirs := []string{preferencesDir}
	if account, err := user.Current(); err != nil {
		found = append(found, Store{Origin: preferencesDir, Err: err})
	} else {
		dirs = append(dirs, filepath.Join(preferencesDir, account.Username))
	}
	for _, dir := range dirs {
		const name = profile.Domain + ".plist"
		data, err := open(dir).Read(name, maxProfile)
		if files.Missing(err) {
			continue
		}
		if err == nil {
			data, err = profile.ToJSON(data)
		}
		found = append(found, Store{Origin: filepath.Join(dir, name), JSON: data, Err: err})
	}
	return found
}
