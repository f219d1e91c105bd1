package workspace

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/beamguard/beam/core/store"
	"github.com/beamguard/beam/core/store/storetest"
	"github.com/beamguard/beam/platform/must"
)

func openStore(t *testing.T, dir, database string) *store.Store {
	t.Helper()
	db, err := store.OpenWorkspace(t.Context(), dir, database)
	must.Succeed(t, err)
	t.Cleanup(func() { must.Succeed(t, db.Close()) })
	return db
}

// dump returns every row of a backup, but for those that a restore changes on purpose.
func dump(t *testing.T, path string) (lines []string) {
	db, err := sql.Open("sqlite", path)
	must.Succeed(t, err)
	defer db.Close()
	list := func(query string) []string {
		texts, err := store.All(t.Context(), db, store.Column[string], query)
		must.Succeed(t, err)
		return texts
	}
	for _, table := range list(`SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('goose_db_version', 'audit', 'user_sessions', 'user_links')`) {
		columns := list(fmt.Sprintf(`SELECT 'quote("' || name || '")' FROM pragma_table_info('%s')`, table))
		lines = append(lines, list(fmt.Sprintf(`SELECT concat_ws(' ', '%s', %s) FROM %[1]s`, table, strings.Join(columns, ", ")))...)
	}
	slices.Sort(lines)
	return lines
}

func TestABackupRestoresWhole(t *testing.T) {
	original := storetest.Store(t)
	credentials(t, original)
	first := filepath.Join(t.TempDir(), "it's a backup.db")
	must.Succeed(t, original.Backup(t.Context(), first))
	if err := original.Backup(t.Context(), first); err == nil {
		t.Error("a backup was overwritten")
	}
	want := dump(t, first)
	if !slices.ContainsFunc(want, func(line string) bool { return strings.Contains(line, "disabled@example.com") }) {
		t.Fatalf("the backup holds %q", want)
	}
	for _, database := range slices.Compact([]string{"", storetest.NewDatabase(t)}) {
		dir, second := t.TempDir(), filepath.Join(t.TempDir(), "second.db")
		must.Succeed(t, Restore(t.Context(), first, dir, database))
		if err := Restore(t.Context(), first, dir, database); err == nil || !strings.Contains(err.Error(), "holds a workspace already") {
			t.Errorf("over a workspace: got %v", err)
		}
		restored := openStore(t, dir, database)
		must.Succeed(t, restored.Backup(t.Context(), second))
		if got := dump(t, second); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		var sessions int
		if must.Succeed(t, restored.Read().QueryRowContext(t.Context(), `SELECT count(*) FROM user_sessions`).Scan(&sessions)); sessions != 0 {
			t.Errorf("%d sessions came back", sessions)
		}
	}
}

func TestWhatIsNotAWholeBackupRestoresNothing(t *testing.T) {
	db := storetest.Store(t)
	backup := func() []byte {
		path := filepath.Join(t.TempDir(), "backup.db")
		must.Succeed(t, db.Backup(t.Context(), path))
		data, err := os.ReadFile(path)
		must.Succeed(t, err)
		return data
	}
	unused := backup()
	credentials(t, db)
	whole := backup()
	dir, database, path := t.TempDir(), storetest.NewDatabase(t), filepath.Join(t.TempDir(), "given.db")
	for name, data := range map[string][]byte{"empty": nil, "text": []byte("a line\n"), "cut short": whole[:len(whole)-4096], "ownerless": unused} {
		must.Succeed(t, os.WriteFile(path, data, 0o600))
		err := Restore(t.Context(), path, dir, database)
		if left, _ := os.ReadDir(dir); err == nil || !strings.Contains(err.Error(), "given.db") || len(left) > 0 {
			t.Errorf("%s: got %v, and %v is left", name, err, left)
		}
	}
	must.Succeed(t, os.WriteFile(path, whole, 0o600))
	must.Succeed(t, Restore(t.Context(), path, dir, database))
}
