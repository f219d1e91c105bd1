package advisory

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/beamguard/beam/platform/files"
	"github.com/beamguard/beam/platform/versioned"
)

// An index is one ecosystem's entries in a hash table on disk, so that a look-up is two small reads whatever its size:
//
//	header, its checksum
//	for each bucket: where its lines start, their length, their checksum
//	the lines, each: key, tab, id, tab, the rest of the entry as JSON
//
// Every read is checked, so damage is an error and never a package that seems clean.
type index struct {
	file *os.File
	size int64
	header
	// Updated is when the data was taken from OSV.
	Updated time.Time
}

// formatVersion is that of the index, the cache and the catalogue.
const formatVersion = 1

type header struct {
	Version, Buckets, Advisories uint32
	// Taken and Newest are Unix times: when the data was taken, and when its newest record was modified.
	Taken, Newest int64
}

const (
	headerSize     = 28
	slotsStart     = headerSize + 4
	slotSize       = 12
	linesPerBucket = 8
)

var (
	errDamaged = errors.New("it is damaged")
	byteOrder  = binary.LittleEndian
)

// checksum is not zero for no data, so that a stretch of zeros does not pass for an empty bucket.
func checksum(data []byte) uint32 { return ^crc32.ChecksumIEEE(data) }

func indexPath(dir, ecosystem string) string {
	return filepath.Join(dir, strings.ToLower(strings.ReplaceAll(ecosystem, " ", "-"))+".index")
}

func openIndex(dir, ecosystem string) (*index, error) {
	file, info, err := files.Open(indexPath(dir, ecosystem))
	if err != nil {
		return nil, err
	}
	x := &index{file: file, size: info.Size()}
	start, err := x.read(0, slotsStart)
	if err == nil {
		_, err = binary.Decode(start, byteOrder, &x.header)
	}
	// Every version keeps this header, so that a changed bit does not pass for a newer one.
	switch {
	case err != nil:
	case checksum(start[:headerSize]) != byteOrder.Uint32(start[headerSize:]), x.Version == 0, x.Buckets == 0:
		err = errDamaged
	default:
		err = versioned.Check("it", x.Version, formatVersion)
	}
	if err != nil {
		x.close()
		return nil, err
	}
	x.Updated = time.Unix(x.Taken, 0)
	return x, nil
}

func (x *index) close() { _ = x.file.Close() } // It was only read.

func (x *index) read(offset, length int64) ([]byte, error) {
	if offset+length > x.size {
		return nil, errDamaged
	}
	data := make([]byte, length)
	_, err := x.file.ReadAt(data, offset)
	return data, err
}

func (x *index) bucket(number uint32) ([]byte, error) {
	slot, err := x.read(slotsStart+int64(number)*slotSize, slotSize)
	if err != nil {
		return nil, err
	}
	lines, err := x.read(int64(byteOrder.Uint32(slot)), int64(byteOrder.Uint32(slot[4:])))
	if err == nil && checksum(lines) != byteOrder.Uint32(slot[8:]) {
		return nil, errDamaged
	}
	return lines, err
}

// line is an entry as the index holds it.
type line []byte

func (e entry) line() (line, error) {
	start := e.Key + "\t" + e.ID + "\t"
	if strings.Count(start, "\t") != 2 || strings.Contains(start, "\n") {
		return nil, errors.New("a name holds a control character")
	}
	e.Ecosystem, e.Key, e.ID = "", "", ""
	rest, err := json.Marshal(e)
	return bytes.Join([][]byte{[]byte(start), rest, {'\n'}}, nil), err
}

func (l line) split() (key, id, rest []byte) {
	key, rest, _ = bytes.Cut(l, []byte{'\t'})
	id, rest, _ = bytes.Cut(rest, []byte{'\t'})
	return key, id, rest
}

func (x *index) lookUp(wanted string) (entries []entry, err error) {
	lines, err := x.bucket(crc32.ChecksumIEEE([]byte(wanted)) % x.Buckets)
	if err != nil {
		return nil, err
	}
	for l := range bytes.Lines(lines) {
		if key, id, rest := line(l).split(); string(key) == wanted {
			e := entry{ID: string(id)}
			if json.Unmarshal(rest, &e) != nil {
				return nil, errDamaged
			}
			entries = append(entries, e)
		}
	}
	return entries, nil
}

func (x *index) lines() (all []line, err error) {
	for number := range x.Buckets {
		lines, err := x.bucket(number)
		if err != nil {
			return nil, err
		}
		for l := range bytes.Lines(lines) {
			all = append(all, l)
		}
	}
	return all, nil
}

// writeIndex replaces an ecosystem's index whole, and returns how many advisories it holds.
func writeIndex(dir, ecosystem string, lines []line, taken, newest time.Time) (int, error) {
	buckets := make([][]line, len(lines)/linesPerBucket+1)
	ids := make(map[string]struct{}, len(lines))
	linesStart := slotsStart + len(buckets)*slotSize
	size := int64(linesStart)
	for _, l := range lines {
		key, id, _ := l.split()
		number := crc32.ChecksumIEEE(key) % uint32(len(buckets))
		buckets[number], ids[string(id)], size = append(buckets[number], l), struct{}{}, size+int64(len(l))
	}
	if size > math.MaxInt32 {
		return 0, errors.New("the advisories take more than 2 GB")
	}
	data := make([]byte, linesStart, size)
	if _, err := binary.Encode(data, byteOrder, header{formatVersion, uint32(len(buckets)), uint32(len(ids)), taken.Unix(), newest.Unix()}); err != nil {
		return 0, err
	}
	byteOrder.PutUint32(data[headerSize:], checksum(data[:headerSize]))
	for number, bucket := range buckets {
		start := len(data)
		for _, l := range bucket {
			data = append(data, l...)
		}
		slot := data[slotsStart+number*slotSize:]
		byteOrder.PutUint32(slot, uint32(start))
		byteOrder.PutUint32(slot[4:], uint32(len(data)-start))
		byteOrder.PutUint32(slot[8:], checksum(data[start:]))
	}
	return len(ids), files.Replace(indexPath(dir, ecosystem), data, 0o600)
}
