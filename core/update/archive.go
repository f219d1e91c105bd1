package update

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"github.com/Masterminds/semver/v3"
)

const maxProgramSize = 1 << 30

// splitArchiveName reads beam_VERSION_OS_ARCH.tar.gz, or .zip.
func splitArchiveName(name string) (version *semver.Version, platform string, ok bool) {
	bare, ok := strings.CutSuffix(name, ".tar.gz")
	if !ok {
		bare, ok = strings.CutSuffix(name, ".zip")
	}
	parts := strings.Split(bare, "_")
	if !ok || len(parts) != 4 || parts[0] != "beam" || strings.Trim(parts[2]+parts[3], "abcdefghijklmnopqrstuvwxyz0123456789") != "" {
		return nil, "", false
	}
	version, err := ParseVersion(parts[1])
	return version, parts[2] + "_" + parts[3], err == nil
}

// eachProgram calls take for each of the programs that is at the top of an archive. No name in it is used as a path.
// The error names the first that is missing.
func eachProgram(file string, programs []string, take func(program string, content io.Reader) error) error {
	missing := map[string]bool{}
	for _, program := range programs {
		missing[program] = true
	}
	walk := walkTar
	if strings.HasSuffix(file, ".zip") {
		walk = walkZip
	}
	err := walk(file, func(name string, size int64, content io.Reader) error {
		program := strings.TrimSuffix(path.Clean(name), ".exe")
		if !missing[program] {
			return nil
		}
		if size > maxProgramSize {
			return fmt.Errorf("%s is larger than 1 GB", program)
		}
		delete(missing, program)
		return take(program, content)
	})
	for _, program := range programs {
		if err == nil && missing[program] {
			return fmt.Errorf("it has no %s at its top level", program)
		}
	}
	return err
}

// visitor is given each regular file of an archive. Both readers refuse content past the size.
type visitor func(name string, size int64, content io.Reader) error

func walkTar(name string, visit visitor) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && header.Typeflag == tar.TypeReg {
			err = visit(header.Name, header.Size, archive)
		}
		if err != nil {
			return err
		}
	}
}

func walkZip(name string, visit visitor) error {
	archive, err := zip.OpenReader(name)
	if err != nil {
		return err
	}
	defer archive.Close()
	for _, file := range archive.File {
		if !file.Mode().IsRegular() {
			continue
		}
		content, err := file.Open()
		if err == nil {
			err = errors.Join(visit(file.Name, file.FileInfo().Size(), content), content.Close())
		}
		if err != nil {
			return err
		}
	}
	return nil
}
