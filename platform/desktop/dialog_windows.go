package desktop

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	dialogBoxIndirectParam = user32.NewProc("DialogBoxIndirectParamW")
	endDialog              = user32.NewProc("EndDialog")
	getDlgItem             = user32.NewProc("GetDlgItem")
	getDlgItemText         = user32.NewProc("GetDlgItemTextW")
	setDlgItemText         = user32.NewProc("SetDlgItemTextW")
	setFocus               = user32.NewProc("SetFocus")
	postMessage            = user32.NewProc("PostMessageW")
)

// The ids of controls. Windows gives Esc and the close box to idCancel.
const (
	idOK     = 1
	idCancel = 2
	idText   = 100

	wmInitDialog = 0x0110
	wmCommand    = 0x0111

	margin, gap, buttonHeight = 8, 5, 15
)

func dialogInstalled() error { return nil }

func ask(ctx context.Context, d Dialog) (string, error) {
	const width, height = 480, 250
	const row = height - margin - buttonHeight
	controls := []control{{editClass, idText, tabStop | bordered | scrollingText, "", margin, margin, width - 2*margin, row - 2*margin}}
	labels := d.labels()
	buttonWidth := func(label string) int { return max(50, 4*len(label)+8) }
	x := width - margin + gap
	for _, label := range labels {
		x -= buttonWidth(label) + gap
	}
	for i, label := range labels {
		controls = append(controls, control{buttonClass, idCancel + i, tabStop, strings.ReplaceAll(label, "&", "&&"), x, row, buttonWidth(label), buttonHeight})
		x += buttonWidth(label) + gap
	}
	// With no default button, Enter sends idOK, which is none of these.
	pressed, _, err := show(ctx, template(d.Title, width, height, controls), strings.ReplaceAll(d.Text, "\n", "\r\n"), idCancel, idCancel+len(labels)-1)
	if err != nil {
		return "", err
	}
	return labels[pressed-idCancel], nil
}

func askText(ctx context.Context, title, question string) (string, bool, error) {
	const width, height, inner = 280, 86, 280 - 2*margin
	const row = height - margin - buttonHeight
	pressed, text, err := show(ctx, template(title, width, height, []control{
		{labelClass, idText + 1, literalLabel, question, margin, margin, inner, 30},
		{editClass, idText, tabStop | bordered | lineEntry, "", margin, 42, inner, 13},
		{buttonClass, idOK, tabStop | defaultButton, "OK", width - margin - 100 - gap, row, 50, buttonHeight},
		{buttonClass, idCancel, tabStop, "Cancel", width - margin - 50, row, 50, buttonHeight},
	}), "", idOK, idCancel)
	return text, pressed == idOK, err
}

// handlers holds the handler of the dialog that each thread is showing. A process can make only so many callbacks,
// so all dialogs share one.
var (
	handlers   sync.Map
	dialogProc = sync.OnceValue(func() uintptr {
		return windows.NewCallback(func(window, message, wParam, _ uintptr) uintptr {
			stored, _ := handlers.Load(windows.GetCurrentThreadId())
			if handle, ok := stored.(func(window, message, wParam uintptr)); ok {
				handle(window, message, wParam)
			}
			return 0
		})
	})
)

// show runs a dialog, with text in the control idText, until one of the buttons from first to last is pressed. It
// returns that button and the start of the control's text. The calls on its own controls have no failure to act on.
func show(ctx context.Context, layout []uint16, text string, first, last int) (pressed int, typed string, err error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	stopWatching := func() bool { return false }
	handlers.Store(windows.GetCurrentThreadId(), func(window, message, wParam uintptr) {
		switch id := int(uint16(wParam)); {
		case message == wmInitDialog:
			_, _, _ = setDlgItemText.Call(window, idText, uintptr(unsafe.Pointer(wide(text))))
			box, _, _ := getDlgItem.Call(window, idText)
			_, _, _ = setFocus.Call(box)
			stopWatching = context.AfterFunc(ctx, func() { _, _, _ = postMessage.Call(window, wmCommand, idCancel, 0) })
		case message == wmCommand && first <= id && id <= last:
			buffer := make([]uint16, 4096)
			_, _, _ = getDlgItemText.Call(window, idText, uintptr(unsafe.Pointer(&buffer[0])), uintptr(len(buffer)))
			pressed, typed = id, windows.UTF16ToString(buffer)
			_, _, _ = endDialog.Call(window, 1)
		}
	})
	defer handlers.Delete(windows.GetCurrentThreadId())
	_, _, err = dialogBoxIndirectParam.Call(0, uintptr(unsafe.Pointer(&layout[0])), 0, dialogProc(), 0)
	stopWatching()
	if pressed == 0 {
		return 0, "", fmt.Errorf("%w: %w", ErrNoDialog, err)
	}
	return pressed, typed, nil
}
