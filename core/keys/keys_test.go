package keys_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/beamguard/beam/core/keys"
	"github.com/beamguard/beam/platform/keychain"
)

// ring is a keychain in memory. It has no lock of its own, since the store's must do.
type ring struct {
	items   map[string]string
	failure error
}

func (r *ring) Name() string                { return "the test's keychain" }
func (r *ring) Check(context.Context) error { return r.failure }

func (r *ring) Set(_ context.Context, name, secret string) error {
	if r.failure == nil {
		r.items[name] = secret
	}
	return r.failure
}

func (r *ring) Get(_ context.Context, name string) (string, error) {
	if _, ok := r.items[name]; r.failure == nil && !ok {
		return "", keychain.ErrNotFound
	}
	return r.items[name], r.failure
}

func (r *ring) Remove(ctx context.Context, name string) error {
	_, err := r.Get(ctx, name)
	if err == nil {
		delete(r.items, name)
	}
	return err
}

func newStore(t *testing.T, failure error) (keys.Store, *ring) {
	r := &ring{map[string]string{}, failure}
	return keys.Store{Dir: filepath.Join(t.TempDir(), "state"), Keychain: r, FileFallback: true}, r
}

func set(t *testing.T, s keys.Store, name, value string) {
	t.Helper()
	if _, err := s.Set(t.Context(), name, value); err != nil {
		t.Fatal(err)
	}
}

func onDisk(s keys.Store) string {
	data, _ := os.ReadFile(filepath.Join(s.Dir, ".credentials.json"))
	return string(data)
}

func TestOnlyAnAbsentKeychainFallsBackToTheFile(t *testing.T) {
	for _, failure := range []error{nil, keychain.ErrAbsent, keychain.ErrLocked, context.DeadlineExceeded} {
		for _, allowed := range []bool{true, false} {
			s, _ := newStore(t, failure)
			s.FileFallback = allowed
			wantFile := allowed && errors.Is(failure, keychain.ErrAbsent)
			key, err := s.Set(t.Context(), "a", "the-value")
			if (err == nil) != (failure == nil || wantFile) || strings.Contains(onDisk(s), "the-value") != wantFile {
				t.Errorf("%v, allowed %v: got %v and the file %q", failure, allowed, err, onDisk(s))
			}
			if place, _ := s.Where(t.Context()); place != key.Place {
				t.Errorf("%v, allowed %v: Where says %q, but the key went to %q", failure, allowed, place, key.Place)
			}
		}
	}
}

func TestAKeyInTheKeychainStaysThereWhenThatIsOutOfReach(t *testing.T) {
	s, r := newStore(t, nil)
	set(t, s, "a", "first")
	r.failure = keychain.ErrAbsent
	_, setErr := s.Set(t.Context(), "a", "second")
	_, getErr := s.Get(t.Context(), "a")
	for _, err := range []error{setErr, getErr, s.Remove(t.Context(), "a")} {
		if err == nil || !strings.Contains(err.Error(), "cannot reach") {
			t.Errorf("got %v", err)
		}
	}
	r.failure = nil
	if value, err := s.Get(t.Context(), "a"); value != "first" {
		t.Errorf("got %q, %v", value, err)
	}
}

func TestAKeyLeavesTheFileForANewKeychain(t *testing.T) {
	s, r := newStore(t, keychain.ErrAbsent)
	set(t, s, "a", "the-value")
	s.FileFallback, r.failure = false, nil
	if value, err := s.Get(t.Context(), "a"); value != "" || err == nil {
		t.Errorf("a forbidden file gave %q, %v", value, err)
	}
	set(t, s, "a", "the-value")
	if strings.Contains(onDisk(s), "the-value") || r.items["a"] != "the-value" {
		t.Errorf("the file is %s and the keychain %v", onDisk(s), r.items)
	}
}

