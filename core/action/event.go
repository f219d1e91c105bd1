package action

import "time"

// Stage is the moment in an agent's session at which it calls the hook.
type Stage uint8

// The stages that Beam acts on. Any other event is Ignored.
const (
	Ignored Stage = iota
	SessionStart
	Prompt
	BeforeTool
	AfterTool
	// Replied is the end of a model's reply or of a whole turn, when tokens are counted.
	Replied
	SessionEnd
)

// Event is one call of the hook. Away from tools, its Action holds only the agent, session and folders.
type Event struct {
	Stage  Stage
	Action Action
	// Model is the model at work, if the agent says.
	Model string
	// Heeded is true when the agent lets the hook stop this prompt, or replace this output.
	Heeded bool

	Prompt string

	// Output is what the finished call gives the model, as decoded JSON.
	Output any
	Failed bool
	// Created lists the files that the agent says the finished call made.
	Created []string
	// Took is how long the finished call ran, if the agent says.
	Took time.Duration

	// Usage is the use of tokens that the payload itself reports. Other agents keep it in their Transcript.
	Usage      Usage
	Transcript string
	// TranscriptLag is how long to wait for the agent to write the rest of it, when no later event will come.
	TranscriptLag time.Duration
}

// Usage is the tokens of one reply of a model.
type Usage struct {
	// Reply is the agent's id for the reply, which it may report more than once.
	Reply string
	Model string
	// Input includes the tokens that were read from a cache or written to one, and Output includes reasoning.
	Input, Output, CacheRead, CacheWrite int64
}
