package rig

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/beamguard/beam/core/update"
	"github.com/beamguard/beam/platform/must"
)

// The two versions, and where in a sandbox they look for updates.
const (
	OldVersion = "1.0.0"
	NewVersion = "1.1.0"
	FeedHost   = "127.0.0.1:8417"
)

// BuildVersions returns a folder with a folder of programs for each version, and the key that they trust. Their hooks
// differ too, if only by an id.
func BuildVersions(t *testing.T, system string) (dir string) {
	dir = t.TempDir()
	key, err := update.MakeKey(dir+"/key", "")
	must.Succeed(t, err)
	const stamp = " -X github.com/beamguard/beam/app/update."
	for _, version := range []string{OldVersion, NewVersion} {
		flags := "-ldflags=-s -w -buildid=" + version + " -X main.version=" + version + stamp + "builtFeed=http://" + FeedHost + stamp + "builtKeys=" + key.String()
		Run(t, "env", "CGO_ENABLED=0", "GOOS="+system, "go", "build", "-trimpath", flags, "-o", dir+"/"+version+"/", "../../cmd/beam", "../../cmd/beam-hook", "../../cmd/beam-mdconv")
	}
	return dir
}

// ArchiveName is what a feed calls a version's archive for this system.
func ArchiveName(version string) string { return "beam_" + version + "_" + update.Platform + ".tar.gz" }

// Pack returns a folder for `beam release add`, which has a folder of programs as a version's archive.
func Pack(t *testing.T, version, programs string) (dist string) {
	dist = t.TempDir()
	file, err := os.Create(filepath.Join(dist, ArchiveName(version)))
	must.Succeed(t, err)
	packed, _ := gzip.NewWriterLevel(file, gzip.NoCompression) // Unpacking would take most of each test's time.
	archive := tar.NewWriter(packed)
	must.Succeed(t, errors.Join(archive.AddFS(os.DirFS(programs)), archive.Close(), packed.Close(), file.Close()))
	return dist
}
