package desktop

import (
	"context"
	"errors"
	"fmt"
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	secur32 = windows.NewLazySystemDLL("secur32.dll")

	promptForCredentials      = windows.NewLazySystemDLL("credui.dll").NewProc("CredUIPromptForWindowsCredentialsW")
	lsaConnectUntrusted       = secur32.NewProc("LsaConnectUntrusted")
	lsaDeregisterLogonProcess = secur32.NewProc("LsaDeregisterLogonProcess")
	lsaLogonUser              = secur32.NewProc("LsaLogonUser")
	lsaFreeReturnBuffer       = secur32.NewProc("LsaFreeReturnBuffer")
)

// authenticate cannot take Windows' prompt down. An answer that comes after ctx has ended is dropped.
func authenticate(ctx context.Context, reason string, _ int) error {
	if !hasDisplay(ctx) {
		return errors.New("the prompt appears only on a desktop; answer there, not over SSH")
	}
	if err := errors.Join(promptForCredentials.Find(), lsaLogonUser.Find()); err != nil {
		return fmt.Errorf("this edition of Windows has no prompt for credentials: %w", err)
	}
	result := make(chan error, 1)
	go func() { result <- promptAndLogOn(reason) }()
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// promptAndLogOn checks what the prompt collects, which the prompt itself does not.
func promptAndLogOn(reason string) error {
	const currentUserOnly = 0x200
	info := struct { // CREDUI_INFOW
		size             uint32
		parent           uintptr
		message, caption *uint16
		banner           uintptr
	}{message: wide("Beam is trying to " + reason + "."), caption: wide("Beam")}
	info.size = uint32(unsafe.Sizeof(info))
	var provider, size uint32
	var credentials *byte
	code, _, _ := promptForCredentials.Call(uintptr(unsafe.Pointer(&info)), 0, uintptr(unsafe.Pointer(&provider)), 0, 0,
		uintptr(unsafe.Pointer(&credentials)), uintptr(unsafe.Pointer(&size)), 0, currentUserOnly)
	switch problem := windows.Errno(uint32(code)); {
	case problem == windows.ERROR_CANCELLED:
		return errDeclined
	case problem != 0:
		return fmt.Errorf("the prompt for credentials did not open; ask an administrator whether a policy blocks it: %w", problem)
	}
	defer windows.CoTaskMemFree(unsafe.Pointer(credentials))
	defer clear(unsafe.Slice(credentials, size))

	token, err := logOn(provider, credentials, size)
	if err != nil {
		return fmt.Errorf("%w (%w)", errDeclined, err)
	}
	defer token.Close()
	theirs, theirErr := token.GetTokenUser()
	ours, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err = errors.Join(theirErr, err); err != nil {
		return err
	}
	if !theirs.User.Sid.Equals(ours.User.Sid) {
		return errors.New("that is another account; use the one that you are signed in with")
	}
	return nil
}

// logOn takes credentials as the prompt packed them, so that a PIN or a smart card serves as well as a password.
func logOn(provider uint32, credentials *byte, size uint32) (token windows.Token, err error) {
	var lsa uintptr
	if status, _, _ := lsaConnectUntrusted.Call(uintptr(unsafe.Pointer(&lsa))); uint32(status) != 0 {
		return 0, windows.NTStatus(status)
	}
	defer func() { _, _, _ = lsaDeregisterLogonProcess.Call(lsa) }()
	origin, err := windows.NewNTString("Beam")
	if err != nil {
		return 0, err
	}
	const interactive = 2
	var (
		source = struct { // TOKEN_SOURCE
			name [8]byte
			id   windows.LUID
		}{name: [8]byte{'B', 'e', 'a', 'm'}}
		profile             uintptr
		profileSize, detail uint32
		session             windows.LUID
		quotas              [6]uint64
	)
	status, _, _ := lsaLogonUser.Call(lsa, uintptr(unsafe.Pointer(origin)), interactive, uintptr(provider),
		uintptr(unsafe.Pointer(credentials)), uintptr(size), 0, uintptr(unsafe.Pointer(&source)),
		uintptr(unsafe.Pointer(&profile)), uintptr(unsafe.Pointer(&profileSize)), uintptr(unsafe.Pointer(&session)),
		uintptr(unsafe.Pointer(&token)), uintptr(unsafe.Pointer(&quotas)), uintptr(unsafe.Pointer(&detail)))
	if uint32(status) != 0 {
		return 0, windows.NTStatus(status)
	}
	_, _, _ = lsaFreeReturnBuffer.Call(profile)
	return token, nil
}

func promptInTerminal(context.Context) (stop func()) { return func() {} }
