package desktop

import (
	"context"
	"os/exec"
	"runtime"
	"strings"

	"github.com/ebitengine/purego"
	"github.com/ebitengine/purego/objc"
)

func hasDisplay(context.Context) bool { return sessionSays("kCGSSessionOnConsoleKey") }

// hasTrayHost is true of every desktop: the menu bar is always there.
func hasTrayHost(ctx context.Context) bool { return hasDisplay(ctx) }

func screenLocked(context.Context) bool { return sessionSays("CGSSessionScreenIsLocked") }

func screenReaderOn(ctx context.Context) bool {
	on, err := exec.CommandContext(ctx, "/usr/bin/defaults", "read", "com.apple.universalaccess", "voiceOverOnOffKey").Output()
	return err == nil && strings.TrimSpace(string(on)) == "1"
}

// sessionSays reads a flag of this process's window server session. Over SSH there is none.
func sessionSays(key string) bool {
	graphics, err := framework("CoreGraphics")
	if err != nil {
		return false
	}
	copySession, err := purego.Dlsym(graphics, "CGSessionCopyCurrentDictionary")
	if err != nil {
		return false
	}
	defer autorelease()()
	session, _, _ := purego.SyscallN(copySession)
	// A message to nil gives nil, and then false.
	value := send(send(objc.ID(session), "autorelease"), "objectForKey:", nsString(key))
	return objc.Send[bool](value, objc.RegisterName("boolValue"))
}

// framework loads one of the system's frameworks, and Foundation, whose classes they all use.
func framework(name string) (library uintptr, err error) {
	for _, name := range []string{"Foundation", name} {
		if library, err = purego.Dlopen("/System/Library/Frameworks/"+name+".framework/"+name, purego.RTLD_LAZY|purego.RTLD_GLOBAL); err != nil {
			return 0, err
		}
	}
	return library, nil
}

// autorelease opens a pool for temporary objects, which belongs to one thread.
func autorelease() (drain func()) {
	runtime.LockOSThread()
	pool := send(class("NSAutoreleasePool"), "new")
	return func() {
		send(pool, "drain")
		runtime.UnlockOSThread()
	}
}

func class(name string) objc.ID { return objc.ID(objc.GetClass(name)) }

func send(to objc.ID, message string, args ...any) objc.ID {
	return to.Send(objc.RegisterName(message), args...)
}

func nsString(text string) objc.ID { return send(class("NSString"), "stringWithUTF8String:", text) }
