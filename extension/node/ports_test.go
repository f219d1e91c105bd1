package node

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/beamguard/beam/core/monitor"
	"github.com/beamguard/beam/core/monitor/network"
	"github.com/beamguard/beam/core/monitor/rules"
	"github.com/beamguard/beam/core/pattern"
	"github.com/beamguard/beam/core/plain"
	"github.com/beamguard/beam/platform/must"
	data "github.com/beamguard/beam/resources/monitor"
)

// stringsIn returns the texts in some of a package's files. Those in its tests are the ones that matter to it.
func stringsIn(glob string) (texts []string) {
	for _, name := range must.Get(filepath.Glob("../../" + glob)) {
		for node := range ast.Preorder(must.Get(parser.ParseFile(token.NewFileSet(), name, nil, 0))) {
			if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
				texts = append(texts, strings.NewReplacer("«", "", "»", "").Replace(must.Get(strconv.Unquote(literal.Value))))
			}
		}
	}
	return slices.DeleteFunc(texts, func(text string) bool { return !utf8.ValidString(text) })
}

// spliced adds texts that are made of pieces of the others.
func spliced(texts []string, count int) []string {
	random, given := rand.New(rand.NewPCG(1, 1)), len(texts)
	for range count {
		var text string
		for range 1 + random.IntN(3) {
			piece := []rune(texts[random.IntN(given)])
			cut := random.IntN(len(piece) + 1)
			text += string([][]rune{piece, piece, piece[:cut], piece[cut:]}[random.IntN(4)])
		}
		texts = append(texts, text)
	}
	return texts
}

func agree(t *testing.T, port string, texts []string, inGo func(string) string) {
	t.Parallel()
	wrong := 0
	for i, got := range ask[string](t, texts, "test/texts.js", port) {
		// The two differ in how many marks stand for a run of broken UTF-8.
		if want := inGo(texts[i]); got != want && utf8.ValidString(want) {
			t.Errorf("%q\nNode %q\n  Go %q", texts[i], got, want)
			if wrong++; wrong == 10 {
				return
			}
		}
	}
}

func TestRedactionAgrees(t *testing.T) {
	random := strings.Repeat("aB3dE7gH1jK5mN9pQ2sT", 6)
	texts := stringsIn("core/secrets/*_test.go")
	for _, prefix := range stringsIn("core/secrets/vendors.go") {
		texts = append(texts, prefix+random, " "+prefix+random[:20], prefix+strings.Repeat("0A", 32)+".")
	}
	agree(t, "redact", spliced(append(texts, "ann@example.com", "lib@1.2.3", "a%40b.org", random), 10_000), monitor.Redact)
}

func TestEscapingAgrees(t *testing.T) {
	agree(t, "visible", spliced(stringsIn("core/plain/*_test.go"), 2000), func(text string) string { return plain.Shorten(plain.Line(text), 600) })
}

func TestFoldingAgrees(t *testing.T) {
	var folder pattern.Folder
	texts := slices.Concat(stringsIn("core/pattern/*_test.go"), stringsIn("core/injection/*_test.go"), examplesOf(data.Prompts))
	agree(t, "fold", spliced(texts, 3000), func(text string) string { return string(folder.Fold([]byte(text))) })
}

func TestAddressesAgree(t *testing.T) {
	texts := append(stringsIn("core/monitor/network/*_test.go"), strings.Fields(`203.0.113.9:80 010.1.1.1 256.1.1.1 1.2.3 :: ::1 ::ffff:10.1.2.3 ::FFFF:cb00:7109
		[2001:db8::1]:443 2001:0:0:1::5 0:0:5:0:1::2 fe80::1%eth0 1:2:3:4:5:6:7:8 1:2:3:4:5:6:7:: 64:ff9b::1.2.3.4 2606:4700::1 104.16.0.1 224.0.0.1 255.1.1.1`)...)
	agree(t, "address", spliced(texts, 5000), func(text string) string {
		address := network.Parse([]byte(text))
		if !address.IsValid() {
			return ""
		}
		cdn, shared := network.Shared(network.Of(address))
		if !shared {
			cdn = "-"
		}
		return network.Name(network.Of(address)) + " " + cdn
	})
}

func TestEveryPatternMatchesAsInGo(t *testing.T) {
	var pairs []string
	compiled := map[string]*regexp.Regexp{}
	for _, file := range [][]byte{data.Requests, data.Frameworks, data.Logs, data.Prompts, data.Chat, data.Outputs, data.Reviewer} {
		for _, rule := range must.Get(pattern.Parse[rules.Rule](file)) {
			for _, sign := range rule.Signs {
				compiled[sign.Pattern] = regexp.MustCompile(strings.ReplaceAll(sign.Pattern, " ", `\s`))
				for _, text := range spliced(slices.Concat(rule.Match, rule.Quiet, slices.Concat(sign.Keywords...)), 40) {
					text = strings.ToValidUTF8(string(pattern.DecodeURL([]byte(text), true)), "")
					pairs = append(pairs, sign.Pattern+"\x00"+strings.ToLower(strings.ReplaceAll(text, "\x00", "")))
				}
			}
		}
	}
	agree(t, "regex", pairs, func(pair string) string {
		expression, text, _ := strings.Cut(pair, "\x00")
		return fmt.Sprint(compiled[expression].FindStringIndex(text))
	})
}
