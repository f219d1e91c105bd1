package spelling

import (
	"strings"
	"testing"
)

func TestEverySpellingLeadsToOnePlace(t *testing.T) {
	for _, row := range []struct{ portable, windows, written string }{
		{"/mnt/c/a/b", `C:\a\b`, `C:\a\b|c:/a/b|\\?\C:\a\b|//?/c:/a/b|\\.\C:\a\b|/c/a/b|/C/a/b|/c:/a/b|/mnt/c/a/b|/cygdrive/c/a/b|C:\a.\b. .|C:\a\b::$data|\\localhost\c$\a\b`},
		{"/mnt/c/", `C:\`, `C:\|c:/|/c/|\\?\C:\`},
		{"/mnt/c/a/../b", `C:\a\..\b`, `C:\a\..\b`},
		{"/mnt/unc/nas/team/a", `\\nas\team\a`, `\\nas\team\a|\\NAS\team\a|\\?\UNC\nas\team\a`},
		{"/home/dev", `\\wsl.localhost\Ubuntu\home\dev`, `\\wsl$\Ubuntu\home\dev|\\WSL.localhost\Ubuntu\home\dev|//wsl$/Ubuntu/home/dev`},
		{"/dev/null", `\\.\posix\dev\null`, `/dev/null|C:\a\NUL|\\.\nul|\\.\pipe\docker_engine`},
		{"/dev/disk/PhysicalDrive0", `\\.\posix\dev\disk\PhysicalDrive0`, `\\.\PhysicalDrive0`},
		{"/dev/disk/D:", `\\.\posix\dev\disk\D:`, `\\.\D:`},
		{"/etc/hosts", `\\.\posix\etc\hosts`, `/etc/hosts`},
	} {
		for written := range strings.SplitSeq(row.written, "|") {
			if got := Portable(Native(written, "")); got != row.portable {
				t.Errorf("%s is %s here, want %s", written, got, row.portable)
			}
			native := forWindows(written, "")
			if again := forWindows(native, ""); native != row.windows || again != native {
				t.Errorf("%s is %s on Windows and then %s, want %s", written, native, again, row.windows)
			}
			if got := portable(strings.ReplaceAll(native, `\`, "/")); got != row.portable {
				t.Errorf("%s is %s from Windows, want %s", written, got, row.portable)
			}
		}
	}
}

func TestTmpIsTheUsersOwnOnWindows(t *testing.T) {
	for written, want := range map[string]string{"/tmp/a": `C:\Users\dev\AppData\Local\Temp\a`, "/tmpfiles": `\\.\posix\tmpfiles`} {
		if got := forWindows(written, `C:\Users\dev`); got != want {
			t.Errorf("%s is %s, want %s", written, got, want)
		}
	}
}

func FuzzNative(f *testing.F) {
	f.Add(`\\?\UNC\nas\team\a.`)
	f.Add("/cygdrive/c/a")
	f.Fuzz(func(t *testing.T, path string) {
		if native := Native(path, ""); IsAbs(path) && (!IsAbs(native) || !IsAbs(forWindows(path, ""))) {
			t.Errorf("%q became %q, or on Windows %q", path, native, forWindows(path, ""))
		}
	})
}
