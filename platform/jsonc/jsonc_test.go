package jsonc

import (
	"bytes"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
)

var samples = map[string]string{
	"\ufeff{}":                   "   {}",
	"[1, // a \"\r\n2]":          "[1,       \r\n2]",
	"[1, /* ]\n */ ]":            "[1      \n    ]",
	`{"a": "// \" /*,]", }`:      `{"a": "// \" /*,]"  }`,
	`["\\", /**/ 2] // no break`: `["\\",      2]            `,
	"[,]":                        "[,]",
	"[1,,]":                      "[1, ]",
	"[1 / 2] /* open":            "[1 / 2]        ",
}

func TestStandard(t *testing.T) {
	for text, want := range samples {
		if got := string(Standard([]byte(text))); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func FuzzAgreesWithHujson(f *testing.F) {
	for text := range samples {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		got := Standard(data)
		if len(got) != len(data) || Line(got, int64(len(got))) != Line(data, int64(len(data))) {
			t.Fatalf("%q moved: %q", data, got)
		}
		want, err := hujson.Standardize(bytes.Clone(data))
		// To hujson a lone carriage return does not end a comment.
		if err != nil || !jsontext.Value(want).IsValid() || bytes.Count(data, []byte("\r")) != bytes.Count(data, []byte("\r\n")) {
			return
		}
		if !bytes.Equal(bytes.Join(bytes.Fields(got), nil), bytes.Join(bytes.Fields(want), nil)) {
			t.Fatalf("%q became %q, want %q", data, got, want)
		}
	})
}
