package journal

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"time"

	"github.com/beamguard/beam/platform/files"
)

const idLength = 36

// newID returns a version 7 UUID (RFC 9562), which sorts by time to a quarter of a microsecond.
// The runtime seeds its generator from the system in every process; ids need to be unique, not secret.
func newID(t time.Time) string {
	fraction := uint64(t.Nanosecond()%1e6) << 12 / 1e6
	var raw [16]byte
	binary.BigEndian.PutUint64(raw[:], uint64(t.UnixMilli())<<16|7<<12|fraction)
	binary.BigEndian.PutUint64(raw[8:], 1<<63|rand.Uint64()>>2)
	text := hex.EncodeToString(raw[:])
	return text[:8] + "-" + text[8:12] + "-" + text[12:16] + "-" + text[16:20] + "-" + text[20:]
}

// deviceID returns the id that was made for this state folder on first use. Processes that race to make it each
// append one, and all take the first, so none has to wait for another.
func deviceID(stateDir string) (string, error) {
	path := filepath.Join(stateDir, "device")
	if id, err := readDeviceID(path); id != "" || (err != nil && !errors.Is(err, fs.ErrNotExist)) {
		return id, err
	}
	file, _, err := openForAppend(path)
	if err != nil {
		return "", err
	}
	_, err = file.WriteString("\n" + devicePrefix + newID(time.Now()) + "\n")
	if err = errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	id, err := readDeviceID(path)
	if id == "" && err == nil {
		err = fmt.Errorf("%s holds no device id; delete it and a new one is made", path)
	}
	return id, err
}

// devicePrefix is the version of the device file's lines.
const devicePrefix = "v1 "

func readDeviceID(path string) (string, error) {
	data, err := files.ReadLimited(path, 64<<10)
	for line := range strings.Lines(string(data)) {
		if id, ok := strings.CutPrefix(strings.TrimSpace(line), devicePrefix); ok && len(id) == idLength {
			return id, nil
		}
	}
	return "", err
}
