package managed

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"unsafe"
)

// call returns a function of a system library. Package syscall loads the libraries named here from System32 only.
func call(library, name string) *syscall.LazyProc { return syscall.NewLazyDLL(library).NewProc(name) }

func systemDir() (string, error) {
	const commonAppData = 0x23
	var buffer [syscall.MAX_PATH]uint16
	// Windows keeps the known folder as "%SystemDrive%\ProgramData" and expands that in our environment, which a
	// repository can set. So the variables are first put right.
	if n, _, err := call("kernel32.dll", "GetSystemWindowsDirectoryW").Call(uintptr(unsafe.Pointer(&buffer[0])), uintptr(len(buffer))); n == 0 {
		return "", fmt.Errorf("find the system drive: %w", err)
	}
	drive := filepath.VolumeName(syscall.UTF16ToString(buffer[:]))
	usual := drive + `\ProgramData`
	err := errors.Join(os.Setenv("SystemDrive", drive), os.Setenv("ProgramData", usual), os.Setenv("ALLUSERSPROFILE", usual))
	programData, findErr := knownFolder(commonAppData)
	if findErr != nil {
		return usual + `\Beam`, fmt.Errorf("find ProgramData: %w", findErr)
	}
	return filepath.Join(programData, "Beam"), err
}

// knownFolder is SHGetKnownFolderPath with a buffer of the caller's.
func knownFolder(id uintptr) (string, error) {
	var buffer [syscall.MAX_PATH]uint16
	if result, _, _ := call("shell32.dll", "SHGetFolderPathW").Call(0, id, 0, 0, uintptr(unsafe.Pointer(&buffer[0]))); result != 0 {
		return "", fmt.Errorf("error %#x", result)
	}
	return syscall.UTF16ToString(buffer[:]), nil
}

func checkFolder(path string) error {
	for rights := uint32(writeRights); ; rights, path = replaceRights, filepath.Dir(path) {
		info, err := os.Lstat(path)
		if err != nil {
			return untrusted(path, "cannot be reached")
		}
		if err := checkAccess(path, info, rights); err != nil || filepath.Dir(path) == path {
			return err
		}
	}
}

// checkEntry checks a file in a folder that is trusted.
func checkEntry(path string, info fs.FileInfo) error { return checkAccess(path, info, writeRights) }

func checkAccess(path string, info fs.FileInfo, rights uint32) error {
	const (
		ownerAndList  = 0x1 | 0x4
		maxDescriptor = 65 << 10 // An access list holds at most 64 KB.
	)
	if info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
		return untrusted(path, "is a link or junction")
	}
	name, err := syscall.UTF16PtrFromString(path)
	if err != nil {
		return err
	}
	var descriptor [maxDescriptor]byte
	var needed uint32
	if ok, _, err := call("advapi32.dll", "GetFileSecurityW").Call(uintptr(unsafe.Pointer(name)), ownerAndList,
		uintptr(unsafe.Pointer(&descriptor[0])), maxDescriptor, uintptr(unsafe.Pointer(&needed))); ok == 0 {
		return untrusted(path, "will not show its access list: "+err.Error())
	}
	return checkDescriptor(path, descriptor[:], rights)
}
