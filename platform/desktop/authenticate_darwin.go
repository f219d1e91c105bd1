package desktop

import (
	"context"
	"errors"
	"fmt"

	"github.com/ebitengine/purego/objc"
)

// deviceOwner is LAPolicyDeviceOwnerAuthentication: Touch ID, a watch or the password.
const deviceOwner = 2

// authenticate uses a new LAContext, which remembers no earlier success.
func authenticate(ctx context.Context, reason string, _ int) error {
	if !hasDisplay(ctx) {
		return errors.New("macOS asks only on its own screen; answer there, not over SSH")
	}
	if _, err := framework("LocalAuthentication"); err != nil {
		return fmt.Errorf("load LocalAuthentication: %w", err)
	}
	defer autorelease()()
	prompt := send(send(class("LAContext"), "new"), "autorelease")
	if !objc.Send[bool](prompt, objc.RegisterName("canEvaluatePolicy:error:"), deviceOwner, uintptr(0)) {
		return errors.New("this account has no password; set one in System Settings")
	}
	confirmed := make(chan bool, 1)
	reply := objc.NewBlock(func(_ objc.Block, success bool, _ objc.ID) { confirmed <- success })
	defer reply.Release()
	send(prompt, "evaluatePolicy:localizedReason:reply:", deviceOwner, nsString(reason), reply)
	select {
	case success := <-confirmed:
		if success {
			return nil
		}
		return errDeclined
	case <-ctx.Done():
		send(prompt, "invalidate")
		return ctx.Err()
	}
}

func promptInTerminal(context.Context) (stop func()) { return func() {} }
