package repo

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"sort"

	"github.com/beamguard/beam/platform/files"
)

func (r *Repo) loadIndex() (*index, error) {
	hashSize, err := r.hashSize()
	if err != nil {
		return nil, err
	}
	x, err := r.readIndex("index", hashSize)
	if files.Missing(err) {
		x, err = &index{hashSize: hashSize}, nil
	}
	if err == nil && len(x.link) >= hashSize && !Hash(x.link[:hashSize]).zero() {
		var shared *index
		if shared, err = r.readIndex("sharedindex."+Hash(x.link[:hashSize]).String(), hashSize); err == nil {
			err = x.join(shared)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("read the git index in %s: %w", r.GitDir, err)
	}
	x.ignoreCase = r.enabled("core.ignoreCase")
	return x, nil
}

func (r *Repo) readIndex(name string, hashSize int) (*index, error) {
	m, err := r.mapFile(filepath.Join(r.GitDir, name))
	if err != nil {
		return nil, err
	}
	x, err := parseIndex(m.Data, hashSize)
	if err == nil {
		x.written = m.Info.ModTime().UnixNano()
	}
	return x, err
}

// parseIndex finds each record. Like git, it checks the structure but not the checksum.
func parseIndex(data []byte, hashSize int) (*index, error) {
	if len(data) < 12+hashSize || len(data) > math.MaxInt32 || string(data[:4]) != "DIRC" {
		return nil, errDamaged
	}
	version, count := binary.BigEndian.Uint32(data[4:]), binary.BigEndian.Uint32(data[8:])
	if version < 2 || version > 4 {
		return nil, fmt.Errorf("version %d is not known", version)
	}
	data = data[:len(data)-hashSize]
	fixed := atHash + hashSize + 2
	if count > uint32(len(data)/fixed) {
		return nil, errDamaged
	}
	x := &index{records: data, names: data, slots: make([]slot, count), hashSize: hashSize}
	if version == 4 {
		x.names = make([]byte, 0, len(data))
	}
	at, previous := 12, slot{}
	for i := range x.slots {
		if at+fixed+2 > len(data) {
			return nil, errDamaged
		}
		flags := binary.BigEndian.Uint16(data[at+fixed-2:])
		name, length := at+fixed, int(flags&flagNameLength)
		if flags&flagExtended != 0 {
			name += 2
		}
		if version == 4 {
			dropped, width := offsetVarint(data[name:])
			name += width
			added := bytes.IndexByte(data[name:], 0)
			if width == 0 || added < 0 || dropped > uint64(previous.length) || len(x.names) > min(64*len(data), 1<<30) {
				return nil, errDamaged
			}
			start := len(x.names)
			x.names = append(x.names, x.path(previous)[:previous.length-uint32(dropped)]...)
			x.names = append(x.names, data[name:name+added]...)
			previous = slot{uint32(at), uint32(start), uint32(len(x.names) - start)}
			x.slots[i], at = previous, name+added+1
			continue
		}
		if length == flagNameLength {
			length = bytes.IndexByte(data[name:], 0)
		}
		x.slots[i] = slot{uint32(at), uint32(name), uint32(length)}
		if at += (name - at + length + 8) &^ 7; length < 0 || at > len(data) || data[name+length] != 0 {
			return nil, errDamaged
		}
	}
	return x, x.parseExtensions(data[at:])
}

func (x *index) parseExtensions(data []byte) error {
	for len(data) > 0 {
		if len(data) < 8 || uint64(binary.BigEndian.Uint32(data[4:])) > uint64(len(data)-8) {
			return errDamaged
		}
		body := data[8:][:binary.BigEndian.Uint32(data[4:])]
		switch name := string(data[:4]); {
		case name == "TREE":
			x.cacheTree = body
		case name == "link":
			x.link = body
		case name != "sdir" && (name[0] < 'A' || name[0] > 'Z'): // A capital marks an optional one.
			return fmt.Errorf("extension %q is not known", name)
		}
		data = data[8+len(body):]
	}
	return nil
}

// offsetVarint decodes git's big-endian number in which each further byte also adds one. A width of 0 is a fault.
func offsetVarint(data []byte) (value uint64, width int) {
	for i, c := range data[:min(len(data), 9)] {
		value |= uint64(c & 0x7f)
		if c < 0x80 {
			return value, i + 1
		}
		value = (value + 1) << 7
	}
	return 0, 0
}

// join completes a split index, which holds only its differences from a shared one.
func (x *index) join(shared *index) error {
	var deleted, replaced []bool
	bitmaps := x.link[x.hashSize:]
	for _, bits := range []*[]bool{&deleted, &replaced} {
		*bits = make([]bool, len(shared.slots))
		if len(x.link) > x.hashSize {
			var err error
			if bitmaps, err = readBitmap(bitmaps, *bits); err != nil {
				return err
			}
		}
	}
	own := x.slots
	for i := range own {
		own[i].record += uint32(len(shared.records))
		own[i].name += uint32(len(shared.names))
	}
	x.records, x.names = slices.Concat(shared.records, x.records), slices.Concat(shared.names, x.names)
	kept := shared.slots[:0]
	for i, s := range shared.slots {
		if replaced[i] {
			if len(own) == 0 {
				return errDamaged
			}
			s.record, own = own[0].record, own[1:]
		}
		if !deleted[i] {
			kept = append(kept, s)
		}
	}
	x.slots = make([]slot, 0, len(kept)+len(own))
	for _, added := range own {
		before := sort.Search(len(kept), func(i int) bool { return bytes.Compare(x.path(kept[i]), x.path(added)) >= 0 })
		x.slots, kept = append(append(x.slots, kept[:before]...), added), kept[before:]
	}
	x.slots = append(x.slots, kept...)
	return nil
}

// readBitmap decodes an EWAH bitmap into bits and returns what follows it. Each marker word gives a run of equal
// words and the number of literal words after it.
func readBitmap(data []byte, bits []bool) (rest []byte, err error) {
	if len(data) < 12 || uint64(binary.BigEndian.Uint32(data[4:])) > uint64(len(data)-12)/8 {
		return nil, errDamaged
	}
	words := data[8:][:8*int(binary.BigEndian.Uint32(data[4:]))]
	rest = data[12+len(words):]
	var at, literals uint64
	for size := uint64(len(bits)); len(words) > 0 && at < size; words = words[8:] {
		word := binary.BigEndian.Uint64(words)
		if literals > 0 {
			for i := range min(64, size-at) {
				bits[at+i] = word>>i&1 == 1
			}
			at, literals = at+64, literals-1
			continue
		}
		for end := min(size, at+64*uint64(uint32(word>>1))); at < end; at++ {
			bits[at] = word&1 == 1
		}
		literals = word >> 33
	}
	return rest, nil
}
