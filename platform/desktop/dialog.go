package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

// ErrNoDialog is returned where the system cannot show a dialog.
var ErrNoDialog = errors.New("the system cannot show a dialog")

// Dialog is a question with buttons. The labels must differ.
type Dialog struct {
	Title string
	// Text is shown whole, in a box that scrolls.
	Text string
	// Refuse labels the button that Esc and closing the window stand for.
	Refuse string
	// Aside labels a second button that agrees to nothing. It may be empty.
	Aside string
	// Agree labels the buttons that agree. None is the default, and none has the focus at first.
	Agree []string
}

// CanAsk returns why the system could not show a dialog now, or nil.
func CanAsk(ctx context.Context) error {
	if !HasDisplay(ctx) {
		return fmt.Errorf("%w: there is no display", ErrNoDialog)
	}
	return dialogInstalled()
}

// armAfter is how long after a dialog is started a button can agree. A key or click before then was meant for
// another window.
const armAfter = 1200 * time.Millisecond

// Ask shows the system's own dialog, and returns the label of the button that was pressed. With an error that is
// d.Refuse. The dialog closes when ctx ends.
func Ask(ctx context.Context, d Dialog) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, personPatience)
	defer cancel()
	if err := CanAsk(ctx); err != nil {
		return d.Refuse, cmp.Or(ctx.Err(), err)
	}
	d.Title, d.Text = printable(d.Title), printable(d.Text)
	for {
		started := time.Now()
		label, err := ask(ctx, d)
		if err = cmp.Or(ctx.Err(), err); err != nil || label == "" {
			return d.Refuse, err
		}
		if label == d.Refuse || label == d.Aside || time.Since(started) >= armAfter {
			return label, nil
		}
	}
}

// AskText asks for one line of text. The person gave none if ok is false.
func AskText(ctx context.Context, title, question string) (text string, ok bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, personPatience)
	defer cancel()
	if err = CanAsk(ctx); err == nil {
		text, ok, err = askText(ctx, printable(title), printable(question))
	}
	if err = cmp.Or(ctx.Err(), err); err != nil || !ok {
		return "", false, err
	}
	return text, true, nil
}

// labels lists the buttons, the one that refuses first.
func (d Dialog) labels() []string {
	labels := []string{d.Refuse}
	if d.Aside != "" {
		labels = append(labels, d.Aside)
	}
	return append(labels, d.Agree...)
}
