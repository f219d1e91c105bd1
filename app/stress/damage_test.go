//go:build stress && linux

package stress

import (
	"database/sql"
	"encoding/binary"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/beamguard/beam/core/store"
)

const later = "from a later version"

// damages change a state file, and report whether they apply to it.
var damages = []struct {
	name  string
	apply func(m *machine, path string) bool
}{
	{"cut short", rewrite(func(m *machine, data []byte) []byte { return data[:m.random.IntN(max(len(data)-2, 1))] })},
	{"garbage", rewrite(func(m *machine, data []byte) []byte {
		for i := range data {
			data[i] = byte(m.random.Uint32())
		}
		return data
	})},
	{"zeroed", rewrite(func(_ *machine, data []byte) []byte { return make([]byte, len(data)) })},
	{later, makeLater},
}

func rewrite(change func(*machine, []byte) []byte) func(*machine, string) bool {
	return func(m *machine, path string) bool {
		write(m.t, path, string(change(m, []byte(read(m.t, path)))))
		return true
	}
}

// formatVersion finds where each of Beam's formats says that it is the first.
var formatVersion = regexp.MustCompile(`("v": ?|"version": ?|^beam undo |\nstart |^trail |^\nv|^)1([\s,}])`)

func makeLater(m *machine, path string) bool {
	if filepath.Ext(path) == ".db" {
		m.execute(path, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)`)
		return true
	}
	before := read(m.t, path)
	after := formatVersion.ReplaceAllString(before, "${1}9$2")
	write(m.t, path, after)
	return after != before
}

func (m *machine) openDatabase(path string) *sql.DB {
	db, err := sql.Open("sqlite", "file:"+path+"?mode=rw&_busy_timeout=10000")
	m.must(err)
	return db
}

func (m *machine) execute(path, statement string) {
	db := m.openDatabase(path)
	defer db.Close()
	_, err := db.ExecContext(m.t.Context(), statement)
	m.must(err)
}

// column returns what a query finds in the store of a folder, or nothing if that cannot be read.
func (m *machine) column(dir, query string) []string {
	db := m.openDatabase(store.Path(dir))
	defer db.Close()
	values, _ := store.All(m.t.Context(), db, func(value *string) []any { return []any{value} }, query)
	return values
}

var (
	writtenTime = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z`)
	nanoseconds = regexp.MustCompile(`\b1\d{18}\b`)
)

// shiftTimes moves the times of all files, and those that Beam has stored. To a program that starts afterwards, the
// clock has jumped the other way.
func (m *machine) shiftTimes(by time.Duration) {
	times := map[string]time.Time{}
	walk(home, func(path string, info fs.FileInfo) { times[path] = info.ModTime() })
	for _, path := range stateFiles() {
		if filepath.Ext(path) == ".db" {
			for _, set := range m.column(filepath.Dir(path), `SELECT t.name || ' SET ' || c.name FROM sqlite_schema t, pragma_table_info(t.name) c
				WHERE t.type = 'table' AND c.name GLOB '*_us'`) {
				name := strings.Fields(set)[2]
				m.execute(path, fmt.Sprintf("UPDATE %s = %s + %d WHERE %s > 0", set, name, by.Microseconds(), name))
			}
		} else {
			write(m.t, path, shiftContent(read(m.t, path), by))
		}
	}
	for path, modified := range times {
		at := unix.NsecToTimespec(modified.Add(by).UnixNano())
		_ = unix.UtimesNanoAt(unix.AT_FDCWD, path, []unix.Timespec{at, at}, unix.AT_SYMLINK_NOFOLLOW) // SQLite may have dropped a side file.
		if day, rest, _ := strings.Cut(filepath.Base(path), "."); strings.HasSuffix(rest, ".jsonl") {
			m.must(os.Rename(path, strings.Replace(path, day, modified.Add(by).UTC().Format(time.DateOnly), 1)))
		}
	}
}

func shiftContent(text string, by time.Duration) string {
	if strings.HasPrefix(text, "beam undo ") {
		// Its head says when the call ran. The other times are under a checksum.
		data, ran := []byte(text), len("beam undo 1\n")+6*8
		binary.LittleEndian.PutUint64(data[ran:], binary.LittleEndian.Uint64(data[ran:])+uint64(by))
		return string(data)
	}
	if slices.Contains([]byte(text), 0) {
		return text
	}
	text = writtenTime.ReplaceAllStringFunc(text, func(written string) string {
		if at, err := time.Parse(time.RFC3339, written); err == nil && !at.IsZero() {
			return at.Add(by).Format(time.RFC3339Nano)
		}
		return written
	})
	return nanoseconds.ReplaceAllStringFunc(text, func(digits string) string {
		at, _ := strconv.ParseInt(digits, 10, 64) // The pattern lets only numbers through.
		return strconv.FormatInt(at+int64(by), 10)
	})
}
