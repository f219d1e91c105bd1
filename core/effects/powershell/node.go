package powershell

// node is a part of a script. The comment on each kind says what its text and kids are.
type node struct {
	kind kind
	text string
	kids []*node
}

type kind uint8

const (
	nList      kind = iota // statements
	nChain                 // && or ||; two pipelines
	nPipeline              // stages
	nCommand               // "." when dot-sourced; the name, then arguments
	nParameter             // its name; its value, if a colon joins one
	nRedirect              // the operator; the stage and the file
	nAssign                // the operator; the target and a statement
	nIf                    // the condition, then what runs if it holds and if not
	nEach                  // the variable; the items and the body
	nLoop                  // the condition and the body
	nSwitch                // the operator that compares; the subject, then each clause's pattern and body in turn
	nTry                   // the body, the handlers and the final block
	nFunction              // its name; a block
	nProcess               // what runs for each input of a function
	nJump                  // return, exit, throw, break or continue; a value

	nText     // literal text
	nWord     // the same without quotes, which may be a number
	nJoined   // the parts of a string with variables in it
	nVariable // its name
	nArray    // items
	nGroup    // "@" if it always gives an array; a statement whose output is the value
	nTable    // keys and values in turn
	nBlock    // the body, then an nVariable for each parameter, with its default as a kid
	nType     // its name
	nUnary    // the operator or a cast's type; the operand
	nBinary   // the operator; the operands
	nMember   // the subject and the member's name
	nMethod   // the same, then arguments
	nIndex    // the subject and the index
)

func newNode(kind kind, text string, kids ...*node) *node { return &node{kind, text, kids} }
