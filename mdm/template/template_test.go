package template

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"howett.net/plist"
	"pgregory.net/rapid"

	"github.com/beamguard/beam/mdm"
	"github.com/beamguard/beam/platform/managed/profile"
	"github.com/beamguard/beam/platform/must"
)

// declared returns the values of an attribute on every element of these names. The text must be well-formed.
func declared(t *testing.T, text []byte, attribute string, elements ...string) (values []string) {
	t.Helper()
	for decoder := xml.NewDecoder(bytes.NewReader(text)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			slices.Sort(values)
			return values
		}
		must.Succeed(t, err)
		if start, ok := token.(xml.StartElement); ok && (elements == nil || slices.Contains(elements, start.Name.Local)) {
			for _, attr := range start.Attr {
				if attr.Name.Local == attribute {
					values = append(values, attr.Value)
				}
			}
		}
	}
}

func TestGroupPolicyHoldsTogether(t *testing.T) {
	files, err := Make(mdm.Settings, "admx")
	must.Succeed(t, err)
	admx, adml := files[0].Content, files[1].Content
	used := func(table string) (ids []string) {
		for _, match := range regexp.MustCompile(`\$\(`+table+`\.([^)]*)\)`).FindAllSubmatch(admx, -1) {
			if ids = append(ids, string(match[1])); !regexp.MustCompile(`^\w+$`).Match(match[1]) {
				t.Errorf("%s is no name that ADMX allows", match[1])
			}
		}
		slices.Sort(ids)
		return ids
	}
	categories := declared(t, admx, "name", "category")
	for what, pair := range map[string][2][]string{
		"strings":       {used("string"), declared(t, adml, "id", "string")},
		"presentations": {used("presentation"), declared(t, adml, "id", "presentation")},
		"controls":      {declared(t, admx, "id"), declared(t, adml, "refId")},
		"categories":    {slices.Compact(declared(t, admx, "ref", "parentCategory")), categories},
		"values":        {declared(t, admx, "valueName"), slices.Sorted(slices.Values(append(keys(mdm.Settings), mdm.LockedName, mdm.PolicyName)))},
	} {
		if !slices.Equal(pair[0], pair[1]) {
			t.Errorf("the %s differ:\n%q\n%q", what, pair[0], pair[1])
		}
	}
	for _, file := range files {
		if len(file.Content) > 1e6 || regexp.MustCompile(`<(using|comboBox)\b|Policies\\Microsoft`).Match(file.Content) {
			t.Errorf("Intune would refuse %s", file.Path)
		}
	}
}

func anyValue(t *rapid.T, s *mdm.Setting) mdm.Value {
	text := rapid.StringOf(rapid.RuneFrom([]rune("aZ9 <&\"'\\,\n\r\té😀")))
	switch s.Type {
	case mdm.Bool:
		return rapid.SampledFrom([]mdm.Value{"true", "false"}).Draw(t, s.Key)
	case mdm.Enum:
		return mdm.Value(rapid.SampledFrom(s.Choices).Draw(t, s.Key))
	case mdm.String:
		return mdm.Value(text.Draw(t, s.Key))
	}
	var value any = map[string]any{"a": 1}
	switch s.Type {
	case mdm.Int:
		value = rapid.IntRange(s.Min, s.Max).Draw(t, s.Key)
	case mdm.List:
		value = rapid.SliceOf(text).Draw(t, s.Key)
	}
	spelt, err := json.Marshal(value)
	must.Succeed(t, err)
	return mdm.Value(spelt)
}

func TestAProfileReadsBackAsItsDraft(t *testing.T) {
	path := filepath.Join(t.TempDir(), "settings.json")
	rapid.Check(t, func(t *rapid.T) {
		draft := mdm.Draft{Values: map[string]mdm.Value{}, Policy: "{\"version\": 1} // <&>\r\n"}
		for i := range mdm.Settings {
			s := &mdm.Settings[i]
			if s.File == mdm.SettingsFile && rapid.Bool().Draw(t, "set") {
				if value := anyValue(t, s); s.Check == nil || s.Check(mdm.Managed, value) == nil {
					draft.Values[s.Key] = value
				}
			}
			if s.File == mdm.SettingsFile && rapid.Bool().Draw(t, "locked") {
				draft.Locked = append(draft.Locked, s.Key)
			}
		}
		exported, err := Export(mdm.Settings, draft, "mobileconfig")
		must.Succeed(t, err)

		// macOS keeps the payload as a binary list of its own.
		var whole struct{ PayloadContent []map[string]any }
		_, err = plist.Unmarshal(exported, &whole)
		must.Succeed(t, err)
		payload := whole.PayloadContent[0]
		if payload["PayloadType"] != profile.Domain || payload[mdm.PolicyName] != draft.Policy {
			t.Fatalf("the payload is %q", payload)
		}
		delete(payload, mdm.PolicyName)
		kept, err := plist.Marshal(payload, plist.BinaryFormat)
		must.Succeed(t, err)
		values, err := profile.ToJSON(kept)
		must.Succeed(t, errors.Join(err, os.WriteFile(path, values, 0o600)))
		back, err := mdm.Settings.ReadDraft(path)
		must.Succeed(t, err)
		if !maps.Equal(back.Values, draft.Values) || !slices.Equal(back.Locked, draft.Locked) {
			t.Fatalf("got %q, want %q", back, draft)
		}
	})
}

func TestADraftWithNoLocksLocksNothing(t *testing.T) {
	for format, want := range map[string]string{"mobileconfig": `<key>locked</key>\s*<array>\s*</array>`, "reg": `"locked"=hex\(7\):00,00\r`} {
		exported, err := Export(mdm.Settings, mdm.Draft{}, format)
		must.Succeed(t, err)
		if !regexp.MustCompile(want).MatchString(strings.ReplaceAll(string(exported), "\x00", "")) {
			t.Errorf("the %s has no empty list of locks:\n%s", format, exported)
		}
	}
}
