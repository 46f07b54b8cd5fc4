// Package hardware says what this machine can give a model. Its figures are
// totals, not what is free now, so a choice made from them is the same at every start.
package hardware

import (
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// A Vendor is the maker of a GPU, which decides the build of an engine.
type Vendor string

// The GPUs that the engines can use.
const (
	NVIDIA Vendor = "NVIDIA"
	AMD    Vendor = "AMD"
	Apple  Vendor = "Apple"
)

// A Machine is the memory and cores that this process may use.
type Machine struct {
	// RAM is in bytes, within any container limit; 0 when it cannot be read.
	RAM int64
	// Cores counts physical cores, within any affinity mask or CPU quota.
	Cores int
	// GPU is "" when there is none worth using.
	GPU Vendor
	// VRAM is summed over the vendor's cards. On Apple silicon it is the share of RAM that the GPU may hold.
	VRAM int64
}

// An integrated GPU reports a small slice of RAM, and is no quicker than the CPU beside it.
const leastVRAM = 3 << 30

// Detect looks at the machine. It may run the GPU vendor's tool, so keep the result.
func Detect() Machine {
	m := detect()
	if m.Cores < 1 || m.Cores > runtime.NumCPU() {
		m.Cores = runtime.NumCPU()
	}
	if m.GPU != Apple {
		if vram := nvidiaMemory(); vram >= leastVRAM {
			m.GPU, m.VRAM = NVIDIA, vram
		}
	}
	if m.VRAM < leastVRAM {
		m.GPU, m.VRAM = "", 0
	}
	return m
}

func (m Machine) String() string {
	text := fmt.Sprintf("%s of RAM, %d cores", humanize.IBytes(uint64(m.RAM)), m.Cores)
	if m.GPU == "" {
		return text + ", no GPU"
	}
	return fmt.Sprintf("%s, %s GPU with %s", text, m.GPU, humanize.IBytes(uint64(m.VRAM)))
}

func nvidiaMemory() int64 {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	// WSL keeps the tool in a folder that a daemon's PATH lacks.
	for _, tool := range []string{"nvidia-smi", "/usr/lib/wsl/lib/nvidia-smi"} {
		cmd := exec.CommandContext(ctx, tool, "--query-gpu=memory.total", "--format=csv,noheader,nounits")
		cmd.WaitDelay = time.Second
		if out, err := cmd.Output(); err == nil {
			return sumMiB(string(out))
		}
	}
	return 0
}

func sumMiB(lines string) (total int64) {
	for field := range strings.FieldsSeq(lines) {
		if n, err := strconv.ParseInt(field, 10, 64); err == nil {
			total += n << 20
		}
	}
	return total
}
