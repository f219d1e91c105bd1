package mdm

// The keys of the settings.
const (
	PolicyMode        = "policy.mode"
	PolicyPreset      = "policy.preset"
	UserMayRelax      = "policy.userMayRelax"
	CapturePromptText = "capture.promptText"
	MaskOutput        = "secrets.maskOutput"
	StopPrompts       = "secrets.stopPrompts"
)

// Settings defines every setting of Beam's.
var Settings = Table{
	{
		Key: PolicyMode, Type: Enum, Choices: []string{"enforce", "observe"}, Default: "enforce",
		Description: "Whether calls are stopped, or only recorded with what would have happened.",
		Layers:      Anyone, Relaxes: true, Tightens: func(_, to Value) bool { return to == "enforce" },
	},
	{
		Key: PolicyPreset, Type: Enum, Choices: []string{"relaxed", "balanced", "strict", "container"}, Default: "balanced",
		Description: "How much the built-in rules let through.",
		// Relaxed and container each allow something that the other stops, so neither tightens the other.
		Layers: Anyone, Relaxes: true,
		Tightens: func(from, to Value) bool { return to == "strict" || to == "balanced" && from != "strict" },
	},
	{
		Key: UserMayRelax, Type: Bool, Default: "true", Fallback: "false",
		Description: "Whether a user's policy, mode and preset may relax built-in rules.",
		Layers:      Organisation, Tightens: turnsOff,
	},
	{
		Key: CapturePromptText, Type: Bool, Default: "false",
		Description: "Whether the text of prompts is kept in the log, with secrets redacted.",
		Layers:      Anyone, Tightens: turnsOff,
	},
	{
		Key: MaskOutput, Type: Bool, Default: "true",
		Description: "Whether secrets in a tool's output are masked before the model sees them.",
		Layers:      Anyone, Tightens: turnsOn,
	},
	{
		Key: StopPrompts, Type: Bool, Default: "true",
		Description: "Whether a prompt that holds a live-looking key is stopped.",
		Layers:      Anyone, Tightens: turnsOn,
	},
}

func turnsOn(_, to Value) bool  { return to.Bool() }
func turnsOff(_, to Value) bool { return !to.Bool() }
