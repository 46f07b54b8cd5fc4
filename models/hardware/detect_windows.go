package hardware

import (
	"encoding/binary"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

func detect() Machine {
	kernel := windows.NewLazySystemDLL("kernel32.dll")
	m := Machine{RAM: totalMemory(kernel), Cores: physicalCores(kernel)}
	if vram := amdMemory(); vram > 0 {
		m.GPU, m.VRAM = AMD, vram
	}
	return m
}

func totalMemory(kernel *windows.LazyDLL) int64 {
	var status struct { // MEMORYSTATUSEX
		length, load uint32
		total        uint64
		_            [6]uint64
	}
	status.length = uint32(unsafe.Sizeof(status))
	_, _, _ = kernel.NewProc("GlobalMemoryStatusEx").Call(uintptr(unsafe.Pointer(&status)))
	return int64(status.total)
}

// physicalCores counts the RelationProcessorCore records, each of which has its size at byte 4.
func physicalCores(kernel *windows.LazyDLL) (cores int) {
	records := make([]byte, 64<<10)
	size := uint32(len(records))
	ok, _, _ := kernel.NewProc("GetLogicalProcessorInformationEx").Call(0, uintptr(unsafe.Pointer(&records[0])), uintptr(unsafe.Pointer(&size)))
	for at := uint32(0); ok != 0 && at+8 <= size; cores++ {
		at += max(8, binary.LittleEndian.Uint32(records[at+4:]))
	}
	return cores
}

// amdMemory is that of the largest AMD card in the registry's class of display adapters.
func amdMemory() (vram int64) {
	const adapters = `SYSTEM\CurrentControlSet\Control\Class\{4d36e968-e325-11ce-bfc1-08002be10318}`
	class, err := registry.OpenKey(registry.LOCAL_MACHINE, adapters, registry.ENUMERATE_SUB_KEYS)
	if err != nil {
		return 0
	}
	defer class.Close()
	names, _ := class.ReadSubKeyNames(-1)
	for _, name := range names {
		card, err := registry.OpenKey(class, name, registry.QUERY_VALUE)
		if err != nil {
			continue
		}
		id, _, _ := card.GetStringValue("MatchingDeviceId")
		size, _, _ := card.GetIntegerValue("HardwareInformation.qwMemorySize")
		_ = card.Close()
		if strings.Contains(strings.ToLower(id), "ven_1002") {
			vram = max(vram, int64(size))
		}
	}
	return vram
}
