// Package files holds the file operations that need care on some system: opening without blocking, locking,
// and replacing a file atomically.
package files

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
)

var (
	// ErrNotRegular is returned for a folder, FIFO, socket or device.
	ErrNotRegular = errors.New("not a regular file")
	// ErrTooLarge is returned for a file past the caller's limit.
	ErrTooLarge = errors.New("file is too large")
)

// Open opens a regular file for reading. It never waits, which opening a FIFO otherwise would.
func Open(path string) (*os.File, fs.FileInfo, error) {
	return OpenFile(path, os.O_RDONLY, 0)
}

// OpenFile is Open with the flags and mode of os.OpenFile.
func OpenFile(path string, flag int, perm fs.FileMode) (*os.File, fs.FileInfo, error) {
	file, err := os.OpenFile(path, flag|syscall.O_NONBLOCK, perm)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = &fs.PathError{Op: "open", Path: path, Err: ErrNotRegular}
	}
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, info, nil
}

// ReadLimited reads a regular file of at most limit bytes.
func ReadLimited(path string, limit int64) ([]byte, error) {
	file, info, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info.Size() > limit {
		return nil, &fs.PathError{Op: "read", Path: path, Err: ErrTooLarge}
	}
	return readStart(file, info.Size())
}

// ReadStart reads the first n bytes of a regular file, or all of a shorter one.
func ReadStart(path string, n int64) ([]byte, error) {
	file, info, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readStart(file, min(n, info.Size()))
}

func readStart(file *os.File, size int64) ([]byte, error) {
	data := make([]byte, size)
	n, err := io.ReadFull(file, data)
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		err = nil // The file shrank meanwhile.
	}
	return data[:n], err
}

// SameContent reports whether two regular files of at most limit bytes can both be read, and hold the same.
func SameContent(path, other string, limit int64) bool {
	want, err := ReadLimited(other, limit)
	if err != nil {
		return false
	}
	got, err := ReadLimited(path, limit)
	return err == nil && bytes.Equal(got, want)
}
