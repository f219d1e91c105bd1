package mdm

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMonitorFile(t *testing.T) {
	const secret = "s3cr3t-value"
	for _, c := range []struct {
		layer      Layer
		text, want string
	}{
		{User, `{"version": 1, "files": [], "app": null, "llm": {"provider": "beam", "model": null}, "pause": {"denyFile": null, "format": "nginx"}}`, ""},
		{User, `{"llm": {"Provider": "Custom", "baseUrl": "https://llm.example", "apiKeyEnv": "KEY"}}`, ""},
		{User, `{"llm": {"provider": "opnai"}}`, "did you mean openai"},
		{User, `{"llm": {"provider": "openai", "apiKey": "` + secret + `"}}`, "holds no apiKey"},
		{User, `{"llm": {"provider": "openai", "apiKeyEnv": "` + secret + `"}}`, "name of a variable"},
		{User, `{"webhooks": {"a": "https://h.example/` + secret + `"}}`, "must be an object"},
		{User, `{"webhooks": ["https://h.example/` + secret + `"]}`, "must be a JSON object"},
		{User, `{"webhooks": {"a": {"url": "x", "minSeverity": "loud"}}}`, "minSeverity must"},
		{Project, `{"files": ["a.log"], "llm": {"provider": "groq", "model": "m"}}`, ""},
		{Project, `{"llm": {"provider": "openai", "BASEURL": "https://llm.example"}}`, "never a host or a key"},
		{Project, `{"llm": {"provider": "openai", "apiKeyEnv": "AWS_SECRET_ACCESS_KEY"}}`, "never a host or a key"},
		{Project, `{"llm": {"provider": "custom"}}`, "never a host or a key"},
		{Project, `{"webhooks": {"a": {"url": "https://h.example"}}}`, "may not set"},
		{Project, `{"pause": {"reload": "true"}}`, "may not set"},
		{Project, `{"pause": {"denyFile": "x"}}`, "may not set"},
		{Project, `{"trustedProxies": ["0.0.0.0/0"]}`, "may not set"},
		{Project, `{"metrics": ":9100"}`, "may not set"},
	} {
		path := filepath.Join(t.TempDir(), "monitor.json")
		if err := os.WriteFile(path, []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		problems, err := Settings.Check(c.layer, path)
		got := ""
		for _, problem := range problems {
			got += problem.Message
		}
		if err != nil || (got == "") != (c.want == "") || !strings.Contains(got, c.want) || strings.Contains(got, secret) {
			t.Errorf("%s as the %s's gave %q, %v; want %q", c.text, c.layer, got, err, c.want)
		}
	}
}

func TestWebhookAddressesAreConcealed(t *testing.T) {
	for _, v := range []Value{`{"a":{"url":"https://h/token"},"b":{"url":"https://h/token"}}`, `{"a":{"URL":" https:\/\/h\/token"}}`} {
		if shown := concealWebhooks(v); strings.Contains(string(shown), "token") {
			t.Errorf("%s is shown as %s", v, shown)
		}
	}
}
