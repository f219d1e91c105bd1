package journal

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/beamguard/beam/platform/files"
)

// Record is an entry as it was written. Of one with a newer Version, Entry holds the fields that still fit.
type Record struct {
	Entry
	// JSON is the whole line, with any fields that this version of Beam does not know.
	JSON []byte
}

// Cursor says how much of a segment has been read.
type Cursor struct {
	Segment string
	// Head is how the segment began. It tells the segment from a later one with the same name.
	Head   string
	Offset int64
}

// headBytes takes in the first entry's id.
const headBytes = 64

// Batch is a run of lines from one segment.
type Batch struct {
	Records []Record
	// Damaged counts the lines that were not entries.
	Damaged int
	// Next is where the following batch starts.
	Next Cursor
}

// Segments names the journal's segments, oldest first.
func Segments(stateDir string) ([]string, error) {
	list, err := listSegments(Dir(stateDir))
	names := make([]string, len(list))
	for i, s := range list {
		names[i] = s.name()
	}
	return names, err
}

// Read returns about limit bytes of entries from a cursor on; one with only Segment set is at the start.
// An unfinished last line is left for later. When there is nothing new, Next equals from.
func Read(stateDir string, from Cursor, limit int64) (Batch, error) {
	batch := Batch{Next: from}
	file, info, err := files.Open(filepath.Join(Dir(stateDir), from.Segment))
	if errors.Is(err, fs.ErrNotExist) {
		return batch, nil // Pruned since it was listed.
	}
	if err != nil {
		return batch, err
	}
	defer file.Close()

	head := make([]byte, headBytes)
	n, err := file.ReadAt(head, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return batch, err
	}
	if batch.Next.Head = hex.EncodeToString(head[:n]); batch.Next.Head != from.Head || from.Offset > info.Size() {
		batch.Next.Offset = 0
	}
	if rest := info.Size() - batch.Next.Offset; rest > 0 {
		lines := bufio.NewReaderSize(io.NewSectionReader(file, batch.Next.Offset, rest), int(min(rest+1, maxLine)))
		err := batch.fill(lines, limit)
		return batch, err
	}
	return batch, nil
}

func (b *Batch) fill(lines *bufio.Reader, limit int64) error {
	for end := b.Next.Offset + limit; b.Next.Offset < end; {
		line, err := lines.ReadSlice('\n')
		length := len(line)
		for errors.Is(err, bufio.ErrBufferFull) {
			line, err = lines.ReadSlice('\n')
			length += len(line)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		b.Next.Offset += int64(length)
		if length > len(line) {
			b.Damaged++
		} else if line = bytes.TrimSpace(line); len(line) > 0 {
			if record, ok := Decode(bytes.Clone(line)); ok {
				b.Records = append(b.Records, record)
			} else {
				b.Damaged++
			}
		}
	}
	return nil
}

// Decode reads one line of the journal, and reports whether it is an entry. Every version is a JSON object
// with a number in "v"; nothing more is asked of a newer one.
func Decode(line []byte) (Record, bool) {
	record := Record{JSON: line}
	if json.Unmarshal(line, &record.Entry) == nil {
		return record, record.Version > Version || (record.Version > 0 && record.ID != "")
	}
	var members map[string]jsontext.Value
	if json.Unmarshal(line, &members) != nil {
		return Record{}, false
	}
	record.Entry = Entry{}
	for name, value := range members {
		if one, err := json.Marshal(map[string]jsontext.Value{name: value}); err == nil {
			_ = json.Unmarshal(one, &record.Entry) // A field whose type has changed is left empty.
		}
	}
	return record, record.Version > Version
}
