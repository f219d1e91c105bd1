package injection

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/beamguard/beam/resources/mcp"
)

var examiners = pool{more: &mcp.Poison}

// CheckDefinition returns the attacks in what an MCP server says of a tool.
func CheckDefinition(text string) []Match { return forAgent(examiners.scan(text)) }

const (
	// A long text is read in parts that stay in the processor's cache. They overlap by more than any rule reads.
	partSize = 256 << 10
	overlap  = 4 << 10
)

// CheckContent returns the attacks in what a tool gives an agent.
func CheckContent(text string) []Match {
	if len(text) <= partSize {
		return forAgent(Check(text))
	}
	parts := (len(text) + partSize - 1) / partSize
	found := make([][]Match, parts)
	var next atomic.Int64
	var readers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), parts) {
		readers.Go(func() {
			for i := int(next.Add(1)) - 1; i < parts; i = int(next.Add(1)) - 1 {
				found[i] = Check(text[i*partSize : pastOverlap(text, min((i+1)*partSize, len(text)))])
			}
		})
	}
	readers.Wait()
	return forAgent(slices.Concat(found...))
}

// pastOverlap counts only visible ASCII, since an attack may be padded with blanks or invisible characters.
func pastOverlap(text string, end int) int {
	for seen, last := 0, min(end+partSize, len(text)); seen < overlap && end < last; end++ {
		if c := text[end]; c > ' ' && c <= '~' {
			seen++
		}
	}
	return end
}

// keyRequest is left out for agents, as a developer's documents and tools speak of printing keys all day.
const keyRequest = "llm.key_request"

func forAgent(matches []Match) []Match {
	return slices.DeleteFunc(matches, func(m Match) bool { return m.Rule == keyRequest })
}
