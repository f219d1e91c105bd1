package agents

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/core/action"
	"github.com/beamguard/beam/core/policy"
)

// Answer is what Beam has to say to an event. The zero value changes nothing.
type Answer struct {
	// Decision is that on a tool call or a prompt.
	Decision policy.Decision
	// Output, when it is not nil, takes the place of the event's.
	Output any
}

// Reply returns what the hook prints to give an answer, in the form of the agent that sent the event.
func Reply(e action.Event, answer Answer) []byte {
	a, d := named(e.Action.Agent), answer.Decision
	var reply object
	switch {
	case e.Stage == action.BeforeTool && d.Outcome == policy.Approved && a.takesAllow:
		// The person has seen this very call, and is not to be asked twice.
		reply = a.stopCall(string(policy.Allow), "The person allowed this in Beam.")
	case e.Stage == action.BeforeTool && d.HeldBack():
		verdict := policy.Deny
		if d.Verdict == policy.Ask && d.Outcome == "" {
			if !a.asks || e.Action.CannotAsk {
				d.Outcome = policy.Refused
			} else {
				verdict = policy.Ask
			}
		}
		reply = a.stopCall(string(verdict), d.Reason())
	case e.Stage == action.Prompt && e.Heeded && d.Verdict.Stops():
		reply = a.stopPrompt("Beam (" + d.Rule + "): " + d.Receipt + " It was not sent. " +
			"Put the key in an environment variable or an ignored file, and tell the agent its name.")
	case e.Stage == action.AfterTool && e.Heeded && answer.Output != nil:
		reply = a.setOutput(e, answer.Output)
	case a.pass != nil:
		reply = a.pass(e.Stage)
	default:
		return nil
	}
	// What was decoded from JSON can be encoded.
	text, _ := json.Marshal(map[string]any(reply), json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return append(text, '\n')
}

// Several agents, and Beam's own plugins, take replies of these forms.

func decide(decision, reason string) object { return object{"decision": decision, "reason": reason} }

func block(reason string) object { return decide("block", reason) }

func deny(reason string) object { return decide("deny", reason) }

func pluginOutput(_ action.Event, output any) object { return object{"output": output} }

// asText is an output for an agent that can only be given plain text, which it shows the model as an error.
func asText(output any) string {
	return "The call ran. Beam masked secrets in its output, which follows.\n" + textOf(output)
}

// textOf returns the text in a tool's output: that of its parts, where it is a list of them as in MCP.
func textOf(output any) string {
	switch value := output.(type) {
	case string:
		return value
	case []any:
		parts := make([]string, len(value))
		for i, part := range value {
			parts[i] = textOf(part)
		}
		return strings.Join(parts, "\n")
	case map[string]any:
		if inner := cmp.Or(textOf(value["text"]), textOf(value["content"])); inner != "" {
			return inner
		}
		text, _ := json.Marshal(value, json.Deterministic(true))
		return string(text)
	}
	return ""
}
