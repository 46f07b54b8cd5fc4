//go:build !linux

package undo

import "time"

// A watch is never exact on this system, so every scan walks.
type watch struct{}

func (*watch) drain(string) (touched map[string]bool, exact bool) { return nil, false }
func (*watch) cover([]string)                                     {}
func (*watch) distrust()                                          {}
func (*watch) isLocal() bool                                      { return false }
func (*watch) close()                                             {}

func bornBefore(string, time.Time) bool { return false }
