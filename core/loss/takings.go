package loss

// Takings is all that one call would delete, overwrite or discard, as it is on the disk before the call. It may name
// more than the call takes in the end, never less, unless Gap says so.
type Takings struct {
	Files []Query
	Refs  []Refs
	// Databases names those that are wholly in Files, as the effects that change them do.
	Databases []string
	// Gap says what else goes, in words that follow "undo does not cover".
	Gap string
}

// Refs names what a call would move or delete in one repository.
type Refs struct {
	// Root is the repository's working tree.
	Root string
	// Names are full ref names, or HEAD. The stash is StashRef, and every branch and tag is AllRefs.
	Names []string
	// Tree is true when the working tree follows HEAD.
	Tree bool
}

// The names that stand for more than one value.
const (
	StashRef = "refs/stash"
	AllRefs  = "refs/*"
)
