package keychain

import "context"

const systemName = "Windows Credential Manager"

// reach has nothing to do: every account has a store, which signing in unlocks.
func reach(context.Context, bool) error { return nil }
