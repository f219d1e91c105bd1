package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/beamguard/beam/core/browser"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/platform/files"
)

func (a *app) printReports(o *browseOptions, reports []browser.Report, planned int) error {
	if o.asJSON {
		for i := range reports {
			reports[i].Lines = nil
		}
		if o.isSequence() {
			return printJSON(a.Out, struct {
				Planned int              `json:"planned"`
				Steps   []browser.Report `json:"steps"`
			}{planned, reports})
		}
		return printJSON(a.Out, reports[0])
	}
	var page bytes.Buffer
	for i, r := range reports {
		if o.isSequence() {
			outcome := ""
			if r.Error != nil {
				outcome = " failed: " + plain.Line(r.Error.Message)
			}
			page.WriteString("[beam] step " + strconv.Itoa(i+1) + ", " + string(r.Op) + outcome + "\n")
		}
		for _, line := range r.Lines {
			page.WriteString(line + "\n")
		}
	}
	_, err := page.WriteTo(a.Out)
	return err
}

// checkShotPath keeps a screenshot from taking the place of anything but another.
func checkShotPath(path string) error {
	const jpegStart = "\xff\xd8\xff"
	start, err := files.ReadStart(path, int64(len(jpegStart)))
	if path == "" || files.Missing(err) || err == nil && strings.HasPrefix(jpegStart, string(start)) {
		return nil
	}
	return fmt.Errorf("%s exists and is not a JPEG, so it is not replaced; name another file", path)
}

func saveShot(r *browser.Report, path string) (err error) {
	if len(r.Image) == 0 {
		return nil
	}
	if path == "" {
		file, err := os.CreateTemp("", "beam-shot-*.jpg")
		if err != nil {
			return fmt.Errorf("save the screenshot: %w", err)
		}
		path = file.Name()
		_ = file.Close() // Nothing was written.
	}
	r.Path, err = filepath.Abs(path)
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755)); err == nil {
		err = files.ReplaceUnsynced(path, r.Image, 0o600)
	}
	if err != nil {
		return fmt.Errorf("save the screenshot: %w", err)
	}
	r.Image, r.Lines = nil, append([]string{plain.Line(r.Path)}, r.Lines...)
	return nil
}
