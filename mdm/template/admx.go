package template

import (
	"bytes"
	_ "embed"
	"slices"
	"strings"
	"text/template"

	"github.com/beamguard/beam/mdm"
)

// Intune imports a template only if it uses no other's namespace, has no combo box, and has one language, en-US.
var (
	//go:embed admx.tmpl
	admxText string
	//go:embed adml.tmpl
	admlText string
)

// groupPolicyRow is one policy in the editor.
type groupPolicyRow struct {
	mdm.Setting
	// ID is the key as ADMX allows a name to be spelt.
	ID, Category, Help string
}

// DefaultChoice is the place of an enum's default among its choices.
func (r groupPolicyRow) DefaultChoice() int { return slices.Index(r.Choices, string(r.Default)) }

func groupPolicy(table mdm.Table) ([]File, error) {
	data := struct {
		Key        string
		Categories []string
		Rows       []groupPolicyRow
	}{Key: registryKey, Rows: []groupPolicyRow{
		{mdm.Setting{Key: mdm.LockedName, Type: mdm.List}, mdm.LockedName, "Beam", lockedHelp + " Give one key a line."},
		{mdm.Setting{Key: mdm.PolicyName, Type: mdm.List}, mdm.PolicyName, "Beam", policyHelp},
	}}
	for _, s := range table {
		group, _, _ := strings.Cut(s.Key, ".")
		category := strings.ToUpper(group[:1]) + group[1:]
		if !slices.Contains(data.Categories, category) {
			data.Categories = append(data.Categories, category)
		}
		text := help(&s)
		if s.Type == mdm.Bool {
			text += " Enabled is true, and Disabled is false."
		}
		data.Rows = append(data.Rows, groupPolicyRow{s, identifier(s.Key), category, text})
	}
	files := []File{{"beam.admx", []byte(admxText)}, {"en-US/beam.adml", []byte(admlText)}}
	for i, file := range files {
		var out bytes.Buffer
		parsed, err := template.New(file.Path).Funcs(template.FuncMap{"id": identifier, "xml": template.HTMLEscaper}).Parse(string(file.Content))
		if err == nil {
			err = parsed.Execute(&out, data)
		}
		if err != nil {
			return nil, err
		}
		files[i].Content = out.Bytes()
	}
	return files, nil
}

func identifier(name string) string { return strings.NewReplacer(".", "_", "-", "_").Replace(name) }
