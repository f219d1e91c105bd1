package places

import "testing"

var session = &Map{Homes: []string{"/srv/people/dev"}, Roots: []string{"/srv/people/dev/Documents/app"}}

func TestOf(t *testing.T) {
	const home = "/srv/people/dev/"
	for want, paths := range map[Place][]string{
		Project:      {home + "Documents/app/a.pdf", home + "Documents/app/.git/hooks/a.sample", home + "Documents/app/bin/beam"},
		Personal:     {home + "Documents/app2", home + "Library/Mobile Documents/a", home + "a.PDF", home + ".bash_history", "/home/other/Desktop"},
		Scratch:      {"/tmp/a", "/private/var/folders/a", home + ".cache/a", home + ".claude/plans/a.md", "/tmp/home/.beam"},
		System:       {"/etc/hosts", "/usr/include", home + ".cargo/bin/a"},
		Startup:      {home + ".ZSHRC", home + ".ssh/authorized_keys2", "/etc/cron.d/a", home + "Documents/app/.git/hooks/pre-push"},
		Beam:         {home + ".beam/journal", "/etc/beam/policy.json", "/usr/local/bin/beam-hook"},
		HookSettings: {home + ".claude/settings.json", "/etc/claude-code/managed-settings.d/a.json"},
		Disk:         {"/dev/nvme0n1p2", "/dev/mapper/root"},
		Sink:         {"/dev/null"},
		Elsewhere:    {home + "code/other/main.go", "/tmpfiles", home + ".config/a"},
	} {
		for _, path := range paths {
			if got := session.Of(path); got != want {
				t.Errorf("%s is place %d, want %d", path, got, want)
			}
		}
	}
}

func TestSettingsInTestDataAreNoAgents(t *testing.T) {
	for _, c := range []struct {
		root, start, folder string
		want                Place
	}{
		{"/a", "/a", "/a/testdata/home", Project},
		{"/a", "/a/src", "/a/src/fixtures", Project},
		{"/a", "/a", "/a/packages/web", HookSettings},
		{"/a", "/a/testdata/home", "/a/testdata/home", HookSettings},
		{"/a", "/a", "/b/testdata", HookSettings},
		{"/fixtures", "/b", "/fixtures", HookSettings},
	} {
		m := Map{Roots: []string{c.root}, Start: c.start}
		if got := m.Of(c.folder + "/.claude/settings.json"); got != c.want {
			t.Errorf("%+v: got place %d", c, got)
		}
	}
}

func TestSecrecyOf(t *testing.T) {
	for want, paths := range map[Secrecy][]string{
		Public:    {"/a/.env.example", "/a/env.go", "/a/.env.d.ts", "/root/.ssh/known_hosts", "/root/.ssh/id_rsa.pub", "/etc/ssl/cert.pem", "/root/.aws/config"},
		EnvFile:   {"/a/.env", "/a/.ENV.production", "/a/prod.env"},
		Secret:    {"/root/.ssh/work", "/Users/a/.kube/config", "/a/id_ed25519", "/etc/shadow", "/proc/1/environ"},
		LikelyKey: {"/a/tls.key", "/a/credentials.json", "/root/.npmrc"},
		Mixed:     {"/a/.npmrc", "/root/.zshrc", "/a/prod.tfvars"},
	} {
		for _, path := range paths {
			if got := session.SecrecyOf(path); got != want {
				t.Errorf("%s has secrecy %d, want %d", path, got, want)
			}
		}
	}
}

func TestTheLoginItemIsBeamsOwn(t *testing.T) {
	const home = "/srv/people/dev/"
	m := *session
	m.Guarded = func() Guarded { return Guarded{Hooks: []string{home + ".config/autostart/beam.desktop"}} }
	for path, want := range map[string]Place{
		home + ".config/autostart/beam.desktop":                         Beam,
		home + ".config/systemd/user/default.target.wants/beam.service": Beam,
		home + ".config/systemd/user/beam.service.d/override.conf":      Beam,
		home + "Library/LaunchAgents/com.beamguard.beam.plist":          Beam,
		"/etc/xdg/autostart/beam.desktop":                               Beam,
		"/usr/lib/systemd/user/beam.service":                            Beam,
		home + ".config/systemd/user/apache-beam.service":               Startup,
		home + "Documents/app/packaging/systemd/user/beam.service":      Project,
	} {
		if got := m.ToChange(path); got != want {
			t.Errorf("%s is place %d, want %d", path, got, want)
		}
	}
}
