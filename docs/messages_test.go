package docs_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"html"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// A message is a text in the product's source: a string in Go, or all of a web page or of the extension's script.
type message struct{ file, text string }

// unknown stands for the part of a message that is filled in when it is shown.
const unknown = "…"

var (
	formatVerb     = regexp.MustCompile(`%(\[\d\])?[.\d]*[sqvdw]`)
	templateAction = regexp.MustCompile(`\{\{.*?\}\}|\$\{.*?\}`)
	codeTag        = regexp.MustCompile(`</?code[^>]*>`)
)

var readMessages = sync.OnceValues(func() (all []message, err error) {
	source := os.DirFS(root)
	visit := func(file string, entry fs.DirEntry, err error) error {
		kind := path.Ext(file)
		switch {
		case err != nil:
			return err
		case entry.Name() == "testdata" || entry.Name() == "node_modules":
			return fs.SkipDir
		case strings.HasSuffix(file, "_test.go") || !slices.Contains([]string{".go", ".html", ".js"}, kind):
			return nil
		}
		data, err := fs.ReadFile(source, file)
		if err != nil {
			return err
		}
		if kind != ".go" {
			text := codeTag.ReplaceAllString(templateAction.ReplaceAllString(string(data), unknown), "`")
			all = append(all, message{file, strings.ReplaceAll(html.UnescapeString(text), "\\`", "`")})
			return nil
		}
		tree, err := parser.ParseFile(token.NewFileSet(), file, data, parser.SkipObjectResolution)
		ast.Inspect(tree, func(node ast.Node) bool {
			if text := joined(node); strings.Trim(text, unknown) != "" {
				all = append(all, message{file, formatVerb.ReplaceAllString(text, unknown)})
				return false
			}
			return true
		})
		return err
	}
	for _, folder := range []string{"app", "cmd", "core", "extension", "mdm", "platform"} {
		if err := fs.WalkDir(source, folder, visit); err != nil {
			return nil, err
		}
	}
	return all, nil
})

func messages(t *testing.T) []message {
	t.Helper()
	all, err := readMessages()
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// joined returns the text of a string, or of a sum of strings.
func joined(node ast.Node) string {
	switch node := node.(type) {
	case *ast.BasicLit:
		if text, err := strconv.Unquote(node.Value); err == nil && node.Kind == token.STRING {
			return text
		}
	case *ast.BinaryExpr:
		if node.Op == token.ADD {
			return joined(node.X) + joined(node.Y)
		}
	}
	return unknown
}
