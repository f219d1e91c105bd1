package advisory

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/beamguard/beam/platform/must"
)

func TestRefreshTakesSmallSteps(t *testing.T) {
	flaw := func(id string) record { return record{ID: id, Ecosystem: NPM, Name: "a"} }
	c, server := serve(t, flaw("KEPT"), flaw("MENDED"), flaw("WITHDRAWN"))
	refresh := func(want Update, found string) {
		t.Helper()
		got, err := c.Refresh(t.Context(), NPM, false)
		result, _ := c.Check(t.Context(), []Package{npm("a 1.0.0")})
		if want.Ecosystem = NPM; err != nil || !reflect.DeepEqual(got, want) || ids(result) != found {
			t.Fatalf("got %+v, %v, and found %s", got, err, ids(result))
		}
	}
	refresh(Update{Advisories: 3, Full: true}, "KEPT MENDED WITHDRAWN")
	refresh(Update{Advisories: 3}, "KEPT MENDED WITHDRAWN")
	now := time.Now()
	server.Put(record{ID: "MENDED", Ecosystem: NPM, Name: "a", Fixed: "1.0.0", Modified: now},
		record{ID: "WITHDRAWN", Ecosystem: NPM, Name: "a", Withdrawn: true, Modified: now})
	refresh(Update{Advisories: 2, Fetched: 2}, "KEPT")
	server.Put(record{ID: "LATE", Ecosystem: NPM, Name: "a", Modified: now.Add(-time.Hour)})
	refresh(Update{Advisories: 3, Fetched: 3}, "KEPT LATE")
	server.Fail("/npm/modified_id.csv", 1)
	refresh(Update{Advisories: 3, Full: true}, "KEPT LATE")

	server.Fail("/npm/all.zip", 1)
	_, err := c.Refresh(t.Context(), NPM, true)
	if result, _ := c.Check(t.Context(), []Package{npm("a 1.0.0")}); err == nil || ids(result) != "KEPT LATE" {
		t.Errorf("after a failed update: %v, found %s", err, ids(result))
	}
}

func TestImportOfOddZips(t *testing.T) {
	c, _ := serve(t)
	load := func(members map[string][]byte) (Update, error) {
		var data bytes.Buffer
		archive := zip.NewWriter(&data)
		for name, content := range members {
			w, err := archive.Create(name)
			must.Succeed(t, err)
			_, err = w.Write(content)
			must.Succeed(t, err)
		}
		must.Succeed(t, archive.Close())
		path := filepath.Join(t.TempDir(), "all.zip")
		must.Succeed(t, os.WriteFile(path, data.Bytes(), 0o600))
		return c.Import(t.Context(), NPM, path)
	}
	sound := record{ID: "A", Ecosystem: NPM, Name: "a"}.JSON()
	if update, err := load(map[string][]byte{"A.json": sound, "B.json": []byte("{")}); err != nil || update.Advisories != 1 || len(update.Unreadable) != 1 {
		t.Errorf("with a broken record: %+v, %v", update, err)
	}
	for name, members := range map[string]map[string][]byte{
		"empty": nil, "another ecosystem's": {"A.json": record{ID: "A", Ecosystem: Go, Name: "a"}.JSON()},
		"swollen": {"A.json": sound, "B.json": make([]byte, maxRecordBytes+1)},
	} {
		if _, err := load(members); err == nil {
			t.Errorf("the %s zip was taken", name)
		}
	}
}

func TestADamagedIndexNeverHidesAFlaw(t *testing.T) {
	c, _ := serve(t)
	c.Offline = true
	var records []record
	var packages []Package
	for i := range 30 {
		records, packages = append(records, record{ID: fmt.Sprint("X-", i), Ecosystem: NPM, Name: fmt.Sprint("p", i)}), append(packages, npm(fmt.Sprint("p", i, " 1.0.0")))
	}
	importAged(t, c, 0, records...)
	path := indexPath(c.Dir, NPM)
	sound, err := os.ReadFile(path)
	must.Succeed(t, err)
	rapid.Check(t, func(r *rapid.T) {
		data, at := slices.Clone(sound), rapid.IntRange(0, len(sound)-1).Draw(r, "at")
		switch rapid.IntRange(0, 2).Draw(r, "damage") {
		case 0:
			data[at] ^= rapid.Byte().Draw(r, "bits")
		case 1:
			clear(data[at:])
		default:
			data = data[:at]
		}
		must.Succeed(t, os.WriteFile(path, data, 0o600))
		if result, err := c.Check(t.Context(), packages); err == nil && len(result.Vulnerabilities) != len(packages) {
			r.Fatalf("found only %s", ids(result))
		}
	})
}
