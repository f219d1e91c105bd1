package secrets

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// carriers are the ways a secret of any length is written; § is its place.
var carriers = []string{
	"API_KEY=§", `"password": "§"`, `\"token\":\"§\"`, "secret: §", "client_secret = §", "--token §", "<password>§</password>",
	"https://me:§@host/", "https://host/?a=1&token=§&b=2", "Authorization: Bearer §", "Bearer §", "Cookie: a=1; b=§",
	"curl -u me:§", "mysql -p§", "sshpass -p '§'", "PASSWORD '§'", "ghp" + "_§", "sk-" + "proj-§", "abc8" + "Q~" + filler(31) + "§",
	"eyJ" + filler(20) + ".eyJ§.§", pemLine("BEGIN") + `\n` + filler(64) + `\n` + filler(20) + "§",
}

func TestPlantedSecretNeverSurvives(t *testing.T) {
	noise := rapid.Custom(func(t *rapid.T) string {
		words := []string{"key", "token", "the password is", "git status", "\n", "a=b", "'x y'", "é", "curl", "[redacted:jwt]", "https://a/b"}
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(words), 0, 80).Draw(t, "words"), " ")
	})
	property := rapid.Custom(func(t *rapid.T) [2]string {
		secret := strings.Repeat("Z9f", rapid.IntRange(6, 3000).Draw(t, "length"))
		planted := strings.ReplaceAll(rapid.SampledFrom(carriers).Draw(t, "carrier"), "§", secret)
		return [2]string{noise.Draw(t, "before") + "\n" + planted + "\n" + noise.Draw(t, "after"), planted}
	})
	for seed := range 2000 {
		c := property.Example(seed)
		if got := Redact(c[0]); strings.ContainsAny(got, "Zf") {
			t.Fatalf("seed %d: part of %.60s survives", seed, c[1])
		}
	}
}

// Every length around the window's edge is tried, because a cut there would leave a tail.
func TestNoWindowCutsASecret(t *testing.T) {
	for _, carrier := range carriers {
		for _, n := range []int{window - 40, 2*window - 10, 100_000} {
			for extra := range 50 {
				secret := strings.Repeat("Z9f", n)[:n+extra]
				if got := Redact(strings.ReplaceAll(carrier, "§", secret)); strings.ContainsAny(got, "Z9f") {
					t.Fatalf("%.40s with %d bytes gave %.80s", carrier, len(secret), got)
				}
			}
		}
	}
}

func FuzzRedact(f *testing.F) {
	for _, carrier := range carriers {
		f.Add(strings.ReplaceAll(carrier, "§", filler(24)))
	}
	f.Add(`curl -u "a":"b" -b 'c="d"; e=f' ${TOKEN:-abc} IDENTIFIED WITH x BY 'y' Private-Lines: 1`)
	f.Fuzz(func(t *testing.T, text string) {
		IsSecretName(text)
		IsPlaceholder(text)
		done := 0
		for _, m := range Find(text) {
			if m.Start < done || m.End <= m.Start || m.End > len(text) || m.Rule == "" {
				t.Fatalf("bad match %v after offset %d", m, done)
			}
			done = m.End
		}
		once := Redact(text)
		if twice := Redact(once); twice != once {
			t.Fatalf("not idempotent:\n%q\n%q", once, twice)
		}
	})
}

func BenchmarkRedact(b *testing.B) {
	for _, c := range []struct{ name, unit string }{
		{"clean", "2026-01-02 12:00:01 INFO compiled src/server/routes.ts in 41 ms, 3 warnings\n"},
		{"keywords", "token = get_token(api_key, auth); if password == secret { pass }\n"},
		{"secrets", "API_KEY=" + filler(32) + "\n"},
	} {
		text := strings.Repeat(c.unit, 1<<20/len(c.unit))
		b.Run(c.name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Redact(text)
			}
		})
	}
}
