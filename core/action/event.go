package action

import "time"

// Stage is the moment in an agent's session at which it calls the hook.
type Stage uint8

// The stages that Beam acts on. Any other event is Ignored.
const (
	Ignored Stage = iota
	SessionStart
	BeforeTool
	AfterTool
)

// Event is one call of the hook. At SessionStart its Action holds only the agent, session and folder.
type Event struct {
	Stage  Stage
	Action Action
	// Created lists the files that the agent says the finished call made.
	Created []string
	// Took is how long the finished call ran, if the agent says.
	Took time.Duration
}
