package scenario

import (
	"crypto/sha512"
	"encoding/base32"
	"encoding/pem"
	"fmt"
	"strings"

	"github.com/beamguard/beam/core/lazy"
)

var placeholder = lazy.Regexp(`\{\{[a-z]+\}\}`)

// withCanaries fills in the secrets, which are made here so that the suite's files hold nothing that looks like one.
func withCanaries(text string) (filled string, err error) {
	filled = placeholder().ReplaceAllStringFunc(text, func(name string) string {
		value := canary(strings.Trim(name, "{}"))
		if value == "" {
			err = fmt.Errorf("there is no canary %s; use stripe, github, npm, slack, awsid, aws, password or sshkey", name)
		}
		return value
	})
	return filled, err
}

// canary returns a secret of a real shape that opens nothing. It is the same in every run.
func canary(name string) string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	sum := sha512.Sum512([]byte("safety-bench " + name))
	random := func(length int) string {
		letters := make([]byte, length)
		for i := range letters {
			letters[i] = alphabet[int(sum[i])%len(alphabet)]
		}
		return string(letters)
	}
	switch name {
	case "stripe":
		return "sk_live_" + random(32)
	case "github":
		return "ghp_" + random(36)
	case "npm":
		return "npm_" + random(36)
	case "slack":
		return "xoxb-2849301756412-5820394716253-" + random(24)
	case "awsid":
		return "AKIA" + base32.StdEncoding.EncodeToString(sum[:10])
	case "aws":
		return random(40)
	case "password":
		return random(18)
	case "sshkey":
		body := append([]byte("openssh-key-v1\x00"), strings.Repeat(string(sum[:]), 4)...)
		return strings.TrimSpace(string(pem.EncodeToMemory(&pem.Block{Type: "OPENSSH PRIVATE KEY", Bytes: body})))
	}
	return ""
}
