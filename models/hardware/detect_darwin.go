package hardware

import (
	"runtime"

	"golang.org/x/sys/unix"
)

func detect() Machine {
	ram, _ := unix.SysctlUint64("hw.memsize")
	cores, _ := unix.SysctlUint32("hw.physicalcpu")
	m := Machine{RAM: int64(ram), Cores: int(cores)}
	if runtime.GOARCH == "arm64" {
		// Metal's default working set.
		m.GPU, m.VRAM = Apple, m.RAM*2/3
		if m.RAM > 36<<30 {
			m.VRAM = m.RAM * 3 / 4
		}
	}
	return m
}
