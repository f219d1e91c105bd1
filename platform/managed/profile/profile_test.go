package profile

import (
	"os"
	"testing"
)

const xml = `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict>
	<key>PayloadUUID</key><string>1</string>
	<key>policy.mode</key><string>observe</string>
	<key>secrets</key><dict><key>maskOutput</key><false/></dict>
	<key>locked</key><array><string>policy.mode</string></array>
	<key>version</key><integer>1</integer>
</dict></plist>`

func TestToJSON(t *testing.T) {
	binary, err := os.ReadFile("testdata/binary.plist") // The same values, written by Python's plistlib.
	if err != nil {
		t.Fatal(err)
	}
	const want = `{"locked":["policy.mode"],"policy.mode":"observe","secrets":{"maskOutput":false},"version":1}`
	for _, data := range [][]byte{binary, []byte(xml), []byte("\ufeff" + xml)} {
		if got, err := ToJSON(data); string(got) != want {
			t.Errorf("got %s, %v", got, err)
		}
		for length := range len(data) - len("</plist>") {
			if got, err := ToJSON(data[:length]); err == nil {
				t.Errorf("the first %d bytes gave %s", length, got)
			}
		}
	}
}
