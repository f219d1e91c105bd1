package follow

import (
	"hash/fnv"
	"time"
)

// window is how many bytes of a file are remembered, at its start and before the position.
const window = 1024

// mark is a position in some content, wherever that content now is. Names and inodes do not survive a copy or
// compression, and inodes are used again. The log's own text is never saved, only hashes of it.
type mark struct {
	Offset int64 `json:"offset"`
	// Head and Tail are the hashes of the first and the last window of the bytes before Offset.
	Head uint64 `json:"head,string"`
	Tail uint64 `json:"tail,string"`
	// Modified is the file's time when it was last read.
	Modified time.Time `json:"modified"`
	MidLine  bool      `json:"midLine,omitzero"`
	// Live is set for the content that the source's own name leads to.
	Live bool `json:"live,omitzero"`
}

func hash(b []byte) uint64 {
	h := fnv.New64a()
	h.Write(b)
	return h.Sum64()
}

// startsLike reports whether content that starts with head can be the marked one.
func (m *mark) startsLike(head []byte) bool {
	n := min(m.Offset, window)
	return n > 0 && int64(len(head)) >= n && hash(head[:n]) == m.Head
}
