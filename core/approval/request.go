// Package approval is the one flow by which a person answers an ask, whatever its source.
//
// What outlasts a process is in files, which a Folder reads and writes: the requests that wait for the person, the
// grants, and a pause. So the gate honours them with no service. A Broker holds the requests that an agent is waiting
// on right now. It trusts its callers to have established that a person is answering. Whatever fails here, nothing is
// allowed.
package approval

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"strconv"
	"time"

	"github.com/beamguard/beam/core/secrets"
)

// Version is the format of every file that this package stores.
const Version = 1

// Request is a call that needs a person's approval. Its texts are redacted, but come from an agent: show them through
// package plain.
type Request struct {
	Version int `json:"v"`
	// ID is what a person types. Identical requests have the same one.
	ID string `json:"id"`
	// Call identifies exactly what was shown, and Kind what a lasting grant would cover.
	Call string `json:"call"`
	Kind string `json:"kind"`

	Agent   string `json:"agent"`
	Session string `json:"session,omitempty"`
	// Project is the folder that the agent works in. Repository is the same for all of its worktrees.
	Project    string `json:"project,omitempty"`
	Repository string `json:"repository,omitempty"`
	Dir        string `json:"dir,omitempty"`
	Tool       string `json:"tool,omitempty"`
	// Subject is the command, path, address or arguments. Omitted counts the bytes that it had past MaxSubject.
	Subject string `json:"subject"`
	Omitted int    `json:"omitted,omitzero"`

	// Rule is the rule that is named, and Rules all that stop the call.
	Rule    string   `json:"rule"`
	Rules   []string `json:"rules,omitempty"`
	Receipt string   `json:"receipt"`
	Safer   string   `json:"safer,omitempty"`
	Help    string   `json:"help,omitempty"`
	// Undoable is true when undo covers all that the call would destroy. ForGood is true when it destroys something that
	// undo does not cover, so that allowing it takes a code typed back. A call that destroys nothing is neither.
	Undoable bool `json:"undoable,omitzero"`
	ForGood  bool `json:"for_good,omitzero"`
	// Covers says in plain words what a lasting grant would let through. It is empty when none may be given.
	Covers string `json:"covers,omitempty"`

	Asked time.Time `json:"asked"`
	// Deadline is when silence becomes a refusal.
	Deadline time.Time `json:"deadline"`
}

// MaxSubject is the most of a call's text that a request holds.
const MaxSubject = 256 << 10

// Choice is what became of a request.
type Choice string

// The answers that a person can give.
const (
	Deny       Choice = "deny"
	Once       Choice = "once"
	ForSession Choice = "session"
	ForProject Choice = "project"
)

// The ends to which a request comes with no answer.
const (
	// Unattended means that nobody was there to be shown it.
	Unattended Choice = "unattended"
	// Unanswered means that it was shown, and its time ran out.
	Unanswered Choice = "unanswered"
	// Reconsider means that a new grant covers it, which the asker must see for itself.
	Reconsider Choice = "reconsider"
)

// Allows reports whether the call may run.
func (c Choice) Allows() bool { return c == Once || c.lasts() }

// lasts reports whether the answer goes beyond one call.
func (c Choice) lasts() bool { return c == ForSession || c == ForProject }

// Answer is what the asker is told.
type Answer struct {
	Choice Choice `json:"choice"`
	// Note is the person's word to the agent, with a refusal.
	Note string `json:"note,omitempty"`
}

// Reply is a person's answer as they give it.
type Reply struct {
	Answer
	// Code is what they typed back, for a request that is ForGood.
	Code string `json:"code,omitempty"`
}

// Pending is a request that has no answer yet.
type Pending struct {
	Request
	// Live is true while an agent waits on it. Otherwise the call was refused, and allowing it lets the next try pass.
	Live bool `json:"live"`
	// Code is what must be typed back to allow a request that is ForGood.
	Code string `json:"code,omitempty"`
}

// Rules is what the settings say about approvals.
type Rules struct {
	// Timeout is how long a request is shown.
	Timeout time.Duration
	// Lasting lets grants be given and used, and Pause a pause.
	Lasting, Pause bool
	// Authenticate has the system check who is there before destruction for good, a lasting grant or a pause.
	Authenticate bool
	// Detector takes the secrets out of the person's note.
	Detector secrets.Detector
}

// DefaultRules returns the rules where no setting speaks.
func DefaultRules() Rules { return Rules{Timeout: 2 * time.Minute, Lasting: true, Pause: true} }

// Fingerprint identifies a list of texts.
func Fingerprint(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		_, _ = io.WriteString(hash, strconv.Itoa(len(part))+":")
		_, _ = io.WriteString(hash, part)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// idLength is short enough to type, and too long for a second request to be made to match the one that was read.
const idLength = 12

// NewID returns the id of the request or grant that the texts identify.
func NewID(parts ...string) string { return Fingerprint(parts...)[:idLength] }
