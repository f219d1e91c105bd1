//go:build unix && !darwin

package account

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Lookup finds an account by its number. Without cgo, package user would miss every account of a directory service
// and then believe $HOME. So an account that is not local is asked of getent.
func Lookup(uid int) (Record, error) {
	local, _ := os.ReadFile("/etc/passwd") // getent may still know.
	if found, ok := findIn(string(local), uid); ok {
		return found, nil
	}
	answer, err := getent(uid)
	if found, ok := findIn(answer, uid); ok {
		return found, nil
	}
	return Record{}, errors.Join(fmt.Errorf("the system has no home folder on record for user %d", uid), err)
}

func findIn(passwd string, uid int) (Record, bool) {
	number := strconv.Itoa(uid)
	for line := range strings.Lines(passwd) {
		if !strings.Contains(line, ":"+number+":") || strings.HasPrefix(line, "#") {
			continue
		}
		if fields := strings.Split(strings.TrimSpace(line), ":"); len(fields) == 7 && fields[2] == number && filepath.IsAbs(fields[5]) {
			gid, err := strconv.Atoi(fields[3])
			return Record{fields[0], fields[5], uid, gid}, err == nil
		}
	}
	return Record{}, false
}

// getent is started by its full path and with no environment, since a repository can set the hook's.
func getent(uid int) (string, error) {
	// This leaves the hook time to answer when the directory service hangs.
	const patience = 5 * time.Second
	output, input, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer output.Close()
	process, err := os.StartProcess("/usr/bin/getent", []string{"getent", "passwd", strconv.Itoa(uid)},
		&os.ProcAttr{Dir: "/", Env: []string{}, Files: []*os.File{nil, input, nil}})
	if err := errors.Join(err, input.Close(), output.SetReadDeadline(time.Now().Add(patience))); err != nil {
		return "", err
	}
	answer, err := io.ReadAll(output)
	_ = process.Kill() // It has ended, unless the time ran out.
	_, _ = process.Wait()
	return string(answer), err
}
