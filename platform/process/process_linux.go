package process

import (
	"os"
	"strconv"
)

func read(pid int, name string) (string, error) {
	data, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/" + name)
	return string(data), err
}

func find(pid int) (Process, error) {
	stat, err := read(pid, "stat")
	if err != nil {
		return Process{}, err
	}
	return parseStat(stat)
}

func startedWith(pid int) (args, env []string) {
	commandLine, _ := read(pid, "cmdline")
	environment, _ := read(pid, "environ")
	return splitAtZeros(commandLine), splitAtZeros(environment)
}
