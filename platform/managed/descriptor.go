package managed

import (
	"encoding/binary"
	"strconv"
)

// Access rights of Windows, from winnt.h.
const (
	// replaceRights let someone swap a folder or what is in it: GENERIC_ALL, WRITE_OWNER, WRITE_DAC, DELETE and
	// FILE_DELETE_CHILD. Only these count above Beam's folder, since anyone may add to ProgramData.
	replaceRights = 0x10000000 | 0x80000 | 0x40000 | 0x10000 | 0x40
	// writeRights add GENERIC_WRITE, FILE_WRITE_DATA and FILE_APPEND_DATA.
	writeRights = replaceRights | 0x40000000 | 0x2 | 0x4
)

// Types and flags of an entry in an access list.
const (
	accessAllowed         = 0
	accessDenied          = 1
	accessAllowedCallback = 9
	accessDeniedCallback  = 10
	inheritOnly           = 0x8
)

// isSystem names SYSTEM, Administrators and TrustedInstaller. One administrator's own account is not among them,
// since that person's agent runs under it.
func isSystem(sid string) bool {
	return sid == "S-1-5-18" || sid == "S-1-5-32-544" || sid == "S-1-5-80-956008885-3418522649-1831038044-1853292631-2271478464"
}

// checkDescriptor checks that a self-relative Windows security descriptor gives ownership, and the rights, to the
// system alone. The layout is that of [MS-DTYP] 2.4; x/sys/windows has it too, but would link net into the hook.
func checkDescriptor(path string, descriptor []byte, rights uint32) error {
	const unreadable = "has an access list that Beam cannot read"
	le := binary.LittleEndian
	if len(descriptor) < 20 {
		return untrusted(path, unreadable)
	}
	part := func(field int) []byte {
		if offset := le.Uint32(descriptor[field:]); offset != 0 && uint64(offset) < uint64(len(descriptor)) {
			return descriptor[offset:]
		}
		return nil
	}
	owner, list := sidText(part(4)), part(16)
	if !isSystem(owner) {
		return untrusted(path, "is not owned by Administrators or SYSTEM")
	}
	if len(list) < 8 {
		return untrusted(path, "has no access list, so anyone can change it")
	}
	entries := list[8:]
	for range le.Uint16(list[4:]) {
		if len(entries) < 8 || le.Uint16(entries[2:]) < 8 || int(le.Uint16(entries[2:])) > len(entries) {
			return untrusted(path, unreadable)
		}
		entry := entries[:le.Uint16(entries[2:])]
		entries = entries[len(entry):]
		switch kind := entry[0]; {
		case entry[1]&inheritOnly != 0, kind == accessDenied, kind == accessDeniedCallback:
		case kind != accessAllowed && kind != accessAllowedCallback:
			return untrusted(path, unreadable)
		case le.Uint32(entry[4:])&rights != 0 && !isSystem(sidText(entry[8:])):
			return untrusted(path, "can be changed by "+sidText(entry[8:]))
		}
	}
	return nil
}

// sidText spells the security identifier that data starts with. It is "" for one that is cut short.
func sidText(data []byte) string {
	if len(data) < 8 || len(data) < 8+4*int(data[1]) {
		return ""
	}
	text := "S-1-" + strconv.FormatUint(binary.BigEndian.Uint64(data)&(1<<48-1), 10)
	for i := range int(data[1]) {
		text += "-" + strconv.FormatUint(uint64(binary.LittleEndian.Uint32(data[8+4*i:])), 10)
	}
	return text
}
