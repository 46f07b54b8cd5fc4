package awake

import (
	"context"
	"errors"
	"runtime"

	"golang.org/x/sys/windows"
)

var kernel = windows.NewLazySystemDLL("kernel32.dll")

// take keeps a thread for the hold, since the state is that thread's.
func take(context.Context) (hold, error) {
	const continuous, systemRequired = 0x80000000, 0x1
	set := kernel.NewProc("SetThreadExecutionState")
	taken, released := make(chan bool), make(chan struct{})
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		before, _, _ := set.Call(continuous | systemRequired)
		if taken <- before != 0; before != 0 {
			<-released
			_, _, _ = set.Call(continuous)
		}
	}()
	if !<-taken {
		return hold{}, errors.New("SetThreadExecutionState was refused")
	}
	return hold{release: func() { close(released) }}, nil
}
