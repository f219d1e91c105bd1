package policy

import "strconv"

// Outcome is what became of an ask. It is empty for one that is left to the agent's own prompt.
type Outcome string

// The outcomes.
const (
	Approved   Outcome = "approved"   // the person allowed this very call
	Granted    Outcome = "granted"    // a grant of theirs covers it
	Paused     Outcome = "paused"     // they have paused Beam's questions
	Denied     Outcome = "denied"     // they said no
	Unanswered Outcome = "unanswered" // its dialog ran out of time, and it waits for them
	Refused    Outcome = "refused"    // nobody could be asked, and it waits for them
)

// Passes reports whether the call goes ahead.
func (o Outcome) Passes() bool { return o == Approved || o == Granted || o == Paused }

// Sentence tells a person of the outcome.
func (o Outcome) Sentence() string {
	switch o {
	case Approved:
		return "You allowed it."
	case Granted:
		return "A grant allowed it."
	case Paused:
		return "It went ahead, as Beam was paused."
	case Denied:
		return "You denied it."
	case Unanswered:
		return "Refused, as no answer came in time."
	case Refused:
		return "Refused, as nobody could be asked."
	}
	return ""
}

// Reason is what the agent is told when its call is stopped.
func (d Decision) Reason() string {
	text := "Beam (" + d.Rule + "): " + d.Receipt
	if d.Safer != "" {
		text += " Safer: " + d.Safer + "."
	}
	text += " " + d.instruction()
	if d.Help != "" {
		text += " From your organisation: " + d.Help
	}
	return text
}

func (d Decision) instruction() string {
	const noDetour = "not work around it with another command or tool"
	switch {
	case d.Verdict != Ask:
		return "This is refused. Do " + noDetour + "; tell the person."
	case d.Outcome == "":
		return "This needs the person's approval. If it is refused, do " + noDetour + "."
	case d.Outcome == Denied && d.Note != "":
		return "The person refused this, and says: " + strconv.Quote(d.Note) + ". Do " + noDetour + "."
	case d.Outcome == Denied:
		return "The person refused this. Do " + noDetour + "."
	}
	text := "This needs the person's approval and none could be had, so it did not run. Do " + noDetour + "; go on with other work."
	if d.Request == "" {
		return text + " Tell the person, who can do it themselves."
	}
	return text + " Tell the person that they can run `beam approve " + d.Request + "` in their own terminal, after which the same call passes once."
}
