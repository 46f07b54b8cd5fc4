//go:build !linux

package proc

// ShedProgram does nothing: it needs the mappings that Linux lists.
func ShedProgram() {}
