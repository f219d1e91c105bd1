// Package notebook is what a person keeps in Beam: tasks in lists and projects, notes, snippets, commands and scripts.
//
// It has a store of its own, since the history's may be deleted at any time and filled again from the journal. Each
// change returns the item as it was read back. Secrets are masked in prose, and refused in what must stay exact.
package notebook

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/beamguard/beam/core/secrets"
	"github.com/beamguard/beam/core/store"
)

// The errors that callers may tell apart.
var (
	ErrNotFound = errors.New("there is no")
	ErrExists   = errors.New("exists already")
	ErrChanged  = errors.New("has changed since it was shown")
)

// Notebook is one person's. Any number of processes may have it open.
type Notebook struct {
	// Detector keeps secrets out of what is stored and exported.
	Detector secrets.Detector

	store *store.Store
	// scripts is their folder. A notebook in memory has none, and keeps them with the rest.
	scripts string
}

// Folder returns the folder of the notebook's store.
func Folder(stateDir string) string { return filepath.Join(stateDir, "notebook") }

// Open opens the notebook in the state folder, making it if need be.
func Open(ctx context.Context, stateDir string) (*Notebook, error) {
	s, err := store.OpenWorkspace(ctx, Folder(stateDir), "")
	if err != nil {
		return nil, err
	}
	return &Notebook{store: s, scripts: filepath.Join(stateDir, "scripts")}, nil
}

// Close closes the notebook.
func (n *Notebook) Close() error { return n.store.Close() }

func (n *Notebook) inFiles(kind Kind) bool { return kind == Script && n.scripts != "" }

const selectItems = `SELECT kind, number, name, body, list, project, link, created_us, done_us FROM items WHERE kind = $1`

func (it *Item) fields() []any {
	return []any{&it.Kind, &it.Number, &it.Name, &it.Text, &it.List, &it.Project, &it.Link, store.Time(&it.Created), store.Time(&it.Done)}
}

func key(handle string) string { return strings.ToLower(strings.TrimSpace(handle)) }

// All returns the items of a kind: tasks by number, and others by name, after Inbox or General.
func (n *Notebook) All(ctx context.Context, kind Kind) ([]Item, error) {
	if n.inFiles(kind) {
		return n.allScripts()
	}
	items, err := store.All(ctx, n.store.Read(), (*Item).fields, selectItems+` ORDER BY number, handle`, kind)
	if first, ok := defaultOf(kind); ok {
		items = slices.Insert(items, 0, first)
	}
	return items, err
}

func defaultOf(kind Kind) (Item, bool) {
	if kind == List {
		return Item{Kind: List, Name: Inbox}, true
	}
	return Item{Kind: Project, Name: General}, kind == Project
}

// Get returns an item by its handle.
func (n *Notebook) Get(ctx context.Context, kind Kind, handle string) (Item, error) {
	if n.inFiles(kind) {
		return n.script(handle)
	}
	return get(ctx, n.store.Read(), kind, handle)
}

func get(ctx context.Context, from store.Reader, kind Kind, handle string) (Item, error) {
	if it, ok := defaultOf(kind); ok && key(handle) == key(it.Name) {
		return it, nil
	}
	it, err := store.One(ctx, from, (*Item).fields, selectItems+` AND handle = $2`, kind, key(handle))
	if errors.Is(err, store.ErrNotFound) {
		err = fmt.Errorf("%w %s", ErrNotFound, label(kind, handle))
	}
	return it, err
}

func label(kind Kind, handle string) string {
	if kind == Task {
		return "task #" + handle
	}
	return fmt.Sprintf("%s %q", kind, handle)
}

// Search returns the items of some kinds, or with none of any, that hold each of the words in any letter case.
func (n *Notebook) Search(ctx context.Context, words string, kinds ...Kind) (found []Item, err error) {
	if len(kinds) == 0 {
		kinds = []Kind{Task, Note, Snippet, Command, Script}
	}
	wanted := store.SearchFor(words)
	for _, kind := range kinds {
		items, err := n.All(ctx, kind)
		if err != nil {
			return nil, err
		}
		found = append(found, slices.DeleteFunc(items, func(it Item) bool { return !wanted.In(it.Name, it.Text, it.List, it.Project) })...)
	}
	return found, nil
}

// Add stores a new item, and never replaces one. A task is given its number, and its list and project are made if need be.
func (n *Notebook) Add(ctx context.Context, it Item) (Item, error) {
	it, err := it.clean(n.Detector)
	if err != nil {
		return Item{}, err
	}
	if n.inFiles(it.Kind) {
		return n.addScript(it)
	}
	err = n.store.Write(ctx, func(tx *sql.Tx) (err error) {
		if it.Kind == Task {
			err = tx.QueryRowContext(ctx, `UPDATE task_numbers SET last_number = last_number + 1 RETURNING last_number`).Scan(&it.Number)
		}
		if err == nil {
			it, err = insert(ctx, tx, it)
		}
		return err
	})
	return it, err
}

func insert(ctx context.Context, tx *sql.Tx, it Item) (Item, error) {
	switch _, err := get(ctx, tx, it.Kind, it.Handle()); {
	case err == nil:
		return Item{}, fmt.Errorf("the %s %w", label(it.Kind, it.Handle()), ErrExists)
	case !errors.Is(err, ErrNotFound):
		return Item{}, err
	}
	if it.Kind == Task {
		for kind, name := range map[Kind]*string{List: &it.List, Project: &it.Project} {
			holder, err := get(ctx, tx, kind, *name)
			if errors.Is(err, ErrNotFound) {
				holder, err = insert(ctx, tx, Item{Kind: kind, Name: *name, Created: time.Now()})
			}
			if err != nil {
				return Item{}, err
			}
			*name = holder.Name
		}
	}
	_, err := tx.ExecContext(ctx, `INSERT INTO items (kind, handle, number, name, body, list, project, link, created_us, done_us)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
		it.Kind, key(it.Handle()), it.Number, it.Name, it.Text, it.List, it.Project, it.Link, store.Micros(it.Created), store.Micros(it.Done))
	if err != nil {
		return Item{}, err
	}
	return get(ctx, tx, it.Kind, it.Handle())
}
