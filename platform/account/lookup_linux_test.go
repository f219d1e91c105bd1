package account

import (
	"os"
	"strings"
	"testing"
)

const passwd = "#old:x:1000:1000::/home/old:/bin/sh\n\ngroupmate:x:7:1000::/var/mate:/bin/sh\n" +
	"me@corp.example:*:1000:50:Me, Room 1:/home/corp/m e:/bin/bash\r\nhomeless:x:8:8:::\n+::::::\n"

func TestFindIn(t *testing.T) {
	for uid, want := range map[int]Record{1000: {"me@corp.example", "/home/corp/m e", 1000, 50}, 8: {}, 50: {}} {
		if got, ok := findIn(passwd, uid); got != want || ok != (want != Record{}) {
			t.Errorf("user %d is %+v (%v), want %+v", uid, got, ok, want)
		}
	}
}

func FuzzFindIn(f *testing.F) {
	f.Add(passwd, 1000)
	f.Fuzz(func(t *testing.T, text string, uid int) {
		if found, ok := findIn(text, uid); ok && !strings.HasPrefix(found.Home, "/") {
			t.Fatalf("%+v", found)
		}
	})
}

func TestGetentAgreesWithTheLocalFile(t *testing.T) {
	answer, err := getent(0)
	local, _ := os.ReadFile("/etc/passwd")
	want, _ := findIn(string(local), 0)
	if got, ok := findIn(answer, 0); err != nil || !ok || got != want {
		t.Errorf("getent said %q, %v; want %+v", answer, err, want)
	}
}

func TestHomeIgnoresTheEnvironment(t *testing.T) {
	t.Setenv("HOME", "/elsewhere")
	if home, _ := Home(); home == "/elsewhere" {
		t.Error("HOME was believed")
	}
}

func BenchmarkGetent(b *testing.B) {
	for b.Loop() {
		_, _ = getent(0)
	}
}
