package autostart

import (
	"context"
	"errors"

	"golang.org/x/sys/windows/registry"
)

const (
	runKey = `Software\Microsoft\Windows\CurrentVersion\Run`
	// approvedKey is where Task Manager notes what it has switched off, with an odd first byte.
	approvedKey = `Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run`
	valueName   = "Beam"
	inHive      = `\` + runKey + `\` + valueName
)

func place(Item) string { return "HKCU" + inHive }

func find() (Registered, bool) { return findIn(registry.CURRENT_USER, "HKCU") }

func systemItems() []Registered {
	if item, found := findIn(registry.LOCAL_MACHINE, "HKLM"); found {
		return []Registered{item}
	}
	return nil
}

func findIn(hive registry.Key, hiveName string) (Registered, bool) {
	key, err := registry.OpenKey(hive, runKey, registry.QUERY_VALUE)
	if err != nil {
		return Registered{}, false
	}
	defer key.Close()
	content, _, err := key.GetStringValue(valueName)
	if err != nil {
		return Registered{}, false
	}
	item := Registered{Place: hiveName + inHive, form: runValue, content: content}
	if approved, err := registry.OpenKey(hive, approvedKey, registry.QUERY_VALUE); err == nil {
		defer approved.Close()
		state, _, _ := approved.GetBinaryValue(valueName)
		item.Disabled = len(state) > 0 && state[0]&1 == 1
	}
	return item, true
}

func register(_ context.Context, item Item) error {
	content, err := runValue.render(item.Argv)
	if err != nil {
		return err
	}
	key, _, err := registry.CreateKey(registry.CURRENT_USER, runKey, registry.SET_VALUE)
	if err != nil {
		return err
	}
	defer key.Close()
	return key.SetStringValue(valueName, content)
}

func remove(context.Context) error {
	key, err := registry.OpenKey(registry.CURRENT_USER, runKey, registry.SET_VALUE)
	if err == nil {
		defer key.Close()
		err = key.DeleteValue(valueName)
	}
	if errors.Is(err, registry.ErrNotExist) {
		return nil
	}
	return err
}

// startManaged is false, as Windows has no manager for a user's own programs.
func startManaged(context.Context, []string) bool { return false }
