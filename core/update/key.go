package update

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"aead.dev/minisign"

	"github.com/beamguard/beam/platform/files"
)

// MakeKey writes a new secret key to a file, and its public key beside it. It overwrites neither. An empty password
// leaves the key unencrypted.
func MakeKey(file, password string) (minisign.PublicKey, error) {
	public, secret, err := minisign.GenerateKey(nil)
	if err != nil {
		return public, err
	}
	publicText, _ := public.MarshalText() // Neither can fail.
	secretText, _ := secret.MarshalText()
	if password != "" {
		if secretText, err = minisign.EncryptKey(password, secret); err != nil {
			return public, err
		}
	}
	if err := writeNew(file, secretText, 0o600); err != nil {
		return public, err
	}
	if err := writeNew(file+".pub", publicText, 0o644); err != nil {
		return public, errors.Join(err, os.Remove(file))
	}
	return public, nil
}

func writeNew(name string, line []byte, perm fs.FileMode) error {
	err := files.Create(name, append(line, '\n'), perm)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already, and a key is never overwritten", name)
	}
	return err
}

// ReadSecretKey reads a minisign secret key. It asks for the password only if there is one.
func ReadSecretKey(file string, password func() (string, error)) (key minisign.PrivateKey, err error) {
	text, err := files.ReadLimited(file, 4<<10)
	if err != nil {
		return key, fmt.Errorf("read the secret key: %w", err)
	}
	// The key is the last word, whatever a store of secrets has done to the comment and the line ends.
	if words := bytes.Fields(bytes.TrimPrefix(text, []byte("\ufeff"))); len(words) > 0 {
		text = words[len(words)-1]
	}
	if !minisign.IsEncrypted(text) {
		if key.UnmarshalText(text) != nil {
			return key, fmt.Errorf("%s is not a minisign secret key; `beam release keygen` makes one", file)
		}
		return key, nil
	}
	typed, err := password()
	if err != nil {
		return key, err
	}
	if key, err = minisign.DecryptKey(typed, text); err != nil {
		return key, fmt.Errorf("that is not the password of %s", file)
	}
	return key, nil
}
