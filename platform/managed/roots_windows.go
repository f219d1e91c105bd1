package managed

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"unsafe"

	"github.com/beamguard/beam/platform/files"
)

func systemRoots() (roots Roots) {
	const programFiles = 0x26
	if beam, err := systemDir(); err == nil {
		roots.ProgramData = filepath.Dir(beam)
	}
	roots.ProgramFiles, _ = knownFolder(programFiles) // Without it, what is kept there is left out.
	return roots
}

// inProgramFiles is true where Windows itself keeps users from writing.
func inProgramFiles(path string) bool {
	root := systemRoots().ProgramFiles
	return root != "" && strings.HasPrefix(strings.ToLower(path), strings.ToLower(root)+`\`)
}

func checkProgram(path string) error {
	if inProgramFiles(path) {
		return nil
	}
	return checkFolder(path)
}

// prepare is wary of ProgramData, where any user can make a folder or a junction before the administrator does.
func prepare(file string) error {
	if inProgramFiles(file) {
		return os.MkdirAll(filepath.Dir(file), 0o755)
	}
	if err := checkFolders(filepath.Dir(file), systemRoots().ProgramData, makeClosedFolder); err != nil {
		return err
	}
	if info, err := os.Lstat(file); err == nil {
		return checkEntry(file, info)
	}
	return nil
}

// planted is true for a missing folder too, which a user could make at any moment.
func planted(file string) bool {
	return !inProgramFiles(file) && checkFolders(filepath.Dir(file), systemRoots().ProgramData, func(string) error { return os.ErrNotExist }) != nil
}

// checkFolders checks each folder from root down to dir.
func checkFolders(dir, root string, ifMissing func(dir string) error) error {
	if dir == root || dir == filepath.Dir(dir) {
		return nil
	}
	if err := checkFolders(filepath.Dir(dir), root, ifMissing); err != nil {
		return err
	}
	info, err := os.Lstat(dir)
	if files.Missing(err) {
		return ifMissing(dir)
	}
	if err != nil {
		return err
	}
	return checkAccess(dir, info, replaceRights)
}

// makeClosedFolder makes a folder that Administrators own, that they and SYSTEM may change, and that users may read.
func makeClosedFolder(dir string) error {
	const access = "O:BAD:P(A;OICI;FA;;;BA)(A;OICI;FA;;;SY)(A;OICI;0x1200a9;;;BU)"
	name, err := syscall.UTF16PtrFromString(dir)
	if err != nil {
		return err
	}
	text, _ := syscall.UTF16PtrFromString(access) // It holds no NUL.
	attributes := syscall.SecurityAttributes{Length: uint32(unsafe.Sizeof(syscall.SecurityAttributes{}))}
	if ok, _, err := call("advapi32.dll", "ConvertStringSecurityDescriptorToSecurityDescriptorW").Call(
		uintptr(unsafe.Pointer(text)), 1, uintptr(unsafe.Pointer(&attributes.SecurityDescriptor)), 0); ok == 0 {
		return err
	}
	defer func() { _, _ = syscall.LocalFree(syscall.Handle(attributes.SecurityDescriptor)) }()
	if err := syscall.CreateDirectory(name, &attributes); err != nil {
		return &os.PathError{Op: "mkdir", Path: dir, Err: err}
	}
	return nil
}
