package desktop

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	shellNotifyIcon = windows.NewLazySystemDLL("shell32.dll").NewProc("Shell_NotifyIconW")
	createWindowEx  = user32.NewProc("CreateWindowExW")
	loadIcon        = user32.NewProc("LoadIconW")
)

// notifyIconData is NOTIFYICONDATAW.
type notifyIconData struct {
	size               uint32
	window             uintptr
	id, flags, message uint32
	icon               uintptr
	tip                [128]uint16
	state, stateMask   uint32
	body               [256]uint16
	version            uint32
	title              [64]uint16
	bodyFlags          uint32
	guid               windows.GUID
	bodyIcon           uintptr
}

// notificationTime is how long a notification's icon stays. The notification goes with it.
const notificationTime = 10 * time.Second

// notify uses the shell's balloon, which Windows shows as a toast, and which takes plain strings.
func notify(ctx context.Context, title, body string) error {
	shown := make(chan error, 1)
	go func() {
		runtime.LockOSThread() // The thread ends with the goroutine, and its window with it.
		const messageOnly, shieldIcon, add, remove, hasIconTipAndBody = ^uintptr(2), 32518, 0, 2, 0x2 | 0x4 | 0x10
		window, _, err := createWindowEx.Call(0, uintptr(unsafe.Pointer(wide("STATIC"))), 0, 0, 0, 0, 0, 0, messageOnly, 0, 0, 0)
		if window == 0 {
			shown <- fmt.Errorf("show a notification: %w", err)
			return
		}
		data := notifyIconData{size: uint32(unsafe.Sizeof(notifyIconData{})), window: window, flags: hasIconTipAndBody}
		data.icon, _, _ = loadIcon.Call(0, shieldIcon)
		fill(data.tip[:], "Beam")
		fill(data.title[:], title)
		fill(data.body[:], body)
		if ok, _, _ := shellNotifyIcon.Call(add, uintptr(unsafe.Pointer(&data))); ok == 0 {
			shown <- errors.New("show a notification: there is no taskbar")
			return
		}
		shown <- nil
		time.Sleep(notificationTime)
		_, _, _ = shellNotifyIcon.Call(remove, uintptr(unsafe.Pointer(&data))) // Else the shell drops it with its window.
	}()
	select {
	case err := <-shown:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// fill puts text in a field of fixed size, and marks a cut.
func fill(field []uint16, text string) {
	if all := units(text); copy(field, all) < len(all) {
		copy(field[len(field)-2:], units("…"))
	}
}
