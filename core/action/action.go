// Package action is the one form that a proposed tool call takes, whichever agent sent it.
// Every field comes from the agent or its model, and none is trusted.
package action

// Kind is the sort of tool that is called.
type Kind string

// The kinds of tool.
const (
	Shell  Kind = "shell"
	Read   Kind = "read"
	Write  Kind = "write"
	Edit   Kind = "edit"
	Search Kind = "search"
	Fetch  Kind = "fetch"
	MCP    Kind = "mcp"
	Other  Kind = "other"
)

// The dialects of a command that is not for a POSIX shell.
const (
	PowerShell = "powershell"
	Cmd        = "cmd"
)

// Action is a proposed tool call.
type Action struct {
	Agent   string
	Session string
	CallID  string
	// Dir is where relative paths resolve. The model can move it, so it is not the project.
	Dir string
	// Unhooked is true when the agent can type into a program that this call leaves running, with no hook firing.
	Unhooked bool

	Kind Kind
	// Tool is the agent's own name for the tool.
	Tool string

	Command string        // Shell
	Dialect string        // Shell: "" for POSIX, PowerShell or Cmd
	Path    string        // Read, Write, Edit, Search
	Content string        // Write
	Edits   []Replacement // Edit
	Query   Query         // Search
	URL     string        // Fetch

	Server string         // MCP
	Method string         // MCP: the tool's name on its server
	Input  map[string]any // MCP, Other
}

// Replacement is one change that an edit makes.
type Replacement struct {
	Old, New string
	All      bool
}

// Query is what a search looks for.
type Query struct {
	Pattern    string
	Glob       string
	IgnoreCase bool
	// ShowsLines is false when only file names or counts come back.
	ShowsLines bool
}
