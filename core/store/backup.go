package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"

	"github.com/pressly/goose/v3"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/beamguard/beam/platform/files"
)

// A backup is a SQLite store, whatever it was taken from. So it carries the version of its schema, migrations bring an
// old one up to date, and it moves a workspace from one kind of database to the other.

// Backup writes all of the store, as it is at one moment, to a new private file. The file appears only when it is whole.
func (s *Store) Backup(ctx context.Context, path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists already; name a new file", path)
	}
	return inScratch(filepath.Dir(path), func(dir string) error {
		var err error
		if s.postgres {
			err = useSQLite(ctx, dir, func(to *Store) error { return to.fillFromPostgres(ctx, s) })
		} else if err = os.WriteFile(Path(dir), nil, 0o600); err == nil {
			_, err = s.db.ExecContext(ctx, `VACUUM INTO $1`, Path(dir))
		}
		if hasCode(err, sqlite3.SQLITE_FULL) {
			err = fmt.Errorf("%w; free some space on that disk", err)
		}
		if err != nil {
			return fmt.Errorf("back up to %s: %w", path, err)
		}
		return moveSynced(Path(dir), path)
	})
}

// Restore makes a workspace's store from a backup, where OpenWorkspace will find it and where there is none. The backup
// is only read. finish sees the restored store before anyone else can, and may refuse it.
func Restore(ctx context.Context, backup, dir, address string, finish func(*sql.Tx) error) error {
	for _, suffix := range []string{"", "-wal"} {
		if _, err := os.Lstat(Path(dir) + suffix); err == nil && address == "" {
			return fmt.Errorf("%s holds a workspace already; stop its server and move that folder aside", dir)
		}
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return inScratch(dir, func(scratch string) error {
		if err := copyBackup(ctx, backup, Path(scratch)); err != nil {
			return fmt.Errorf("%s cannot be restored: %w", backup, err)
		}
		err := useSQLite(ctx, scratch, func(from *Store) error {
			if err := from.Write(ctx, finish); err != nil || address == "" {
				return err
			}
			to, err := OpenWorkspace(ctx, "", address)
			if err != nil {
				return err
			}
			return errors.Join(to.fillFromSQLite(ctx, from), to.Close())
		})
		if err != nil || address != "" {
			return err
		}
		return moveSynced(Path(scratch), Path(dir))
	})
}

func inScratch(parent string, work func(dir string) error) error {
	files.RemoveAbandoned(parent)
	dir := filepath.Join(parent, files.TempName())
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	return errors.Join(work(dir), os.RemoveAll(dir))
}

func useSQLite(ctx context.Context, dir string, work func(*Store) error) error {
	s, err := OpenWorkspace(ctx, dir, "")
	if err != nil {
		return err
	}
	return errors.Join(work(s), s.Close())
}

func moveSynced(from, to string) error {
	file, err := os.OpenFile(from, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return files.SyncDir(filepath.Dir(to))
}

// copyBackup copies a file, and checks that it is a whole store.
func copyBackup(ctx context.Context, from, to string) error {
	if info, err := os.Stat(from + "-wal"); err == nil && info.Size() > 0 {
		return errors.New("part of it is in its -wal file, as it is in use or was not closed; make a backup with `beam workspace backup`")
	}
	source, _, err := files.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	if err = errors.Join(err, target.Close()); err != nil {
		return err
	}
	db, err := sql.Open("sqlite", "file:"+url.PathEscape(filepath.ToSlash(to)))
	if err != nil {
		return err
	}
	defer db.Close()
	var state string
	if err := db.QueryRowContext(ctx, `SELECT quick_check FROM pragma_quick_check, `+goose.DefaultTablename).Scan(&state); err != nil || state != "ok" {
		return fmt.Errorf("it is damaged, or is not a backup (%v)", cmp.Or[any](err, state))
	}
	return nil
}
