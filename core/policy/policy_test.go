package policy

import (
	"os"
	"strings"
	"testing"

	fx "github.com/beamguard/beam/core/effects"
)

func TestTheStrictestEffectDecidesAndTheReceiptTellsOfAll(t *testing.T) {
	d := Builtins().Decide(Call{}, []fx.Effect{{Kind: fx.Install, Text: "Installs"}, {Kind: fx.Reveal, Text: "Shows"}, {Kind: fx.Tamper, Text: "Tampers\x1b"}, {Kind: fx.Read}})
	if d.Verdict != Deny || d.Rule != "tamper" || d.Receipt != `Tampers\x1b. Shows.` {
		t.Errorf("got %+v", d)
	}
	if d := Builtins().Decide(Call{}, nil); d.Verdict != Allow || d.Rule != "" {
		t.Errorf("got %+v", d)
	}
}

func TestEveryRuleCanDecideAndIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/policy.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range Builtin {
		if d := Builtins().Decide(Call{}, []fx.Effect{{Kind: rule.Kind, System: rule.System, Traits: rule.Traits}}); d.Rule != rule.ID {
			t.Errorf("%s is hidden by %s", rule.ID, d.Rule)
		}
		if row := "| `" + rule.ID + "` | " + string(rule.Verdict) + " | " + rule.About + " |"; !strings.Contains(string(page), row) {
			t.Errorf("docs/policy.md lacks the row\n%s", row)
		}
	}
}

func TestThePresetsAreDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/policy.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, preset := range []string{Relaxed, Strict} {
		_, row, _ := strings.Cut(string(page), "| `"+preset+"` |")
		row, _, _ = strings.Cut(row, "\n")
		for _, rule := range Builtin {
			if changed := rule.Under(preset) != rule.Verdict; changed != strings.Contains(row, "`"+rule.ID+"`") {
				t.Errorf("%s changes %s: %v, but docs/policy.md says otherwise", preset, rule.ID, changed)
			}
		}
	}
}
