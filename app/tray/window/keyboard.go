package window

import (
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
)

func shortcut(key fyne.KeyName) *desktop.CustomShortcut {
	return &desktop.CustomShortcut{KeyName: key, Modifier: fyne.KeyModifierShortcutDefault}
}

// shortcuts gives what each key does with Ctrl, or on a Mac with Command.
func (w *Window) shortcuts() map[fyne.KeyName]func() {
	bound := map[fyne.KeyName]func(){
		fyne.KeyW:     w.hide,
		fyne.KeyComma: func() { w.turnTo(Settings) },
		fyne.KeyF:     w.find,
	}
	for i, item := range navigation {
		bound[fyne.KeyName(strconv.Itoa(i+1))] = func() { w.turnTo(item.page) }
	}
	return bound
}

// find goes to the page's search, or to that of the activity if it has none.
func (w *Window) find() {
	type searchable interface{ searchField() *field }
	if _, ok := w.views[w.page].(searchable); !ok {
		w.turnTo(Activity)
	}
	if page, ok := w.views[w.page].(searchable); ok && w.sheet == nil {
		w.focus(page.searchField())
	}
}

func (w *Window) bindKeys() {
	for key, run := range w.shortcuts() {
		w.window.Canvas().AddShortcut(shortcut(key), func(fyne.Shortcut) { run() })
	}
	w.window.Canvas().SetOnTypedKey(func(event *fyne.KeyEvent) { w.typedKey(event) })
}

// typedShortcut reports whether the shortcut is the window's. A text field that has the focus would swallow it.
func (w *Window) typedShortcut(typed fyne.Shortcut) bool {
	custom, ok := typed.(*desktop.CustomShortcut)
	if !ok || custom.Modifier != fyne.KeyModifierShortcutDefault {
		return false
	}
	run, ok := w.shortcuts()[custom.KeyName]
	if ok {
		run()
	}
	return ok
}

// typedKey reports whether the key is the window's. Fyne gives a key only to what has the focus, so every control
// offers it here first.
func (w *Window) typedKey(event *fyne.KeyEvent) bool {
	switch event.Name {
	case fyne.KeyEscape:
		w.escape()
	case fyne.KeyPageDown:
		w.scrollPages(1)
	case fyne.KeyPageUp:
		w.scrollPages(-1)
	default:
		return false
	}
	return true
}

// escape steps back from whatever is uppermost.
func (w *Window) escape() {
	page, ok := w.views[w.page].(interface{ escape() })
	switch {
	case w.sheet != nil:
		w.cancelSheet()
	case w.banner.Visible():
		w.dismiss()
	case ok:
		page.escape()
	}
}

// scrolling returns the part that the keyboard scrolls.
func (w *Window) scrolling() *scroller {
	if w.sheet != nil {
		return w.sheet.body
	}
	return w.views[w.page].scrolling()
}

func (w *Window) scrollPages(pages float32) {
	s := w.scrolling()
	s.scrollBy(pages * 0.85 * s.scroll.Size().Height)
}

func (w *Window) focus(control fyne.Focusable) { w.window.Canvas().Focus(control) }

// reveal scrolls to a control that has gained the focus, which Fyne does not do.
func (w *Window) reveal(control fyne.CanvasObject) { w.scrolling().reveal(control) }

func (w *Window) hasFocus(object fyne.CanvasObject) bool {
	control, ok := object.(fyne.Focusable)
	return ok && control == w.window.Canvas().Focused()
}
