package service

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/beamguard/beam/app/service/wire"
	"github.com/beamguard/beam/platform/files"
)

// LogPath returns the file in which the service notes its starts, stops and failures. It holds nothing of any call.
func LogPath(stateDir string) string { return filepath.Join(wire.Dir(stateDir), "log") }

// maxLog is the size at which the older half of the log is dropped.
const maxLog = 1 << 20

func openLog(stateDir string, copyTo io.Writer) *slog.Logger {
	log := logFile(LogPath(stateDir))
	if file, _, err := log.open(); err == nil {
		// Nobody reads the standard error of what starts at login.
		_ = errors.Join(debug.SetCrashOutput(file, debug.CrashOptions{}), file.Close())
	}
	if copyTo == nil {
		return slog.New(slog.NewTextHandler(log, nil))
	}
	return slog.New(slog.NewMultiHandler(slog.NewTextHandler(log, nil), slog.NewTextHandler(copyTo, nil)))
}

// logFile is opened for each line, so it may be deleted at any time.
type logFile string

func (l logFile) open() (*os.File, os.FileInfo, error) {
	return files.OpenFile(string(l), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
}

func (l logFile) Write(line []byte) (int, error) {
	file, info, err := l.open()
	if err != nil {
		return 0, err
	}
	n, err := file.Write(line)
	if err = errors.Join(err, file.Close()); err == nil && info.Size() > maxLog {
		err = l.halve()
	}
	return n, err
}

// halve works in place, since a crash is written to the file that was open at the start.
func (l logFile) halve() error {
	all, err := os.ReadFile(string(l))
	if err != nil {
		return err
	}
	_, newer, _ := bytes.Cut(all[max(0, len(all)-maxLog/2):], []byte("\n"))
	return os.WriteFile(string(l), newer, 0o600)
}
