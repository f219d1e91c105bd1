package cli

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/beamguard/beam/core/browser"
)

// verb is one of the commands that are a step in the browser.
type verb struct {
	// use is the name and the operands, of which those in brackets may be left out.
	use, short, long string
	// examples are lines without "beam VERB".
	examples []string
	// flags names those that it has beside the ones that every verb has.
	flags string
	// take puts the operands into the step.
	take func(a *app, s *browser.Step, args []string) error
}

const targetHelp = `A target is @12 (a ref from the last snap), @3:12 (ref 12 in frame 3), css=.klass, text=Update, label=Title,
name=post_title or title=Settings. One with no prefix is tried as CSS, then as text, then as a label.`

const commitHelp = `If it would submit, save, publish, pay or delete, Beam asks the person first, and exits 2 unless they agree.`

const stepsHelp = `Run several steps in one round trip: a JSON list, or an object with "steps". All are checked before any runs.

A step has "op", the name of a command, and that command's operands and flags as fields: target, value, secret, values
(for set), key, url, file, name, sel, text, by, dialog, answer, frame, tab, timeout (in milliseconds), max, from, hidden,
diff, depth, dry, new, focus, vlen, and network's filter, type, method, failed, limit and clear.

A failure ends the run with exit code 2, unless the step has "optional": true. The person's refusal always ends it.`

func browserVerbs() []verb {
	selector := func(_ *app, s *browser.Step, args []string) error {
		if len(args) > 0 && s.Selector != "" {
			return errors.New("give the selector once, bare or as --sel")
		}
		s.Selector = cmp.Or(s.Selector, cmp.Or(args...))
		return nil
	}
	address := func(_ *app, s *browser.Step, args []string) error { s.URL = args[0]; return nil }
	return []verb{
		{"snap [SELECTOR]", "Read the page's headings and controls, each control with a ref", "", []string{"", "'#wpbody-content' --max 50", "--diff", "--frame all"}, "sel max from hidden diff", selector},
		{"outline [SELECTOR]", "Read the page's structure", "", []string{"main --depth 3"}, "sel depth max from", selector},
		{"fields [SELECTOR]", "List the form fields and their values", "", []string{"--json"}, "sel hidden max from", selector},
		{"text [SELECTOR]", "Read the page's visible text", "", []string{"article", "--from 12000"}, "sel max from", selector},
		{"html [SELECTOR]", "Read the page's markup", "", []string{"'#content' --max 2000"}, "sel max from", selector},
		{"info", "Show the session's tab and the state of its page", "", []string{""}, "", nil},
		{"ping", "Check that the extension answers", "", []string{""}, "", nil},
		{"tabs", "List the browser's tabs", "", []string{""}, "max", nil},
		{"frames", "List the page's frames", "", []string{""}, "", nil},
		{"sessions", "List the sessions and their tabs", "", []string{""}, "max", nil},
		{"network [FILTER]", "List the tab's requests, once the log is enabled in the extension's panel", "", []string{"wp-json --failed"}, "type method failed limit clear",
			func(_ *app, s *browser.Step, args []string) error { s.Filter = cmp.Or(args...); return nil }},

		{"open URL", "Open a page in the session's own window, which stays in the background", "", []string{"https://example.com/wp-admin/"}, "new focus", address},
		{"nav URL", "Take the session's tab to another page", "", []string{"https://example.com/wp-admin/edit.php"}, "", address},
		{"use TAB", "Make one of the open tabs the session's", "", []string{"1234"}, "focus", takeTab},
		{"focus", "Bring the session's window to the front", "", []string{""}, "", nil},
		{"reload", "Reload the page", "", []string{""}, "", nil},
		{"back", "Go back one page", "", []string{""}, "", nil},
		{"forward", "Go forward one page", "", []string{""}, "", nil},
		{"close", "Close the session's tab", "", []string{""}, "", nil},
		{"click TARGET", "Click something", targetHelp + "\n\n" + commitHelp, []string{"@8", "text=Trash --dialog accept"}, "dialog answer", takeTarget},
		{"hover TARGET", "Move the pointer over something", targetHelp, []string{"css=.row"}, "", takeTarget},
		{"fill TARGET [VALUE]", "Write into a field, and read it back", targetHelp + "\n\nPut -- before a value that starts with a dash.",
			[]string{"label=Title 'Woven roots'", "label=Password --secret blog"}, "secret", takeTarget},
		{"select TARGET OPTION", "Choose an option, by its text or value", targetHelp, []string{"label=Status Draft"}, "dialog answer", takeTarget},
		{"check TARGET [on|off]", "Tick or clear a checkbox", targetHelp, []string{"@4", "label=Active off"}, "dialog answer", takeTarget},
		{"press [TARGET] KEY", "Press a key, in a target or wherever the focus is", commitHelp, []string{"Escape", "@0 Enter", "Control+a"}, "dialog answer", takeKey},
		{"upload TARGET FILE|URL", "Put a file of up to 14 MB into a page, once the person agrees", targetHelp,
			[]string{"'css=input[type=file]' cover.jpg", "@5 https://example.com/a.png --name cover.png"}, "name", takeUpload},
		{"set JSON|@FILE", "Write many fields in one round trip, and read each back", "The JSON is an object from target to value; @- reads it from standard input.\n\n" + targetHelp,
			[]string{`'{"label=Title":"Woven roots","label=Active":true}'`, "--dry @payload.json"}, "dry dialog answer", takeValues},
		{"do JSON|@FILE", "Run several steps in one round trip", stepsHelp,
			[]string{`'[{"op":"fill","target":"name=s","value":"roots"},{"op":"press","key":"Enter"},{"op":"snap"}]'`}, "", nil},
		{"wait [SELECTOR]", "Wait for something to show, or for the page to load", "", []string{"--text 'Post updated' --timeout 5s"}, "sel text", selector},
		{"scroll [SELECTOR]", "Scroll to something, by some pixels, or down a screen", "", []string{"--by -400", "'#comments'"}, "sel by", selector},
		{"shot", "Save a JPEG of the tab, and print its path", "", []string{"--out page.jpg"}, "out", nil},
		{"reloadext", "Have the browser load the extension again, as after an update", "", []string{""}, "", nil},
	}
}

