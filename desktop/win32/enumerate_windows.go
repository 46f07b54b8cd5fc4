package win32

import (
	"sync"

	"golang.org/x/sys/windows"
)

// A callback is never freed and a process has few, so enumerations take turns with these.
var (
	enumerating    sync.Mutex
	enumerated     []uintptr
	collectWindow  = sync.OnceValue(func() uintptr { return windows.NewCallback(func(h, _ uintptr) uintptr { return collect(h) }) })
	collectMonitor = sync.OnceValue(func() uintptr { return windows.NewCallback(func(h, _, _, _ uintptr) uintptr { return collect(h) }) })
)

func collect(handle uintptr) uintptr {
	enumerated = append(enumerated, handle)
	return 1
}

// enumerate returns the handles that list gives to collectWindow or collectMonitor.
func enumerate(list func()) []uintptr {
	enumerating.Lock()
	defer enumerating.Unlock()
	enumerated = nil
	list()
	return enumerated
}
