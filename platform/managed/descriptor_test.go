package managed

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func sid(parts ...uint32) []byte {
	data := []byte{1, byte(len(parts)), 0, 0, 0, 0, 0, 5}
	for _, part := range parts {
		data = binary.LittleEndian.AppendUint32(data, part)
	}
	return data
}

func entry(kind, flags byte, rights uint32, who []byte) []byte {
	return append(binary.LittleEndian.AppendUint32([]byte{kind, flags, byte(8 + len(who)), 0}, rights), who...)
}

func descriptor(owner []byte, entries ...[]byte) []byte {
	header := make([]byte, 20)
	if header[4] = 20; entries == nil {
		return slices.Concat(header, owner)
	}
	header[16] = byte(20 + len(owner))
	return slices.Concat(header, owner, []byte{2, 0, 0, 0, byte(len(entries)), 0, 0, 0}, slices.Concat(entries...))
}

func TestCheckDescriptor(t *testing.T) {
	const full, read, add, modify = 0x1f01ff, 0x1200a9, 0x116, 0x1301bf
	system, admins, users, person := sid(18), sid(32, 544), sid(32, 545), sid(21, 1, 2, 3, 1001)
	programData := descriptor(system, entry(accessAllowed, 3, full, admins), entry(accessAllowed, 2, add, users),
		entry(accessAllowed, inheritOnly|3, full, person))
	for name, test := range map[string]struct {
		descriptor []byte
		rights     uint32
		want       string
	}{
		"read by all":            {descriptor(admins, entry(accessAllowed, 0, full, system), entry(accessAllowed, 0, read, users)), writeRights, "<nil>"},
		"denied to some":         {descriptor(admins, entry(accessDenied, 0, full, users)), writeRights, "<nil>"},
		"ProgramData above":      {programData, replaceRights, "<nil>"},
		"its rights, inherited":  {programData, writeRights, "can be changed by S-1-5-32-545"},
		"a parent others delete": {descriptor(system, entry(accessAllowed, 0, modify, person)), replaceRights, "can be changed by S-1-5-21-1-2-3-1001"},
		"on a condition":         {descriptor(system, entry(accessAllowedCallback, 0, full, users)), writeRights, "can be changed"},
		"planted by a user":      {descriptor(person, entry(accessAllowed, 0, full, admins)), writeRights, "is not owned"},
		"no list":                {descriptor(admins), writeRights, "has no access list"},
		"an unknown entry":       {descriptor(admins, entry(5, 0, read, users)), writeRights, "cannot read"},
		"cut short":              {programData[:len(programData)-1], replaceRights, "cannot read"},
	} {
		if got := fmt.Sprint(checkDescriptor("x", test.descriptor, test.rights)); !strings.Contains(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func FuzzCheckDescriptor(f *testing.F) {
	f.Add(descriptor(sid(18), entry(accessAllowed, 0, 0x1f01ff, sid(32, 544))))
	f.Fuzz(func(t *testing.T, data []byte) {
		if checkDescriptor("x", data, writeRights) == nil && checkDescriptor("x", data, replaceRights) != nil {
			t.Fatal("trusted as a file, but not as a parent")
		}
	})
}
