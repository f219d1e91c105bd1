package lockfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	cpb "github.com/google/osv-scalibr/binary/proto/config_go_proto"
	"github.com/google/osv-scalibr/extractor"
	"github.com/google/osv-scalibr/extractor/filesystem"
	"github.com/google/osv-scalibr/log"
)

type newExtractor = func(*cpb.PluginConfig) (filesystem.Extractor, error)

// quiet drops scalibr's complaints, which would quote a stranger's file to the terminal. Each becomes an error here.
type quiet struct{ log.DefaultLogger }

func (*quiet) Errorf(string, ...any) {}

var quieten = sync.OnceFunc(func() { log.SetLogger(new(quiet)) })

// extract returns the names and versions that one of scalibr's readers finds in a text.
func extract(reader newExtractor, text []byte) ([]*extractor.Package, error) {
	quieten()
	e, err := reader(&cpb.PluginConfig{})
	if err != nil {
		return nil, err
	}
	found, err := e.Extract(context.Background(), &filesystem.ScanInput{Reader: bytes.NewReader(text)})
	if cause := errors.Unwrap(err); cause != nil {
		return nil, errors.New(strings.TrimPrefix(cause.Error(), "toml: "))
	}
	return found.Packages, err
}

// extractLines is for a format with an entry to a line, where scalibr passes over what it does not understand.
// It calls visit for each line in turn, with the package that starts there if one does, and stops at a line that visit refuses.
func extractLines(reader newExtractor, text []byte, visit func(lines []string, p *extractor.Package) bool) error {
	// scalibr's patterns allow no blank at the end of a line.
	lines := strings.Split(string(text), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \t")
	}
	packages, err := extract(reader, []byte(strings.Join(lines, "\n")))
	if err != nil {
		return err
	}
	at := map[int]*extractor.Package{}
	for _, p := range packages {
		at[p.Location.Descriptor.File.LineNumber] = p
	}
	for i, line := range lines {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' && !visit(lines[i:], at[i+1]) {
			return lineError(i + 1)
		}
	}
	return nil
}

// extractTables is for TOML with a [[package]] table to an entry. It calls visit with each package and the lines of its table.
func extractTables(reader newExtractor, text []byte, visit func(p *extractor.Package, table []string)) error {
	packages, err := extract(reader, text)
	if err != nil {
		return err
	}
	tables := strings.Split("\n"+string(text), "\n[[package]]")[1:]
	for _, p := range packages {
		// scalibr keeps the file's order, but leaves out the root of a workspace.
		var table []string
		for ; field(table, "name") != p.Name || table == nil; tables = tables[1:] {
			if len(tables) == 0 {
				return fmt.Errorf("the entry for %q is not understood", p.Name)
			}
			table = strings.Split(tables[0], "\n")
		}
		visit(p, table)
	}
	return nil
}

// field returns what follows a key on the first line that starts with it, before the header of any further table.
func field(lines []string, key string) string {
	for _, line := range lines {
		if strings.HasPrefix(line, "[") {
			break
		}
		if rest, ok := strings.CutPrefix(strings.TrimLeft(line, " \t\""), key); ok && strings.IndexAny(rest, `" :=`) == 0 {
			value := strings.TrimLeft(strings.TrimPrefix(rest, `"`), " \t:=")
			if hasPrefix(value, `"`, "'") {
				value, _, _ = strings.Cut(value[1:], value[:1]) // A comment may follow.
			}
			return strings.TrimSpace(value)
		}
	}
	return ""
}
