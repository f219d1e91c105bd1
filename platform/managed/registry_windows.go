package managed

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"unicode/utf16"
	"unsafe"

	"github.com/go-json-experiment/json"
)

// policyKey needs no check of its own: only administrators can write below Software\Policies.
const policyKey = `Software\Policies\Beam`

// stores uses package syscall, as x/sys/windows/registry would link net into the hook.
func stores() []Store {
	store := Store{Origin: `HKLM\` + policyKey}
	values, err := readKey(policyKey)
	// Removing the MSI or a profile deletes the values, and leaves the key.
	if errors.Is(err, syscall.ERROR_FILE_NOT_FOUND) || err == nil && len(values) == 0 {
		return nil
	}
	if store.Err = err; err == nil {
		store.JSON, store.Err = json.Marshal(values, json.Deterministic(true))
	}
	return []Store{store}
}

func readKey(path string) (map[string]any, error) {
	const noMoreItems = 259
	wide, err := syscall.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	var key syscall.Handle
	if err := syscall.RegOpenKeyEx(syscall.HKEY_LOCAL_MACHINE, wide, 0, syscall.KEY_READ|syscall.KEY_WOW64_64KEY, &key); err != nil {
		return nil, err
	}
	defer func() { _ = syscall.RegCloseKey(key) }()
	var subkeys, longestName, longestData uint32
	if err := syscall.RegQueryInfoKey(key, nil, nil, nil, &subkeys, nil, nil, nil, &longestName, &longestData, nil, nil); err != nil {
		return nil, err
	}
	values := map[string]any{}
	if subkeys > 0 {
		values["(a subkey)"] = "" // No setting has this name, so it is reported.
	}
	enumerate := call("advapi32.dll", "RegEnumValueW")
	name, data := make([]uint16, longestName+1), make([]byte, longestData+2)
	for index := uintptr(0); ; index++ {
		kind, nameLength, size := uint32(0), uint32(len(name)), uint32(len(data))
		result, _, _ := enumerate.Call(uintptr(key), index, uintptr(unsafe.Pointer(&name[0])), uintptr(unsafe.Pointer(&nameLength)), 0,
			uintptr(unsafe.Pointer(&kind)), uintptr(unsafe.Pointer(&data[0])), uintptr(unsafe.Pointer(&size)))
		if result == noMoreItems {
			return values, nil
		}
		if result != 0 {
			return nil, fmt.Errorf("read its values: %w", syscall.Errno(result))
		}
		if nameLength > 0 { // The key's unnamed default value is no setting.
			values[syscall.UTF16ToString(name[:nameLength])] = decode(kind, data[:size])
		}
	}
}

// decode returns a number, a string or a list of strings, and nil for a value of another type.
func decode(kind uint32, data []byte) any {
	switch {
	case kind == syscall.REG_DWORD && len(data) == 4:
		return binary.LittleEndian.Uint32(data)
	case kind == syscall.REG_QWORD && len(data) == 8:
		return binary.LittleEndian.Uint64(data)
	case kind == syscall.REG_SZ, kind == syscall.REG_EXPAND_SZ:
		return text(data)
	case kind == syscall.REG_MULTI_SZ:
		return strings.FieldsFunc(text(data), func(r rune) bool { return r == 0 })
	}
	return nil
}

func text(data []byte) string {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(data[2*i:])
	}
	return strings.TrimRight(string(utf16.Decode(units)), "\x00")
}
