package update

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"aead.dev/minisign"
	"github.com/Masterminds/semver/v3"
	"pgregory.net/rapid"
)

var now = time.Date(2030, 3, 10, 0, 0, 0, 0, time.UTC)

const day = 24 * time.Hour

// manifestOf reads releases such as "1.2.0" or "1.3.0:beta,withdrawn".
func manifestOf(releases string) Manifest {
	m := Manifest{Version: formatVersion, Sequence: 5, Expires: now.Add(day)}
	for text := range strings.FieldsSeq(releases) {
		version, traits, _ := strings.Cut(text, ":")
		r := Release{Version: semver.MustParse(version), Channel: Stable, Rollout: 100, Published: now.Add(-2 * day),
			Withdrawn: strings.Contains(traits, "withdrawn"), Archives: map[string]Archive{"linux_amd64": {"beam_" + version + "_linux_amd64.tar.gz", 1, ""}}}
		if strings.Contains(traits, "beta") {
			r.Channel = Beta
		}
		if strings.Contains(traits, "held") {
			r.Rollout = 0
		}
		if strings.Contains(traits, "unbuilt") {
			r.Archives = nil
		}
		m.Releases = append(m.Releases, r)
	}
	return m
}

func TestChoose(t *testing.T) {
	beta, automatic := Wishes{Channel: Beta}, Wishes{Automatic: true}
	for _, c := range []struct {
		wishes                          Wishes
		pin, rolledBack, releases, want string
	}{
		{releases: "1.9.0 1.10.0 1.2.0", want: "1.10.0"},
		{releases: "1.1.0 1.2.0 1.2.0+rebuilt"},
		{releases: "1.3.0 1.4.0:unbuilt 1.5.0:withdrawn 1.6.0:beta", want: "1.3.0"},
		{wishes: beta, releases: "1.3.0 1.4.0-rc.2:beta 1.4.0-rc.10:beta", want: "1.4.0-rc.10"},
		{wishes: beta, releases: "1.4.0 1.4.0-rc.2:beta", want: "1.4.0"},
		{wishes: beta, pin: "~1.2", releases: "1.2.1-rc.1:beta 1.3.0-rc.1:beta", want: "1.2.1-rc.1"},
		{pin: "~1.2", releases: "1.2.5 1.3.0", want: "1.2.5"},
		{pin: "1.1.0", releases: "1.0.0 1.1.0 1.3.0", want: "1.1.0"},
		{pin: "3", releases: "1.3.0"},
		{releases: "1.0.0 1.1.0 1.2.0:withdrawn", want: "1.1.0"},
		{releases: "1.2.0:withdrawn"},
		{releases: "1.3.0 1.4.0:held", want: "1.4.0"},
		{wishes: automatic, releases: "1.3.0 1.4.0:held", want: "1.3.0"},
		{wishes: automatic, releases: "1.0.0 1.1.0:held 1.2.0:withdrawn 1.3.0:held", want: "1.1.0"},
		{wishes: automatic, rolledBack: "1.3.0", releases: "1.3.0"},
		{wishes: automatic, rolledBack: "1.3.0", releases: "1.3.0 1.3.1", want: "1.3.1"},
		{rolledBack: "1.3.0", releases: "1.3.0", want: "1.3.0"},
		{wishes: Wishes{Automatic: true, Delay: 3 * day}, releases: "1.3.0"},
		{wishes: Wishes{Automatic: true, Delay: day, Spread: day}, releases: "1.3.0", want: "1.3.0"},
	} {
		var err error
		if c.wishes.Pin, err = ParsePin(c.pin); err != nil {
			t.Fatal(err)
		}
		got := ""
		if r := c.wishes.choose(manifestOf(c.releases), semver.MustParse("1.2.0"), c.rolledBack, "linux_amd64", now); r != nil {
			got = r.Version.String()
		}
		if got != c.want {
			t.Errorf("1.2.0 with %+v goes to %q", c, got)
		}
	}
}

func TestAFleetTakesTurnsInProportion(t *testing.T) {
	r := manifestOf("1.3.0").Releases[0]
	for _, c := range []struct{ rollout, spreadDays, want int }{{10, 0, 100}, {100, 8, 250}, {100, 0, 1000}, {0, 0, 0}} {
		r.Rollout = c.rollout
		taking := 0
		for i := range 1000 {
			if (Wishes{Machine: fmt.Sprint("laptop-", i), Spread: time.Duration(c.spreadDays) * day}).hasTurn(r, now) {
				taking++
			}
		}
		if miss := max(taking-c.want, c.want-taking); miss > min(c.want, 1000-c.want)/4 {
			t.Errorf("%+v: %d of 1000 machines have their turn", c, taking)
		}
	}
}

