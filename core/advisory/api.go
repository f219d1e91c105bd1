package advisory

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/sleep"
)

const (
	// batchSize is the most that OSV takes. It works on a batch for up to 35 seconds.
	batchSize = 1000
	maxPages  = 100
	// parallel is how many records are fetched at a time.
	parallel = 16
	// fewRecords is the most that a package which is malware throughout plausibly has.
	fewRecords = 8
	attempts   = 3
)

var apiLimits = outbound.Limits{Time: time.Minute, Bytes: maxRecordBytes}

type query struct {
	Package struct {
		Ecosystem string `json:"ecosystem"`
		Name      string `json:"name"`
	} `json:"package"`
	Version   string `json:"version,omitempty"`
	PageToken string `json:"page_token,omitempty"`
	// position is that of the package in the caller's list.
	position int
}

// revision names a record as it was at one time.
type revision struct {
	ID       string `json:"id"`
	Modified string `json:"modified"`
}

// asksByVersion is false for an action, whose versions the server cannot order.
func asksByVersion(pkg Package) bool { return pkg.Version != "" && pkg.Ecosystem != Actions }

// query returns the entries of each package that got a whole answer, by its position. The error is why others did not.
func (c *Checker) query(ctx context.Context, packages []Package) (map[int][]entry, error) {
	listed, err := c.list(ctx, packages)
	wanted := map[string]revision{}
	for i, revisions := range listed {
		if packages[i].Version == "" && len(revisions) > fewRecords {
			listed[i] = slices.DeleteFunc(revisions, func(r revision) bool { return !strings.HasPrefix(r.ID, malwarePrefix) })
		}
		for _, r := range listed[i] {
			wanted[r.ID] = r
		}
	}
	records, fetchErr := c.fetchAll(ctx, wanted)
	answers := map[int][]entry{}
	for i, revisions := range listed {
		if slices.ContainsFunc(revisions, func(r revision) bool { _, fetched := records[r.ID]; return !fetched }) {
			continue
		}
		answers[i] = nil
		for _, r := range revisions {
			answers[i] = append(answers[i], entriesFor(packages[i], records[r.ID])...)
		}
	}
	return answers, errors.Join(err, fetchErr)
}

// entriesFor picks a package's entries from a record that the API gave for it.
func entriesFor(pkg Package, record []entry) (entries []entry) {
	for _, e := range record {
		if e.Ecosystem == pkg.Ecosystem && e.Key == key(pkg.Ecosystem, pkg.Name) {
			entries = append(entries, e)
		}
	}
	if entries == nil && len(record) > 0 { // The server knows a spelling that Beam does not.
		e := record[0]
		e.Ranges, e.Versions = nil, nil
		return []entry{e}
	}
	return entries
}

