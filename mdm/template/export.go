package template

import (
	"encoding/binary"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/google/uuid"
	"howett.net/plist"

	"github.com/beamguard/beam/mdm"
	"github.com/beamguard/beam/platform/managed/profile"
)

// Formats lists what Export writes.
var Formats = []string{"mobileconfig", "reg"}

// Export returns a file that gives a device the same settings, locks and policy as the draft would in the managed folder.
func Export(table mdm.Table, draft mdm.Draft, format string) ([]byte, error) {
	// A store with no list of locks locks all that it sets, so even an empty list is written.
	values := map[string]any{mdm.LockedName: append([]string{}, draft.Locked...)}
	for i := range table {
		if value, ok := draft.Values[table[i].Key]; ok {
			values[table[i].Key] = native(&table[i], value)
		}
	}
	if draft.Policy != "" {
		values[mdm.PolicyName] = strings.TrimPrefix(draft.Policy, "\ufeff")
	}
	for name, value := range values {
		if text := fmt.Sprint(value); !utf8.ValidString(text) || strings.ContainsFunc(text, isUnstorable) {
			return nil, fmt.Errorf("%s holds a control character or is not UTF-8, which a profile or the registry would change", name)
		}
	}
	switch strings.ToLower(format) {
	case "mobileconfig":
		return mobileconfig(values)
	case "reg":
		return registryFile(table, values), nil
	}
	return nil, fmt.Errorf("there is no format %q; name one of %s", format, strings.Join(Formats, ", "))
}

func isUnstorable(r rune) bool {
	return unicode.IsControl(r) && !strings.ContainsRune("\t\r\n", r) || r == 0xfffe || r == 0xffff
}

// sampleProfile has every setting of settings.json at its default, and locks none.
func sampleProfile(table mdm.Table) ([]byte, error) {
	draft := mdm.Draft{Values: map[string]mdm.Value{}}
	for _, s := range table {
		if s.File == mdm.SettingsFile {
			draft.Values[s.Key] = s.Default
		}
	}
	return Export(table, draft, "mobileconfig")
}

// mobileconfig keeps its identifiers, so that it replaces an earlier one. Its UUIDs change when its content does.
func mobileconfig(values map[string]any) ([]byte, error) {
	content := fmt.Sprintf("%#v", values)
	describe := func(payload map[string]any, kind, identifier string) map[string]any {
		payload["PayloadType"], payload["PayloadIdentifier"], payload["PayloadVersion"] = kind, identifier, 1
		payload["PayloadDisplayName"] = "Beam"
		payload["PayloadUUID"] = strings.ToUpper(uuid.NewSHA1(uuid.NameSpaceOID, []byte(identifier+content)).String())
		return payload
	}
	text, err := plist.MarshalIndent(describe(map[string]any{
		"PayloadScope":       "System",
		"PayloadDescription": "Settings of Beam, the guard for AI agents",
		"PayloadContent":     []any{describe(values, profile.Domain, profile.Domain+".profile.settings")},
	}, "Configuration", profile.Domain+".profile"), plist.XMLFormat, "\t")
	return append(text, '\n'), err
}

const registryKey = `Software\Policies\Beam`

// registryFile also deletes the values that an earlier file may have set, but for the two that the MSI writes.
func registryFile(table mdm.Table, values map[string]any) []byte {
	if policy, ok := values[mdm.PolicyName].(string); ok {
		// An empty line would end the list.
		values[mdm.PolicyName] = strings.FieldsFunc(policy, func(r rune) bool { return r == '\r' || r == '\n' })
	}
	lines := []string{"\ufeffWindows Registry Editor Version 5.00", "", `[HKEY_LOCAL_MACHINE\` + registryKey + `]`}
	for _, name := range append(keys(table), mdm.LockedName, mdm.PolicyName) {
		if value, ok := values[name]; ok || name != mdm.WorkspaceURL && name != mdm.EnrolmentToken {
			lines = append(lines, `"`+name+`"=`+registryData(value))
		}
	}
	return wide(strings.Join(lines, "\r\n") + "\r\n\r\n")
}

func registryData(value any) string {
	switch value := value.(type) {
	case bool:
		if value {
			return "dword:00000001"
		}
		return "dword:00000000"
	case int:
		return fmt.Sprintf("dword:%08x", value)
	case []string:
		var text strings.Builder
		for _, item := range value {
			if item != "" {
				text.WriteString(item + "\x00")
			}
		}
		return "hex(7):" + hexList(text.String()+"\x00")
	case string:
		if strings.ContainsAny(value, "\r\n") {
			return "hex(1):" + hexList(value+"\x00")
		}
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value) + `"`
	}
	return "-"
}

// hexList spells a text's bytes on short lines, as the Registry Editor does.
func hexList(text string) string {
	var list strings.Builder
	for i, b := range wide(text) {
		if i > 0 {
			list.WriteByte(',')
		}
		if i > 0 && i%24 == 0 {
			list.WriteString("\\\r\n  ")
		}
		fmt.Fprintf(&list, "%02x", b)
	}
	return list.String()
}

// wide encodes a text as UTF-16, as Windows has it.
func wide(text string) (data []byte) {
	for _, unit := range utf16.Encode([]rune(text)) {
		data = binary.LittleEndian.AppendUint16(data, unit)
	}
	return data
}
