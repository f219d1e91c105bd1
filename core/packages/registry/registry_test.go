package registry

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/core/packages/names"
	"github.com/beamguard/beam/core/packages/registry/registrytest"
)

// clientWith writes files below a new home, whose project is in app/.
func clientWith(t *testing.T, place Place, content map[string]string) *Client {
	t.Helper()
	place.Home = t.TempDir()
	place.Dir = filepath.Join(place.Home, "app")
	for name, text := range content {
		path := filepath.Join(place.Home, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	web, _ := outbound.New(outbound.Config{})
	client, err := New(web, place)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func TestLookup(t *testing.T) {
	server := registrytest.New(t)
	const day = 24 * time.Hour
	for _, publish := range []func(registrytest.Release) string{server.NPM, server.Python} {
		publish(registrytest.Release{Name: "left-right", Version: "1.0.0", Age: 40 * day, Source: true})
		publish(registrytest.Release{Name: "left-right", Version: "1.1.0", Age: 2 * day})
	}
	client := clientWith(t, Place{Env: server.Env()}, nil)
	for ecosystem, name := range map[names.Ecosystem]string{names.NPM: "left-right", names.PyPI: "Left_Right"} {
		found, err := client.Lookup(t.Context(), ecosystem, name)
		latest := found.Versions[found.Tags["latest"]]
		if err != nil || !found.Exists || found.Public || time.Since(found.Created)/day != 40 || time.Since(latest.Published)/day != 2 {
			t.Fatalf("%s: %+v, %v", ecosystem, found, err)
		}
		if err := client.Download(t.Context(), latest.Files[0].URL, io.Discard); err != nil {
			t.Error(err)
		}
		if found, err := client.Lookup(t.Context(), ecosystem, "nothing"); err != nil || found.Exists {
			t.Errorf("%s: a missing name gave %+v, %v", ecosystem, found, err)
		}
		if _, err := client.Lookup(t.Context(), ecosystem, "../x"); err == nil {
			t.Errorf("%s: a path was taken for a name", ecosystem)
		}
	}
}

func TestSettingsGiveTheAddressAndTheKey(t *testing.T) {
	for _, c := range []struct{ manager, file, text, key string }{
		{"npm", ".npmrc", "@team:registry=http://HOST/\n//HOST/:_authToken=${TOKEN}", "Bearer k"},
		{"npm", "app/.npmrc", "\ufeff; ours\r\n\r\nregistry = \"http://HOST\"\r\n//HOST/:username=u\r\n//HOST/:_password=cA== # note\r\n", basic("u", "p")},
		{"yarn", ".yarnrc", "\"@team:registry\" \"http://u:p@HOST\"", basic("u", "p")},
		{"yarn", "app/.yarnrc.yml", "npmScopes:\n  team:\n    npmRegistryServer: http://HOST\n    npmAuthToken: ${NONE:-k}", "Bearer k"},
		{"bun", "app/bunfig.toml", "[install.scopes]\nteam = { url = 'http://HOST', token = '$TOKEN' }", "Bearer k"},
		{"pip", ".config/pip/pip.conf", "\ufeff[global]\r\nIndex_URL:\r\n   http://u:p@HOST/simple\r\n", basic("u", "p")},
		{"uv", "app/pyproject.toml", "[[tool.uv.index]]\nurl = 'http://u:p@HOST/simple'\ndefault = true", basic("u", "p")},
	} {
		server := registrytest.New(t)
		server.Require(c.key)
		ecosystem, name, publish := names.NPM, "@team/tool", server.NPM
		if c.manager == "pip" || c.manager == "uv" {
			ecosystem, name, publish = names.PyPI, "tool", server.Python
		}
		publish(registrytest.Release{Name: name, Version: "1.0.0"})
		text := strings.ReplaceAll(c.text, "HOST", strings.TrimPrefix(server.URL, "http://"))
		client := clientWith(t, Place{Manager: c.manager, Env: []string{"TOKEN=k"}, TrustProject: true}, map[string]string{c.file: text})
		if source := client.Source(ecosystem, name); !strings.HasPrefix(source.Address, server.URL) {
			t.Fatalf("%s: the source is %+v", c.file, source)
		}
		if found, err := client.Lookup(t.Context(), ecosystem, name); err != nil || !found.Exists {
			t.Errorf("%s: %+v, %v", c.file, found, err)
		}
	}
}

func TestAnUntrustedProjectNamesNoHost(t *testing.T) {
	server := registrytest.New(t)
	client := clientWith(t, Place{Env: []string{"TOKEN=k"}}, map[string]string{"app/.npmrc": "@team:registry=" + server.URL + "/${TOKEN}"})
	if found, err := client.Lookup(t.Context(), names.NPM, "@team/tool"); !errors.Is(err, ErrProjectRegistry) || found.Public || len(server.Requests()) > 0 {
		t.Errorf("%+v, %v, after the requests %v", found, err, server.Requests())
	}
	if !client.Source(names.NPM, "zod").Public {
		t.Error("the default registry is not public")
	}
}

func TestAKeyGoesOnlyToItsAddress(t *testing.T) {
	client := clientWith(t, Place{}, map[string]string{
		".npmrc": "//one.test/npm/:_authToken=k", ".netrc": "machine two.test login u password default\ndefault login x password y",
	})
	for address, want := range map[string]string{
		"https://one.test/npm/a/-/a.tgz": "Bearer k", "https://one.test/npm2/a": "", "https://one.test:8443/npm/a": "",
		"https://two.test/simple/a/": basic("u", "default"), "https://three.test/": "",
	} {
		parsed, _ := outbound.ParseAddress(address)
		if got := client.keyFor(parsed); got != want {
			t.Errorf("%s gets %q, want %q", address, got, want)
		}
	}
}

func TestHTMLPage(t *testing.T) {
	links, err := readLinks(strings.NewReader(`<A HREF="../a-b-1.0.tar.gz#sha256=00ff" data-yanked data-requires-python="&gt;=3.9">x</a>`))
	if err != nil || len(links) != 1 || versionOf(links[0].Name, "A.b") != "1.0" || links[0].Hashes["sha256"] != "00ff" ||
		links[0].Yanked != true || links[0].RequiresPython != ">=3.9" {
		t.Errorf("%+v, %v", links, err)
	}
}

func FuzzSettings(f *testing.F) {
	f.Add("@a:registry=http://u:p@h/${X}\n//h/:_auth=x\n[global]\nindex-url=\n  a\nmachine h login")
	f.Fuzz(func(t *testing.T, text string) {
		r := &reader{stranger: true, named: map[string]bool{}, settings: settings{map[string]address{}, map[string][]address{}, map[string]string{}}}
		for _, parse := range []func(string) error{r.npmrc, r.yarnrc, r.pipConf, r.netrc} {
			_ = parse(text)
		}
		if len(r.keys) > 0 {
			t.Errorf("an untrusted file set the keys %v", r.keys)
		}
	})
}