// spellings returns the names to ask for. GitHub takes a repository's name in any letter case, but OSV knows only the
// advisory's, which is mostly in lower case or starts with a capital as in Azure/login.
func spellings(pkg Package) []string {
	names := []string{pkg.Name}
	switch lower := strings.ToLower(pkg.Name); {
	case pkg.Ecosystem == PyPI:
		return []string{key(PyPI, pkg.Name)}
	case pkg.Ecosystem == Actions && lower != "":
		names = append(names, lower, strings.ToUpper(lower[:1])+lower[1:])
	case pkg.Ecosystem == Swift:
		names = append(names, lower)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// list returns the records of each package whose last page has come.
func (c *Checker) list(ctx context.Context, packages []Package) (map[int][]revision, error) {
	var pending []query
	unfinished := make([]int, len(packages))
	for i, pkg := range packages {
		for _, name := range spellings(pkg) {
			q := query{position: i}
			if q.Package.Ecosystem, q.Package.Name = pkg.Ecosystem, name; asksByVersion(pkg) {
				q.Version = pkg.release()
			}
			pending = append(pending, q)
			unfinished[i]++
		}
	}
	partial, whole := map[int][]revision{}, map[int][]revision{}
	for page := 0; len(pending) > 0; page++ {
		if page == maxPages {
			return whole, fmt.Errorf("the answer has more than %d pages", maxPages)
		}
		var next []query
		for batch := range slices.Chunk(pending, batchSize) {
			var answer struct {
				Results []struct {
					Vulns         []revision `json:"vulns"`
					NextPageToken string     `json:"next_page_token"`
				} `json:"results"`
			}
			body, err := c.call(ctx, "/v1/querybatch", map[string][]query{"queries": batch})
			if err != nil {
				return whole, err
			}
			if err := json.Unmarshal(body, &answer); err != nil || len(answer.Results) != len(batch) {
				return whole, fmt.Errorf("%s did not answer as OSV does, with a result for each query", Host(c.API))
			}
			for i, result := range answer.Results {
				q := batch[i]
				partial[q.position] = append(partial[q.position], result.Vulns...)
				if q.PageToken = result.NextPageToken; q.PageToken != "" {
					next = append(next, q)
				} else if unfinished[q.position]--; unfinished[q.position] == 0 {
					whole[q.position] = partial[q.position]
				}
			}
		}
		pending = next
	}
	return whole, nil
}

// fetchAll returns the entries of each record that could be had, by its id.
func (c *Checker) fetchAll(ctx context.Context, wanted map[string]revision) (map[string][]entry, error) {
	records := map[string][]entry{}
	var mutex sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallel)
	for _, r := range wanted {
		group.Go(func() error {
			entries, err := c.fetch(ctx, r)
			if err != nil {
				return fmt.Errorf("read %s: %w", r.ID, err)
			}
			mutex.Lock()
			defer mutex.Unlock()
			records[r.ID] = entries
			return nil
		})
	}
	return records, group.Wait()
}

// cachedRecord is a file of the cache.
type cachedRecord struct {
	Version  int     `json:"version"`
	Modified string  `json:"modified"`
	Entries  []entry `json:"entries,omitzero"`
}

func (c *Checker) fetch(ctx context.Context, r revision) ([]entry, error) {
	name := sha256.Sum256([]byte(c.API + " " + r.ID))
	path := filepath.Join(c.Dir, "cache", hex.EncodeToString(name[:16])+".json")
	var cached cachedRecord
	data, err := files.ReadLimited(path, maxRecordBytes)
	if err == nil && json.Unmarshal(data, &cached) == nil && cached.Version == formatVersion && cached.Modified == r.Modified && r.Modified != "" {
		return cached.Entries, nil
	}
	if data, err = c.call(ctx, "/v1/vulns/"+url.PathEscape(r.ID), nil); err != nil {
		return nil, err
	}
	record, err := parseRecord(data)
	if err != nil {
		return nil, err
	}
	cached = cachedRecord{formatVersion, r.Modified, entriesOf(record)}
	if data, err = json.Marshal(cached); err == nil && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		_ = files.ReplaceUnsynced(path, data, 0o600) // Without a cache, as on a read-only disk, a check is only slower.
	}
	return cached.Entries, nil
}

// call posts payload to the API, or gets the path if there is none. It tries again while the server is busy.
func (c *Checker) call(ctx context.Context, path string, payload any) (_ []byte, err error) {
	method, body := http.MethodGet, []byte(nil)
	if payload != nil {
		method = http.MethodPost
		if body, err = json.Marshal(payload); err != nil {
			return nil, err
		}
	}
	for attempt := 1; ; attempt++ {
		request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(c.API, "/")+path, bytes.NewReader(body))
		if err != nil {
			return nil, errors.New("the address of the API is not valid") // The cause would repeat a password.
		}
		request.Header.Set("Content-Type", "application/json")
		response, err := c.Client.Do(request, apiLimits)
		if err != nil {
			return nil, err
		}
		var answer bytes.Buffer
		_, err = answer.ReadFrom(response.Body)
		if err = errors.Join(err, response.Body.Close()); err != nil || response.StatusCode == http.StatusOK {
			return answer.Bytes(), err
		}
		refusal := fmt.Errorf("%s answered %s", Host(c.API), response.Status)
		if attempt == attempts || response.StatusCode != http.StatusTooManyRequests && response.StatusCode < http.StatusInternalServerError {
			return nil, refusal
		}
		if !sleep.For(ctx, time.Duration(attempt*attempt)*250*time.Millisecond) {
			return nil, refusal
		}
	}
}
