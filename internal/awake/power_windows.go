package awake

import (
	"context"
	"unsafe"
)

// OnMains is false only when the machine is known to run on a battery.
func OnMains(context.Context) bool {
	// SYSTEM_POWER_STATUS
	var status struct {
		line byte
		_    [3]byte
		_    [2]uint32
	}
	ok, _, _ := kernel.NewProc("GetSystemPowerStatus").Call(uintptr(unsafe.Pointer(&status)))
	return ok == 0 || status.line != 0
}
