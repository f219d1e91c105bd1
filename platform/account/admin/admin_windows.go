package admin

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

type identity struct{ sid string }

const everyone, authenticated, localUsers = "S-1-1-0", "S-1-5-11", "S-1-5-32-545"

func anyone() identity { return identity{everyone} }

func is() bool {
	administrators, err := windows.CreateWellKnownSid(windows.WinBuiltinAdministratorsSid)
	if err != nil {
		return false
	}
	member, err := windows.Token(0).IsMember(administrators)
	return err == nil && member
}

func users() (list []User, _ error) {
	profiles, err := registry.OpenKey(registry.LOCAL_MACHINE, `Software\Microsoft\Windows NT\CurrentVersion\ProfileList`, registry.READ)
	if err != nil {
		return nil, err
	}
	defer profiles.Close()
	sids, err := profiles.ReadSubKeyNames(0)
	for _, sid := range sids {
		// These are local or domain accounts, and those of Entra ID.
		if !strings.HasPrefix(sid, "S-1-5-21-") && !strings.HasPrefix(sid, "S-1-12-1-") || strings.HasSuffix(sid, ".bak") {
			continue
		}
		if home, err := profileFolder(profiles, sid); err == nil {
			list = append(list, User{filepath.Base(home), home, identity{sid}})
		}
	}
	return list, err
}

func profileFolder(profiles registry.Key, sid string) (string, error) {
	profile, err := registry.OpenKey(profiles, sid, registry.QUERY_VALUE)
	if err != nil {
		return "", err
	}
	defer profile.Close()
	home, _, err := profile.GetStringValue("ProfileImagePath")
	if err == nil {
		home, err = registry.ExpandString(home)
	}
	if err == nil {
		_, err = os.Stat(home)
	}
	return home, err
}

// do cannot have the token of a user who is logged out. It restricts its own instead: with no privileges, and access
// only where the user, or every user, has it too.
func (u User) do(work func() error) error {
	token, err := u.restrictedToken()
	if err != nil {
		return fmt.Errorf("take on the user's rights: %w", err)
	}
	defer token.Close()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := windows.SetThreadToken(nil, token); err != nil {
		return fmt.Errorf("take on the user's rights: %w", err)
	}
	return errors.Join(work(), windows.RevertToSelf())
}

func (u User) restrictedToken() (token windows.Token, err error) {
	const disableMaxPrivilege = 1
	var allowed []windows.SIDAndAttributes
	for _, name := range []string{u.sid, everyone, authenticated, localUsers} {
		sid, err := windows.StringToSid(name)
		if err != nil {
			return 0, err
		}
		allowed = append(allowed, windows.SIDAndAttributes{Sid: sid})
	}
	var own, restricted windows.Token
	if err := windows.OpenProcessToken(windows.CurrentProcess(), windows.TOKEN_DUPLICATE|windows.TOKEN_QUERY, &own); err != nil {
		return 0, err
	}
	defer own.Close()
	if ok, _, err := windows.NewLazySystemDLL("advapi32.dll").NewProc("CreateRestrictedToken").Call(uintptr(own), disableMaxPrivilege, 0, 0, 0, 0,
		uintptr(len(allowed)), uintptr(unsafe.Pointer(&allowed[0])), uintptr(unsafe.Pointer(&restricted))); ok == 0 {
		return 0, err
	}
	defer restricted.Close()
	err = windows.DuplicateTokenEx(restricted, windows.TOKEN_IMPERSONATE|windows.TOKEN_QUERY, nil, windows.SecurityImpersonation, windows.TokenImpersonation, &token)
	return token, err
}
