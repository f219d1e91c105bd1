package secrets

import "testing"

func TestCustomDetectors(t *testing.T) {
	d := Detector{NewCustom("acme", "ACME", `(?i)acme[-_]?\w+`), NewCustom("pin", "pin:", `pin: *(\d+)`), NewCustom("bad", "oops", `(`)}
	for text, want := range map[string]string{
		"İ acme_1 and Acme-2\r\nno\nacme3": "İ [redacted:acme] and [redacted:acme]\r\nno\n[redacted:acme]",
		"pin: 1234, pin: x":                "pin: [redacted:pin], pin: x",
		"a\nb oops c\r\nd":                 "a\n[redacted:bad]\r\nd",
		"[redacted:acme_1 x":               "[redacted:[redacted:acme] x",
		"DB_PASS=hunter2x acme_1":          "DB_PASS=[redacted:password] [redacted:acme]",
		"[redacted:acme-key] acme":         "[redacted:acme-key] acme",
	} {
		if got := d.Redact(text); got != want || d.Redact(got) != got {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}
