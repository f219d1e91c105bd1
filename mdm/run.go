package mdm

import "slices"

// The keys of the settings of `beam run`.
const (
	RunReadable  = "run.readable"
	RunWritable  = "run.writable"
	RunVariables = "run.variables"
)

func addsNothing(from, to Value) bool {
	had := from.List()
	return !slices.ContainsFunc(to.List(), func(item string) bool { return !slices.Contains(had, item) })
}
