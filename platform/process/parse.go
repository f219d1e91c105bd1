package process

import (
	"encoding/binary"
	"errors"
	"os"
	"strconv"
	"strings"
)

// parseStat reads Linux's /proc/PID/stat. The name in it is the process's own choice, and may hold anything.
func parseStat(stat string) (Process, error) {
	open, end := strings.IndexByte(stat, '('), strings.LastIndexByte(stat, ')')
	fields := strings.Fields(stat[end+1:])
	const state, parent, terminal, started = 0, 1, 4, 19
	if open < 0 || end < open || len(fields) <= started {
		return Process{}, errors.New("its status is not in the form that Linux gives")
	}
	if fields[state] == "Z" || fields[state] == "X" {
		return Process{}, os.ErrProcessDone
	}
	p := Process{Name: stat[open+1 : end], Terminal: fields[terminal] != "0"}
	var errs [3]error
	p.PID, errs[0] = strconv.Atoi(strings.TrimSpace(stat[:open]))
	p.Parent, errs[1] = strconv.Atoi(fields[parent])
	p.started, errs[2] = strconv.ParseUint(fields[started], 10, 64)
	return p, errors.Join(errs[:]...)
}

// parseProcArgs reads macOS's kern.procargs2: the number of arguments, the program's path, padding, the arguments and
// the environment.
func parseProcArgs(data []byte) (args, env []string) {
	if len(data) < 4 {
		return nil, nil
	}
	_, rest, _ := strings.Cut(string(data[4:]), "\x00")
	rest = strings.TrimLeft(rest, "\x00")
	for count := binary.LittleEndian.Uint32(data); count > 0 && rest != ""; count-- {
		var arg string
		arg, rest, _ = strings.Cut(rest, "\x00")
		args = append(args, arg)
	}
	return args, splitAtZeros(rest)
}

func splitAtZeros(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == 0 })
}
