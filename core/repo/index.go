package repo

import (
	"bytes"
	"encoding/binary"
	"errors"
	"sort"
	"strings"
)

// Offsets into an index record. The hash is followed by the flags, perhaps more flags, and the path.
const (
	atChanged  = 0
	atModified = 8
	atMode     = 24
	atSize     = 36
	atHash     = 40

	flagExtended    = 0x4000
	flagStage       = 0x3000
	flagNameLength  = 0x0fff
	flagIntentToAdd = 0x2000 // among the extended flags

	modeType    = 0o170000
	modeFile    = 0o100000
	modeGitlink = 0o160000
)

var errDamaged = errors.New("the file is damaged")

// index is git's sorted list of tracked files. Records are decoded only when asked for.
type index struct {
	records    []byte
	names      []byte // the same bytes as records, unless paths are compressed
	slots      []slot
	hashSize   int
	cacheTree  []byte
	link       []byte
	written    int64 // nanoseconds since 1970
	ignoreCase bool
}

type slot struct{ record, name, length uint32 }

func (x *index) path(s slot) []byte { return x.names[s.name : s.name+s.length] }
func (x *index) name(i int) []byte  { return x.path(x.slots[i]) }

func (x *index) field(i, at int) uint32 {
	return binary.BigEndian.Uint32(x.records[int(x.slots[i].record)+at:])
}

func (x *index) hash(i int) []byte {
	return x.records[int(x.slots[i].record)+atHash:][:x.hashSize]
}

func (x *index) flags(i int) uint16 {
	return binary.BigEndian.Uint16(x.records[int(x.slots[i].record)+atHash+x.hashSize:])
}

func (x *index) kind(i int) uint32     { return x.field(i, atMode) & modeType }
func (x *index) conflicted(i int) bool { return x.flags(i)&flagStage != 0 }

func (x *index) intentToAdd(i int) bool {
	return x.flags(i)&flagExtended != 0 && x.field(i, atHash+x.hashSize)&flagIntentToAdd != 0
}

func (x *index) fold(name string) string {
	if x.ignoreCase {
		return strings.ToLower(name)
	}
	return name
}

// span is the run of entries whose paths start with one folder's path, which is prefix bytes long with its slash.
type span struct{ from, to, prefix int }

// rest returns an entry's path below the span's folder. The bound matters only in an index that is out of order.
func (x *index) rest(s span, i int) []byte {
	name := x.name(i)
	return name[min(s.prefix, len(name)):]
}

func (x *index) search(s span, rest string) int {
	return s.from + sort.Search(s.to-s.from, func(i int) bool { return string(x.rest(s, s.from+i)) >= rest })
}

func (x *index) file(s span, name string) (int, bool) {
	i := x.search(s, name)
	return i, i < s.to && string(x.rest(s, i)) == name
}

func (x *index) folder(s span, name string) span {
	return span{x.search(s, name+"/"), x.search(s, name+"0"), s.prefix + len(name) + 1} // '0' follows '/'
}

// children calls visit with each file of the span's folder, as a span of one entry, and with each folder in it.
func (x *index) children(s span, visit func(name string, child span, dir bool)) {
	for i := s.from; i < s.to; {
		base, _, dir := bytes.Cut(x.rest(s, i), []byte("/"))
		name, child := string(base), span{i, i + 1, s.prefix}
		if dir {
			child = span{i, max(i+1, x.search(span{i, s.to, s.prefix}, name+"0")), s.prefix + len(name) + 1}
		}
		visit(name, child, dir)
		i = child.to
	}
}
