package browser

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/core/words"
	"github.com/beamguard/beam/platform/typo"
)

// The limits of what a caller may ask.
const (
	MaxUpload  = 14 << 20
	MaxPayload = 8 << 20
	MaxSteps   = 500
	MaxTimeout = 5 * time.Minute
)

// Step is one command as a person or an agent gives it, on the command line or in a `do`.
type Step struct {
	Op Op `json:"op"`
	// Optional lets a `do` go on if the step fails. It does not go on past the person's refusal.
	Optional bool   `json:"optional,omitzero"`
	Tab      int    `json:"tab,omitzero"`
	Frame    Scalar `json:"frame,omitzero"`
	// Timeout is in milliseconds.
	Timeout int `json:"timeout,omitzero"`

	Target   string `json:"target,omitzero"`
	Selector string `json:"sel,omitzero"`
	Hidden   bool   `json:"hidden,omitzero"`
	Depth    int    `json:"depth,omitzero"`
	From     int    `json:"from,omitzero"`
	Max      int    `json:"max,omitzero"`
	Diff     bool   `json:"diff,omitzero"`
	// ValueLength is how many characters of a value are shown.
	ValueLength int `json:"vlen,omitzero"`

	URL   string `json:"url,omitzero"`
	New   bool   `json:"new,omitzero"`
	Focus bool   `json:"focus,omitzero"`

	Value *Scalar `json:"value,omitzero"`
	// Secret names a saved secret to type in place of Value.
	Secret string `json:"secret,omitzero"`
	// Values is an object from target to value, whose order counts.
	Values jsontext.Value `json:"values,omitzero"`
	Dry    bool           `json:"dry,omitzero"`
	Key    string         `json:"key,omitzero"`
	// File is a local file to upload in place of URL, and Name what the page is told that either is called.
	File string `json:"file,omitzero"`
	Name string `json:"name,omitzero"`
	// Dialog is accept or dismiss, and Answer the text for a prompt.
	Dialog string `json:"dialog,omitzero"`
	Answer string `json:"answer,omitzero"`
	Text   string `json:"text,omitzero"`
	By     int    `json:"by,omitzero"`

	Filter string `json:"filter,omitzero"`
	Type   string `json:"type,omitzero"`
	Method string `json:"method,omitzero"`
	Failed bool   `json:"failed,omitzero"`
	Limit  int    `json:"limit,omitzero"`
	Clear  bool   `json:"clear,omitzero"`
}

const (
	readers = "snap outline fields text html"
	// pageless are the operations that touch no page's content.
	pageless = "ping tabs sessions open nav use focus back forward close reloadext"
	stepOps  = readers + " " + pageless + " info frames network shot reload click hover fill select check press upload set wait scroll"
)

func (op Op) among(list string) bool { return words.Has(list, string(op)) }

// Check says what is missing from the step or wrong with it.
func (s Step) Check() error {
	_, err := s.command()
	return err
}

func (s Step) needs() error {
	var missing string
	switch {
	case !s.Op.among(stepOps):
		if near := typo.Nearest(string(s.Op), strings.Fields(stepOps)); near != "" {
			return fmt.Errorf("there is no op %.40q; did you mean %s?", s.Op, near)
		}
		return fmt.Errorf("there is no op %.40q; `beam do --help` lists them", s.Op)
	case s.Op.among("click hover fill select check upload") && s.Target == "":
		missing = "a target"
	case s.Op.among("open nav") && s.URL == "":
		missing = "a url"
	case s.Op == Use && s.Tab == 0:
		missing = "a tab, from `beam tabs`"
	case s.Op == Fill && (s.Value == nil) == (s.Secret == ""):
		missing = "either a value or a secret"
	case s.Op == Select && s.Value == nil:
		missing = "a value"
	case s.Op == Press && s.Key == "":
		missing = "a key"
	case s.Op == Upload && (s.File == "") == (s.URL == ""):
		missing = "either a file or a url"
	case s.Op == Set && len(s.Values) == 0:
		missing = "values"
	default:
		return nil
	}
	return fmt.Errorf("%s needs %s", s.Op, missing)
}

