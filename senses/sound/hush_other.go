//go:build cgo && !linux

package sound

// Only Linux's sound libraries write to stderr.
func hush() {}
