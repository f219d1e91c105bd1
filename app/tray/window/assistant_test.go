package window

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"github.com/beamguard/beam/core/notebook"
	"github.com/beamguard/beam/mdm"
	"github.com/beamguard/beam/platform/must"
)

// scriptedModel streams what the test gives it, a piece at a time.
type scriptedModel struct {
	choices  chan string
	requests chan string
}

func (d *desk) chooseModel() scriptedModel {
	m := scriptedModel{make(chan string, 16), make(chan string, 16)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		m.requests <- string(body)
		for {
			select {
			case choice := <-m.choices:
				if fmt.Fprintf(w, "data: {\"choices\": [%s]}\n\n", choice); strings.Contains(choice, "finish_reason") {
					fmt.Fprint(w, "data: [DONE]\n\n")
					return
				}
				_ = http.NewResponseController(w).Flush()
			case <-r.Context().Done():
				return
			}
		}
	}))
	d.t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	d.write(".beam/settings.json", fmt.Sprintf(`{"assistant.provider": "ollama", "assistant.model": "qwen3", "assistant.url": %q}`, server.URL+"/v1"))
	return m
}

func (m scriptedModel) says(text string) {
	m.choices <- fmt.Sprintf(`{"delta": {"content": %q}}`, text)
}
func (m scriptedModel) ends() { m.choices <- `{"delta": {}, "finish_reason": "stop"}` }

func (m scriptedModel) calls(tool, arguments string) {
	m.choices <- fmt.Sprintf(`{"delta": {"tool_calls": [{"index": 0, "function": {"name": %q, "arguments": %q}}]}, "finish_reason": "tool_calls"}`, tool, arguments)
}

func (d *desk) say(text string) {
	d.typeText(text)
	d.press(fyne.KeyReturn)
}

// allow presses Allow until it is armed.
func (d *desk) allow() {
	d.see("[Allow]")
	asked := d.sheet
	d.until("the answer to be taken", func() bool {
		d.click("Allow")
		return d.sheet != asked
	})
}

func openChat(t *testing.T) (*desk, scriptedModel) {
	d := newDesk(t)
	model := d.chooseModel()
	d.Show(Assistant)
	d.see("Stays on this machine: qwen3")
	return d, model
}

func (d *desk) notes() (names []string) {
	book, err := notebook.Open(d.t.Context(), d.deps.StateDir)
	must.Succeed(d.t, err)
	defer book.Close()
	notes, err := book.All(d.t.Context(), notebook.Note)
	must.Succeed(d.t, err)
	for _, note := range notes {
		names = append(names, note.Name)
	}
	return names
}

func TestChatStreamsAndEscStopsIt(t *testing.T) {
	d, model := openChat(t)
	d.say("Hello")
	model.says("The first ")
	d.see("The first", "[Stop]")
	model.says("half\x20\u202e")
	d.see(`The first half \u202e`)
	d.press(fyne.KeyEscape)
	d.see("Stopped.", "[Send]")
}

func TestOnlyAllowLetsAToolAct(t *testing.T) {
	d, model := openChat(t)
	d.say("Make notes")
	for i, answer := range []func(){
		func() { d.press(fyne.KeyEscape) },
		func() { d.press(fyne.KeyReturn) },
		func() { d.Show(Activity) },
		d.allow,
		d.hide,
	} {
		model.calls("create_note", fmt.Sprintf(`{"name": "note %d", "text": "text"}`, i))
		d.see(fmt.Sprint("note ", i), "[Deny]")
		answer()
		d.until("the sheet to go", func() bool { return d.sheet == nil })
	}
	d.Show(Assistant)
	d.see("Stopped.")
	if got := d.notes(); len(got) != 1 || got[0] != "note 3" {
		t.Errorf("the notes are %q", got)
	}
}

func TestChatTurnsToSettingsAndSwitchesTheTheme(t *testing.T) {
	d, model := openChat(t)
	d.say("Go")
	model.calls("open_settings", `{"pane": "undo"}`)
	d.allow()
	d.see("Days to keep")
	model.calls("set_theme", `{"theme": "dark"}`)
	d.allow()
	d.until("the dark theme", func() bool { return d.theme == "dark" })
	d.applies(mdm.WindowTheme, "dark")
}

func TestAnotherModelGetsNoneOfTheChat(t *testing.T) {
	d, first := openChat(t)
	d.say("Between us")
	first.says("Agreed")
	first.ends()
	d.see("Agreed", "[Send]")
	second := d.chooseModel()
	d.see("The model has none of what is above")
	d.say("Again")
	d.until("the request", func() bool { return len(second.requests) > 0 })
	if request := <-second.requests; strings.Contains(request, "Between us") || !strings.Contains(request, "Again") {
		t.Errorf("it was sent %s", request)
	}
	d.write(".beam/settings.json", `{"assistant.provider": "openai"}`)
	d.see("Leaves this machine")
}
