package repo

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/beamguard/beam/platform/files"
)

const (
	maxObject     = 64 << 20
	maxUnpacked   = 1 << 30 // bytes that one Repo may unpack in all
	maxAlternates = 32
)

// Kinds of object, numbered as in a pack.
const (
	kindCommit      = 1
	kindTree        = 2
	kindBlob        = 3
	kindTag         = 4
	kindOffsetDelta = 6
	kindHashDelta   = 7
)

var (
	kindNames = [...]string{kindCommit: "commit", kindTree: "tree", kindBlob: "blob", kindTag: "tag"}

	errNoObject = errors.New("it is missing")
	errTooLarge = errors.New("there is too much to unpack")
)

// Hash names an object: 20 or 32 raw bytes. The zero value names none.
type Hash string

// String returns the hash in hexadecimal.
func (h Hash) String() string { return hex.EncodeToString([]byte(h)) }

func (h Hash) zero() bool { return strings.Trim(string(h), "\x00") == "" }

// parseHash returns "" for anything but a whole hash.
func parseHash(text string) Hash {
	raw, err := hex.DecodeString(text)
	if err != nil || len(raw) != sha1.Size && len(raw) != sha256.Size {
		return ""
	}
	return Hash(raw)
}

func (r *Repo) hashSize() (int, error) {
	values, err := r.config.get(r.loadConfig)
	switch format := values["extensions.objectformat"]; format {
	case "", "sha1":
		return sha1.Size, err
	case "sha256":
		return sha256.Size, err
	default:
		return 0, fmt.Errorf("%s has the unknown object format %q", r.CommonDir, format)
	}
}

type object struct {
	kind int
	data []byte
}

// store reads loose and packed objects.
type store struct {
	repo     *Repo
	dirs     []string
	hashSize int
	packs    lazy[[]*pack]
	bases    map[location]object // packed objects that others are deltas of
	inflater io.ReadCloser
	unpacked uint64
}

func (r *Repo) loadStore() (*store, error) {
	hashSize, err := r.hashSize()
	if err != nil {
		return nil, err
	}
	s := &store{repo: r, dirs: []string{filepath.Join(r.CommonDir, "objects")}, hashSize: hashSize}
	for i := 0; i < len(s.dirs); i++ {
		text, err := readText(filepath.Join(s.dirs[i], "info", "alternates"))
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(text) {
			line = strings.TrimRight(line, "\r\n")
			if unquoted, err := strconv.Unquote(line); err == nil {
				line = unquoted
			}
			dir := absolute(s.dirs[i], line)
			if !strings.HasPrefix(line, "#") && !slices.Contains(s.dirs, dir) && len(s.dirs) < maxAlternates {
				s.dirs = append(s.dirs, dir)
			}
		}
	}
	return s, nil
}

// object reads an object of the given kind, or of any if that is 0.
func (r *Repo) object(h Hash, kind int) (object, error) {
	s, err := r.store.get(r.loadStore)
	if err != nil {
		return object{}, err
	}
	o, err := s.read(h)
	if err == nil && kind != 0 && o.kind != kind {
		err = fmt.Errorf("it is not a %s", kindNames[kind])
	}
	if err != nil {
		return object{}, fmt.Errorf("read git object %s: %w", h, err)
	}
	return o, nil
}

func (s *store) read(h Hash) (object, error) {
	if len(h) != s.hashSize {
		return object{}, errNoObject
	}
	name := h.String()
	for _, dir := range s.dirs {
		data, err := files.ReadLimited(filepath.Join(dir, name[:2], name[2:]), maxObject)
		if err == nil {
			return s.parseLoose(data)
		}
		if !files.Missing(err) {
			return object{}, err
		}
	}
	packs, err := s.packs.get(s.loadPacks)
	for _, p := range packs {
		if offset, ok := p.find(h); ok {
			return s.unpack(location{p, offset}, 0)
		}
	}
	if err == nil {
		err = errNoObject
	}
	return object{}, err
}

func (s *store) parseLoose(compressed []byte) (object, error) {
	if err := s.startInflating(compressed); err != nil {
		return object{}, err
	}
	var header []byte
	for c := []byte{1}; c[0] != 0; header = append(header, c[0]) {
		if _, err := io.ReadFull(s.inflater, c); err != nil || len(header) > 32 {
			return object{}, errDamaged
		}
	}
	name, digits, _ := strings.Cut(string(header[:len(header)-1]), " ")
	kind := slices.Index(kindNames[:], name)
	size, err := strconv.ParseUint(digits, 10, 64)
	if err != nil || kind <= 0 {
		return object{}, errDamaged
	}
	data, err := s.inflate(size)
	return object{kind, data}, err
}

func (s *store) startInflating(compressed []byte) (err error) {
	if resetter, ok := s.inflater.(zlib.Resetter); ok {
		return resetter.Reset(bytes.NewReader(compressed), nil)
	}
	s.inflater, err = zlib.NewReader(bytes.NewReader(compressed))
	return err
}

// inflate reads the rest of the stream, which must be size bytes. Reaching its end verifies the checksum.
func (s *store) inflate(size uint64) ([]byte, error) {
	if err := s.spend(size); err != nil {
		return nil, err
	}
	data := make([]byte, size+1)
	for filled := 0; filled < len(data); {
		n, err := s.inflater.Read(data[filled:])
		if filled += n; err == io.EOF && uint64(filled) == size {
			return data[:size], nil
		} else if err != nil {
			break
		}
	}
	return nil, errDamaged
}

func (s *store) spend(size uint64) error {
	if size > maxObject || s.unpacked+size > maxUnpacked {
		return errTooLarge
	}
	s.unpacked += size
	return nil
}

// expand returns the objects whose names start with some hexadecimal digits, at least two.
func (s *store) expand(digits string) []Hash {
	var found []Hash
	add := func(h Hash) bool {
		ok := strings.HasPrefix(h.String(), digits)
		if ok && !slices.Contains(found, h) {
			found = append(found, h)
		}
		return ok
	}
	lowest, err := hex.DecodeString(digits + "0"[:len(digits)%2])
	if err != nil {
		return nil
	}
	for _, dir := range s.dirs {
		entries, _ := readDir(filepath.Join(dir, digits[:2])) // What cannot be listed does not resolve.
		for _, entry := range entries {
			add(parseHash(digits[:2] + entry.Name()))
		}
	}
	packs, _ := s.packs.get(s.loadPacks)
	for _, p := range packs {
		for i := p.search(Hash(lowest)); i < p.count && len(found) < 64 && add(Hash(p.name(i))); {
			i++
		}
	}
	return found
}
