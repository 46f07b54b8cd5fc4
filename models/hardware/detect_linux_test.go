package hardware

import (
	"fmt"
	"testing"
	"testing/fstest"
)

func TestRead(t *testing.T) {
	for name, c := range map[string]struct {
		files map[string]string
		want  Machine
	}{
		"threads share a core": {nil, Machine{RAM: 32 << 30, Cores: 4}},
		"a limit on a parent group": {map[string]string{
			"proc/self/cgroup": "0::/a/b\n", "sys/fs/cgroup/a/b/memory.max": "max\n",
			"sys/fs/cgroup/a/memory.max": "4294967296\n", "sys/fs/cgroup/a/b/cpu.max": "250000 100000\n",
		}, Machine{RAM: 4 << 30, Cores: 2}},
		"version 1 groups in a container": {map[string]string{
			"proc/self/cgroup": "4:memory:/docker/x\n3:cpu,cpuacct:/docker/x\n", "sys/fs/cgroup/memory/memory.limit_in_bytes": "2147483648\n",
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": "-1\n", "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000\n",
		}, Machine{RAM: 2 << 30, Cores: 4}},
		"an integrated GPU beside a card": {map[string]string{
			"sys/class/drm/card0/device/mem_info_vram_total": "536870912\n", "sys/class/drm/card1/device/mem_info_vram_total": "17179869184\n",
		}, Machine{RAM: 32 << 30, Cores: 4, GPU: AMD, VRAM: 16 << 30}},
	} {
		root := fstest.MapFS{"proc/meminfo": {Data: []byte("MemTotal:       33554432 kB\nMemFree: 1 kB\n")}}
		for cpu := range 8 {
			root[fmt.Sprintf("sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu)] = &fstest.MapFile{Data: fmt.Appendf(nil, "%d,%d\n", cpu%4, cpu%4+4)}
		}
		for path, text := range c.files {
			root[path] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := read(root); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestNVIDIACardsAddUp(t *testing.T) {
	if got := sumMiB("24576\n[N/A]\n8192\n"); got != 32<<30 {
		t.Errorf("sumMiB = %d", got)
	}
}

func TestDetectSeesThisMachine(t *testing.T) {
	if m := Detect(); m.RAM < 128<<20 || m.Cores < 1 {
		t.Errorf("Detect = %v", m)
	}
}
