// Package docstest reads the manual for the tests that hold it to the product.
package docstest

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// Page is one Markdown file.
type Page struct {
	// Path is from the repository's root, with forward slashes.
	Path     string
	Blocks   []Block
	Spans    []string // inline code
	Links    []string // of pictures too
	Headings []string
}

// Block is a code block.
type Block struct{ Language, Text string }

// Pages reads the README, docs/ and the skills that come with Beam.
func Pages(t testing.TB, root string) []Page {
	t.Helper()
	var pages []Page
	source := os.DirFS(root)
	for _, pattern := range []string{"README.md", "docs/*.md", "resources/skills/*/SKILL.md"} {
		paths, err := fs.Glob(source, pattern)
		if err != nil || len(paths) == 0 {
			t.Fatalf("%s has no %s: %v", root, pattern, err)
		}
		for _, path := range paths {
			data, err := fs.ReadFile(source, path)
			if err != nil {
				t.Fatal(err)
			}
			pages = append(pages, Parse(path, string(data)))
		}
	}
	return pages
}

var pictureInHTML = regexp.MustCompile(`<img src="([^"]+)"`)

// Parse reads a page as GitHub does.
func Parse(path, markdown string) Page {
	page, source := Page{Path: path}, []byte(strings.ReplaceAll(markdown, "\r", ""))
	tree := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	each(tree, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.FencedCodeBlock:
			page.Blocks = append(page.Blocks, Block{string(node.Language(source)), string(node.Lines().Value(source))})
		case *ast.CodeBlock:
			page.Blocks = append(page.Blocks, Block{Text: string(node.Lines().Value(source))})
		case *ast.CodeSpan:
			page.Spans = append(page.Spans, textOf(node, source))
		case *ast.Heading:
			page.Headings = append(page.Headings, textOf(node, source))
		case *ast.Link:
			page.Links = append(page.Links, string(node.Destination))
		case *ast.Image:
			page.Links = append(page.Links, string(node.Destination))
		}
	})
	for _, picture := range pictureInHTML.FindAllStringSubmatch(markdown, -1) {
		page.Links = append(page.Links, picture[1])
	}
	return page
}

func each(node ast.Node, visit func(ast.Node)) {
	visit(node)
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		each(child, visit)
	}
}

func textOf(node ast.Node, source []byte) string {
	var all strings.Builder
	each(node, func(node ast.Node) {
		if part, ok := node.(*ast.Text); ok {
			all.Write(part.Value(source))
		}
	})
	return strings.ReplaceAll(all.String(), "\n", " ")
}

// ForWindows reports whether a block holds commands for cmd or PowerShell.
func (b Block) ForWindows() bool { return b.Language == "bat" || b.Language == "powershell" }

// Script returns what a reader would type into a POSIX shell: all of an sh block, and of a console block the lines
// after a prompt. It is empty for any other block.
func (b Block) Script() string {
	if b.Language == "sh" {
		return b.Text
	}
	var script strings.Builder
	for line := range strings.Lines(b.Text) {
		if typed, ok := strings.CutPrefix(line, "$ "); ok && b.Language == "console" {
			script.WriteString(typed)
		}
	}
	return script.String()
}
