package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing/fstest"
	"time"
)

// writeArchive packs the files of several folders as one tree. Nothing of the machine goes in: no owner, umask or time.
func writeArchive(file string, dirs []string, made time.Time) error {
	tree := fstest.MapFS{}
	for _, dir := range dirs {
		source := os.DirFS(dir)
		err := fs.WalkDir(source, ".", func(path string, entry fs.DirEntry, err error) error {
			if err != nil || path == "." {
				return err
			}
			info, err := entry.Info()
			if err != nil {
				return err
			}
			member := &fstest.MapFile{Mode: info.Mode().Type() | 0o644, ModTime: made}
			if info.Mode()&0o100 != 0 {
				member.Mode |= 0o111
			}
			if tree[path] = member; !entry.IsDir() {
				member.Data, err = fs.ReadFile(source, path)
			}
			return err
		})
		if err != nil {
			return err
		}
	}

	var packed bytes.Buffer
	var err error
	if strings.HasSuffix(file, ".zip") {
		archive := zip.NewWriter(&packed)
		err = errors.Join(archive.AddFS(tree), archive.Close())
	} else {
		compressed := gzip.NewWriter(&packed)
		archive := tar.NewWriter(compressed)
		err = errors.Join(archive.AddFS(tree), archive.Close(), compressed.Close())
	}
	if err != nil {
		return err
	}
	return os.WriteFile(file, packed.Bytes(), 0o644)
}
