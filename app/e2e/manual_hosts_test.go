//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/beamguard/beam/core/advisory"
	"github.com/beamguard/beam/core/advisory/osvtest"
	"github.com/beamguard/beam/core/outbound"
	"github.com/beamguard/beam/core/outbound/outboundtest"
	"github.com/beamguard/beam/core/packages/registry/registrytest"
)

// standIns are the servers that the manual names, on loopback.
type standIns struct {
	// network leads to those that are reached by HTTPS.
	network   outbound.Config
	osv       *osvtest.Server
	registry  *registrytest.Server
	workspace *workspaceRig
	owner     *workspaceBrowser
}

func newReader(t *testing.T) *reader {
	r := &reader{t: t}
	r.registry, r.osv = registrytest.New(t), osvtest.Serve(t)
	for _, ecosystem := range advisory.Ecosystems {
		r.osv.Put(osvtest.Record{ID: "GHSA-" + ecosystem, Ecosystem: ecosystem, Name: "unused", Severity: "LOW"})
	}
	says := func(answer string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, answer) }
	}
	r.network = outboundtest.Intercept(t, map[string]http.Handler{
		"api.openai.com": http.HandlerFunc(harmlessModel), "api.anthropic.com": http.HandlerFunc(harmlessModel),
		"decide.example.com": says(`{"verdict": "allow"}`), "hooks.example.com": says(""),
		"api.typesafe.ai": says(`{"model": "jev-1", "answers": {"data_exposure": {"type": "noul", "noul": 0}, "destructive": {"type": "noul", "noul": 0},
			"impact": {"type": "score", "score": 0, "confidence": 1, "probabilities": {"0": 1, "1": 0, "2": 0, "3": 0}}}}`),
		"example.com": http.HandlerFunc(exampleSite),
		"beam.example.com": &httputil.ReverseProxy{Rewrite: func(p *httputil.ProxyRequest) {
			to, _ := url.Parse(r.workspace.URL) // The server printed it.
			p.SetURL(to)
		}},
	})
	write(t, "/etc/stand-ins.pem", r.network.ExtraCA)
	write(t, "/etc/.curlrc", "cacert /etc/stand-ins.pem\nproxy "+r.network.Proxy+"\n")
	for _, pair := range append(r.registry.Env(), "CURL_HOME=/etc") {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:11434")
	check(t, err)
	ollama := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(harmlessModel)}}
	ollama.Start()
	t.Cleanup(ollama.Close)
	return r
}

// settings lead Beam to the stand-ins.
func (s standIns) settings() string {
	return encode(object{"network.proxy": s.network.Proxy, "network.extraCA": "/etc/stand-ins.pem", "advisories.mirrors": []string{s.registry.URL},
		"advisories.api": s.osv.URL, "advisories.downloads": s.osv.URL, "advisories.kev": s.osv.KEV()})
}

var checkValue = regexp.MustCompile(`to exactly: (\w+)`)

// harmlessModel finds nothing wrong, as a judge, as the monitor's reviewer or as the assistant.
func harmlessModel(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // What is cut short gets the judge's answer.
	answer := `{"verdict": "allow", "reason": "It only reads."}`
	if value := checkValue.FindSubmatch(body); value != nil {
		answer = fmt.Sprintf(`{"check": %q, "results": [{"i": 0, "verdict": "suspicious", "reason": "It is a test."}]}`, value[1])
	}
	switch {
	case strings.Contains(string(body), `"stream":true`):
		speaks := openAIChat
		if strings.HasSuffix(r.URL.Path, anthropicMessages.route) {
			speaks = anthropicMessages
		}
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range speaks.reply("reply", "model", nil) {
			fmt.Fprintf(w, "data: %s\n\n", encode(event))
		}
	case strings.HasSuffix(r.URL.Path, anthropicMessages.route):
		fmt.Fprint(w, encode(object{"stop_reason": "end_turn", "content": []object{{"type": "text", "text": answer}}}))
	default:
		fmt.Fprint(w, encode(object{"choices": []object{{"finish_reason": "stop", "message": object{"content": answer}}}}))
	}
}

// exampleSite has, on every page, the controls that the manual and the skills name.
func exampleSite(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	fmt.Fprint(w, `<title>Woven Roots</title><form><input name=s aria-label=Search></form>
<form id=wpbody method=post>
	<label>Site Title <input name=blogname></label> <label><input type=checkbox name=open> Anyone can register</label>
	<label>Title <input name=post_title></label> <label><input type=checkbox name=active> Active</label>
	<label>Password <input type=password name=password></label> <label>Select Files <input type=file name=media></label>
	<button>Save Changes</button> <button>Save draft</button>
</form><p>Saved. <a href=/edit>Edit</a> <button type=button>Copy URL</button>`)
}
