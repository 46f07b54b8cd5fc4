package compact

// A Mode says what a compaction favours.
type Mode string

// The modes of /compact. An automatic compaction is Default.
const (
	// Default stops at old tool output if that is enough.
	Default Mode = "default"
	// Aggressive keeps the newest step and what always stays.
	Aggressive Mode = "aggressive"
	// Decisions keeps what was decided, and why.
	Decisions Mode = "decisions"
	// Errors keeps every failure, mended or not.
	Errors Mode = "errors"
	// Prose keeps the newest step and tells the rest in a paragraph.
	Prose Mode = "summary"
	// Structured sorts the work under headings.
	Structured Mode = "structured"
)

// Modes lists them all.
var Modes = []Mode{Default, Aggressive, Decisions, Errors, Prose, Structured}

// AsksModel reports whether the mode can have a model write its summary.
func (m Mode) AsksModel() bool { return m != Aggressive && m != Errors }
