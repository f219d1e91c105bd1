package advisory

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"
)

func TestAScopeThatNPMKeepsPrivateIsNotSent(t *testing.T) {
	c, server := serve(t)
	npm := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/@open/kit/latest" {
			http.NotFound(w, r)
		}
	}))
	defer npm.Close()
	c.NPM = npm.URL
	packages := []Package{{NPM, "@open/kit", "1.0.0", ""}, {NPM, "@types/kit", "1.0.0", ""}, {NPM, "@closed/a", "1.0.0", ""},
		{NPM, "@closed/b", "1.0.0", "https://registry.npmjs.org/@closed/b/-/b-1.0.0.tgz"}}
	result, err := c.Check(t.Context(), packages)
	if err != nil || len(result.Skipped) != 2 || !slices.Equal(server.Asked(), []string{"@open/kit", "@types/kit"}) {
		t.Errorf("sent %v, skipped %v: %v", server.Asked(), result.Skipped, err)
	}
	npm.Close()
	if result, err = c.Check(t.Context(), packages); err == nil || len(result.Skipped) != 3 {
		t.Errorf("with npm out of reach: skipped %v: %v", result.Skipped, err)
	}
}

func TestAKeyInAScopedNameIsNotSentToNPM(t *testing.T) {
	c, server := serve(t)
	npm := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("npm was asked for %s", r.URL) }))
	defer npm.Close()
	c.NPM = npm.URL
	result, err := c.Check(t.Context(), []Package{{NPM, "@acme/ghp_" + "R7mQ2vLx9TzK4bNw8YcD3fHs6JpA1eUg5XoV", "1.0.0", ""}})
	if err != nil || len(result.Skipped) != 1 || len(server.Asked()) > 0 {
		t.Errorf("sent %v, skipped %v: %v", server.Asked(), result.Skipped, err)
	}
}

func TestPrivateNamesStayHere(t *testing.T) {
	flaw := record{ID: "GHSA-1", Ecosystem: NPM, Name: "own"}
	c, server := serve(t, flaw)
	c.Privacy = Privacy{Names: []string{"@Acme", "corp-*"}, Mirrors: []string{"https://repo.example/public"}}
	from := func(name, registry string) Package { return Package{NPM, name, "1.0.0", registry} }
	packages := []Package{
		from("own", "https://repo.example/public-not/own.tgz"), from("@acme/a", ""), from("corp-a", "https://repo.example/public/a.tgz"),
		from("@acmes/a", ""), from("mirrored", "https://user:key@REPO.example:443/public/m.tgz"),
	}
	result, err := c.Check(t.Context(), packages)
	if err != nil || len(result.Skipped) != 3 || !slices.Equal(server.Asked(), []string{"@acmes/a", "mirrored"}) {
		t.Errorf("sent %v, skipped %v: %v", server.Asked(), result.Skipped, err)
	}
	importAged(t, c, 48*time.Hour, flaw)
	if result, _ = c.Check(t.Context(), packages); ids(result) != "GHSA-1" || result.Skipped != nil || slices.Contains(server.Asked(), "own") {
		t.Errorf("with an index: sent %v, got %+v", server.Asked(), result)
	}
	c.Privacy.Send = true
	packages = append(packages, Package{NPM, "linked", "git+https://ann:hunter2@example.com/a.git", ""})
	if _, _ = c.Check(t.Context(), packages); slices.Contains(server.Asked(), "linked") || !slices.Contains(server.Asked(), "own") {
		t.Errorf("with leave to send: sent %v", server.Asked())
	}
}