func (s Step) inRange() error {
	frame, notNumber := strconv.Atoi(string(s.Frame))
	switch {
	case min(s.Tab, s.Timeout, s.Depth, s.From, s.Max, s.ValueLength, s.Limit) < 0:
		return errors.New("tab, timeout, depth, from, max, vlen and limit cannot be negative")
	case max(s.From, s.Max) > MaxMessage:
		return fmt.Errorf("from and max are at most %d", MaxMessage)
	case s.Timeout > int(MaxTimeout.Milliseconds()):
		return fmt.Errorf("the timeout is at most %d milliseconds", MaxTimeout.Milliseconds())
	case s.Frame == AllFrames && !s.Op.among(readers+" frames wait"):
		return errors.New("frame all is for reading; name one frame from `beam frames`")
	case s.Frame != "" && s.Frame != AllFrames && (notNumber != nil || frame < 0):
		return fmt.Errorf("the frame is an id from `beam frames`, or all, not %.40q", s.Frame)
	case s.Dialog != "" && s.Dialog != "accept" && s.Dialog != "dismiss":
		return fmt.Errorf("dialog is accept or dismiss, not %.40q", s.Dialog)
	case s.Type != "" && !words.Has("xhr doc js css img other", strings.ToLower(s.Type)):
		return fmt.Errorf("the type is xhr, doc, js, css, img or other, not %.40q", s.Type)
	case s.Secret != "" && s.Op != Fill:
		return errors.New("only fill takes a secret")
	case s.Dry && s.Op != Set:
		return errors.New("only set has a dry run")
	}
	return nil
}

// command returns what the extension is sent, but for the session, a secret and a file.
func (s Step) command() (c Command, err error) {
	if err := cmp.Or(s.needs(), s.inRange()); err != nil {
		return c, err
	}
	c = Command{Op: s.Op, Tab: s.Tab, Frame: string(s.Frame), Timeout: cmp.Or(s.Timeout, s.Op.patience()), Target: s.Target,
		Selector: s.Selector, Hidden: s.Hidden, Depth: s.Depth, New: s.New, Focus: s.Focus, Dry: s.Dry, Key: s.Key,
		Text: s.Text, By: s.By, Clear: s.Clear}
	if s.Value != nil {
		c.Value = string(*s.Value)
	}
	if s.Dialog != "" || s.Answer != "" {
		c.Dialog = &DialogAnswer{Accept: s.Dialog != "dismiss", Text: s.Answer}
	}
	if s.Op.among(readers + " wait scroll") {
		c.Selector, c.Target = cmp.Or(s.Selector, s.Target), ""
	}
	switch s.Op {
	case Snap, Outline, Fields:
		c.Limit = s.From + s.count() + 1
	case Text, HTML:
		// Redacting shortens the text, and a secret that the limit cut in two would not be recognised.
		c.Limit = (s.From + s.count() + secretMargin) * 5 / 4
	case Open, Nav:
		c.URL, err = completeURL(s.URL)
	case Check:
		c.Value, err = onOrOff(c.Value)
	case Set:
		c.Values, err = parseValues(s.Values)
	}
	return c, err
}

// secretMargin is longer than a private key.
const secretMargin = 8 << 10

// patience is the operation's usual timeout, in milliseconds.
func (op Op) patience() int {
	if op == Wait {
		return 10_000
	}
	return 30_000
}

// count is how many nodes or characters a reader shows.
func (s Step) count() int {
	switch {
	case s.Max > 0:
		return s.Max
	case s.Op.among("text html"):
		return 12_000
	}
	return 400
}

func onOrOff(word string) (string, error) {
	switch word = strings.ToLower(strings.TrimSpace(word)); {
	case word == "" || words.Has("on true 1 yes", word):
		return "on", nil
	case words.Has("off false 0 no", word):
		return "off", nil
	}
	return "", fmt.Errorf("check takes on or off, not %.40q", word)
}

// CheckSession returns an error unless name may be a session's.
func CheckSession(name string) error {
	const allowed = "abcdefghijklmnopqrstuvwxyz0123456789._-"
	if name == "" || len(name) > 40 || strings.ContainsFunc(name, func(r rune) bool { return r > 'z' || !strings.Contains(allowed, strings.ToLower(string(r))) }) {
		return fmt.Errorf("a session's name is 1 to 40 letters, digits, dots, dashes or underscores, not %.50q", name)
	}
	return nil
}