// operands returns how few and how many the verb takes.
func (v verb) operands() (least, most int) {
	names := strings.Fields(v.use)[1:]
	return len(names) - strings.Count(v.use, "["), len(names)
}

// addFlag defines one of the flags that only some verbs have.
func (o *browseOptions) addFlag(flags *pflag.FlagSet, name string) {
	s := &o.step
	switch name {
	case "sel":
		flags.StringVar(&s.Selector, name, "", "only the part of the page that `TARGET` names")
	case "max":
		flags.IntVar(&s.Max, name, 0, "show up to `N` elements, or characters of text")
	case "from":
		flags.IntVar(&s.From, name, 0, "leave out the first `N`, to go on where the last answer ended")
	case "hidden":
		flags.BoolVar(&s.Hidden, name, false, "take in hidden controls too")
	case "diff":
		flags.BoolVar(&s.Diff, name, false, "show only what has changed since the last snap")
	case "depth":
		flags.IntVar(&s.Depth, name, 0, "go `N` levels deep")
	case "type":
		flags.StringVar(&s.Type, name, "", "only one `TYPE`: xhr, doc, js, css, img or other")
	case "method":
		flags.StringVar(&s.Method, name, "", "only one `METHOD`")
	case "failed":
		flags.BoolVar(&s.Failed, name, false, "only those that failed")
	case "limit":
		flags.IntVarP(&s.Limit, name, "n", 0, "only the latest `N` (default 100)")
	case "clear":
		flags.BoolVar(&s.Clear, name, false, "empty the log")
	case "new":
		flags.BoolVar(&s.New, name, false, "open another tab")
	case "focus":
		flags.BoolVar(&s.Focus, name, false, "bring the window to the front")
	case "dialog":
		flags.StringVar(&s.Dialog, name, "", "answer the page's confirm or prompt with `accept|dismiss` (default dismiss)")
	case "answer":
		flags.StringVar(&s.Answer, name, "", "answer the page's prompt with `TEXT`")
	case "secret":
		flags.StringVar(&s.Secret, name, "", "type the secret that the person saved as `NAME`, which is never shown")
	case "name":
		flags.StringVar(&s.Name, name, "", "tell the page that the file is called `NAME`")
	case "dry":
		flags.BoolVar(&s.Dry, name, false, "show what would change, and write nothing; --dry-run is the same")
		flags.BoolVar(&s.Dry, "dry-run", false, "")
		flags.Lookup("dry-run").Hidden = true
	case "text":
		flags.StringVar(&s.Text, name, "", "wait for `TEXT`")
	case "by":
		flags.IntVar(&s.By, name, 0, "scroll down by `PIXELS`, or up if that is negative")
	case "out":
		flags.StringVarP(&o.out, name, "o", "", "save it as `FILE` (default a new one in the temp folder)")
	}
}

func takeTarget(_ *app, s *browser.Step, args []string) error {
	if s.Target = args[0]; len(args) > 1 {
		s.Value = new(browser.Scalar(args[1]))
	}
	return nil
}

func takeTab(_ *app, s *browser.Step, args []string) (err error) {
	if s.Tab, err = strconv.Atoi(args[0]); err != nil {
		return errors.New("a tab is named by its number in `beam tabs`")
	}
	return nil
}

// takeKey takes the target before the key or after it.
func takeKey(_ *app, s *browser.Step, args []string) error {
	if s.Key = args[0]; len(args) == 1 {
		return nil
	}
	s.Target, s.Key = args[0], args[1]
	if len(s.Key) > 1 && (strings.ContainsAny(s.Key[:1], "@#.") || strings.Contains(s.Key[:len(s.Key)-1], "=")) {
		s.Target, s.Key = s.Key, s.Target
	}
	return nil
}

func takeUpload(_ *app, s *browser.Step, args []string) error {
	s.Target, s.File = args[0], args[1]
	return nil
}

func takeValues(a *app, s *browser.Step, args []string) (err error) {
	s.Values, err = a.readPayload(args[0])
	return err
}
