package cli

import (
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/beamguard/beam/core/frontmatter"
	"github.com/beamguard/beam/core/operator"
	"github.com/beamguard/beam/core/policy"
	"github.com/beamguard/beam/core/skills"
)

func TestBundledSkillsAreSound(t *testing.T) {
	flags := map[string]bool{}
	eachCommand(func(cmd *cobra.Command, _ []string) {
		for _, flag := range regexp.MustCompile(`--[a-z-]+`).FindAllString(cmd.LocalFlags().FlagUsages(), -1) {
			flags[flag] = true
		}
	})
	for _, name := range skills.Bundled() {
		skill, err := skills.Fetch(t.Context(), name, "")
		if err != nil {
			t.Fatal(err)
		}
		if report, err := skill.Scan(policy.Builtins()); err != nil || len(report.Findings)+len(report.NotChecked) > 0 {
			t.Errorf("%s does not scan clean: %+v, %v", name, report, err)
		}
		if !operator.AgentMayRun([]string{"add", "skill", name, "-g"}) {
			t.Errorf("the guard does not know %s as Beam's own", name)
		}
		text := strings.ReplaceAll(string(skill.Files[0].Data), "\r", "")
		if fields, _, err := frontmatter.Split(text); err != nil || fields["name"] != name || len(frontmatter.Text(fields, "description")) < 50 {
			t.Errorf("%s has the front matter %v, %v", name, fields, err)
		}
		for _, flag := range regexp.MustCompile("`(--[a-z-]+)").FindAllStringSubmatch(text, -1) {
			if !flags[flag[1]] {
				t.Errorf("%s: no command has %s", name, flag[1])
			}
		}
	}
}