func TestTheFileIsMadePrivateAgain(t *testing.T) {
	s, _ := newStore(t, keychain.ErrAbsent)
	path := filepath.Join(s.Dir, ".credentials.json")
	for range 2 {
		set(t, s, "a", "value")
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
			t.Fatalf("got %v, %v", info, err)
		}
		if err := os.Chmod(path, 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAFileThatCannotBeReadIsLeftAloneAndNotQuoted(t *testing.T) {
	for content, want := range map[string]string{
		`{"v":2,"keys":[]}`: "newer", `{"v":1,"keys":{"a":{"set":"hunter2"}}}`: "damaged", `hunter2`: "damaged", ``: "damaged", `{"keys":{}}`: "damaged",
	} {
		s, _ := newStore(t, nil)
		set(t, s, "a", "value")
		if err := os.WriteFile(filepath.Join(s.Dir, ".credentials.json"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := s.Set(t.Context(), "b", "value")
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") || onDisk(s) != content {
			t.Errorf("%s: got %v, and the file %s", content, err, onDisk(s))
		}
	}
}

func TestBadNamesAndValuesAreRefusedUnquoted(t *testing.T) {
	s, _ := newStore(t, nil)
	for _, name := range []string{"", "-w", "a b", "a/b", "a:b", "ключ", strings.Repeat("n", 41), "ghp_" + strings.Repeat("x7Qm2Lp9Z", 4)} {
		if _, err := s.Set(t.Context(), name, "value"); err == nil || len(name) > 2 && strings.Contains(err.Error(), name) {
			t.Errorf("the name %q gave %v", name, err)
		}
	}
	for _, value := range []string{"", "\uFEFF\r\n", "a\x00b", "a\x1b[Db", "\xff\xfe", strings.Repeat("é", keys.MaxValue/2+1)} {
		if _, err := s.Set(t.Context(), "a", value); err == nil {
			t.Errorf("the value %q was taken", value)
		}
	}
	set(t, s, "a", strings.Repeat("k", keys.MaxValue)+"\r\n")
}

func TestConcurrentWritersLoseNothing(t *testing.T) {
	s, _ := newStore(t, keychain.ErrAbsent)
	const writers = 20
	var group sync.WaitGroup
	for i := range writers {
		group.Go(func() {
			if _, err := s.Set(t.Context(), fmt.Sprint("key", i), "value"); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if all, err := s.List(); len(all) != writers {
		t.Errorf("got %v, %v", all, err)
	}
}

func TestTheStoreActsAsAMap(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		s, _ := newStore(t, rapid.SampledFrom([]error{nil, keychain.ErrAbsent}).Draw(rt, "keychain"))
		want := map[string]string{}
		for range 4 {
			name := rapid.SampledFrom([]string{"a", "A", "b.1"}).Draw(rt, "name")
			lower := strings.ToLower(name)
			if rapid.Bool().Draw(rt, "sets") {
				want[lower] = rapid.StringMatching(`[!-~é]([ -~\n]{0,9}[!-~])?`).Draw(rt, "value")
				dressed := rapid.SampledFrom([]string{"%s", "%s\n", "\uFEFF%s\r\n\r\n"}).Draw(rt, "form")
				if _, err := s.Set(t.Context(), name, fmt.Sprintf(dressed, want[lower])); err != nil {
					rt.Fatal(err)
				}
			} else if err := s.Remove(t.Context(), name); errors.Is(err, keys.ErrNotFound) != (want[lower] == "") {
				rt.Fatalf("removing gave %v", err)
			} else {
				delete(want, lower)
			}
			got, err := s.Get(t.Context(), name)
			if all, _ := s.List(); got != want[lower] || errors.Is(err, keys.ErrNotFound) != (got == "") || len(all) != len(want) {
				rt.Fatalf("got %q, %v and %v; want %q", got, err, all, want)
			}
		}
	})
}

func TestPurgeKeepsTheListWhileAValueIsOutOfReach(t *testing.T) {
	s, r := newStore(t, nil)
	set(t, s, "one", "first")
	set(t, s, "two", "second")
	r.failure = keychain.ErrAbsent
	err := s.Purge(t.Context())
	if listed, _ := s.List(); err == nil || len(listed) != 2 {
		t.Fatalf("got %v, with %v listed", err, listed)
	}
	r.failure = nil
	if err := errors.Join(s.Purge(t.Context()), os.Remove(s.Dir)); err != nil || len(r.items) > 0 {
		t.Errorf("got %v, with %v left", err, r.items)
	}
}
