package journal

import (
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/core/plain"
)

// The limits of an entry. Even with every byte escaped, they keep a line below maxLine.
const (
	maxSubject = 16 << 10
	maxText    = 4 << 10
	maxTarget  = 2 << 10
	maxName    = 256
	maxEffects = 48

	maxLine = 1 << 20
)

// appendJSON writes what json.Marshal would. Marshal first studies the types by reflection, which a process
// that writes one entry and exits would pay for on every call.
func (e *Entry) appendJSON(out []byte) []byte {
	out = strconv.AppendInt(append(out, `{"v":`...), int64(e.Version), 10)
	out = member(out, `,"id":`, e.ID, maxName)
	out = member(out, `,"device":`, e.Device, maxName)
	out = member(out, `,"user":`, e.User, maxName)
	out = append(e.Time.UTC().AppendFormat(append(out, `,"time":"`...), time.RFC3339Nano), '"')
	out = optional(out, `,"kind":`, string(e.Kind), maxName)
	out = member(out, `,"agent":`, e.Agent, maxName)
	out = optional(out, `,"hook":`, e.Hook, maxName)
	out = optional(out, `,"session":`, e.Session, maxName)
	out = optional(out, `,"call":`, e.Call, maxName)
	out = optional(out, `,"project":`, e.Project, maxText)
	out = optional(out, `,"dir":`, e.Dir, maxText)
	out = optional(out, `,"workdir":`, e.Workdir, maxText)
	out = optional(out, `,"model":`, e.Model, maxName)
	out = optional(out, `,"tool":`, e.Tool, maxName)
	out = optional(out, `,"server":`, e.Server, maxName)
	out = optional(out, `,"method":`, e.Method, maxName)
	out = member(out, `,"subject":`, e.Subject, maxSubject)
	out = optional(out, `,"verdict":`, e.Verdict, maxName)
	out = optional(out, `,"would":`, e.Would, maxName)
	out = optional(out, `,"rule":`, e.Rule, maxName)
	out = optional(out, `,"receipt":`, e.Receipt, maxText)
	out = optional(out, `,"outcome":`, e.Outcome, maxName)
	out = optional(out, `,"request":`, e.Request, maxName)
	out = optional(out, `,"note":`, e.Note, maxText)
	out = count(out, `,"bytes":`, e.Bytes)
	out = count(out, `,"masked":`, e.Masked)
	if t := e.Tokens; t != (Tokens{}) {
		out = strconv.AppendInt(append(out, `,"tokens":{"input":`...), t.Input, 10)
		out = strconv.AppendInt(append(out, `,"output":`...), t.Output, 10)
		out = append(count(count(out, `,"cache_read":`, t.CacheRead), `,"cache_write":`, t.CacheWrite), '}')
	}
	if len(e.Effects) > 0 {
		out = append(out, `,"effects":[`...)
		for _, effect := range e.Effects[:min(len(e.Effects), maxEffects)] {
			out = append(effect.appendJSON(out), ',')
		}
		out[len(out)-1] = ']'
	}
	return append(out, '}')
}

func (e Effect) appendJSON(out []byte) []byte {
	out = member(out, `{"kind":`, e.Kind, maxName)
	out = optional(out, `,"target":`, e.Target, maxTarget)
	out = optional(out, `,"program":`, e.Program, maxName)
	out = optional(out, `,"system":`, e.System, maxName)
	return append(count(out, `,"traits":`, int64(e.Traits)), '}')
}

func count(out []byte, name string, value int64) []byte {
	if value == 0 {
		return out
	}
	return strconv.AppendInt(append(out, name...), value, 10)
}

func member(out []byte, name, value string, limit int) []byte {
	// The only error is invalid UTF-8, which has then been replaced.
	out, _ = jsontext.AppendQuote(append(out, name...), plain.Shorten(value, limit))
	return out
}

func optional(out []byte, name, value string, limit int) []byte {
	if value == "" {
		return out
	}
	return member(out, name, value, limit)
}
