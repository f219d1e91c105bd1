package notebook

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/beamguard/beam/core/store"
)

// Update changes items, all of them or none, and only if they are still as they were read. A list or a project that is
// renamed takes its tasks along. Scripts are files, and are changed with an editor.
func (n *Notebook) Update(ctx context.Context, items []Item, change func(*Item)) (changed []Item, err error) {
	err = n.store.Write(ctx, func(tx *sql.Tx) error {
		for _, old := range items {
			if n.inFiles(old.Kind) {
				return fmt.Errorf("a script is a file; change %s with an editor", old.Path)
			}
			it := old
			change(&it)
			it, err := it.clean(n.Detector)
			if err == nil {
				err = remove(ctx, tx, old)
			}
			if err == nil {
				it, err = insert(ctx, tx, it)
			}
			if err == nil && (it.Kind == List || it.Kind == Project) {
				_, err = tx.ExecContext(ctx, `UPDATE items SET `+string(it.Kind)+` = $1 WHERE `+string(it.Kind)+` = $2`, it.Name, old.Name)
			}
			if err != nil {
				return err
			}
			changed = append(changed, it)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return changed, nil
}

// Delete deletes items, all of them or none, and only if they are still as they were read. A list or a project must come
// after all of its tasks, so that none goes unseen.
func (n *Notebook) Delete(ctx context.Context, items []Item) error {
	if len(items) == 1 && n.inFiles(items[0].Kind) {
		return n.deleteScript(ctx, items[0])
	}
	if slices.ContainsFunc(items, func(it Item) bool { return n.inFiles(it.Kind) }) {
		return errors.New("scripts are deleted one at a time")
	}
	return n.store.Write(ctx, func(tx *sql.Tx) error {
		for _, it := range items {
			if err := remove(ctx, tx, it); err != nil {
				return err
			}
			if it.Kind != List && it.Kind != Project {
				continue
			}
			held, err := store.All(ctx, tx, (*Item).fields, selectItems+` AND `+string(it.Kind)+` = $2 LIMIT 1`, Task, it.Name)
			if err != nil {
				return err
			}
			if len(held) > 0 {
				return it.changedError()
			}
		}
		return nil
	})
}

func remove(ctx context.Context, tx *sql.Tx, it Item) error {
	if it.IsDefault() {
		return fmt.Errorf("the %s is where tasks go by default, and stays as it is", label(it.Kind, it.Name))
	}
	stored, err := get(ctx, tx, it.Kind, it.Handle())
	if err != nil {
		return err
	}
	if stored != it {
		return it.changedError()
	}
	_, err = tx.ExecContext(ctx, `DELETE FROM items WHERE kind = $1 AND handle = $2`, it.Kind, key(it.Handle()))
	return err
}

func (it Item) changedError() error {
	return fmt.Errorf("the %s %w; nothing was done", label(it.Kind, it.Handle()), ErrChanged)
}
