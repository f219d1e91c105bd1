package outbound

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/beamguard/beam/core/words"
)

// ownClients returns the uses of net/http in a file that go round this package. To hold a *http.Client is none.
func ownClients(t *testing.T, name string, source any) (uses []string) {
	file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	at := slices.IndexFunc(file.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"net/http"` })
	if at < 0 {
		return nil
	}
	imported := "http"
	if alias := file.Imports[at].Name; alias != nil {
		imported = alias.Name
	}
	member := func(node ast.Node) string {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if owner, ok := selector.X.(*ast.Ident); ok && owner.Name == imported {
				return selector.Sel.Name
			}
		}
		return ""
	}
	ast.Inspect(file, func(node ast.Node) bool {
		if words.Has("Client Transport DefaultClient DefaultTransport Get Head Post PostForm", member(node)) {
			uses = append(uses, member(node))
		}
		pointer, ok := node.(*ast.StarExpr)
		return !ok || member(pointer.X) != "Client"
	})
	return uses
}

func TestNothingElseMakesAClient(t *testing.T) {
	const sample = `package p; import h "net/http"; var held *h.Client; var a, b = &h.Client{}, h.Get`
	if uses := ownClients(t, "", sample); !slices.Equal(uses, []string{"Client", "Get"}) {
		t.Fatalf("the sample has %v", uses)
	}
	const root = "../.."
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch name := filepath.ToSlash(path); {
		case err != nil || name == root:
			return err
		case entry.IsDir() && (name == root+"/core/outbound" || words.Match(".* node_modules testdata", entry.Name())):
			return fs.SkipDir
		case strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go"):
			for _, use := range ownClients(t, path, nil) {
				t.Errorf("%s uses http.%s, which knows no proxy or limit of Beam's; use package outbound", name, use)
			}
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}
