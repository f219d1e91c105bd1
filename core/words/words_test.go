package words

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestOf(t *testing.T) {
	if got, want := slices.Collect(Of("prodDB_2.eu-west HTTP née")), []string{"prod", "db", "eu", "west", "http", "née"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzHasAndLike(f *testing.F) {
	f.Add("rm rmdir -rm", "rm")
	f.Add("rmdir xrm", "rm")
	f.Add("a*b*b", "abb")
	f.Add("ab*ba", "aba")
	f.Fuzz(func(t *testing.T, list, text string) {
		if want := text != "" && slices.Contains(strings.Split(list, " "), text); Has(list, text) != want {
			t.Errorf("Has(%q, %q) is not %v", list, text, want)
		}
		expression, err := regexp.Compile("(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(list), `\*`, ".*") + "$")
		if err == nil && utf8.ValidString(text) && !strings.Contains(list, `\`) && Like(list, text) != expression.MatchString(text) {
			t.Errorf("Like(%q, %q) is %v", list, text, Like(list, text))
		}
	})
}
