package notebook

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/core/store"
	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/versioned"
)

// The format of an export, and the most bytes that one may have.
const (
	Version   = 2
	MaxExport = 64 << 20
)

// envelope is an export. Its data has a list for each kind, under the kind's plural.
type envelope[Data any] struct {
	Version    int       `json:"version"`
	ExportedAt time.Time `json:"exportedAt"`
	Data       Data      `json:"data"`
}

func (k Kind) plural() string { return string(k) + "s" }

// Export returns the whole notebook as a version-2 envelope, and how many items that holds.
func (n *Notebook) Export(ctx context.Context) (export []byte, count int, err error) {
	data := map[string][]Item{}
	for _, kind := range Kinds {
		items, err := n.All(ctx, kind)
		if err != nil {
			return nil, 0, err
		}
		if _, hasDefault := defaultOf(kind); hasDefault {
			items = items[1:]
		}
		for i := range items {
			items[i].Kind = ""
			if kind == Script { // An editor may have put anything there.
				items[i].Text = n.Detector.Redact(items[i].Text)
			}
		}
		data[kind.plural()], count = items, count+len(items)
	}
	export, err = json.Marshal(envelope[map[string][]Item]{Version, time.Now().UTC().Truncate(time.Second), data},
		json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if err == nil && len(export) >= MaxExport {
		err = fmt.Errorf("the notebook is larger than an export may be (%d MB)", MaxExport>>20)
	}
	if err != nil {
		return nil, 0, err
	}
	// The scripts' folder can hold what an export cannot, such as two names that differ only in letter case.
	loaded, err := load(ctx, "the export", export)
	if err != nil {
		return nil, 0, fmt.Errorf("it could not be read back, so rename or change this first: %w", err)
	}
	return append(export, '\n'), count, loaded.Close()
}

// Load reads an export into a notebook in memory. The file is never written.
func Load(ctx context.Context, path string) (*Notebook, error) {
	export, err := files.ReadLimited(path, MaxExport)
	if err != nil {
		return nil, fmt.Errorf("read the export: %w", err)
	}
	return load(ctx, path, export)
}

func load(ctx context.Context, path string, export []byte) (*Notebook, error) {
	items, err := decode(export)
	if err != nil {
		return nil, fmt.Errorf("%s is not a version-%d export of Beam's console: %w", path, Version, err)
	}
	s, err := store.OpenMemory(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.Write(ctx, func(tx *sql.Tx) error { return fill(ctx, tx, items) }); err != nil {
		return nil, errors.Join(fmt.Errorf("load %s: %w", path, err), s.Close())
	}
	return &Notebook{store: s}, nil
}

func decode(export []byte) (all []Item, err error) {
	export = bytes.TrimPrefix(export, []byte("\ufeff"))
	anyCase := json.MatchCaseInsensitiveNames(true)
	// The version is read first, since another may have data of any shape.
	var outer envelope[jsontext.Value]
	switch err := json.Unmarshal(export, &outer, anyCase); {
	case outer.Version > Version:
		return nil, versioned.Check("it", outer.Version, Version)
	case err != nil:
		return nil, err
	case outer.Version == 0:
		return nil, errors.New("it has no version")
	case outer.Version != Version:
		return nil, fmt.Errorf("its version is %d", outer.Version)
	case outer.Data.Kind() != '{':
		return nil, errors.New("it has no data")
	}
	var data struct{ Lists, Projects, Tasks, Notes, Snippets, Commands, Scripts []Item }
	if err := json.Unmarshal(outer.Data, &data, anyCase, json.RejectUnknownMembers(true)); err != nil {
		return nil, err
	}
	for i, items := range [][]Item{data.Lists, data.Projects, data.Tasks, data.Notes, data.Snippets, data.Commands, data.Scripts} {
		for place, it := range items {
			it.Kind = Kinds[i]
			if it, err = it.clean(nil); err == nil && it.Kind == Task && (it.Number < 1 || it.Number > 1<<53) {
				err = errors.New("a task needs a number from 1 up")
			}
			if err != nil {
				return nil, fmt.Errorf("entry %d of its %s: %w", place+1, it.Kind.plural(), err)
			}
			all = append(all, it)
		}
	}
	return all, nil
}

func fill(ctx context.Context, tx *sql.Tx, items []Item) error {
	for _, it := range items {
		if it.IsDefault() {
			continue
		}
		if _, err := insert(ctx, tx, it); err != nil {
			return err
		}
	}
	_, err := tx.ExecContext(ctx, `UPDATE task_numbers SET last_number = (SELECT coalesce(max(number), 0) FROM items WHERE kind = $1)`, Task)
	return err
}
