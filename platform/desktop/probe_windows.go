package desktop

import (
	"context"
	"unicode/utf16"
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	user32   = windows.NewLazySystemDLL("user32.dll")
	wtsapi32 = windows.NewLazySystemDLL("wtsapi32.dll")

	getProcessWindowStation    = user32.NewProc("GetProcessWindowStation")
	getUserObjectInformation   = user32.NewProc("GetUserObjectInformationW")
	findWindow                 = user32.NewProc("FindWindowW")
	systemParametersInfo       = user32.NewProc("SystemParametersInfoW")
	wtsQuerySessionInformation = wtsapi32.NewProc("WTSQuerySessionInformationW")
)

// hasDisplay is false in a service and over SSH, whose window stations nobody sees.
func hasDisplay(context.Context) bool {
	const uoiFlags, wsfVisible = 1, 1
	var flags struct{ inherit, reserved, flags uint32 }
	station, _, _ := getProcessWindowStation.Call()
	ok, _, _ := getUserObjectInformation.Call(station, uoiFlags, uintptr(unsafe.Pointer(&flags)), unsafe.Sizeof(flags), 0)
	return ok != 0 && flags.flags&wsfVisible != 0
}

func hasTrayHost(context.Context) bool {
	taskbar, _, _ := findWindow.Call(uintptr(unsafe.Pointer(wide("Shell_TrayWnd"))), 0)
	return taskbar != 0
}

func screenReaderOn(context.Context) bool {
	const spiGetScreenReader = 0x46
	var on uint32
	if ok, _, _ := systemParametersInfo.Call(spiGetScreenReader, 0, uintptr(unsafe.Pointer(&on)), 0); ok != 0 && on != 0 {
		return true
	}
	// Narrator does not set that flag.
	narrator, err := windows.OpenMutex(windows.SYNCHRONIZE, false, wide("NarratorRunning"))
	return err == nil && windows.CloseHandle(narrator) == nil
}

func screenLocked(context.Context) bool {
	const thisSession, wtsSessionInfoEx, stateLocked = 0xFFFFFFFF, 25, 0
	var info *struct{ level, _, session, connection, state uint32 } // The start of WTSINFOEXW.
	var size uint32
	if ok, _, _ := wtsQuerySessionInformation.Call(0, thisSession, wtsSessionInfoEx, uintptr(unsafe.Pointer(&info)), uintptr(unsafe.Pointer(&size))); ok == 0 {
		return false
	}
	defer windows.WTSFreeMemory(uintptr(unsafe.Pointer(info)))
	return info.state == stateLocked || info.connection == windows.WTSDisconnected
}

// units returns text in UTF-16, ended by a zero.
func units(text string) []uint16 { return append(utf16.Encode([]rune(text)), 0) }

func wide(text string) *uint16 { return &units(text)[0] }
