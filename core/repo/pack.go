package repo

import (
	"encoding/binary"
	"errors"
	"fmt"
	"path/filepath"
	"sort"
	"strings"
)

const (
	packIndexHeader = 8 + 256*4
	maxDeltaChain   = 4095 // git makes none longer
	maxCachedBases  = 1024
	maxCachedBase   = 256 << 10
)

// pack is a pack file and its version 2 index: sorted names, then checksums, offsets and large offsets.
type pack struct {
	path     string
	index    []byte
	count    int
	hashSize int
	data     []byte // mapped on first need
}

type location struct {
	pack   *pack
	offset uint64
}

// loadPacks returns the readable packs. The error matters only when an object is in none of them.
func (s *store) loadPacks() (packs []*pack, failed error) {
	for _, dir := range s.dirs {
		entries, err := readDir(filepath.Join(dir, "pack"))
		failed = errors.Join(failed, err)
		for _, entry := range entries {
			base, ok := strings.CutSuffix(filepath.Join(dir, "pack", entry.Name()), ".idx")
			if !ok {
				continue
			}
			var p *pack
			m, err := s.repo.mapFile(base + ".idx")
			if err == nil {
				p, err = parsePackIndex(m.Data, s.hashSize)
			}
			if err != nil {
				failed = errors.Join(failed, fmt.Errorf("%s: %w", entry.Name(), err))
				continue
			}
			p.path = base + ".pack"
			packs = append(packs, p)
		}
	}
	return packs, failed
}

func parsePackIndex(data []byte, hashSize int) (*pack, error) {
	if len(data) < packIndexHeader || string(data[:8]) != "\xfftOc\x00\x00\x00\x02" {
		return nil, errDamaged
	}
	count := uint64(binary.BigEndian.Uint32(data[packIndexHeader-4:]))
	if count*uint64(hashSize+8) > uint64(len(data)-packIndexHeader) {
		return nil, errDamaged
	}
	return &pack{index: data[packIndexHeader:], count: int(count), hashSize: hashSize}, nil
}

func (p *pack) name(i int) []byte { return p.index[i*p.hashSize:][:p.hashSize] }

func (p *pack) search(h Hash) int {
	return sort.Search(p.count, func(i int) bool { return string(p.name(i)) >= string(h) })
}

func (p *pack) find(h Hash) (offset uint64, ok bool) {
	i := p.search(h)
	if i == p.count || string(p.name(i)) != string(h) {
		return 0, false
	}
	offsets := p.index[p.count*(p.hashSize+4):]
	offset = uint64(binary.BigEndian.Uint32(offsets[4*i:]))
	if offset < 1<<31 {
		return offset, true
	}
	large, at := offsets[4*p.count:], 8*(offset-1<<31)
	if at+8 > uint64(len(large)) {
		return 0, false
	}
	return binary.BigEndian.Uint64(large[at:]), true
}

func (s *store) unpack(at location, depth int) (object, error) {
	if o, ok := s.bases[at]; ok {
		return o, nil
	}
	p := at.pack
	if p.data == nil {
		m, err := s.repo.mapFile(p.path)
		if err != nil {
			return object{}, err
		}
		p.data = m.Data
	}
	if at.offset >= uint64(len(p.data)) || depth > maxDeltaChain {
		return object{}, errDamaged
	}
	first, data := p.data[at.offset], p.data[at.offset+1:]
	kind, size := int(first>>4&7), uint64(first&15)
	if first >= 0x80 {
		high, width := binary.Uvarint(data)
		if width <= 0 || high > maxObject {
			return object{}, errDamaged
		}
		size, data = size|high<<4, data[width:]
	}
	var ok bool
	from := location{pack: p}
	switch kind {
	case kindCommit, kindTree, kindBlob, kindTag:
		content, err := s.inflateAt(data, size)
		return object{kind, content}, err
	case kindOffsetDelta:
		back, width := offsetVarint(data)
		from.offset, data, ok = at.offset-back, data[width:], back > 0 && back <= at.offset
	case kindHashDelta:
		if ok = len(data) >= p.hashSize; ok {
			from.offset, ok = p.find(Hash(data[:p.hashSize]))
			data = data[p.hashSize:]
		}
	}
	if !ok {
		return object{}, errDamaged
	}
	base, err := s.unpack(from, depth+1)
	if err != nil {
		return object{}, err
	}
	s.remember(from, base)
	delta, err := s.inflateAt(data, size)
	if err != nil {
		return object{}, err
	}
	content, err := s.applyDelta(base.data, delta)
	return object{base.kind, content}, err
}

func (s *store) inflateAt(compressed []byte, size uint64) ([]byte, error) {
	if err := s.startInflating(compressed); err != nil {
		return nil, err
	}
	return s.inflate(size)
}

func (s *store) remember(at location, o object) {
	if s.bases == nil || len(s.bases) == maxCachedBases {
		s.bases = map[location]object{}
	}
	if len(o.data) <= maxCachedBase {
		s.bases[at] = o
	}
}

// applyDelta follows a delta: the sizes of base and result, then orders to copy from the base or to insert bytes.
func (s *store) applyDelta(base, delta []byte) ([]byte, error) {
	baseSize, width := binary.Uvarint(delta)
	if width <= 0 || baseSize != uint64(len(base)) {
		return nil, errDamaged
	}
	delta = delta[width:]
	size, width := binary.Uvarint(delta)
	if width <= 0 {
		return nil, errDamaged
	}
	if err := s.spend(size); err != nil {
		return nil, err
	}
	out := make([]byte, 0, size)
	for delta = delta[width:]; len(delta) > 0; {
		var piece []byte
		order := delta[0]
		if delta = delta[1:]; order >= 0x80 {
			piece, delta = copiedPiece(order, base, delta)
		} else if int(order) <= len(delta) {
			piece, delta = delta[:order], delta[order:]
		}
		if len(piece) == 0 || uint64(len(out)+len(piece)) > size {
			return nil, errDamaged
		}
		out = append(out, piece...)
	}
	if uint64(len(out)) != size {
		return nil, errDamaged
	}
	return out, nil
}

// copiedPiece decodes an order to copy, whose low bits say which of four offset bytes and three length bytes follow.
func copiedPiece(order byte, base, delta []byte) (piece, rest []byte) {
	var fields uint64
	for bit := range 7 {
		if order>>bit&1 == 1 {
			if len(delta) == 0 {
				return nil, nil
			}
			fields, delta = fields|uint64(delta[0])<<(8*bit), delta[1:]
		}
	}
	offset, length := fields&0xffffffff, fields>>32
	if length == 0 {
		length = 0x10000
	}
	if offset+length > uint64(len(base)) {
		return nil, nil
	}
	return base[offset : offset+length], delta
}
