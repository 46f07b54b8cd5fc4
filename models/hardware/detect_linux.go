package hardware

import (
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
)

func detect() Machine { return read(os.DirFS("/")) }

// read takes the machine from the /proc and /sys under root.
func read(root fs.FS) Machine {
	m := Machine{Cores: physicalCores(root)}
	for line := range strings.Lines(text(root, "proc/meminfo")) {
		if rest, ok := strings.CutPrefix(line, "MemTotal:"); ok {
			m.RAM = number(rest) << 10
		}
	}
	for _, dir := range cgroups(root) {
		for _, name := range []string{"memory.max", "memory.limit_in_bytes"} {
			m.RAM = within(m.RAM, number(text(root, dir, name)))
		}
		m.Cores = int(within(int64(m.Cores), cpuQuota(root, dir)))
	}
	cards, _ := fs.Glob(root, "sys/class/drm/card*/device/mem_info_vram_total")
	for _, card := range cards {
		if vram := number(text(root, card)); vram >= leastVRAM {
			m.GPU, m.VRAM = AMD, m.VRAM+vram
		}
	}
	return m
}

func physicalCores(root fs.FS) int {
	lists, _ := fs.Glob(root, "sys/devices/system/cpu/cpu[0-9]*/topology/thread_siblings_list")
	cores := map[string]bool{}
	for _, list := range lists {
		cores[text(root, list)] = true
	}
	return len(cores)
}

// cgroups lists this process's control groups and their ancestors, any of which may hold the limit.
func cgroups(root fs.FS) (dirs []string) {
	for line := range strings.Lines(text(root, "proc/self/cgroup")) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) != 3 {
			continue
		}
		for group := path.Clean("/" + fields[2]); ; group = path.Dir(group) {
			dirs = append(dirs, path.Join("sys/fs/cgroup", fields[1], group))
			if group == "/" {
				break
			}
		}
	}
	return dirs
}

// cpuQuota is the group's quota in whole cores, or 0 for none.
func cpuQuota(root fs.FS, dir string) int64 {
	quota, period, ok := strings.Cut(text(root, dir, "cpu.max"), " ")
	if !ok {
		quota, period = text(root, dir, "cpu.cfs_quota_us"), text(root, dir, "cpu.cfs_period_us")
	}
	if number(quota) <= 0 || number(period) <= 0 {
		return 0
	}
	return max(1, number(quota)/number(period))
}

// within lowers value to limit, where 0 stands for unknown in both.
func within(value, limit int64) int64 {
	if limit > 0 && (value == 0 || limit < value) {
		return limit
	}
	return value
}

func text(root fs.FS, parts ...string) string {
	data, _ := fs.ReadFile(root, path.Join(parts...))
	return string(data)
}

// number reads the first word of s; "max" and a missing file give 0.
func number(s string) int64 {
	word, _, _ := strings.Cut(strings.TrimSpace(s), " ")
	n, _ := strconv.ParseInt(word, 10, 64)
	return n
}
