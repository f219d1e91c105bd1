package process

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"unicode/utf16"
	"unsafe"
)

// These are in x/sys/windows, which links package net.
const (
	queryLimitedInformation = 0x1000
	readMemory              = 0x10
	stillActive             = 259
)

// basicInformation is PROCESS_BASIC_INFORMATION.
type basicInformation struct {
	_, peb, _, _, _, parent uintptr
}

// parameters is RTL_USER_PROCESS_PARAMETERS in a 64-bit process. Its addresses are in that process's memory.
type parameters struct {
	_ [0x10]byte
	// console is a handle, or else zero or a negative word for having none.
	console           int64
	_                 [0x58]byte
	commandLineBytes  uint16
	commandLine       uintptr
	environment       uintptr
	_                 [0x368]byte
	environmentLength uintptr
}

//go:uintptrescapes
func call(library, function string, args ...uintptr) uintptr {
	result, _, _ := syscall.NewLazyDLL(library).NewProc(function).Call(args...)
	return result
}

func basics(process syscall.Handle) (info basicInformation, err error) {
	if status := call("ntdll.dll", "NtQueryInformationProcess", uintptr(process), 0, uintptr(unsafe.Pointer(&info)), unsafe.Sizeof(info), 0); status != 0 {
		err = fmt.Errorf("status %#x", status)
	}
	return info, err
}

func find(pid int) (Process, error) {
	process, err := syscall.OpenProcess(queryLimitedInformation, false, uint32(pid))
	if err != nil {
		return Process{}, err
	}
	defer func() { _ = syscall.CloseHandle(process) }()
	var code uint32
	if err := syscall.GetExitCodeProcess(process, &code); err != nil || code != stillActive {
		return Process{}, os.ErrProcessDone
	}
	var created, unused syscall.Filetime
	if err := syscall.GetProcessTimes(process, &created, &unused, &unused, &unused); err != nil {
		return Process{}, err
	}
	info, err := basics(process)
	if err != nil {
		return Process{}, err
	}
	path := make([]uint16, syscall.MAX_LONG_PATH)
	length := uint32(len(path))
	call("kernel32.dll", "QueryFullProcessImageNameW", uintptr(process), 0, uintptr(unsafe.Pointer(&path[0])), uintptr(unsafe.Pointer(&length)))
	p := Process{PID: pid, Parent: int(info.parent), Name: filepath.Base(syscall.UTF16ToString(path)), started: uint64(created.Nanoseconds())}
	withParameters(pid, func(_ syscall.Handle, given parameters) { p.Terminal = given.console > 0 })
	return p, nil
}

func startedWith(pid int) (args, env []string) {
	withParameters(pid, func(process syscall.Handle, given parameters) {
		args = splitCommandLine(readText(process, given.commandLine, uintptr(given.commandLineBytes)))
		block, _, _ := strings.Cut(readText(process, given.environment, given.environmentLength), "\x00\x00")
		env = splitAtZeros(block)
	})
	return args, env
}

// withParameters calls use if the process's memory can be read.
func withParameters(pid int, use func(syscall.Handle, parameters)) {
	process, err := syscall.OpenProcess(queryLimitedInformation|readMemory, false, uint32(pid))
	if err != nil {
		return
	}
	defer func() { _ = syscall.CloseHandle(process) }()
	const parametersInPEB = 0x20
	var address uintptr
	var given parameters
	if info, err := basics(process); err == nil &&
		read(process, info.peb+parametersInPEB, unsafe.Pointer(&address), unsafe.Sizeof(address)) &&
		read(process, address, unsafe.Pointer(&given), unsafe.Sizeof(given)) {
		use(process, given)
	}
}

func read(process syscall.Handle, address uintptr, into unsafe.Pointer, size uintptr) bool {
	return call("kernel32.dll", "ReadProcessMemory", uintptr(process), address, uintptr(into), size, 0) != 0
}

func readText(process syscall.Handle, address, size uintptr) string {
	const limit = 4 << 20
	text := make([]uint16, min(size, limit)/2)
	if len(text) == 0 || !read(process, address, unsafe.Pointer(&text[0]), uintptr(2*len(text))) {
		return ""
	}
	return string(utf16.Decode(text))
}

// splitCommandLine is enough to find the paths of programs and scripts, which hold no quote.
func splitCommandLine(line string) []string {
	quoted := false
	args := strings.FieldsFunc(line, func(r rune) bool {
		quoted = quoted != (r == '"')
		return r == ' ' && !quoted
	})
	for i, arg := range args {
		args[i] = strings.ReplaceAll(arg, `"`, "")
	}
	return args
}
