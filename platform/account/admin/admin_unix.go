//go:build unix

package admin

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/beamguard/beam/platform/account"
)

type identity struct{ uid, gid int }

func anyone() identity {
	const nobody = 65534
	return identity{nobody, nobody}
}

func is() bool { return os.Geteuid() == 0 }

func owner(path string) (uid int, ok bool) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		if stat, ok := info.Sys().(*syscall.Stat_t); ok {
			return int(stat.Uid), true
		}
	}
	return 0, false
}

func users() (list []User, _ error) {
	uids := map[int]bool{}
	local, err := os.ReadFile("/etc/passwd")
	for line := range strings.Lines(string(local)) {
		if fields := strings.Split(line, ":"); len(fields) > 2 {
			if uid, err := strconv.Atoi(fields[2]); err == nil {
				uids[uid] = true
			}
		}
	}
	// A directory service may not list its accounts, so the usual places for homes and logins are looked through.
	for _, pattern := range []string{"/home/*", "/home/*/*", "/Users/*", "/run/user/*"} {
		folders, _ := filepath.Glob(pattern) // The patterns are sound.
		for _, folder := range folders {
			if uid, ok := owner(folder); ok {
				uids[uid] = true
			}
		}
	}
	for _, uid := range slices.Sorted(maps.Keys(uids)) {
		if found, err := account.Lookup(uid); err == nil {
			// System accounts have homes such as /bin. One that root may not look at, as over NFS, is still tried.
			_, err := os.Stat(found.Home)
			if owns, ok := owner(found.Home); ok && owns == uid || errors.Is(err, os.ErrPermission) {
				list = append(list, User{found.Name, found.Home, identity{uid, found.GID}})
			}
		}
	}
	return list, err
}

// do changes only the effective ids, so the user can neither signal nor trace the process.
func (u User) do(work func() error) (err error) {
	uid, gid := os.Geteuid(), os.Getegid()
	if u.uid == uid {
		return work()
	}
	groups, err := syscall.Getgroups()
	if err == nil {
		err = syscall.Setgroups([]int{u.gid})
	}
	if err != nil {
		return fmt.Errorf("take on the user's rights: %w", err)
	}
	defer func() { err = errors.Join(err, syscall.Seteuid(uid), syscall.Setegid(gid), syscall.Setgroups(groups)) }()
	if err = syscall.Setegid(u.gid); err == nil {
		err = syscall.Seteuid(u.uid)
	}
	if err != nil {
		return fmt.Errorf("take on the user's rights: %w", err)
	}
	return work()
}
