package autostart

import "os"

// Background starts a command that outlives this process, with its output discarded. Its environment is a clean one,
// but for the variables that say how the network is reached.
func Background(argv []string) error {
	discard, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer discard.Close()
	network := only(os.Environ(), "HTTPS_PROXY https_proxy HTTP_PROXY http_proxy NO_PROXY no_proxy SSL_CERT_FILE SSL_CERT_DIR")
	cmd, err := detach(argv, network, discard)
	if err == nil {
		go func() { _ = cmd.Wait() }() // This only leaves no zombie.
	}
	return err
}
