package advisory

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/platform/files"
)

const (
	// mostChanges is where fetching records one by one costs more than the zip.
	mostChanges = 2000
	// exportLag is how long after it was modified a record may first show in OSV's files.
	exportLag = 6 * time.Hour
)

var zipLimits = outbound.Limits{Time: time.Hour, Bytes: 4 << 30}

// Update is what was done to one ecosystem's index.
type Update struct {
	Ecosystem  string `json:"ecosystem"`
	Advisories int    `json:"advisories"`
	// Full is true if it was built anew from the zip. Otherwise Fetched counts the records that were fetched singly.
	Full    bool `json:"full"`
	Fetched int  `json:"fetched"`
	// Unreadable names the records that were left out, each with the cause.
	Unreadable []string `json:"unreadable"`
}

// Lock keeps other updates out until it is closed. Checks go on meanwhile.
func (c *Checker) Lock(ctx context.Context) (io.Closer, error) {
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return nil, err
	}
	return files.Lock(ctx, filepath.Join(c.Dir, "lock"))
}

// Refresh brings an ecosystem's index up to date: with the records that have changed, if they are few and full is false,
// and otherwise from the zip. After an error the index is as it was. The caller holds the Lock.
func (c *Checker) Refresh(ctx context.Context, ecosystem string, full bool) (Update, error) {
	folder := strings.TrimSuffix(c.Downloads, "/") + "/" + url.PathEscape(ecosystem) + "/"
	started := time.Now()
	if !full {
		// Whatever stops the small steps, such as a mirror that has only zips, the zip mends.
		if update, err := c.catchUp(ctx, ecosystem, folder, started); err == nil {
			return update, nil
		}
	}
	path := filepath.Join(c.Dir, "download.zip")
	download, err := os.Create(path)
	if err != nil {
		return Update{}, err
	}
	defer func() { _ = os.Remove(path) }() // The next update writes over it.
	if err := errors.Join(c.Client.Get(ctx, folder+"all.zip", zipLimits, download), download.Close()); err != nil {
		return Update{}, err
	}
	return c.build(ctx, ecosystem, path, started)
}

// Import builds an ecosystem's index from a copy of OSV's zip, and dates it by that file. The caller holds the Lock.
func (c *Checker) Import(ctx context.Context, ecosystem, path string) (Update, error) {
	written, err := writtenAt(path)
	if err != nil {
		return Update{}, err
	}
	return c.build(ctx, ecosystem, path, written)
}

func writtenAt(path string) (time.Time, error) {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}, err
	}
	// A date in the future would keep a copy fresh until then.
	return slices.MinFunc([]time.Time{info.ModTime(), time.Now()}, time.Time.Compare), nil
}

// draft gathers the lines of an index, from several goroutines.
type draft struct {
	Update
	mutex  sync.Mutex
	lines  []line
	newest time.Time
}

func (d *draft) add(data []byte) error {
	record, err := parseRecord(data)
	if err != nil {
		return err
	}
	var lines []line
	for _, e := range entriesOf(record) {
		if e.Ecosystem == d.Ecosystem {
			l, err := e.line()
			if err != nil {
				return err
			}
			lines = append(lines, l)
		}
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.lines = append(d.lines, lines...)
	if record.Modified.After(d.newest) {
		d.newest = record.Modified
	}
	return nil
}

func (c *Checker) build(ctx context.Context, ecosystem, path string, taken time.Time) (Update, error) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return Update{}, fmt.Errorf("read the zip: %w", err)
	}
	defer archive.Close()
	d := draft{Update: Update{Ecosystem: ecosystem, Full: true}}
	group, ctx := errgroup.WithContext(ctx)
	for share := range slices.Chunk(archive.File, len(archive.File)/runtime.GOMAXPROCS(0)+1) {
		group.Go(func() error { return d.addFiles(ctx, share) })
	}
	if err := group.Wait(); err != nil {
		return Update{}, err
	}
	// An empty index would pass every package.
	if len(d.lines) == 0 {
		return Update{}, fmt.Errorf("the zip holds no advisory for %s", ecosystem)
	}
	slices.Sort(d.Unreadable)
	d.Advisories, err = writeIndex(c.Dir, ecosystem, d.lines, taken, d.newest)
	return d.Update, err
}

func (d *draft) addFiles(ctx context.Context, members []*zip.File) error {
	var data bytes.Buffer
	for _, member := range members {
		if !strings.HasSuffix(member.Name, ".json") {
			continue
		}
		// The reader refuses more than the size that is declared.
		if member.UncompressedSize64 > maxRecordBytes {
			return fmt.Errorf("%s in the zip is larger than %d MB", member.Name, maxRecordBytes>>20)
		}
		content, err := member.Open()
		if err == nil {
			data.Reset()
			_, err = data.ReadFrom(content)
			err = errors.Join(err, content.Close(), ctx.Err())
		}
		if err != nil {
			return fmt.Errorf("read %s in the zip: %w", member.Name, err)
		}
		if err := d.add(data.Bytes()); err != nil {
			d.mutex.Lock()
			d.Unreadable = append(d.Unreadable, member.Name+": "+err.Error())
			d.mutex.Unlock()
		}
	}
	return nil
}

func (c *Checker) catchUp(ctx context.Context, ecosystem, folder string, now time.Time) (Update, error) {
	local, err := openIndex(c.Dir, ecosystem)
	if err != nil {
		return Update{}, err
	}
	d := draft{Update: Update{Ecosystem: ecosystem}, newest: time.Unix(local.Newest, 0)}
	d.lines, err = local.lines()
	local.close() // Windows replaces no file that is open.
	if err != nil {
		return Update{}, err
	}
	changed, err := c.changedSince(ctx, folder, min(local.Newest, local.Updated.Add(-exportLag).Unix()))
	if err != nil {
		return Update{}, err
	}
	d.lines = slices.DeleteFunc(d.lines, func(l line) bool { _, id, _ := l.split(); return changed[string(id)] })
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallel)
	for id := range changed {
		group.Go(func() error {
			var data bytes.Buffer
			if err := c.Client.Get(ctx, folder+url.PathEscape(id)+".json", apiLimits, &data); err != nil {
				return err
			}
			return d.add(data.Bytes())
		})
	}
	if err := group.Wait(); err != nil {
		return Update{}, err
	}
	d.Fetched = len(changed)
	d.Advisories, err = writeIndex(c.Dir, ecosystem, d.lines, now, d.newest)
	return d.Update, err
}

// changedSince reads OSV's list of changes, which has the newest first, only as far as a Unix time.
func (c *Checker) changedSince(ctx context.Context, folder string, since int64) (map[string]bool, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, folder+"modified_id.csv", nil)
	if err != nil {
		return nil, err
	}
	response, err := c.Client.Do(request, apiLimits)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	changed := map[string]bool{}
	rows := bufio.NewScanner(response.Body)
	for response.StatusCode == http.StatusOK && len(changed) <= mostChanges {
		if !rows.Scan() {
			if len(changed) == 0 {
				break
			}
			return changed, rows.Err()
		}
		when, id, _ := strings.Cut(rows.Text(), ",")
		modified, err := time.Parse(time.RFC3339, when)
		if err != nil || modified.Unix() <= since {
			return changed, err
		}
		changed[id] = true
	}
	return nil, errors.New("the list of changes is missing or too long")
}
