package account

import (
	"os/user"
	"strconv"
)

// Lookup finds an account by its number. On macOS package user asks the directory service even without cgo.
func Lookup(uid int) (Record, error) {
	found, err := user.LookupId(strconv.Itoa(uid))
	if err != nil {
		return Record{}, err
	}
	gid, err := strconv.Atoi(found.Gid)
	return Record{found.Username, found.HomeDir, uid, gid}, err
}
