//go:build unix && !darwin

package managed

func systemDir() (string, error) { return "/etc/beam", nil }

func stores() []Store { return nil }
