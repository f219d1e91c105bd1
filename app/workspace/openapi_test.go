package workspace

import (
	"net/http"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/platform/must"
)

func TestTheAPIDescriptionIsValidAndTrue(t *testing.T) {
	site := assemble(t)
	reply := call(site.Handler(), "GET /v1/openapi.json", "", credentials(t, site.Store)["member"]...)
	if reply.Code != http.StatusOK {
		t.Fatal(reply.Body)
	}
	description, err := openapi3.NewLoader().LoadFromData(reply.Body.Bytes())
	must.Succeed(t, err)
	must.Succeed(t, description.Validate(t.Context()))
	for _, route := range site.Routes() {
		method, path, _ := strings.Cut(route.Pattern, " ")
		if !strings.HasPrefix(path, "/v1/") {
			continue
		}
		operation := description.Paths.Find(path).GetOperation(method)
		if open := strings.Contains(access[route.Pattern], strangers); open != (len(*operation.Security) == 0) {
			t.Errorf("%s: its security is %v", route.Pattern, operation.Security)
		}
		if route.In != nil {
			wantDescribed(t, route.Pattern, route.In, operation.RequestBody.Value.Content)
		}
		wantDescribed(t, route.Pattern, route.Out, operation.Responses.Status(http.StatusOK).Value.Content)
	}
}

// wantDescribed checks a schema against what the encoder really writes for a body.
func wantDescribed(t *testing.T, pattern string, body any, content openapi3.Content) {
	media := content["application/json"]
	if media == nil {
		return
	}
	encoded, err := json.Marshal(body)
	must.Succeed(t, err)
	var value any
	must.Succeed(t, json.Unmarshal(encoded, &value))
	schema := media.Schema.Value
	if err := schema.VisitJSON(value, openapi3.EnableJSONSchema2020()); err != nil {
		t.Errorf("%s: %v", pattern, err)
	}
	members, _ := value.(map[string]any)
	for name := range members {
		if schema.Properties[name] == nil {
			t.Errorf("%s: %s is not described", pattern, name)
		}
	}
}
