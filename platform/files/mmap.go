package files

import (
	"io/fs"
	"math"
)

// Below this size reading a file is cheaper than mapping it.
const mapFrom = 64 << 10

// Mapping is the read-only content of a regular file.
type Mapping struct {
	Data   []byte // valid until Close
	Info   fs.FileInfo
	mapped bool
}

// Map makes a regular file readable as memory. Reading faults if another process then shortens the file, so use it
// on files that are replaced whole, and under debug.SetPanicOnFault where a crash would matter.
func Map(path string) (*Mapping, error) {
	file, info, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	m := &Mapping{Info: info, mapped: info.Size() >= mapFrom}
	switch {
	case info.Size() >= math.MaxInt:
		err = ErrTooLarge
	case m.mapped:
		m.Data, err = mapFile(file, int(info.Size()))
	default:
		m.Data, err = readStart(file, info.Size())
	}
	if err != nil {
		return nil, &fs.PathError{Op: "map", Path: path, Err: err}
	}
	return m, nil
}

// Close releases the memory.
func (m *Mapping) Close() error {
	data, mapped := m.Data, m.mapped
	m.Data, m.mapped = nil, false
	if !mapped {
		return nil
	}
	return unmap(data)
}
