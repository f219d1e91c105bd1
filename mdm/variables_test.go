package mdm

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A new setting may come close to the name of a variable that is none, and a reported problem stops the monitor.
func TestNoVariableOfTheManualIsTakenForASlip(t *testing.T) {
	pages, err := filepath.Glob("../docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("no pages: %v", err)
	}
	env := []string{"BEAM_WORKSPACE_LLM=ollama"} // The manual gives the server's by a rule.
	for _, page := range pages {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range regexp.MustCompile(`\bBEAM_[A-Z_]*[A-Z]\b`).FindAllString(string(text), -1) {
			env = append(env, name+"=1")
		}
	}
	l := Settings.newLoader(false)
	l.addEnvironment(env)
	for _, problem := range l.Problems {
		if strings.HasPrefix(problem.Message, "no setting has this variable") {
			t.Error(problem)
		}
	}
}
