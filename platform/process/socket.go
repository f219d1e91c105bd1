package process

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

// UserAtPort returns the account whose TCP connection goes from one port of this machine to another. Only Linux tells.
func UserAtPort(from, to int) (uid int, known bool) {
	for _, name := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, _ := os.ReadFile(name) // Other systems have none.
		if uid, known = userIn(string(table), from, to); known {
			break
		}
	}
	return uid, known
}

func userIn(table string, from, to int) (uid int, known bool) {
	const local, remote, state, owner, closed = 1, 2, 3, 7, "06"
	for line := range strings.Lines(table) {
		row := strings.Fields(line)
		if len(row) <= owner || row[state] == closed ||
			!strings.HasSuffix(row[local], fmt.Sprintf(":%04X", from)) || !strings.HasSuffix(row[remote], fmt.Sprintf(":%04X", to)) {
			continue
		}
		// Several addresses may use the same two ports. A stranger among them decides.
		if id, err := strconv.Atoi(row[owner]); err == nil && (!known || id != 0 && id != os.Getuid()) {
			uid, known = id, true
		}
	}
	return uid, known
}
