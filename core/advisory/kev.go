package advisory

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/platform/files"
)

// KEVFile is CISA's name for its catalogue of exploited vulnerabilities.
const KEVFile = "known_exploited_vulnerabilities.json"

const maxKEVBytes = 64 << 20

// catalogue is the local copy of it.
type catalogue struct {
	Version int       `json:"version"`
	Updated time.Time `json:"updated"`
	CVEs    []string  `json:"cves"`
}

func (c *Checker) cataloguePath() string { return filepath.Join(c.Dir, "kev.json") }

// raiseExploited makes critical what the catalogue lists. It reads the catalogue only if something could be in it.
func (c *Checker) raiseExploited(ctx context.Context, found []Vulnerability) error {
	isCVE := func(name string) bool { return strings.HasPrefix(name, "CVE-") }
	if c.KEV == "" || !slices.ContainsFunc(found, func(v Vulnerability) bool { return slices.ContainsFunc(v.Names(), isCVE) }) {
		return nil
	}
	exploited, err := c.catalogue(ctx)
	for i := range found {
		v := &found[i]
		if slices.ContainsFunc(v.Names(), func(name string) bool { _, listed := slices.BinarySearch(exploited.CVEs, name); return listed }) {
			v.KEV, v.Severity = true, finding.Critical
		}
	}
	if err != nil {
		return &KEVError{err}
	}
	return nil
}

// KEVError says that every package was looked up as usual, but one that is exploited may not have been raised to critical.
type KEVError struct{ error }

func (e *KEVError) Error() string {
	return "severities may be too low, as CISA's list of exploited flaws could not be had: " + e.error.Error()
}

func (c *Checker) catalogue(ctx context.Context) (local catalogue, err error) {
	if data, err := files.ReadLimited(c.cataloguePath(), maxKEVBytes); err != nil || json.Unmarshal(data, &local) != nil || local.Version != formatVersion {
		local = catalogue{}
	}
	age := time.Since(local.Updated)
	err = errors.New("there is no recent local copy; run `beam cve update`")
	if !c.Offline && age.Abs() >= freshFor {
		var fresh catalogue
		if fresh, err = c.downloadCatalogue(ctx); err == nil {
			_ = c.saveCatalogue(fresh) // The next check downloads it again.
			return fresh, nil
		}
	}
	if age <= c.MaxAge {
		return local, nil
	}
	return local, err
}

func (c *Checker) downloadCatalogue(ctx context.Context) (catalogue, error) {
	var data bytes.Buffer
	if err := c.Client.Get(ctx, c.KEV, outbound.Limits{Time: time.Minute, Bytes: maxKEVBytes}, &data); err != nil {
		return catalogue{}, err
	}
	return parseCatalogue(data.Bytes(), time.Now())
}

func parseCatalogue(data []byte, updated time.Time) (catalogue, error) {
	var published struct {
		Vulnerabilities []struct {
			CVE string `json:"cveID"`
		} `json:"vulnerabilities"`
	}
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &published); err != nil || published.Vulnerabilities == nil {
		return catalogue{}, errors.New("it is not CISA's catalogue in JSON")
	}
	parsed := catalogue{Version: formatVersion, Updated: updated}
	for _, v := range published.Vulnerabilities {
		parsed.CVEs = append(parsed.CVEs, strings.TrimSpace(v.CVE))
	}
	slices.Sort(parsed.CVEs)
	return parsed, nil
}

func (c *Checker) saveCatalogue(fresh catalogue) error {
	data, err := json.Marshal(fresh)
	if err = errors.Join(err, os.MkdirAll(c.Dir, 0o700)); err != nil {
		return fmt.Errorf("save the catalogue: %w", err)
	}
	return files.Replace(c.cataloguePath(), data, 0o600)
}

// RefreshKEV downloads CISA's catalogue, and returns how many flaws it lists.
func (c *Checker) RefreshKEV(ctx context.Context) (int, error) {
	fresh, err := c.downloadCatalogue(ctx)
	if err != nil {
		return 0, err
	}
	return len(fresh.CVEs), c.saveCatalogue(fresh)
}

// ImportKEV is RefreshKEV from a copy of CISA's file.
func (c *Checker) ImportKEV(path string) (int, error) {
	written, err := writtenAt(path)
	if err != nil {
		return 0, err
	}
	data, err := files.ReadLimited(path, maxKEVBytes)
	if err != nil {
		return 0, err
	}
	fresh, err := parseCatalogue(data, written)
	if err != nil {
		return 0, err
	}
	return len(fresh.CVEs), c.saveCatalogue(fresh)
}
