package main

import (
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type object = map[string]any

// sbom describes a release in CycloneDX 1.6: Beam holds the programs, and each depends on its modules.
func sbom(version string, made time.Time, modules []module) ([]byte, error) {
	own := func(name, ref string) object {
		return object{"type": "application", "bom-ref": ref, "name": name, "version": version, "licenses": licenceList([]string{"Apache-2.0"})}
	}
	var components, dependencies []object
	var names []string
	for _, program := range programs {
		var linked []string
		for _, m := range modules {
			if slices.Contains(m.programs, program.name) {
				linked = append(linked, m.url())
			}
		}
		names = append(names, program.name)
		components = append(components, own(program.name, program.name))
		dependencies = append(dependencies, object{"ref": program.name, "dependsOn": linked})
	}
	for _, m := range modules {
		components = append(components, object{
			"type": "library", "bom-ref": m.url(), "purl": m.url(), "name": m.path, "version": m.version, "licenses": licenceList(m.licences),
		})
	}
	text, err := json.Marshal(object{
		"bomFormat": "CycloneDX", "specVersion": "1.6", "version": 1,
		"metadata":     object{"timestamp": made.Format(time.RFC3339), "component": own("Beam", ownModule)},
		"components":   components,
		"dependencies": append(dependencies, object{"ref": ownModule, "dependsOn": names}),
	}, json.Deterministic(true), jsontext.WithIndent("  "))
	return append(text, '\n'), err
}

// url is the module's package URL.
func (m module) url() string {
	return "pkg:golang/" + m.path + "@" + strings.ReplaceAll(m.version, "+", "%2B")
}

func licenceList(names []string) (list []object) {
	for _, name := range names {
		list = append(list, object{"license": object{"id": name}})
	}
	return list
}
