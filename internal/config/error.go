package config

import "fmt"

// An Error is a mistake in the settings that the user has to repair. oa exits with status 2 on one.
type Error struct {
	// File is the file, flag or variable that holds the mistake, if there is one.
	File string
	// Line counts from 1, and is 0 where there is no line.
	Line    int
	Message string
}

func (e *Error) Error() string {
	switch {
	case e.Line > 0:
		return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
	case e.File != "":
		return e.File + ": " + e.Message
	}
	return e.Message
}
