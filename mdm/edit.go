package mdm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/jsonc"
)

// ErrRefused is in the error for a change that the layer may not make.
var ErrRefused = errors.New("not changed")

// Set writes a value, as a person typed it, to the user's or the project's file, and returns the file's path.
// It refuses a value that would not apply there.
func (t Table) Set(ctx context.Context, in Folders, layer Layer, key, text string) (string, error) {
	entry, err := t.load(Input{Folders: in}, thisMachine(), layer-1).Find(key)
	if err != nil {
		return "", err
	}
	value, err := entry.parseFor(layer, text)
	if err != nil {
		return "", err
	}
	if entry.Conceal != nil && strings.Contains(text, concealed) {
		return "", fmt.Errorf("%s has %s where its secret should be; type that again", entry.Key, concealed)
	}
	if err = entry.mayBeSetBy(layer); err == nil {
		err = entry.refusal(layer, value)
	}
	if err != nil {
		return "", fmt.Errorf("%s was %w: %w", entry.Key, ErrRefused, err)
	}
	return t.edit(ctx, in, layer, entry.File, func(d document, data []byte) ([]byte, error) {
		return d.set(data, entry.Key, entry.JSON(value)), nil
	})
}

// Unset takes a key out of the user's or the project's file, even a misspelt one. It returns the file's path, or ""
// if the key was not there.
func (t Table) Unset(ctx context.Context, in Folders, layer Layer, key string) (string, error) {
	file, known := SettingsFile, t.index(key) >= 0
	if known {
		file = t[t.index(key)].File
	} else if strings.HasPrefix(key, MonitorFile.prefix()) {
		file = MonitorFile
	}
	return t.edit(ctx, in, layer, file, func(d document, data []byte) (_ []byte, err error) {
		if d.find(key) < 0 && !known {
			return nil, t.unknown(key)
		}
		var changed []byte
		for i := d.find(key); i >= 0 && err == nil; i = d.find(key) {
			data = d.remove(data, d.members[i])
			changed = data
			d, err = t.parse(data, d.prefix)
		}
		return changed, err
	})
}

// edit replaces a file with what change makes of it, unless that is nil. A file that does not parse is left alone.
func (t Table) edit(ctx context.Context, in Folders, layer Layer, file File, change func(document, []byte) ([]byte, error)) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if err := os.MkdirAll(in.State, 0o700); err != nil {
		return "", err
	}
	lock, err := files.Lock(ctx, filepath.Join(in.State, "settings.lock"))
	if err != nil {
		return "", err
	}
	defer lock.Close()

	path := in.Path(layer, file)
	data, err := files.ReadLimited(path, maxSettingsSize)
	if err != nil && !files.Missing(err) {
		return "", err
	}
	d, err := t.parse(data, file.prefix())
	if errors.Is(err, errBlank) {
		data = fmt.Appendf(nil, "{\n  %q: %d\n}\n%s", versionName, version, bytes.TrimPrefix(data, []byte("\ufeff")))
		d, err = t.parse(data, file.prefix())
	}
	if err != nil {
		return "", fmt.Errorf("%s was left alone: %w; correct it, or move it aside", path, err)
	}
	if data, err = change(d, data); err != nil || data == nil {
		return "", err
	}
	if len(data) > maxSettingsSize {
		return "", fmt.Errorf("%s was left alone: it would be larger than %d KB", path, maxSettingsSize>>10)
	}
	if layer == Project {
		return path, files.Replace(path, data, 0o644)
	}
	return path, files.Replace(path, data, 0o600)
}

// find returns the index of the last member for a key, which is the one that counts, or -1.
func (d *document) find(key string) int {
	for i, m := range slices.Backward(d.members) {
		if strings.EqualFold(d.key(m.name), key) {
			return i
		}
	}
	return -1
}

const blanks = " \t\r\n"

// set returns data, which the document was parsed from, with a key's value replaced or added at the end.
func (d *document) set(data []byte, key string, value []byte) []byte {
	if i := d.find(key); i >= 0 {
		return slices.Concat(data[:d.members[i].value], value, data[d.members[i].end:])
	}
	opening, closing := bytes.IndexByte(d.text, '{'), bytes.LastIndexByte(d.text, '}')
	lastEnd := len(bytes.TrimRight(d.text[:closing], blanks))
	end := len(bytes.TrimRight(data[:closing], blanks)) // After any comment on the last member.

	lead := []byte(" ")
	if gap := data[end:closing]; bytes.ContainsAny(gap, "\r\n") {
		newline := gap[bytes.IndexAny(gap, "\r\n"):][:1]
		if bytes.Contains(gap, []byte("\r\n")) {
			newline = []byte("\r\n")
		}
		lead = slices.Concat(newline, []byte("  "))
		first := d.next(opening+1, "")
		if line := lineStart(data, first); first < closing && len(bytes.Trim(data[line:first], blanks)) == 0 {
			lead = slices.Concat(newline, data[line:first])
		}
	}
	var before, after []byte
	if trailingComma(data, lastEnd, closing) >= 0 {
		after = []byte(",")
	} else if lastEnd > opening+1 {
		before = []byte(",")
	}
	name := quote(strings.TrimPrefix(key, d.prefix))
	return slices.Concat(data[:lastEnd], before, data[lastEnd:end], lead, name, []byte(": "), value, after, data[end:])
}

// remove returns data without a member and one comma beside it, and without its line if nothing else is on it.
func (d *document) remove(data []byte, m member) []byte {
	next := d.next(m.end, "")
	previous := len(bytes.TrimRight(d.text[:m.start], blanks)) - 1
	head, tail := data[:m.start], data[m.end:]
	switch comma := trailingComma(data, m.end, next); {
	case d.text[next] == ',':
		tail = slices.Concat(data[m.end:next], data[next+1:])
	case comma >= 0:
		tail = slices.Concat(data[m.end:comma], data[comma+1:])
	case d.text[previous] == ',':
		head = slices.Concat(data[:previous], data[previous+1:m.start])
	}
	tail = bytes.TrimLeft(tail, " \t")
	if bare := bytes.TrimRight(head, " \t"); bytes.HasPrefix(bytes.TrimPrefix(tail, []byte("\r")), []byte("\n")) {
		head = bytes.TrimSuffix(bytes.TrimSuffix(bare, []byte("\n")), []byte("\r"))
	} else if tail[0] == '}' && lineStart(head, len(head)) < len(bare) {
		head = bare
	}
	return slices.Concat(head, tail)
}

// trailingComma returns the offset of the comma between a last value and its closing bracket, or -1.
func trailingComma(data []byte, from, to int) int {
	if i := bytes.IndexByte(jsonc.Standard(data[from:to]), ','); i >= 0 {
		return from + i
	}
	return -1
}

func lineStart(data []byte, offset int) int { return bytes.LastIndexAny(data[:offset], "\r\n") + 1 }
