package settings

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/beamguard/beam/core/policy"
)

func TestForGateReadsTheLayersAnewEachTime(t *testing.T) {
	state, project := t.TempDir(), t.TempDir()
	write := func(dir, name, content string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	configure := ForGate(state, []string{"BEAM_SECRETS_STOP_PROMPTS=off", "BEAM_HOME=" + project})
	if c := configure(project); c.StorePrompts || !c.MaskOutput || !c.StopPromptKeys || c.Policy.Options != (policy.Options{
		Mode: policy.Enforce, Preset: policy.Balanced, UserMayRelax: true,
	}) {
		t.Errorf("with no files: %+v, %+v", c, c.Policy.Options)
	}

	write(state, "settings.json", `{"policy.mode": "observe", "capture.promptText": true, "secrets.maskOutput": false}`)
	write(project, "beam.settings.json", `{"policy.preset": "strict"}`)
	write(project, "beam.policy.json", `{"version": 1}`)
	c := configure(project)
	if !c.StorePrompts || c.MaskOutput || !c.StopPromptKeys || c.Policy.Options != (policy.Options{
		Mode: policy.Observe, ModeFrom: policy.User, Preset: policy.Strict, PresetFrom: policy.Project, UserMayRelax: true,
	}) {
		t.Errorf("with files: %+v, %+v", c, c.Policy.Options)
	}
	if files := c.Policy.Files; len(files) != 1 || files[0].Layer != policy.Project || files[0].Origin != filepath.Join(project, "beam.policy.json") {
		t.Errorf("the policy's files are %+v", files)
	}
}
