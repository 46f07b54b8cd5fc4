// Package doctor holds the findings that `oa doctor` prints.
package doctor

// A Level says how a check came out.
type Level string

// Only Fail makes `oa doctor` exit with status 1.
const (
	OK   Level = "ok"
	Warn Level = "warn"
	Fail Level = "fail"
)

// A Finding is the result of one check.
type Finding struct {
	Name   string `json:"name"`
	Level  Level  `json:"level"`
	Detail string `json:"detail"`
	// Repair is what to do about a warning or a failure.
	Repair string `json:"repair,omitempty"`
}
