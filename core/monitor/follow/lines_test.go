package follow

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/beamguard/beam/core/monitor/logline"
	"github.com/beamguard/beam/platform/must"
)

func readAll(r io.Reader) (lines []string, err error) {
	err = Read(r, func(raw []byte) { lines = append(lines, string(raw)) })
	return lines, err
}

func TestRead(t *testing.T) {
	for name, input := range map[string]string{
		"plain":       "a\nb\n",
		"untidy":      "\n\x00\x00a\r\n\r\nb",
		"gzip":        string(packed([]byte("a\nb"))),
		"joined gzip": string(packed([]byte("a\n"))) + string(packed([]byte("b\n"))),
		"UTF-16":      "\xff\xfea\x00\r\x00\n\x00b\x00",
	} {
		for _, r := range []io.Reader{strings.NewReader(input), iotest.OneByteReader(strings.NewReader(input))} {
			if lines, err := readAll(r); err != nil || !slices.Equal(lines, []string{"a", "b"}) {
				t.Errorf("%s: read %q, %v", name, lines, err)
			}
		}
	}
	for _, input := range []string{string(packed([]byte("a\nb\n"))[:20]), "\x28\xb5\x2f\xfd...."} {
		if _, err := readAll(strings.NewReader(input)); err == nil {
			t.Errorf("%q was read without an error", input)
		}
	}
}

func TestPaddingHidesNothing(t *testing.T) {
	for _, padding := range []int{logline.MaxLength - 3, logline.MaxLength, 3 * logline.MaxLength} {
		text := strings.Repeat("x", padding) + "ATTACK\nnext\n"
		streamed, err := readAll(strings.NewReader(text))
		s := newSite(t, "a.log")
		must.Succeed(s.t, err)
		s.poll()
		s.append("a.log", text)
		s.poll()
		for _, lines := range [][]string{streamed, s.read} {
			n := len(lines)
			if n < 3 || lines[n-1] != "next" || !strings.HasSuffix(lines[n-2], "ATTACK") || !strings.HasPrefix(lines[n-2], logline.Continued) {
				t.Errorf("%d bytes of padding: the attack is not at the end of a marked piece", padding)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte("a\r\n\x00b"))
	f.Add(packed([]byte("a\nb")))
	f.Fuzz(func(t *testing.T, input []byte) {
		_ = Read(bytes.NewReader(input), func(raw []byte) {
			if len(raw) == 0 || len(raw) > logline.MaxLength+len(logline.Continued) || bytes.IndexByte(raw, '\n') >= 0 {
				t.Errorf("%q is no line", raw)
			}
		})
	})
}
