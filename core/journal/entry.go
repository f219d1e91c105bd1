package journal

import "time"

// Version is the format of an entry.
const Version = 1

// Entry is the record of one decision. Its texts are already redacted.
type Entry struct {
	// Append fills in these four.
	Version int    `json:"v"`
	ID      string `json:"id"`
	Device  string `json:"device"`
	User    string `json:"user"`

	Time    time.Time `json:"time"`
	Agent   string    `json:"agent"`
	Session string    `json:"session,omitempty"`
	Call    string    `json:"call,omitempty"`
	Project string    `json:"project,omitempty"`
	Dir     string    `json:"dir,omitempty"`
	Tool    string    `json:"tool"`
	// Subject is the command, path or address that the tool was given.
	Subject string   `json:"subject"`
	Verdict string   `json:"verdict"`
	Rule    string   `json:"rule,omitempty"`
	Receipt string   `json:"receipt,omitempty"`
	Effects []Effect `json:"effects,omitempty"`
}

// Effect is one thing that the call would do.
type Effect struct {
	Kind    string `json:"kind"`
	Target  string `json:"target,omitempty"`
	Program string `json:"program,omitempty"`
	System  string `json:"system,omitempty"`
	// Traits is the bit set of effects.Traits.
	Traits uint16 `json:"traits,omitzero"`
}
