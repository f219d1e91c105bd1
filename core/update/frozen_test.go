package update

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/beamguard/beam/platform/must"
	"github.com/beamguard/beam/platform/programs"
	"github.com/beamguard/beam/platform/versioned"
	"github.com/beamguard/beam/platform/versioned/samples"
)

func TestFrozenManifestAndState(t *testing.T) {
	dir, _ := samples.Copy(t)
	signed := must.Get(os.ReadFile(filepath.Join(dir, ManifestName)))
	key := strings.Fields(string(must.Get(os.ReadFile(filepath.Join(dir, "feed.key.pub")))))
	m, _, err := verify(signed, must.Get(ParseKeys(key[len(key)-1:])))
	must.Succeed(t, err)
	content := signed[bytes.IndexByte(signed, '{'):]
	samples.Whole(t, m, content)
	must.PrintAlike(t, versioned.IsNewer(samples.Err(parse(bytes.Replace(content, []byte("1"), []byte("9"), 1)))), true)

	folder := programs.Folder(dir)
	must.Succeed(t, os.MkdirAll(filepath.Dir(folder.StateFile()), 0o700), os.Rename(filepath.Join(dir, "installed-versions.json"), folder.StateFile()))
	samples.Whole(t, must.Get(loadState(folder)), must.Get(os.ReadFile(folder.StateFile())))
	samples.Refused(t, folder.StateFile(), func() error { return samples.Err(loadState(folder)) })
}
