package repo

import (
	"crypto/sha1"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/beamguard/beam/core/repo/gittest"
)

func FuzzIndex(f *testing.F) {
	d := gittest.New(f)
	d.Commit("a/b", "1", "a/c/d", "2", "e", "3")
	shared := d.Read(".git/index")
	f.Add(shared)
	for _, option := range []string{"--index-version=4", "--split-index"} {
		d.Git("update-index", option)
		f.Add(d.Read(".git/index"))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		x, err := parseIndex(data, sha1.Size)
		if err == nil && len(x.link) >= sha1.Size {
			base, _ := parseIndex(shared, sha1.Size)
			err = x.join(base)
		}
		if err != nil {
			return
		}
		all, covered := span{to: len(x.slots)}, 0
		x.children(all, func(_ string, child span, _ bool) { covered += child.to - child.from })
		if covered != len(x.slots) {
			t.Errorf("the root's children cover %d of %d entries", covered, len(x.slots))
		}
		diff := stagedDiff{repo: &Repo{}, index: x, cached: map[string]Hash{}, replaced: map[Hash]bool{}}
		diff.readCacheTree(x.cacheTree, "", "", 0)
		if diff.compare("", all, "", 0) == nil && len(diff.changed) > len(x.slots) {
			t.Errorf("%d of %d entries are staged", len(diff.changed), len(x.slots))
		}
	})
}

func FuzzPack(f *testing.F) {
	d := gittest.New(f)
	d.Commit("a", strings.Repeat("some text\n", 20))
	d.Commit("a", strings.Repeat("some text\n", 21))
	d.Git("repack", "-adq")
	names, err := filepath.Glob(d.Path(".git/objects/pack/*.idx"))
	d.Must(err)
	name := ".git/objects/pack/" + strings.TrimSuffix(filepath.Base(names[0]), ".idx")
	f.Add(d.Read(name+".idx"), d.Read(name+".pack"))
	f.Fuzz(func(t *testing.T, index, data []byte) {
		p, err := parsePackIndex(index, sha1.Size)
		if err != nil {
			return
		}
		p.data = append([]byte{}, data...)
		s := &store{hashSize: sha1.Size}
		for i := range p.count {
			offset, _ := p.find(Hash(p.name(i)))
			if o, err := s.unpack(location{p, offset}, 0); err == nil && (o.kind < kindCommit || o.kind > kindTag) {
				t.Errorf("unpacked an object of kind %d", o.kind)
			}
		}
	})
}

func FuzzDelta(f *testing.F) {
	f.Add([]byte("hello"), []byte("\x05\x06\x91\x01\x04\x02ab"))
	f.Fuzz(func(t *testing.T, base, delta []byte) {
		s := &store{}
		if out, err := s.applyDelta(base, delta); err == nil && uint64(len(out)) != s.unpacked {
			t.Errorf("made %d bytes, declared %d", len(out), s.unpacked)
		}
	})
}

func FuzzObjects(f *testing.F) {
	f.Add("100644 a\x00" + strings.Repeat("h", 20))
	f.Add("tree " + strings.Repeat("a", 40) + "\ncommitter A <a> 1 +0000\n\n")
	f.Fuzz(func(t *testing.T, data string) {
		entries, _ := parseTree(data, sha1.Size)
		for _, e := range entries {
			if e.name == "" || len(e.hash) != sha1.Size {
				t.Errorf("entry %q", e.name)
			}
		}
		if c := parseCommit(data); c.tree != "" && !strings.Contains(strings.ToLower(data), c.tree.String()) {
			t.Errorf("tree %s is not in the commit", c.tree)
		}
	})
}

func FuzzConfig(f *testing.F) {
	f.Add("[a \"b\"]\n\tc = \"d\\n\" \\\n e ; f\n[g.h] i\n")
	f.Fuzz(func(t *testing.T, text string) {
		_ = parseConfig(text, func(_, value string) error {
			// Any value reads back the same once quoted.
			quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(value)
			if again, _, err := cutValue(`"` + quoted + `"`); again != value || err != nil {
				t.Errorf("%q reads back as %q, %v", value, again, err)
			}
			return nil
		})
	})
}

func FuzzIgnore(f *testing.F) {
	f.Add("a/**/[[:alpha:]b-]?\\ \n!*.c/", "a/x/by ")
	f.Add("*a*b?", "xaxbx")
	f.Add(strings.Repeat("*a", 40)+"b", strings.Repeat("a", 200))
	f.Add(strings.Repeat("**/a/", 40)+"b", strings.Repeat("a/", 200))
	f.Fuzz(func(t *testing.T, text, name string) {
		for _, p := range parseIgnore(nil, text) {
			p.matches(strings.Split(name, "/"), true)
		}
		// Without sets, escapes and wide characters, the standard library agrees.
		if both := text + name; !strings.ContainsAny(both, `[\/`) && strconv.QuoteToASCII(both) == `"`+both+`"` {
			if want, _ := path.Match(text, name); matchName(text, name) != want {
				t.Errorf("%q on %q: want %v", text, name, want)
			}
		}
	})
}