func newKey(t testing.TB) (minisign.PublicKey, minisign.PrivateKey) {
	public, secret, err := minisign.GenerateKey(nil)
	if err != nil {
		t.Fatal(err)
	}
	return public, secret
}

func TestAnyChangeToWhatIsSignedIsRefused(t *testing.T) {
	other, _ := newKey(t)
	public, secret := newKey(t)
	signed, err := manifestOf("1.3.0").sign(secret)
	if m, signer, verifyErr := verify(signed, []minisign.PublicKey{other, public}); err != nil || verifyErr != nil || !signer.Equal(public) || m.Sequence != 5 {
		t.Fatalf("got %+v, %v, %v", m, err, verifyErr)
	}
	if _, _, err := verify(signed, []minisign.PublicKey{other}); err == nil {
		t.Error("another key's manifest was taken")
	}
	content := strings.Index(string(signed), "{")
	rapid.Check(t, func(t *rapid.T) {
		at := rapid.IntRange(content, len(signed)-1).Draw(t, "at")
		changed := append([]byte{}, signed...)
		changed[at] ^= rapid.ByteMin(1).Draw(t, "bits")
		for _, data := range [][]byte{changed, signed[:at]} {
			if _, _, err := verify(data, []minisign.PublicKey{public}); err == nil {
				t.Fatalf("this was taken:\n%s", data)
			}
		}
	})
}

func TestSequencesOfTrustedKeysCount(t *testing.T) {
	old, _ := newKey(t)
	next, _ := newKey(t)
	s, m := state{Sequences: map[string]int64{old.String(): 6}}, manifestOf("1.3.0")
	if s.admit(m, next, []minisign.PublicKey{old, next}, now) == nil {
		t.Error("a lower sequence was taken for coming with another key")
	}
	if err := s.admit(m, next, []minisign.PublicKey{next}, now); err != nil || s.Sequences[next.String()] != 5 {
		t.Errorf("a key that is no longer trusted holds the feed up: %v", err)
	}
	if s.admit(m, next, []minisign.PublicKey{next}, m.Expires) == nil {
		t.Error("an expired manifest was taken")
	}
}

func TestAManifestHoldsOnlyForItsFeed(t *testing.T) {
	feed := &Feed{}
	if err := feed.ServeAt([]string{"https://updates.example.com/beam/", "http://mirror.example.com:8080"}); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{
		"https://updates.example.com/beam": true, "https://ann:pw@UPDATES.example.com:443/beam/?sig=1": true, "http://mirror.example.com:8080/": true,
		"https://updates.example.com/beam-pilot": false, "https://updates.example.com": false, "http://mirror.example.com": false,
	} {
		address, _ := url.Parse(text)
		if err := feed.checkFeed(address, nil); (err == nil) != want {
			t.Errorf("at %s: %v", text, err)
		}
		if err := feed.checkFeed(&url.URL{Host: "own.example.com"}, address); (err == nil) != want {
			t.Errorf("on a mirror, for a build that names %s: %v", text, err)
		}
	}
}

func FuzzManifest(f *testing.F) {
	public, secret := newKey(f)
	signed, _ := manifestOf("1.3.0 1.4.0-rc.1:beta").sign(secret)
	f.Add(signed)
	f.Add(signed[strings.Index(string(signed), "{"):])
	f.Add([]byte(`{"version": 1, "releases": [{"version": null}]}`))
	f.Add([]byte(`{"version": 1, "releases": [{"version": "1.0.0", "archives": {"a": {"name": "beam_1.0.0_a_/../b.zip", "size": 1}}}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _, _ = verify(data, []minisign.PublicKey{public})
		m, err := parse(data)
		if err != nil {
			return
		}
		Wishes{Automatic: true}.choose(m, semver.MustParse("1.2.0"), "", "linux_amd64", now)
		for _, r := range m.Releases {
			for _, archive := range r.Archives {
				if strings.ContainsAny(archive.Name, `/\:?#%`) {
					t.Fatalf("%q is more than a file's name", archive.Name)
				}
			}
		}
	})
}
